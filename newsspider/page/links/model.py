"""A link, as pages, feeds and sitemaps give it."""

from datetime import date
from typing import NamedTuple

from newsspider.urls import looks_like_story

MAX_LINK_TEXT = 200


class Link(NamedTuple):
    url: str
    text: str = ""
    # The day shown beside it in a list.
    day: date | None = None


def is_promising(link: Link) -> bool:
    """Its text is as long as a headline, or its URL is like a story's."""
    text = link.text
    is_headline = len(text.split()) >= 4 if text.isascii() else len(text) >= 8
    return is_headline or looks_like_story(link.url)


def link_text(text: str) -> str:
    """One short line, without control characters or stray surrogates."""
    line = " ".join(text.split(None, MAX_LINK_TEXT))[:MAX_LINK_TEXT]
    return line if line.isprintable() else "".join(filter(str.isprintable, line))
