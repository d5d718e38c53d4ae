"""Webhooks, and the chat robots of WeCom, DingTalk and Feishu. A robot refuses in the body of a 200."""

import hmac
import json
import logging
import ssl
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from http.client import HTTPException
from secrets import token_hex
from socket import gaierror
from time import time
from typing import Any
from urllib.error import HTTPError
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, OpenerDirector, Request, build_opener

import certifi
from w3lib.url import safe_url_string

from newsspider import __version__
from newsspider.alerts.service import (
    Failure,
    Objection,
    Refused,
    Service,
    Throttled,
    TooLong,
    UnknownRefusal,
    without_secrets,
)
from newsspider.errors import BadInput
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import File, Message, Paragraph
from newsspider.text.durations import retry_after
from newsspider.text.translation import Phrase

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 15
_MOST_ANSWER_BYTES = 65_536
_BUSY = -1
_JSON = "application/json; charset=utf-8"
# In our own words, which can be translated.
_COMMON_FAILURES = {
    ConnectionRefusedError: Phrase("the service cannot be reached: connection refused"),
    TimeoutError: Phrase("the service cannot be reached: timed out"),
    gaierror: Phrase("the service cannot be reached: host name not found"),
}


class _Posted(Service):
    @classmethod
    def check(cls, url: str) -> None:
        check_address(url)


class Webhook(_Posted):
    most_length = 500_000  # Half of what nginx takes by default.
    most_a_minute = None
    takes_secret = True

    def length_of_entry(self, entry: Paragraph) -> int:
        return len(json_bytes(entry))

    def send(self, message: Message) -> None:
        kind = "stories" if message.kind == "test" else message.kind
        body = json_bytes({"id": message.id, "kind": kind, "text": message.text, "stories": message.stories})
        headers = {}
        if secret := self.channel.secret:
            headers["X-Newsspider-Signature"] = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
        post(self.channel, self.channel.url, body, headers)


class _Robot(_Posted):
    """Messages are of the type `text`, so that no Markdown is read in them."""

    code_key, words_key = "errcode", "errmsg"
    throttled: tuple[int, ...]
    too_long: tuple[int, ...]
    wrong_address: tuple[int, ...]
    wrong_signature: tuple[int, ...] = ()
    objections: tuple[int, ...] = ()
    spent: tuple[int, ...] = ()

    def request(self, text: str) -> tuple[str, dict[str, Any]]:
        return self.channel.url, {"msgtype": "text", "text": {"content": text}}

    def send(self, message: Message) -> None:
        url, body = self.request(message.text)
        self._ask(url, json_bytes(body))

    def _ask(self, url: str, body: bytes, headers: Mapping[str, str] | None = None) -> dict[str, Any]:
        try:
            answer = json.loads(post(self.channel, url, body, headers))
            code = int(answer[self.code_key])
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            raise Failure("the answer is not that of a {kind} robot", kind=self.channel.kind) from None
        if code:
            raise self._refusal(code, without_secrets(answer.get(self.words_key, ""), self.channel))
        return answer

    def _refusal(self, code: int, words: str) -> Failure:
        if code in self.throttled:
            return Throttled("the service asks for fewer messages ({code})", code=code)
        if code in self.spent:
            return Failure("the robot's quota of messages is spent ({code})", code=code)
        if code == _BUSY:
            return Failure("the service is busy ({code})", code=code)
        if code in self.objections:
            return Objection("the robot refused the message ({code} {words})", code=code, words=words)
        if code in self.too_long:
            return TooLong("the service finds the message too long ({code})", code=code)
        if code in self.wrong_address:
            return Failure("the robot's address is wrong, or it was removed ({code})", code=code)
        if code in self.wrong_signature:
            return Refused(
                "the robot's security check failed ({code} {words}); check the secret and the clock",
                code=code,
                words=words,
            )
        return UnknownRefusal("the robot refused the message ({code} {words})", code=code, words=words)


