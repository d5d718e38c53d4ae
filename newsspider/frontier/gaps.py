"""Whether a list has run over between two looks, and whether another page shows what fell off it.

A list that moves on pushes its rows down. One that runs over has a block of new rows where the old ones
stood, whatever is pinned above it or stands beside it.
"""

import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from newsspider.page.links.model import Link, is_headline, is_promising

# A list with more stories than this reaches back far enough.
MOST_MARKS = 1000
SMALLEST_LIST, SMALLEST_BOX = 4, 8
_ADDRESS = 2**24
_NUMBERS = re.compile(r"\d")


class Overrun(NamedTuple):
    """The addresses' checksums, of the rows that stood on either side of what may be lost."""

    before: list[int]
    after: list[int]


def marks_of(rows: Iterable[Link]) -> tuple[int, ...]:
    """Of each story's headline and its address, since either may change. Libraries store them."""
    stories = list(filter(is_promising, rows))
    named = ((row.text if is_headline(row.text) else row.url, row.url) for row in stories)
    return tuple(_sum(name) * _ADDRESS + _sum(url) for name, url in named if len(stories) <= MOST_MARKS)


def overrun(earlier: Sequence[int], rows: Sequence[Link], news: int, first_met: int) -> Overrun | None:
    """Of its rows, `news` are new since the earlier look, and no other page has led to `first_met`."""
    if news < SMALLEST_LIST / 2 or not earlier:
        return None
    marks = marks_of(rows)
    places = {part: place for place, mark in enumerate(earlier) for part in _parts(mark)}
    now = [next((places[part] for part in _parts(mark) if part in places), -1) for mark in marks]
    matcher = SequenceMatcher(None, range(len(earlier)), now, autojunk=False)
    for change, first, last, start, end in matcher.get_opcodes():
        size, is_main = now[start:end].count(-1), end - start >= len(marks) / 2
        # A full list is never shorter than it was. A box that all pages have is the first one's affair.
        is_full = change == "replace" and min(size / 4, 3) <= last - first <= size / 0.9
        is_new = (news if is_main else min(news, first_met)) >= size / 2
        if is_full and is_new and size >= (SMALLEST_LIST if is_main else SMALLEST_BOX):
            sides = earlier[first:last], marks[start:end]
            return Overrun(*([mark % _ADDRESS for mark in side] for side in sides))
    return None


def shown_in(rows: Iterable[Link]) -> set[int]:
    return {_sum(row.url) for row in rows}


def left_of(gap: Overrun, shown: Collection[int], is_further_page: bool) -> Overrun | None:
    """A page that reaches back to before the gap answers for the new rows that it has too."""
    if not any(mark in shown for mark in gap.before):
        return gap
    after = [mark for mark in gap.after if mark not in shown]
    return None if is_further_page or len(after) <= len(gap.before) / 4 else gap._replace(after=after)


def between(gap: Overrun, rows: Sequence[Link]) -> list[Link]:
    """A sitemap's entries that lie within the gap, in folders like those of the list's stories."""
    sums = [_sum(row.url) for row in rows]
    before, after = ([n for n, one in enumerate(sums) if one in side] for side in map(set, gap))
    if not (before and after):
        return []
    ends = (*after, min(before, key=lambda place: abs(place - after[0])))
    folders = {_folder_of(rows[place].url) for place in before + after}
    return [row for row in rows[min(ends) : max(ends) + 1] if _folder_of(row.url) in folders]


def _folder_of(url: str) -> str:
    return _NUMBERS.sub("", url.rpartition("/")[0])


def _parts(mark: int) -> tuple[int, int]:
    return mark % _ADDRESS, -1 - mark // _ADDRESS


def _sum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) % _ADDRESS
