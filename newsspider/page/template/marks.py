"""The parts of a story that may be template, each as a number: a hash with its kind in the last bits.

Libraries store these numbers. After a change to how they are made, each site is learned anew.
"""

import struct
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Self

from newsspider.text.hashing import key_of

_KIND_BITS = 0b1111


class Kind(IntEnum):
    # A line, and a line such as a subheading that counts only at the text's start or end.
    LINE = 0
    LABEL = 1
    # Of the line whose mark comes before it.
    ENDING = 2
    HEADLINE = 3
    # At either end of a headline, and the same where the link to the story goes without it.
    AFFIX = 4
    UNLISTED_AFFIX = 5
    PICTURE = 6
    # The rest are never removed. Stories that may share a template: a host's, a section's, a source's.
    GROUP = 7
    # What tells a story from its reprints: its title, the paragraph that this sums up, and the others.
    TITLE = 8
    LEAD = 9
    PARAGRAPH = 10


def mark_of(kind: Kind, text: str) -> int:
    return key_of(text) & ~_KIND_BITS | kind


def kind_of(mark: int) -> int:
    return mark & _KIND_BITS


@dataclass(frozen=True, slots=True)
class Template:
    # Each mark, with the number of stories that had it.
    counts: dict[int, int] = field(default_factory=dict)
    # The lines and endings that are template in the middle of a text too.
    anywhere: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.counts)

    def to_json(self) -> list[list[int]]:
        return [[mark, count, mark in self.anywhere] for mark, count in self.counts.items()]

    @classmethod
    def from_json(cls, rows: Any) -> Self:
        counts = {mark: count for mark, count, _ in rows or ()}
        return cls(counts, frozenset(mark for mark, _, is_anywhere in rows or () if is_anywhere))

    def found_in(self, marks: Sequence[int]) -> list[tuple[int, int]]:
        """The marks to remove from a story, each after the number of its line, or after -1."""
        if self.counts.keys().isdisjoint(marks):
            return []
        lines = lines_of(marks)
        found = {(-1, mark) for mark in marks if mark in self.counts and kind_of(mark) > Kind.ENDING}
        found.update(at_edges(lines, self.counts))
        found.update(
            (number, mark) for number, line in enumerate(lines) for mark in line if mark in self.anywhere
        )
        return sorted(found)


@dataclass(frozen=True, slots=True)
class Outline:
    """A story as it was before the template was removed, in a form that is cheap to pass on and store."""

    packed: bytes
    # Stands for what was removed; 0 for nothing.
    cleaning: int
    # The text of the link to it.
    listed: str = ""

    @classmethod
    def of(cls, marks: Sequence[int], template: Template, listed: str) -> Self:
        return cls(struct.pack(f"<{len(marks)}q", *marks), cleaning_of(marks, template), listed)

    @property
    def marks(self) -> tuple[int, ...]:
        return struct.unpack(f"<{len(self.packed) // 8}q", self.packed)


def cleaning_of(marks: Sequence[int], template: Template) -> int:
    found = template.found_in(marks)
    return key_of(str(found)) if found else 0


def lines_of(marks: Sequence[int]) -> list[list[int]]:
    """For each line its own mark, and then those of its endings."""
    lines: list[list[int]] = []
    for mark in marks:
        if (kind := mark & _KIND_BITS) <= Kind.LABEL:
            lines.append([mark])
        elif kind == Kind.ENDING:
            lines[-1].append(mark)
    return lines


def at_edges(lines: list[list[int]], repeated: Container[int]) -> Iterator[tuple[int, int]]:
    """The repeated lines before and after the story's own, and the endings of its last."""
    yield from _run(lines, range(len(lines)), repeated, lambda line: ())
    yield from _run(lines, range(len(lines) - 1, -1, -1), repeated, lambda line: line[1:])


def _run(
    lines: list[list[int]],
    order: range,
    repeated: Container[int],
    endings: Callable[[list[int]], Sequence[int]],
) -> Iterator[tuple[int, int]]:
    """A credit or a caption of the story's own may stand among them."""
    may_pass = True
    for number in order:
        line = lines[number]
        if line[0] in repeated:
            yield number, line[0]
            continue
        yield from ((number, mark) for mark in endings(line) if mark in repeated)
        if not may_pass or kind_of(line[0]) != Kind.LABEL:
            return
        may_pass = False
