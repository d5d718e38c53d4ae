"""A link, as pages, feeds and sitemaps give it."""

from datetime import date
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

MAX_LINK_TEXT = 200
_MAX_LABEL_NODES = 30


class Link(NamedTuple):
    url: str
    text: str = ""
    # The day shown beside it in a list.
    day: date | None = None


def link_text(text: str) -> str:
    """One short line, without control characters or stray surrogates."""
    line = " ".join(text.split(None, MAX_LINK_TEXT))[:MAX_LINK_TEXT]
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


def label_of(node: LexborNode) -> str:
    """The text of something clickable. Unlike an anchor, it may hold the rest of the page."""
    if node.tag == "a":
        return node.text()
    nodes = islice(node.traverse(include_text=True), _MAX_LABEL_NODES)
    return "".join(inner.text_content or "" for inner in nodes if inner.is_text_node)
