"""A topic's text as words, phrases and signs."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import Literal

from newsspider.errors import BadInput
from newsspider.text.folding import fold
from newsspider.text.translation import Phrase

Kind = Literal["word", "phrase", "comma", "or", "and", "not", "(", ")"]

_COMMAS = ",，、;；"
_MINUSES = "-－−"
_CLOSING_QUOTES = {'"': '"＂”', "＂": '"＂”', "“": '”"“', "”": '”"', "‘": "’", "「": "」", "『": "』"}
_SINGLE_QUOTED = re.compile("'([^']+)'")
_WORD_CHARACTER = re.compile(f"[^\\s{_COMMAS}]")
_TITLE_PREFIX = re.compile(r"(?:title|标题):")
_BARE_WORD = re.compile(f"[^\\s{_COMMAS}{''.join(_CLOSING_QUOTES)}」』]+")
_SIGNS: dict[str, Kind] = {"(": "(", ")": ")", "|": "or", "+": "and", "&": "and", "!": "not", "-": "not"}


@dataclass(frozen=True)
class Token:
    kind: Kind
    place: int
    label: str = ""
    negated: bool = False
    title_only: bool = False


def syntax_error(source: str, cause: Phrase | BadInput, place: int) -> BadInput:
    shown = repr(f"{source[max(0, place - 30) : place]}▶{source[place : place + 30]}")
    return BadInput("bad topic at character {n}: {cause}: {shown}", n=place + 1, cause=cause, shown=shown)


class Scanner:
    """`signs` are the places of brackets and operators. Elsewhere those characters belong to words."""

    def __init__(self, source: str, signs: Set[int] = frozenset()) -> None:
        self.source, self.folded, self.signs = source, fold(source), signs
        self.at = 0

    def __iter__(self) -> Iterator[Token]:
        while mark := self._next_mark():
            if mark in _COMMAS:
                yield Token("comma", self.at)
                self.at += 1
            elif self.at in self.signs:
                yield self._sign()
            else:
                yield self._operand()

    def _next_mark(self) -> str:
        while self.source[self.at : self.at + 1].isspace():
            self.at += 1
        return self.source[self.at : self.at + 1]

    def _sign(self, negated: bool = False, title_only: bool = False) -> Token:
        start, sign = self.at, self.folded[self.at]
        self.at += 2 if self.folded.startswith(("||", "&&"), start) else 1
        return Token(_SIGNS[sign], start, self.source[start : self.at], negated, title_only)

    def _operand(self) -> Token:
        start = self.at
        negated = self._take_minus()
        title_only = self._take_title_prefix()
        negated = negated or self._take_minus()
        if self.at in self.signs and self.folded[self.at] == "(":
            return self._sign(negated, title_only)
        if phrase := self._phrase():
            return Token("phrase", start, phrase, negated, title_only)
        word = self._word(start)
        return Token("word", self.at - len(word), word, negated, title_only)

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
                raise syntax_error(self.source, Phrase("this quote is never closed"), start)
        else:
            # An apostrophe is a quote only where another one ends a word.
            quoted = _SINGLE_QUOTED.match(self.source, start)
            if not quoted or not self._ends_word(quoted.end()):
                return None
        if not quoted[1].strip():
            raise syntax_error(self.source, Phrase("there is nothing between these quotes"), start)
        self.at = quoted.end()
        return " ".join(quoted[1].split())

    def _ends_word(self, place: int) -> bool:
        return place in self.signs or not _WORD_CHARACTER.match(self.source, place)

    def _word(self, operand_start: int) -> str:
        start, found = self.at, _BARE_WORD.match(self.source, self.at)
        end = found.end() if found else start
        self.at = next((place for place in range(start, end) if place in self.signs), end)
        if self.at > start:
            return self.source[start : self.at]
        if prefix := self.source[operand_start:start].strip():
            cause = BadInput("a word must follow {sign}", sign=repr(prefix))
            raise syntax_error(self.source, cause, operand_start)
        raise syntax_error(self.source, Phrase("this quote was never opened"), start)
