"""What each kind of channel offers: its limits, a way to send, and why a message did not get through."""

import json
import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator
from typing import Self
from urllib.parse import quote, unquote

from newsspider.errors import NewsError
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Message, Paragraph
from newsspider.text.terminal import printable

_LONGEST_CAUSE = 200
_SHORTEST_HIDDEN = 4
_HIDDEN = "***"
# Every robot's address has these, and its errors use them as words.
_COMMON_WORDS = {"webhook", "robot", "send", "hook", "text", "html"}
_PIECE = re.compile(r"[^:/?&=@#,;]++(?!=|://)")
_PASSWORD = re.compile(r"://[^/:]*:([^/]+)@|[?&]pass(?:word)?=([^&]+)")
_ADDRESS_OR_TOKEN = re.compile(r"\w+://\S+|(?=[\w%+=/-]*\d)[\w%+=/-]{20,}", re.ASCII)

_LONGEST_PART_NUMBER = " (999/999)\n\n"
# Under a limit such as a text message's, a long heading must still leave some room.
_LEAST_ROOM = 40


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


class Objection(Refused):
    """A robot objects to some words or a link in the message. It will take the rest."""

    is_certain = True


class UnknownRefusal(Objection):
    """If it lasts, it is taken for an objection."""

    is_certain = False


class PartlyRefused(Refused):
    """Some recipients have it now."""

    reached: list[str]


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


class Service(ABC):
    # In the units of `length`.
    most_length: int
    # One under the robots' limit, since their minute and ours do not start together.
    most_a_minute: int | None = 19
    least_gap_seconds: float = 0
    throttled_for = 1  # minutes
    takes_secret = False
    takes_files = False
    sends_files_alone = False  # in a message of their own

    def __init__(self, channel: Channel) -> None:
        self.channel = channel

    @classmethod
    @abstractmethod
    def check(cls, url: str) -> None:
        """Raises `BadInput`, which never repeats the address."""

    @abstractmethod
    def send(self, message: Message) -> None:
        """Raises `Failure` unless the service took it."""

    def length(self, text: str) -> int:
        """Bytes in a JSON body, which is never less than the characters or the bytes of the text."""
        return len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))

    def length_of_entry(self, entry: Paragraph) -> int:
        return self.length(f"{entry['text']}\n\n")


def split(message: Message, service: Service, *, halve: bool = False) -> list[Message]:
    """The message itself if it fits. `halve` is for one that the service found too long all the same."""

    def is_alone(entry: Paragraph) -> bool:
        return service.sends_files_alone and "file" in entry

    length = sum(map(service.length_of_entry, message.entries))
    room = service.most_length - service.length(f"{message.heading}\n\n")
    if halve:
        room = min(room, length * 2 // 3)
    elif length > room or (len(message.entries) > 1 and any(map(is_alone, message.entries))):
        room -= service.length(_LONGEST_PART_NUMBER)
    room = max(room, _LEAST_ROOM)

    parts: list[list[Paragraph]] = []
    used = room
    for whole in message.entries:
        for entry in [whole] if halve or "file" in whole else _cut(whole, service, room):
            if (used := used + service.length_of_entry(entry)) > room or is_alone(entry):
                parts.append([])
                used = room if is_alone(entry) else service.length_of_entry(entry)
            parts[-1].append(entry)
    if len(parts) <= 1:
        return [message]
    return [
        Message(message.kind, f"{message.heading} ({number}/{len(parts)})", entries, message.created_at)
        for number, entries in enumerate(parts, 1)
    ]


def _cut(entry: Paragraph, service: Service, room: int) -> Iterator[Paragraph]:
    """At the end of a line where possible, so that addresses stay whole."""
    text, stories = entry["text"], entry["stories"]
    while text:
        ends = range(1, min(len(text), room) + 1)
        end = max(bisect_right(ends, room, key=lambda end: service.length(f"{text[:end]}\n\n")), 1)
        if end < len(text) and (line_end := text.rfind("\n", 0, end + 1)) > 0:
            end = line_end
        yield Paragraph(text=text[:end], stories=stories)
        text, stories = text[end:].lstrip("\n"), []
