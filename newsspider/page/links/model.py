"""A link, as pages, feeds and sitemaps give it."""

from datetime import date
from typing import NamedTuple

from newsspider.urls import looks_like_story

MAX_LINK_TEXT = 200
FEWEST_HEADLINE_WORDS, FEWEST_HEADLINE_CHARACTERS = 4, 8


class Link(NamedTuple):
    url: str
    text: str = ""
    # The day shown beside it in a list.
    day: date | None = None


def is_headline(text: str) -> bool:
    if text.isascii():
        return len(text.split()) >= FEWEST_HEADLINE_WORDS
    return len(text) >= FEWEST_HEADLINE_CHARACTERS


def is_promising(link: Link) -> bool:
    return is_headline(link.text) or looks_like_story(link.url)


def link_text(text: str) -> str:
    """One short line, without control characters or stray surrogates."""
    line = " ".join(text.split(None, MAX_LINK_TEXT))[:MAX_LINK_TEXT]
    return line if line.isprintable() else "".join(filter(str.isprintable, line))
