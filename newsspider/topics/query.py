"""The topic language, `芯片 (出口, 进口) -股价, title:半导体`: comma is or, space is and, minus is not."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from newsspider.text.characters import fold
from newsspider.text.ids import id_of
from newsspider.text.translation import Phrase, Remark
from newsspider.topics.syntax import NEEDS_DISTANCE, NO_NAMES, Named, Names, parse, tidy
from newsspider.topics.terms import Alternatives, Group, Near, Part, Term, holds, outer_parts, regional_words

TITLE_WEIGHT = 0.5
# The body earns half of its share of the relevance with this many mentions in 1,000 characters.
_TYPICAL_MENTIONS = 3
# A name is a key, and a key in PostgreSQL holds 2,700 bytes.
_LONGEST_NAME_BYTES, _SHORTENED_NAME = 2500, 60

_LOOKS_LIKE_OPERATOR = re.compile(
    r"(?:and|or|not|[和与及或且非+&|!]|不含|不包含|排除)$|[!+][^\W\d]|\(.*\)$"
    r"|.*\w(?:\||&&)\w|.*[\u3400-\u9fff][+&!]\w|.*\w[+&][\u3400-\u9fff]|.*\w\w或\w\w|.*\)[+&-]"
)
_TAKEN_AS_TEXT = Phrase(
    "“{word}” is sought just as it is written. A space is “and”, a comma is “or” and a minus is “not”."
)
_REGIONAL = Phrase("Other regions write “{word}” as {others}; add that after a comma to find it too.")


@dataclass(frozen=True)
class Topic:
    name: str
    alternatives: Alternatives
    query: str = field(compare=False)
    # Part of a crawl's stored name, so its spelling never changes.
    identity: str = field(compare=False)

    @cached_property
    def wanted(self) -> tuple[Term, ...]:
        parts = outer_parts(self.alternatives)
        return tuple(dict.fromkeys(part for part in parts if isinstance(part, Term) and not part.negated))

    @cached_property
    def unwanted(self) -> tuple[Part, ...]:
        return tuple(part for part in outer_parts(self.alternatives) if part.negated)


def parse_topic(text: str, name: str | None = None, named: Named | None = NO_NAMES) -> Topic:
    """The topic is named by its own text unless `name` is given.

    `named` has the queries that @NAME can stand for. With None, names are not looked up.
    """
    text, name = tidy(text), topic_name(name or "")
    alternatives, as_words = parse(text, Names(named, [name] if name else []))
    query = " ".join(text.split())
    name = name or query
    if len(name.encode(errors="replace")) > _LONGEST_NAME_BYTES:
        name = f"{name[:_SHORTENED_NAME]}… {id_of(name)[:8]}"
    return Topic(name, alternatives, query, _spelled(as_words or alternatives))


def topic_name(typed: str) -> str:
    return "".join(filter(str.isprintable, " ".join(typed.split())))


def match_topics(topics: Iterable[Topic], title: str, text: str) -> list[dict[str, Any]]:
    """One entry for each topic that the story fits: name, terms and relevance."""
    title, text = fold(title), fold(text)
    return [entry for topic in topics if (entry := match_folded(topic, title, text))]


def match_folded(topic: Topic, title: str, text: str) -> dict[str, Any] | None:
    if not any(holds(parts, title, text) for parts in topic.alternatives):
        return None
    found = {hit.term for hit in Group(topic.alternatives).hits(title, text)}
    labels = list(dict.fromkeys(term.label for term in topic.wanted if term in found))
    return {"name": topic.name, "terms": labels, "relevance": _relevance(found, title, text)}


def mentions(topics: Iterable[Topic], text: str) -> bool:
    """Whether a short text, such as a link's, has any term that a topic asks for."""
    text = fold(text)
    return any(term.pattern.search(text) for topic in topics for term in topic.wanted)


def _relevance(terms: set[Term], title: str, text: str) -> float:
    in_title = any(term.occurs(title, "") for term in terms)
    count = len({place for term in terms for place in term.places(text)})
    typical = _TYPICAL_MENTIONS * math.sqrt(max(len(text), 1000) / 1000)
    return round(TITLE_WEIGHT * in_title + (1 - TITLE_WEIGHT) * count / (count + typical), 3)


def _spelled(alternatives: Alternatives) -> str:
    def listed(parts: list[str]) -> str:
        return f"({', '.join(parts)}{',' * (len(parts) == 1)})"

    def spelled(part: Part) -> str:
        if isinstance(part, Near):
            return f"Near({part.distance}, {_spelled(part.alternatives)})"
        if isinstance(part, Group):
            return "-" * part.negated + _spelled(part.alternatives)
        flags = f"negated={part.negated}, title_only={part.title_only}"
        return f"Term(text={part.text!r}, label={part.label!r}, {flags})"

    return listed([listed([spelled(part) for part in parts]) for parts in alternatives])


def hints(query: str) -> list[Remark]:
    topic = parse_topic(query, named=None)
    return [*operator_hints(topic), *_regional_hints(topic)]


def operator_hints(topic: Topic) -> Iterator[Remark]:
    for term in _terms(topic):
        if term.label == "NEAR":
            yield Remark(NEEDS_DISTANCE)
        is_quoted = re.search(f"[\"'“‘「『]{re.escape(term.label)}", topic.query)
        if _LOOKS_LIKE_OPERATOR.match(term.text) and not is_quoted:
            yield Remark(_TAKEN_AS_TEXT, {"word": term.label})


def _regional_hints(topic: Topic) -> Iterator[Remark]:
    written = {term.text for term in _terms(topic)}
    for term in topic.wanted:
        if others := [other for other in regional_words(term.text) if other not in written]:
            yield Remark(_REGIONAL, {"word": term.label, "others": ", ".join(others)})


def _terms(topic: Topic) -> list[Term]:
    return [part for part in outer_parts(topic.alternatives) if isinstance(part, Term)]
