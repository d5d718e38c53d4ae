"""The parts of a topic: terms with their other spellings, groups of them, and pairs that must be near.

They are sought in a folded headline and text. A Chinese term must read as a word there, unless it is sought
`loosely`, as the search index does.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import islice, product
from typing import NamedTuple

from newsspider.text.characters import LETTER
from newsspider.text.words import is_whole

_MOST_SPELLINGS = 8

_is_letter = re.compile(LETTER).match
UNSPACED = "[\u3040-\u30ff\u3400-\u9fff]"
# The dot in a foreign name. Its full-width form folds to a full stop.
_NAME_DOT = re.compile(f"(?<={UNSPACED})[·.](?={UNSPACED})")
_STEM = re.compile(f"{UNSPACED}++|{LETTER}*+")
_IS_OF_WORDS = re.compile(rf"(?:{LETTER}|[\W_])+").fullmatch
# Distances count what the search index counts: words, other characters, and the white space that it keeps.
_UNCOUNTED_SPACE = (
    rf"(?:(?<={LETTER})\s++(?={LETTER})|(?<={LETTER}) (?={UNSPACED})|(?<={UNSPACED}) (?={LETTER}))?+"
)
_TOKEN = rf"(?:{LETTER}++|\S|\s++)"
_WORD = rf"(?:{LETTER}++(?:[-'.]{LETTER}++)*+|\w)"
_BORDER = "｜"  # which no folded text has


def spellings_of(folded: str) -> tuple[str, ...]:
    """The text itself comes first. A lone character is taken as it is."""
    if len(folded) < 2 or folded.isascii():
        return (folded,)
    finder, others = _table("=")
    choices = [(piece, *others.get(piece, ())) for piece in finder.split(folded)]
    spellings = map("".join, islice(product(*choices), _MOST_SPELLINGS))
    dotted = (form for one in spellings for form in (one, _NAME_DOT.sub("·", one), _NAME_DOT.sub(".", one)))
    return tuple(dict.fromkeys(dotted))


def regional_words(folded: str) -> list[str]:
    """The same text in the words of the mainland, Taiwan or Hong Kong."""
    finder, others = _table("/")
    return [folded.replace(word, other) for word in finder.findall(folded) for other in others[word]]


@cache
def _table(separator: str) -> tuple[re.Pattern[str], dict[str, list[str]]]:
    lines = files("newsspider.topics").joinpath("variants.txt").read_text(encoding="utf-8").splitlines()
    entries = (entry for line in lines if not line.startswith("#") for entry in line.split())
    sets = [entry.split(separator) for entry in entries if separator in entry]
    others = {word: [other for other in words if other != word] for words in sets for word in words}
    return re.compile(f"({'|'.join(sorted(others, key=len, reverse=True))})"), others


@dataclass(frozen=True)
class Term:
    text: str  # folded, with single spaces
    label: str  # as typed, without minus, prefix or quotes
    negated: bool = False
    title_only: bool = False

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        """Its text, and then the others that it stands for, as 计划 does for 计画."""
        return spellings_of(self.text)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Finds the term in folded text."""
        return re.compile("|".join(map(_term_pattern, self.spellings)))

    @cached_property
    def is_of_words(self) -> bool:
        """Whether its script puts spaces between words."""
        return bool(_IS_OF_WORDS(self.text))

    @cached_property
    def stem(self) -> str:
        """A text without it lacks the term. Looking for it is many times quicker than the pattern."""
        return _STEM.match(self.text)[0] if len(self.spellings) == 1 else ""  # type: ignore[index]

    def places(self, text: str, loosely: bool = False) -> Iterator[tuple[int, int]]:
        found = self.pattern.search(text)
        while found:
            if loosely or is_whole(text, *found.span()):
                yield found.span()
            found = self.pattern.search(text, found.start() + 1)

    def hits(self, title: str, text: str, loosely: bool = False) -> Iterator["Hit"]:
        for offset, searched in ((0, title), (len(title) + 1, "" if self.title_only else text)):
            yield from (
                Hit(offset + start, offset + end, self) for start, end in self.places(searched, loosely)
            )

    def occurs(self, title: str, text: str, loosely: bool = False) -> bool:
        return any(self.places(title, loosely)) or (not self.title_only and any(self.places(text, loosely)))


