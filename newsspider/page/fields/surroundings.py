"""The short lines around a story, where its date, source and authors are printed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from selectolax.lexbor import LexborNode

from newsspider.page.body import Body
from newsspider.page.fields.headline import Headline
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import width
from newsspider.page.lines import Line
from newsspider.page.state import State

MAX_BELOW_HEADLINE = 14
# In a block of more lines, an element can't be taken to belong to any one of them.
MAX_BLOCK_LINES = 4

_DAY = lazy_regex(r"[\[(]?\d{1,4}[-/.月年]\d\d?|\d,? 20\d\d|[a-z] 20\d\d")
_TIMESTAMP = lazy_regex(r"20\d\d[-/.年]\d\d?[-/.月]\d\d?日? ?\d\d?:\d\d")
_CREDIT = lazy_regex(r"来源|來源|作者|\b[Bb]y ")
_SENTENCE_ENDS = ("。", "！", "？", "。”", "…")


@dataclass(frozen=True, slots=True)
class Field:
    """A value in words, with where it was found. A label with nothing after it has a line and no value."""

    value: str | None = None
    origin: str = ""
    line: Line | None = None


class Surroundings:
    def __init__(self, lines: list[Line], headline: Headline, body: Body, state: State) -> None:
        self._lines = lines
        self.headline = headline
        self.body = body
        self.state = state

    @cached_property
    def head(self) -> list[Line]:
        """Between the headline and the text, with what shares the headline's line."""
        lines, headline, start = self._lines, self.headline.line, self.body.start
        if headline is None:
            return [] if start is None else self._credit_lines(lines[max(start - 6, 0) : start + 2])
        reach = headline + 1 + MAX_BELOW_HEADLINE
        beside = self._beside_headline
        if start is None:
            return self._credit_lines(beside + lines[headline + 1 : reach])
        # The first lines of the text may be credits that the body kept.
        opening = min(max(start, headline + 1) + 4, max(self.body.end or 0, headline + 3))
        below = lines[headline + 1 : min(opening, reach)]
        return self._credit_lines(beside + below + lines[max(start - 8, reach) : start + 2])

    @cached_property
    def above(self) -> list[Line]:
        """Above the headline, the nearest first."""
        headline = self.headline.line or 0
        return self._credit_lines(self._lines[max(headline - 6, 0) : headline])[::-1]

    @property
    def last_lines(self) -> list[Line]:
        """The story's last lines and those after it."""
        start, end = self.body.start, self.body.end
        return [] if start is None or end is None else self._lines[max(end - 4, start) : end + 8]

    @cached_property
    def foot(self) -> list[Line]:
        return self._credit_lines(self.last_lines)

    @cached_property
    def frame(self) -> LexborNode | None:
        """The smallest element around the headline and what stands between it and the text."""
        if self.headline.line is None:
            return None
        around = self._lines[self.headline.line].block.lineage()
        return next(block.node for block in around if not block.parent or block.end > self.headline.line + 1)

    def starting_at(self, at: Sequence[Line]) -> list[Line]:
        """These lines and the next few, over which a label's value or a date's pieces may run on."""
        lines, found = self._lines, []
        for index in sorted({start + step for start in map(lines.index, at) for step in range(4)}):
            found += self._beside_headline if index == self.headline.line else lines[index : index + 1]
        return found

    def own(self, line: Line | None) -> Line | None:
        """The page's line of which this is the whole or a part."""
        is_part = self.headline.line is not None and line in self._beside_headline
        return self._lines[self.headline.line or 0] if is_part else line

    @cached_property
    def _beside_headline(self) -> list[Line]:
        line = self._lines[self.headline.line or 0]
        rest = line.text.partition(self.headline.text)[2].strip()
        return [replace(line, text=rest)] if rest else []

    def _credit_lines(self, lines: list[Line]) -> list[Line]:
        listed = _list_rows(lines)
        others = (line for line in lines if line not in listed and line.text != self.headline.text)
        return [line for line in others if _is_credit_like(line.text)]


def elements(line: Line, selector: str) -> list[LexborNode]:
    """The matching elements of a line."""
    return line.node.css(selector)[:12] if _has_small_block(line) else []


def pieces(line: Line) -> list[str]:
    """The texts of a line's elements, which often touch without a space."""
    texts = line.node.text(separator="\n")[:2000].split("\n") if _has_small_block(line) else []
    return [text for text in map(str.strip, texts) if text and text in line.text]


def _has_small_block(line: Line) -> bool:
    return line.block.end - line.block.start <= MAX_BLOCK_LINES


def _list_rows(lines: list[Line]) -> set[Line]:
    """Links with a date each, on their line or the next, are other stories."""
    rows = []
    for index, line in enumerate(lines):
        if line.link_length <= 4 or len(line.text) > 150:
            continue
        if day := _DAY.search(line.text):
            if width(line.text) > 24 and not _CREDIT.search(line.text) and _is_title(line, day.start()):
                rows.append([line])
        elif line.link_length == len(line.text) and (following := lines[index + 1 : index + 2]):
            rows += [[line, date] for date in following if len(date.text) < 22 and _DAY.match(date.text)]
    return {line for row in rows for line in row} if len(rows) > 1 else set()


def _is_title(line: Line, day_start: int) -> bool:
    """A link after the date may be the story's source, unless it is too long for one."""
    return day_start > 4 or line.link_length > 10 or line.tag == "li"


def _is_credit_like(text: str) -> bool:
    if len(text) > 200 or (len(text) > 130 and width(text) > 260):
        return False
    if text.endswith(_SENTENCE_ENDS) or text.count("，") > 1:
        is_labelled = text.startswith(("来源", "來源", "作者", "（", "(")) and len(text) < 40
        return is_labelled or bool(_TIMESTAMP.search(text, 0, 60))
    return not (text.endswith(".") and text.count(" ") > 11)
