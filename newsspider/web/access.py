"""Who may read, and what a browser may do with what it is sent."""

import hmac
import threading
import time
from urllib.parse import urlsplit

from flask import Flask, Response, request, session

from newsspider.web.language import t
from newsspider.web.options import is_loopback

POLICY = (
    "default-src 'none'; img-src 'self'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_FREE_MISTAKES = 3
_WAIT_A_MISTAKE = 0.5
_LONGEST_WAIT = 5


def protect(app: Flask, password: str | None) -> None:
    app.before_request(_PasswordCheck(password).check if password else _check_host)
    app.after_request(_add_headers)


def _check_host() -> Response | None:
    """Any web site can point its own name at 127.0.0.1, but it cannot hide that name."""
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        host = ""
    if is_loopback(host):
        return None
    return _refusal(400, t("Without a password, the reader answers only to localhost."))


class _PasswordCheck:
    """After a few wrong passwords, tries are taken one at a time, each after a wait.

    Mistakes are counted for all addresses together, since a guesser may have many. A browser that has given
    the password before never waits, so that a guesser cannot lock its user out.
    """

    def __init__(self, password: str) -> None:
        self._password = password.encode(errors="surrogateescape")
        self._mistakes = 0
        self._turn = threading.Lock()

    def check(self) -> Response | None:
        given = request.authorization.password if request.authorization else None
        if given is None:
            return _challenge()
        if session.get("admitted") and self._is_right(given):
            return None
        wait = min(_LONGEST_WAIT, (self._mistakes + 1 - _FREE_MISTAKES) * _WAIT_A_MISTAKE)
        if wait <= 0:
            return self._judge(given)
        if not self._turn.acquire(blocking=False):
            later = {"Retry-After": str(_LONGEST_WAIT)}
            return _refusal(429, t("Too many wrong passwords. Try again in a few seconds."), later)
        try:
            time.sleep(wait)
            return self._judge(given)
        finally:
            self._turn.release()

    def _judge(self, given: str) -> Response | None:
        if not self._is_right(given):
            self._mistakes += 1
            return _challenge()
        self._mistakes, session["admitted"] = 0, True
        return None

    def _is_right(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(), self._password)


def _challenge() -> Response:
    asking = {"WWW-Authenticate": 'Basic realm="newsspider", charset="UTF-8"'}
    return _refusal(401, t("Give the reader's password, with any user name."), asking)


def _refusal(status: int, words: str, headers: dict[str, str] | None = None) -> Response:
    return Response(f"{words}\n", status, headers, "text/plain")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Content-Security-Policy", POLICY)
    # Back shows a stored page without asking, as it was before a star or any other change.
    can_be_asked_again = response.mimetype == "text/html" and request.method == "GET"
    response.headers.setdefault("Cache-Control", "no-store" if can_be_asked_again else "private, no-cache")
    return response