class Hit(NamedTuple):
    """A place in the headline and the text, when they are joined by one character."""

    start: int
    end: int
    term: Term


@dataclass(frozen=True)
class Group:
    alternatives: "Alternatives"
    negated: bool = False

    def hits(self, title: str, text: str, loosely: bool = False) -> Iterator[Hit]:
        """Of the parts that it asks for, in each alternative that holds."""
        for parts in self._possible(title, text):
            if len(parts) == 1 or holds(parts, title, text, loosely):
                yield from (
                    hit for part in parts if not part.negated for hit in part.hits(title, text, loosely)
                )

    def occurs(self, title: str, text: str, loosely: bool = False) -> bool:
        return any(holds(parts, title, text, loosely) for parts in self._possible(title, text))

    def _possible(self, title: str, text: str) -> list[tuple["Part", ...]]:
        return [parts for stem, parts in self._stems if stem in text or stem in title]

    @cached_property
    def _stems(self) -> list[tuple[str, tuple["Part", ...]]]:
        firsts = ((parts[0], parts) for parts in self.alternatives)
        return [
            (one.stem if isinstance(one, Term) and not one.negated else "", parts) for one, parts in firsts
        ]


@dataclass(frozen=True)
class Near:
    sides: tuple["Part", "Part"]
    distance: int
    negated = False  # Only a group around it can be.

    @property
    def alternatives(self) -> "Alternatives":
        """What it asks for, but for the distance."""
        return (self.sides,)

    def most_tokens(self, one: Term, other: Term) -> int:
        """Between words, punctuation is no distance, within a bound that the index can check."""
        return 3 * self.distance + 10 if one.is_of_words and other.is_of_words else self.distance

    def hits(self, title: str, text: str, loosely: bool = False) -> Iterator[Hit]:
        """Each pair that is near enough, the earlier first."""
        if not (left := sorted(set(self.sides[0].hits(title, text, loosely)), key=_place)):
            return
        right, whole = (
            sorted(set(self.sides[1].hits(title, text, loosely)), key=_place),
            title + _BORDER + text,
        )
        for firsts, seconds in ((left, right), (right, left)):
            for first in firsts:
                for at in range(bisect_left(seconds, (first.start, 0, ""), key=_place), len(seconds)):
                    if self._are_near(whole, first, seconds[at]):
                        yield from (first, seconds[at])
                    elif seconds[at].term.is_of_words or not first.term.is_of_words:
                        break

    def occurs(self, title: str, text: str, loosely: bool = False) -> bool:
        return any(self.hits(title, text, loosely))

    def _are_near(self, text: str, first: Hit, second: Hit) -> bool:
        def reaches(filler: str, unit: str, count: int) -> bool:
            stretch = re.compile(f"(?:{filler}{unit}){{0,{count}}}+{filler}").match(text, first.end)
            return bool(stretch and stretch.end() >= second.start)

        tokens = self.most_tokens(first.term, second.term)
        is_in_words = tokens == self.distance or reaches(r"[\W_]*+", _WORD, self.distance)
        return is_in_words and reaches(_UNCOUNTED_SPACE, _TOKEN, tokens)


Part = Term | Group | Near
# A story fits if it satisfies every part of one alternative. All of those parts may be negated.
Alternatives = tuple[tuple[Part, ...], ...]


def _place(hit: Hit) -> tuple[int, int, str]:
    return hit.start, hit.end, hit.term.label


def holds(parts: Iterable[Part], title: str, text: str, loosely: bool = False) -> bool:
    return all(part.occurs(title, text, loosely) != part.negated for part in parts)


def outer_parts(alternatives: Alternatives) -> Iterator[Part]:
    """Every term, but a negated group stays whole."""
    for part in (part for parts in alternatives for part in parts):
        if isinstance(part, Term) or part.negated:
            yield part
        else:
            yield from outer_parts(part.alternatives)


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
