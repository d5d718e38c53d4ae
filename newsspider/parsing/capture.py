"""A response as a plain value: what the archive holds, and what is read."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

# How a page begins that a browser has built. It is in UTF-8, whatever it or a rule says.
RENDERED = b"<!doctype html><!--rendered-->"
# The content type of a `FeedText` that stands in for its page.
FEED_TEXT = "application/x.feed-entry+json"


class Place(NamedTuple):
    """Where a record starts in the archive."""

    path: str
    offset: int


@dataclass(slots=True)
class Capture:
    url: str
    body: bytes
    fetched_at: float
    status: int = 200
    headers: list[tuple[str, str]] = field(default_factory=list)
    # Why it was fetched, where reading it again depends on that.
    note: str | None = None
    # The body ended early.
    is_cut: bool = False
    # If it was taken from the library's archive.
    place: Place | None = None

    @classmethod
    def of_feed_text(cls, url: str, text: str, now: float) -> Self:
        return cls(url, text.encode(errors="replace"), now, headers=[("Content-Type", FEED_TEXT)])

    @property
    def is_feed_text(self) -> bool:
        return self.header("content-type") == FEED_TEXT

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name), None)
