"""Where a query's words stand in a text, and a short stretch that shows them."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice, pairwise

from newsspider.text.characters import fold
from newsspider.text.differences import SENTENCE
from newsspider.topics.query import Topic
from newsspider.topics.terms import Group, Term

# Stretches of a text, in order, each with whether it is a match.
Marked = list[tuple[str, bool]]

_MENTIONS_WEIGHED = 20
_QUOTED = 300  # columns


def mark(text: str, terms: Sequence[Term]) -> Marked:
    folded = fold(text) if terms else ""
    return _cut(text, [found.span() for term in terms for found in term.pattern.finditer(folded)])


def snippet(text: str, terms: Sequence[Term], width: int = 170) -> Marked:
    """About `width` columns, of which a Chinese character takes two, where most of the terms meet."""
    sample = text[:200]
    length = width * len(sample) // (len(sample) + sum(c >= "\u2e80" for c in sample) or 1)
    folded = fold(text) if terms else ""
    terms = [term for term in terms if term.pattern.search(folded)]
    place = _best_place(folded, terms, length)
    start = max(0, min(place - length // 5, len(text) - length)) if place > length // 2 else 0
    start, end = _word_edge(text, start), _word_edge(text, start + length)
    start += start > 0 and text[start] in "，。、；：！？,.;:"
    spans = [
        (found.start() - start, found.end() - start)
        for term in terms
        for found in term.pattern.finditer(folded, start, end + 1)
    ]
    stretch = _cut(text[start:end].replace("\n", " "), spans)
    return [("…", False)] * (start > 0) + stretch + [("…", False)] * (end < len(text))


def quotation(topic: Topic, title: str, text: str) -> str:
    """The sentence of the body where most of a topic's terms meet, or two; or else its first."""
    offset, text = len(title) + 1, text.strip()
    hits = sorted(
        (hit for hit in Group(topic.alternatives).hits(fold(title), fold(text)) if hit.start >= offset),
        key=lambda hit: hit.start,
    )
    sentences = [(found.start() + offset, found.end() + offset) for found in SENTENCE.finditer(text)]
    if not sentences:
        return ""

    def terms_in(span: tuple[int, int]) -> list[Term]:
        first, last = (bisect_left(hits, place, key=lambda hit: hit.start) for place in span)
        return list(dict.fromkeys(hit.term for hit in hits[first:last]))

    pairs = [(one[0], other[1]) for one, other in pairwise(sentences)]
    start, end = best = max(sentences + pairs, key=lambda span: len(terms_in(span)))
    return "".join(part for part, _ in snippet(text[start - offset : end - offset], terms_in(best), _QUOTED))


def _best_place(folded: str, terms: Sequence[Term], length: int) -> int:
    mentions = sorted(
        (found.start(), index)
        for index, term in enumerate(terms[:_MENTIONS_WEIGHED])
        for found in islice(term.pattern.finditer(folded), _MENTIONS_WEIGHED)
    )

    def terms_near(place: int) -> int:
        return len({index for other, index in mentions if 0 <= other - place < length * 0.7})

    return max((place for place, _ in mentions), key=terms_near, default=0)


def _word_edge(text: str, place: int) -> int:
    """Moves back to the start of a Latin word, unless that is far."""
    for edge in range(place, max(place - 15, 0), -1):
        pair = text[edge - 1 : edge + 1]
        if not (len(pair) == 2 and pair.isascii() and pair.isalnum()):
            return edge
    return place if place > 15 else 0


def _cut(text: str, spans: list[tuple[int, int]]) -> Marked:
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            parts += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [part for part in (*parts, (text[done:], False)) if part[0]]
