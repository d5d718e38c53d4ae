"""A JSON POST, with every way that it can fail turned into a `Failure`."""

import json
import ssl
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from http.client import HTTPException
from socket import gaierror
from time import time
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, OpenerDirector, Request, build_opener

import certifi
from w3lib.url import safe_url_string

from newsspider import __version__
from newsspider.alerts.refusals import Failure, Refused, Throttled, TooLong, without_secrets
from newsspider.errors import BadInput
from newsspider.library.alerts.channels import Channel
from newsspider.text.durations import retry_after
from newsspider.text.translation import Phrase

_TIMEOUT_SECONDS = 15
_MOST_ANSWER_BYTES = 65_536
# In our own words, which can be translated.
_COMMON_FAILURES = {
    ConnectionRefusedError: Phrase("the service cannot be reached: connection refused"),
    TimeoutError: Phrase("the service cannot be reached: timed out"),
    gaierror: Phrase("the service cannot be reached: host name not found"),
}


def check_address(url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(safe_url_string(url))
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url:
            return
    raise BadInput("the address must be a whole http or https URL")


def json_bytes(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def post(channel: Channel, url: str, body: bytes, headers: Mapping[str, str] | None = None) -> bytes:
    """The body of a 2xx answer."""
    try:
        with _opener().open(_request(url, body, headers or {}), timeout=_TIMEOUT_SECONDS) as answer:
            return answer.read(_MOST_ANSWER_BYTES)
    except HTTPError as error:
        error.close()
        asked = retry_after(error.headers.get("Retry-After", ""), time())
        raise _failure_of(error.code).after(asked or 0) from None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        for kind, template in _COMMON_FAILURES.items():
            if isinstance(cause, kind):
                raise Failure(template) from None
        words = without_secrets(getattr(cause, "strerror", None) or cause, channel)
        raise Failure("the service cannot be reached: {cause}", cause=words) from None


def _request(url: str, body: bytes, headers: Mapping[str, str]) -> Request:
    parts = urlsplit(safe_url_string(url))
    login, _, host = parts.netloc.rpartition("@")
    request = Request(parts._replace(netloc=host).geturl(), body, dict(headers))
    request.add_header("Content-Type", "application/json; charset=utf-8")
    request.add_header("User-Agent", f"newsspider/{__version__}")
    if login:
        request.add_header("Authorization", f"Basic {b64encode(unquote(login).encode()).decode()}")
    return request


def _failure_of(status: int) -> Failure:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Throttled("the service asks for fewer messages ({code})", code=status)
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return TooLong("the service finds the message too long ({code})", code=status)
    if status < HTTPStatus.BAD_REQUEST:
        return Failure("the address redirects ({code}); give the one that it leads to", code=status)
    if status < HTTPStatus.INTERNAL_SERVER_ERROR:
        return Refused("the service answered HTTP {code}", code=status)
    return Failure("the service answered HTTP {code}", code=status)


class _NoRedirects(HTTPRedirectHandler):
    """A redirected POST becomes a GET, whose 200 would pass for a delivery."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


@cache
def _opener() -> OpenerDirector:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # Python has no roots of its own on macOS.
    return build_opener(_NoRedirects, HTTPSHandler(context=context))
