"""The topic language, `芯片 出口 -股价, title:半导体`: comma is or, space is and, minus is not."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from newsspider.errors import BadInput
from newsspider.text.folding import LETTER, fold

_COMMAS = ",，、;；"
_MINUSES = "-－−"
_CLOSING_QUOTES = {'"': '"＂”', "＂": '"＂”', "“": '”"“', "”": '”"', "‘": "’", "「": "」", "『": "』"}
# An apostrophe is a quote only where another one ends a word.
_SINGLE_QUOTED = re.compile(f"'([^']+)'(?![^\\s{_COMMAS}])")
# What comes along when text is pasted, and what a terminal in another encoding leaves.
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_TITLE_PREFIX = re.compile(r"(?:title|标题):")
_BARE_WORD = re.compile(f"[^\\s{_COMMAS}{''.join(_CLOSING_QUOTES)}」』]+")
_FOREIGN_OPERATORS = {
    **dict.fromkeys(("OR", "|"), 'write a comma for "or"'),
    **dict.fromkeys(("AND", "&&"), 'write a space for "and"'),
    "NOT": 'write a minus for "not"',
}

_is_letter = re.compile(LETTER).match

_TITLE_WEIGHT = 0.5
# The body earns half of its share of the relevance with this many mentions in 1,000 characters.
_TYPICAL_MENTIONS = 3


@dataclass(frozen=True)
class Term:
    text: str  # folded, with single spaces
    label: str  # as typed, without minus, prefix or quotes
    negated: bool = False
    title_only: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Finds the term in folded text."""
        return re.compile(_term_pattern(self.text))

    def occurs(self, title: str, text: str) -> bool:
        return bool(self.pattern.search(title) or (not self.title_only and self.pattern.search(text)))


@dataclass(frozen=True)
class Topic:
    name: str
    # A story fits if it satisfies every term of one alternative. All of those terms may be negated.
    alternatives: tuple[tuple[Term, ...], ...]

    @cached_property
    def wanted(self) -> tuple[Term, ...]:
        return _positive_terms(self.alternatives)

    @property
    def identity(self) -> str:
        """Part of a crawl's stored name, so this spelling never changes."""

        def listed(parts: list[str]) -> str:
            return f"({', '.join(parts)}{',' * (len(parts) == 1)})"

        spelling = "Term(text={0.text!r}, label={0.label!r}, negated={0.negated}, title_only={0.title_only})"
        return listed([listed([spelling.format(term) for term in terms]) for terms in self.alternatives])


def parse_topic(text: str, name: str | None = None) -> Topic:
    """The topic is named by its own text unless `name` is given."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    name = "".join(filter(str.isprintable, " ".join(name.split()))) if name else ""
    return Topic(name or " ".join(text.split()), tuple(_Parser(text).alternatives()))


def match_topics(topics: Iterable[Topic], title: str, text: str) -> list[dict[str, Any]]:
    """One entry for each topic that the story fits: name, terms and relevance."""
    title, text = fold(title), fold(text)
    matches = []
    for topic in topics:
        satisfied = [
            terms
            for terms in topic.alternatives
            if all(term.occurs(title, text) != term.negated for term in terms)
        ]
        if satisfied:
            terms = _positive_terms(satisfied)
            labels = list(dict.fromkeys(term.label for term in terms))
            matches.append({"name": topic.name, "terms": labels, "relevance": _relevance(terms, title, text)})
    return matches


def mentions(topics: Iterable[Topic], text: str) -> bool:
    """Whether a short text, such as a link's, has any term that a topic asks for."""
    text = fold(text)
    return any(term.pattern.search(text) for topic in topics for term in topic.wanted)


def _positive_terms(alternatives: Iterable[tuple[Term, ...]]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(term for terms in alternatives for term in terms if not term.negated))


def _relevance(terms: tuple[Term, ...], title: str, text: str) -> float:
    in_title = any(term.pattern.search(title) for term in terms)
    count = sum(len(pattern.findall(text)) for pattern in {term.pattern for term in terms})
    typical = _TYPICAL_MENTIONS * math.sqrt(max(len(text), 1000) / 1000)
    return round(_TITLE_WEIGHT * in_title + (1 - _TITLE_WEIGHT) * count / (count + typical), 3)


