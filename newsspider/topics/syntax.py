"""Reading a topic's text.

Brackets and signs also occur in words, as in `401(k)`, `C++` and `互联网+医疗`. So they are cut out of words
only in a topic that cannot be a list of words: one with a bar, an OR, AND, NOT or NEAR, an @NAME after
a bracket, or an unpaired bracket."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from types import MappingProxyType
from typing import Literal

from newsspider.errors import BadInput
from newsspider.text.characters import fold
from newsspider.text.translation import Phrase
from newsspider.topics.terms import Alternatives, Group, Near, Part, Term, outer_parts

Kind = Literal["word", "phrase", "name", "comma", "or", "and", "not", "near", "(", ")"]
# Queries, by the names of their topics.
Named = Mapping[str, str]
NO_NAMES: Named = MappingProxyType({})

_COMMAS = ",，、;；"
_MINUSES = "-－−"
_CLOSING_QUOTES = {'"': '"＂”', "＂": '"＂”', "“": '”"“', "”": '”"', "‘": "’", "「": "」", "『": "』"}
_SINGLE_QUOTED = re.compile("'([^']+)'")
_WORD_CHARACTER = re.compile(f"[^\\s{_COMMAS}]")
_TITLE_PREFIX = re.compile(r"(?:title|标题):")
_BARE_WORD = re.compile(f"[^\\s{_COMMAS}{''.join(_CLOSING_QUOTES)}」』]+")
_SIGNS: dict[str, Kind] = {"(": "(", ")": ")", "|": "or", "+": "and", "&": "and", "!": "not", "-": "not"}


# SQLite's parser of full-text queries has a stack of fixed depth.
DEEPEST_BRACKETS = 6
FARTHEST = 1000
RISK = "风险"
NEEDS_DISTANCE = Phrase("NEAR takes a distance of 0 to 1000, as in NEAR/20")
# Names that use each other twice over would otherwise double at each step.
_MOST_NAMED_CHARACTERS, _MOST_NAMES_DEEP = 10_000, 30

# What comes along when text is pasted, and what a terminal in another encoding leaves.
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_HAN = "[\u3400-\u9fff]"
_OPERATORS: dict[str, Kind] = {"OR": "or", "AND": "and", "&&": "and", "NOT": "not"}
# These are operators only in a Chinese topic, and only where they have something to work on.
_LIKELY_OPERATORS: dict[str, Kind] = {
    **dict.fromkeys(("或", "或者", "or", "|"), "or"),
    **dict.fromkeys(("且", "并且", "and", "+", "&"), "and"),
    **dict.fromkeys(("not", "!"), "not"),
}
_SIGNED_WORD = re.compile(r"[!+][^\W\d]")
_JOINING_SIGN = re.compile(rf"\||&&|[+&](?=@)|(?<={_HAN})[+&](?=[\w!-])|(?<=\w)[+&](?={_HAN})")
_NEAR = re.compile(r"near/(\d*)", re.ASCII)
# Chinese is typed without spaces.
_TIGHT_NEAR = re.compile(
    rf"({_HAN}|[)）])?((?<![a-z/])(?:near|ＮＥＡＲ)[/／]\d+)(?=({_HAN}|[(（@＠])?)", re.IGNORECASE
)
_STARTS_OPERAND: tuple[Kind, ...] = ("word", "phrase", "name", "(", "not")
_ENDS_OPERAND = ("word", "phrase", "name", ")")


@dataclass(frozen=True)
class Token:
    kind: Kind
    place: int
    label: str = ""
    negated: bool = False
    title_only: bool = False
    after_at: tuple[int, int] = (0, 0)  # where a name stands, with its quotes


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return _TIGHT_NEAR.sub(
        lambda near: (f"{near[1]} " if near[1] else "") + near[2] + " " * bool(near[3]), text
    )


@cache
def risk_query() -> str:
    lines = files("newsspider.topics").joinpath("risk.txt").read_text(encoding="utf-8").splitlines()
    return ", ".join(line for line in lines if not line.startswith("#"))


class Names:
    """Reads the queries that one query names. `trail` has those that are being read."""

    def __init__(self, queries: Named | None, trail: list[str]) -> None:
        self._queries, self._trail, self._read = queries, trail, 0

    def alternatives(self, typed: str, title_only: bool) -> Alternatives:
        if self._queries is None:
            return ((Term(fold(typed), typed),),)
        queries = {**self._queries, RISK: self._queries.get(RISK) or risk_query()}
        if not (name := _name_meant(typed, queries, self._trail)):
            raise BadInput('no topic is called {name}; to seek the text, write "@{name}"', name=typed)
        if name in self._trail:
            circle = [*self._trail[self._trail.index(name) :], name]
            raise BadInput("these names go round in a circle: {names}", names=" → ".join(circle))
        self._read += len(queries[name])
        if self._read > _MOST_NAMED_CHARACTERS or len(self._trail) > _MOST_NAMES_DEEP:
            raise BadInput("the topics that it names are too long together")
        self._trail.append(name)
        found = parse(tidy(queries[name]), self, title_only)[0]
        self._trail.pop()
        return found


def _name_meant(typed: str, queries: Named, trail: Iterable[str] = ()) -> str | None:
    alike = (name for name in (*trail, *queries) if fold(name) == fold(typed))
    return typed if typed in queries else next(alike, None)


def with_new_name(source: str, old: str, new: str, queries: Named) -> str:
    """The same query, with each @NAME that stands for the topic `old` changed."""
    quote = next((one for one in '"「『‘' if not set(new) & set(_CLOSING_QUOTES[one])), '"')
    written = new if new.isalnum() else f"{quote}{new}{_CLOSING_QUOTES[quote][0]}"
    for token in reversed(_scanned(source)[0]):
        if token.kind == "name" and _name_meant(token.label, queries) == old:
            start, end = token.after_at
            source = source[:start] + written + source[end:]
    return source


def parse(source: str, names: Names, title_only: bool = False) -> tuple[Alternatives, Alternatives | None]:
    """What it means; and how it reads with every operator taken for a word, if it can be read so."""
    if not source.strip():
        raise BadInput("the topic is empty")
    if unreadable := _UNREADABLE.search(source):
        cause = Phrase("this is not text; is the terminal set to UTF-8?")
        raise syntax_error(source, cause, unreadable.start())
    (tokens, has_signs), as_words = _scanned(source), None
    if not has_signs and all(token.kind != "name" for token in tokens):
        as_words = _Parser(source, tokens, names).whole(title_only)
    operators = _with_operators(tokens, likely=has_signs or bool(re.search(_HAN, source)))
    return _Parser(source, operators, names).whole(title_only), as_words


def _scanned(source: str) -> tuple[list[Token], bool]:
    """Its tokens, and whether signs were cut out of its words."""
    tokens = list(Scanner(source))
    words = [token for token in tokens if token.kind in ("word", "name")]
    if not any(map(_is_no_word, words)):
        return tokens, False
    bare = (word for word in words if source.startswith(word.label, word.place))
    signs = {word.place + at for word in bare for at in _signs_in(fold(word.label))}
    return list(Scanner(source, signs)), True


def _is_no_word(token: Token) -> bool:
    folded = fold(token.label)
    if token.label in _OPERATORS or _NEAR.match(folded) or "(@" in folded:
        return True
    return "|" in token.label or folded.count("(") != folded.count(")")


def _signs_in(word: str) -> set[int]:
    signs = {at for found in _JOINING_SIGN.finditer(word) for at in range(*found.span())}
    for at in _grouping_brackets(word):
        signs.add(at)
        if word[at] == "(" and at and word[at - 1] in "+&!-" and not word.endswith("++", 0, at):
            signs.add(at - 1)
        elif word[at] == ")" and word[at + 1 : at + 2] in ("+", "&"):
            signs.add(at + 1)
    return signs


def _grouping_brackets(word: str) -> Iterator[int]:
    """All but the pairs that are part of a name."""
    opened = []
    for at, character in enumerate(word):
        if character == "(":
            opened.append(at)
        elif character == ")" and not opened:
            yield at
        elif character == ")":
            start = opened.pop()
            touches_word = (word[:start][-1:] + word[at + 1 : at + 2]).strip("()|+&!-:")
            if not touches_word or word.startswith("@", start + 1) or _JOINING_SIGN.search(word, start, at):
                yield from (start, at)
    yield from opened


def _with_operators(tokens: list[Token], likely: bool) -> list[Token]:
    found: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        word = fold(token.label)
        if token.kind != "word" or token.negated or token.title_only:
            found.append(token)
        elif kind := _OPERATORS.get(token.label):
            found.append(replace(token, kind=kind))
        elif _NEAR.match(word):
            found.append(replace(token, kind="near"))
        elif likely and _SIGNED_WORD.match(word):
            found.append(replace(token, label=token.label[1:], negated=word[0] == "!"))
        elif likely and (kind := _LIKELY_OPERATORS.get(word)):
            has_left = kind == "not" or (found and found[-1].kind in _ENDS_OPERAND)
            has_right = following and following.kind in _STARTS_OPERAND
            found.append(replace(token, kind=kind) if has_left and has_right else token)
        else:
            found.append(token)
    return found


class _Parser:
    def __init__(self, source: str, tokens: list[Token], names: Names) -> None:
        self.source, self.rest, self.names = source, tokens[::-1], names

    def whole(self, title_only: bool) -> Alternatives:
        alternatives = self._alternatives(0, title_only)
        if _depth(alternatives) > DEEPEST_BRACKETS:
            raise syntax_error(self.source, Phrase("there are too many brackets in brackets"), 0)
        if self.rest:
            raise syntax_error(self.source, Phrase("this bracket was never opened"), self.rest[-1].place)
        return alternatives

    def _next_is(self, *kinds: Kind) -> bool:
        return bool(self.rest) and self.rest[-1].kind in kinds

    def _alternatives(self, depth: int, title_only: bool) -> Alternatives:
        found: list[tuple[Part, ...]] = []
        while self.rest and not self._next_is(")"):
            parts = [self._near(depth, title_only)]
            while self.rest and not self._next_is("comma", "or", ")"):
                if self._next_is("and"):
                    self._take_operator()
                parts.append(self._near(depth, title_only))
            found.append(tuple(dict.fromkeys(parts)))
            if self._next_is("or"):
                self._take_operator()
            elif self._next_is("comma"):
                self.rest.pop()
        return tuple(found)

    def _take_operator(self) -> None:
        operator = self.rest.pop()
        if not self._next_is(*_STARTS_OPERAND):
            cause = BadInput("a word must follow {sign}", sign=repr(operator.label))
            raise syntax_error(self.source, cause, operator.place)

    def _near(self, depth: int, title_only: bool) -> Part:
        part = self._part(depth, title_only)
        while self._next_is("near"):
            operator = self.rest[-1]
            near = _NEAR.fullmatch(fold(operator.label))
            if not (near and 0 < len(near[1]) < 5 and int(near[1]) <= FARTHEST):
                raise syntax_error(self.source, NEEDS_DISTANCE, operator.place)
            self._take_operator()
            sides = part, self._part(depth, title_only)
            if any(all(inner.negated for inner in outer_parts(((side,),))) for side in sides):
                cause = Phrase("NEAR needs words without a minus; to exclude a pair, write -(a NEAR/5 b)")
                raise syntax_error(self.source, cause, operator.place)
            part = Near(sides, int(near[1]))
        return part

    def _part(self, depth: int, title_only: bool) -> Part:
        negated = False
        while self._next_is("not"):
            self._take_operator()
            negated = not negated
        token = self.rest.pop()
        negated, title_only = negated != token.negated, title_only or token.title_only
        if token.kind in ("word", "phrase"):
            return Term(" ".join(fold(token.label).split()), token.label, negated, title_only)
        if token.kind == "name":
            alternatives = self.names.alternatives(token.label, title_only)
            match alternatives:
                case ((Group(inner, False),),):  # Another name for a name adds no bracket.
                    return Group(inner, negated)
            return Group(alternatives, negated)
        if token.kind == "(":
            return Group(self._bracketed(token, depth + 1, title_only), negated)
        raise syntax_error(self.source, Phrase("a word is missing before this"), token.place)

    def _bracketed(self, opening: Token, depth: int, title_only: bool) -> Alternatives:
        if depth > DEEPEST_BRACKETS:
            raise syntax_error(self.source, Phrase("there are too many brackets in brackets"), opening.place)
        alternatives = self._alternatives(depth, title_only)
        if not self.rest:
            raise syntax_error(self.source, Phrase("this bracket is never closed"), opening.place)
        if not alternatives:
            raise syntax_error(self.source, Phrase("there is nothing between these brackets"), opening.place)
        self.rest.pop()
        return alternatives


def _depth(alternatives: Alternatives) -> int:
    """A name and a NEAR count as brackets."""
    inner = (part.alternatives for parts in alternatives for part in parts if not isinstance(part, Term))
    return max((1 + _depth(one) for one in inner), default=0)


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
        is_name = self.folded[self.at : self.at + 1] == "@" and not self._ends_word(self.at + 1)
        self.at += is_name
        first = self.at
        phrase = self._phrase()
        place, label = (start, phrase) if phrase else (first, self._word(start))
        if is_name:
            return Token("name", place, label, negated, title_only, (first, self.at))
        return Token("phrase" if phrase else "word", place, label, negated, title_only)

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