class WeCom(_Robot):
    most_length = 2048
    takes_files = sends_files_alone = True
    throttled, too_long, wrong_address = (45009,), (40058,), (93000,)

    def send(self, message: Message) -> None:
        """A relay may pass on no file. Then its paragraph's text goes."""
        if (file := message.entries[0].get("file")) and (media_id := self._upload(file)):
            with suppress(Refused):
                self._ask(self.channel.url, json_bytes({"msgtype": "file", "file": {"media_id": media_id}}))
                return
        super().send(message)

    def _upload(self, file: File) -> object:
        parts, content, boundary = urlsplit(self.channel.url), b64decode(file["content"]), token_hex()
        url = parts._replace(
            path=f"{parts.path.removesuffix('/send')}/upload_media", query=f"{parts.query}&type=file"
        )
        opening = (
            f'--{boundary}\r\nContent-Disposition: form-data; name="media"; filename="{file["name"]}"; '
            f"filelength={len(content)}\r\nContent-Type: application/octet-stream\r\n\r\n"
        )
        body = opening.encode() + content + f"\r\n--{boundary}--\r\n".encode()
        try:
            answer = self._ask(
                url.geturl(), body, {"Content-Type": f"multipart/form-data; boundary={boundary}"}
            )
        except Failure as failure:
            logger.warning("Alert %s: the digest goes without its file: %s", self.channel.name, failure)
            return None
        return answer.get("media_id")


class DingTalk(_Robot):
    most_length = 18_000
    takes_secret = True
    throttled_for = 10
    throttled, too_long, wrong_signature, spent = (130101, 410100), (460101, 101002), (310000,), (90030,)
    wrong_address = (300001, 300005, 400013, 400101, 400102, 400106)
    objections = (430101, 430102, 430103, 430104)

    def request(self, text: str) -> tuple[str, dict[str, Any]]:
        url, body = super().request(text)
        if secret := self.channel.secret:
            milliseconds = str(round(time() * 1000))
            parts = urlsplit(url)
            query = dict(parse_qsl(parts.query))
            query |= {"timestamp": milliseconds, "sign": _signature(secret, f"{milliseconds}\n{secret}")}
            url = parts._replace(query=urlencode(query)).geturl()
        return url, body


class Feishu(_Robot):
    most_length = 18_000
    least_gap_seconds = 0.25
    takes_secret = True
    code_key, words_key = "code", "msg"
    throttled, too_long, wrong_address, wrong_signature = (11232,), (19036,), (19001,), (19021, 19022, 19024)

    def request(self, text: str) -> tuple[str, dict[str, Any]]:
        body: dict[str, Any] = {"msg_type": "text", "content": {"text": text}}
        if secret := self.channel.secret:
            seconds = str(int(time()))
            body |= {"timestamp": seconds, "sign": _signature(f"{seconds}\n{secret}", "")}
        return self.channel.url, body


class Heartbeat:
    """An outside service misses it when `watch` is dead. Its address is as secret as a robot's."""

    def __init__(self, url: str) -> None:
        try:
            check_address(url)
        except BadInput as error:
            raise BadInput(Phrase("the heartbeat: {error}"), error=error) from None
        self._url = url

    def send(self) -> None:
        try:
            _opener().open(_request(self._url, None, {}), timeout=_TIMEOUT_SECONDS).close()
        except (OSError, HTTPException, ValueError) as error:
            logger.warning("The heartbeat was not taken: %s", getattr(error, "reason", type(error).__name__))


def _signature(key: str, text: str) -> str:
    return b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()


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


def _request(url: str, body: bytes | None, headers: Mapping[str, str]) -> Request:
    parts = urlsplit(safe_url_string(url))
    login, _, host = parts.netloc.rpartition("@")
    request = Request(parts._replace(netloc=host).geturl(), body, {"Content-Type": _JSON, **headers})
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