def _term_pattern(text: str) -> str:
    # The check for a word's start follows its first letter, so that `re` can scan for that letter.
    parts = [re.escape(text[0]), f"(?<!{LETTER}.)" if _is_letter(text[0]) else ""]
    previous = text[0]
    for word_index, word in enumerate(text[1:].split(" ")):
        for index, character in enumerate(word):
            parts += _gap(previous, character, spaced=word_index > 0 and index == 0), re.escape(character)
            previous = character
    if _is_letter(previous):
        parts.append(f"(?!{LETTER})")
    return "".join(parts)


def _gap(left: str, right: str, spaced: bool) -> str:
    """Editors disagree on the space between Chinese and Latin text, so `AI芯片` is also `AI 芯片`."""
    if spaced:
        return r"\s*" if _is_unspaced(left) or _is_unspaced(right) else r"\s+"
    mixed = (_is_unspaced(left) and _is_letter(right)) or (_is_letter(left) and _is_unspaced(right))
    return " ?" if mixed else ""


def _is_unspaced(character: str) -> bool:
    return "\u3040" <= character <= "\u9fff"


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.folded = fold(source)
        self.at = 0

    def alternatives(self) -> Iterator[tuple[Term, ...]]:
        if not self._next_mark():
            raise BadInput("the topic is empty")
        if unreadable := _UNREADABLE.search(self.source):
            raise self._error("this is not text; is the terminal set to UTF-8?", unreadable.start())
        while self._next_mark():
            terms = []
            while (mark := self._next_mark()) and mark not in _COMMAS:
                terms.append(self._term())
            if not terms:
                raise self._error("a word is missing before the comma", self.at)
            yield tuple(dict.fromkeys(terms))
            self.at += 1

    def _next_mark(self) -> str:
        while self.source[self.at : self.at + 1].isspace():
            self.at += 1
        return self.source[self.at : self.at + 1]

    def _term(self) -> Term:
        start = self.at
        negated = self._take_minus()
        title_only = self._take_title_prefix()
        negated = negated or self._take_minus()
        label = self._phrase() or self._word(start)
        return Term(" ".join(fold(label).split()), label, negated, title_only)

    def _take_minus(self) -> bool:
        found = self.source.startswith(tuple(_MINUSES), self.at)
        self.at += found
        return found

    def _take_title_prefix(self) -> bool:
        prefix = _TITLE_PREFIX.match(self.folded, self.at)
        if prefix:
            self.at = prefix.end()
            self._next_mark()
        return bool(prefix)

    def _phrase(self) -> str | None:
        start, opening = self.at, self.source[self.at : self.at + 1]
        if opening in _CLOSING_QUOTES:
            closing = _CLOSING_QUOTES[opening]
            quoted = re.compile(f".([^{closing}]*)[{closing}]").match(self.source, start)
            if not quoted:
                raise self._error("this quote is never closed", start)
        elif not (quoted := _SINGLE_QUOTED.match(self.source, start)):
            return None
        if not quoted[1].strip():
            raise self._error("there is nothing between these quotes", start)
        self.at = quoted.end()
        return " ".join(quoted[1].split())

    def _word(self, term_start: int) -> str:
        found = _BARE_WORD.match(self.source, self.at)
        if not found:
            prefix = self.source[term_start : self.at].strip()
            cause = f"a word must follow {prefix!r}" if prefix else "this quote was never opened"
            raise self._error(cause, term_start)
        word, folded = found.group(), self.folded[self.at : found.end()]
        if advice := _FOREIGN_OPERATORS.get("|" if "|" in word else word):
            raise self._error(f"{advice}, or put this in quotes to find it as it is", self.at)
        if folded.count("(") != folded.count(")"):
            raise self._error("brackets do not group; write (a, b) c as a c, b c", self.at)
        self.at = found.end()
        return word

    def _error(self, cause: str, place: int) -> BadInput:
        shown = f"{self.source[max(0, place - 30) : place]}▶{self.source[place : place + 30]}"
        return BadInput(f"bad topic at character {place + 1}: {cause}: {shown!r}")
