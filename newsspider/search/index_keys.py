"""What the indexes need of a story. It costs enough to be worked out where the page is read."""

from typing import NamedTuple

from newsspider.search.tokens import story_tokens
from newsspider.text import reprints


class IndexKeys(NamedTuple):
    title: str
    text: str
    sketch: tuple[int, ...]
    tokens: str


def index_keys_of(title: str, text: str, ready: IndexKeys | None = None) -> IndexKeys:
    """`ready` is used if the story has not changed since."""
    if ready and (ready.title, ready.text) == (title, text):
        return ready
    return IndexKeys(title, text, reprints.sketch(text), story_tokens(title, text))
