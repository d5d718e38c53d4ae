"""What each kind of channel offers: its limits, and a way to send."""

import json
from abc import ABC, abstractmethod

from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Entry, Message


class Service(ABC):
    # In the units of `length`.
    most_length: int
    # One under the robots' limit, since their minute and ours do not start together.
    most_a_minute: int | None = 19
    least_gap_seconds: float = 0
    takes_secret = False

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

    def length_of_entry(self, entry: Entry) -> int:
        return self.length(f"{entry['text']}\n\n")
