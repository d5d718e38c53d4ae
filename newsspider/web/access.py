"""Who may read, and what a browser may do with what it is sent."""

import hmac
from urllib.parse import urlsplit

from flask import Flask, Response, request

from newsspider.web.server import is_loopback

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src 'self'; style-src 'self'; script-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def protect(app: Flask, password: str | None) -> None:
    app.before_request(lambda: _check_password(password) if password else _check_host())
    app.after_request(_add_headers)


def _check_host() -> Response | None:
    """Any web site can point its own name at 127.0.0.1, but it cannot hide that name."""
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        host = ""
    if is_loopback(host):
        return None
    return Response("Without a password, the reader answers only to localhost.\n", 400, mimetype="text/plain")


def _check_password(password: str) -> Response | None:
    given = request.authorization.password if request.authorization else None
    if hmac.compare_digest((given or "").encode(), password.encode(errors="surrogateescape")):
        return None
    challenge = {"WWW-Authenticate": 'Basic realm="newsspider", charset="UTF-8"'}
    return Response("Give the reader's password, with any user name.\n", 401, challenge, "text/plain")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response
