"""What the indexes need of a story. It costs enough to be worked out where the page is read."""

from typing import NamedTuple

from newsspider import reprints
from newsspider.search_tokens import story_tokens


class Digest(NamedTuple):
    title: str
    text: str
    sketch: tuple[int, ...]
    tokens: str


def digest_of(title: str, text: str, ready: Digest | None = None) -> Digest:
    """`ready` is used if the story has not changed since."""
    if ready and (ready.title, ready.text) == (title, text):
        return ready
    return Digest(title, text, reprints.sketch(text), story_tokens(title, text))
