"""A link, as pages, feeds and sitemaps give it."""

from datetime import date
from typing import NamedTuple

MAX_LINK_TEXT = 200


class Link(NamedTuple):
    url: str
    text: str = ""
    # The day shown beside it in a list.
    day: date | None = None


def link_text(text: str) -> str:
    """One short line, without control characters or stray surrogates."""
    line = " ".join(text.split(None, MAX_LINK_TEXT))[:MAX_LINK_TEXT]
    return line if line.isprintable() else "".join(filter(str.isprintable, line))
