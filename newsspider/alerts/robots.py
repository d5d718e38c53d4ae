"""Webhooks, and the chat robots of WeCom, DingTalk and Feishu. A robot refuses in the body of a 200."""

import hmac
import json
from base64 import b64encode
from time import time
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from newsspider.alerts.posting import check_address, json_bytes, post
from newsspider.alerts.refusals import Failure, Refused, Throttled, TooLong, without_secrets
from newsspider.alerts.service import Service
from newsspider.library.alerts.messages import Entry, Message


class _Posted(Service):
    @classmethod
    def check(cls, url: str) -> None:
        check_address(url)


class Webhook(_Posted):
    most_length = 500_000  # Half of what nginx takes by default.
    most_a_minute = None
    takes_secret = True

    def length_of_entry(self, entry: Entry) -> int:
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

    def request(self, text: str) -> tuple[str, dict[str, Any]]:
        return self.channel.url, {"msgtype": "text", "text": {"content": text}}

    def send(self, message: Message) -> None:
        url, body = self.request(message.text)
        try:
            answer = json.loads(post(self.channel, url, json_bytes(body)))
            code = int(answer[self.code_key])
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            raise Failure("the answer is not that of a {kind} robot", kind=self.channel.kind) from None
        if code:
            raise self._refusal(code, without_secrets(answer.get(self.words_key, ""), self.channel))

    def _refusal(self, code: int, words: str) -> Failure:
        if code in self.throttled:
            return Throttled("the service asks for fewer messages ({code})", code=code)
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
        return Refused("the robot refused the message ({code} {words})", code=code, words=words)


class WeCom(_Robot):
    most_length = 2048
    throttled, too_long, wrong_address = (45009,), (40058,), (93000,)


class DingTalk(_Robot):
    most_length = 18_000
    takes_secret = True
    throttled, too_long, wrong_address, wrong_signature = (130101,), (460101, 101002), (), (310000,)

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
    throttled, too_long, wrong_address, wrong_signature = (), (19036,), (), (19021,)

    def request(self, text: str) -> tuple[str, dict[str, Any]]:
        body: dict[str, Any] = {"msg_type": "text", "content": {"text": text}}
        if secret := self.channel.secret:
            seconds = str(int(time()))
            body |= {"timestamp": seconds, "sign": _signature(f"{seconds}\n{secret}", "")}
        return self.channel.url, body


def _signature(key: str, text: str) -> str:
    return b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()
