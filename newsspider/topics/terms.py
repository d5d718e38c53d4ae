"""The parts of a topic: terms with their other spellings, and groups of them in brackets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import islice, product

from newsspider.text.characters import LETTER

_MOST_SPELLINGS = 8

_is_letter = re.compile(LETTER).match


def spellings_of(folded: str) -> tuple[str, ...]:
    """The text itself comes first. A lone character is taken as it is."""
    if len(folded) < 2 or folded.isascii():
        return (folded,)
    finder, others = _table("=")
    choices = [(piece, *others.get(piece, ())) for piece in finder.split(folded)]
    return tuple(map("".join, islice(product(*choices), _MOST_SPELLINGS)))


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

    def occurs(self, title: str, text: str) -> bool:
        return bool(self.pattern.search(title) or (not self.title_only and self.pattern.search(text)))


@dataclass(frozen=True)
class Group:
    alternatives: "Alternatives"
    negated: bool = False

    def occurs(self, title: str, text: str) -> bool:
        return any(holds(parts, title, text) for parts in self.alternatives)


Part = Term | Group
# A story fits if it satisfies every part of one alternative. All of those parts may be negated.
Alternatives = tuple[tuple[Part, ...], ...]


def holds(parts: Iterable[Part], title: str, text: str) -> bool:
    return all(part.occurs(title, text) != part.negated for part in parts)


def outer_parts(alternatives: Alternatives) -> Iterator[Part]:
    """Every term, but a negated group stays whole."""
    for part in (part for parts in alternatives for part in parts):
        if isinstance(part, Group) and not part.negated:
            yield from outer_parts(part.alternatives)
        else:
            yield part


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
