"""Why a message did not get through, in words that hold no secret."""

import re
from typing import Self
from urllib.parse import quote, unquote

from newsspider.errors import NewsError
from newsspider.library.alerts.channels import Channel
from newsspider.text.terminal import printable

_LONGEST_CAUSE = 200
_SHORTEST_HIDDEN = 4
_HIDDEN = "***"
# Every robot's address has these, and its errors use them as words.
_COMMON_WORDS = {"webhook", "robot", "send", "hook", "text", "html"}
_PIECE = re.compile(r"[^:/?&=@#,;]++(?!=|://)")
_PASSWORD = re.compile(r"://[^/:]*:([^/]+)@|[?&]pass(?:word)?=([^&]+)")
_ADDRESS_OR_TOKEN = re.compile(r"\w+://\S+|(?=[\w%+=/-]*\d)[\w%+=/-]{20,}", re.ASCII)


class Failure(NewsError):
    """The service could not be reached, or is out of order. Any other message would fail too."""

    retry_after: float = 0

    def after(self, seconds: float) -> Self:
        self.retry_after = seconds
        return self


class Throttled(Failure):
    """The service asks for fewer messages."""


class Refused(Failure):
    """The service will not take this message. It may take others."""


class TooLong(Refused):
    """It may take the message in parts."""


def without_secrets(words: object, channel: Channel) -> str:
    """For what a service or a library says, which may repeat any part of the request."""
    pieces = {piece for url in (channel.url, unquote(channel.url)) for piece in _PIECE.findall(url)}
    hidden = {piece for piece in pieces if len(piece) >= _SHORTEST_HIDDEN} - _COMMON_WORDS
    hidden |= {channel.secret or "", *("".join(groups) for groups in _PASSWORD.findall(channel.url))}
    spellings = {spelling for piece in hidden - {""} for spelling in (piece, unquote(piece), quote(piece))}
    text = printable(str(words)[: _LONGEST_CAUSE * 20])
    if spellings:
        pattern = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        text = re.sub(pattern, _HIDDEN, text, flags=re.IGNORECASE)
    return _ADDRESS_OR_TOKEN.sub(_HIDDEN, text)[:_LONGEST_CAUSE].strip()
