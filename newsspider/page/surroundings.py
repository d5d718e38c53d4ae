"""The short lines around a story, where its date, source and authors are printed."""

import re
from dataclasses import dataclass

from newsspider.page.body import Body
from newsspider.page.headline import Headline
from newsspider.page.lines import Line
from newsspider.page.titles import width

MAX_BELOW_HEADLINE = 14
_DAY = re.compile(r"[\[(]?\d{1,4}[-/.月年]\d\d?|\d,? 20\d\d|[a-z] 20\d\d")
_CREDIT = re.compile(r"来源|來源|作者|\b[Bb]y ")
_SENTENCE_ENDS = ("。", "！", "？", "。”", "…")


@dataclass(frozen=True, slots=True)
class Surroundings:
    """Each list starts with the line nearest to the story."""

    # Between the headline and the text.
    head: list[Line]
    # Above the headline.
    above: list[Line]
    # The story's last lines and those after it.
    foot: list[Line]


def find_surroundings(lines: list[Line], headline: Headline, body: Body) -> Surroundings:
    start, end = body.start, body.end
    head, above, foot = [], [], []
    if headline.line is not None:
        below = headline.line + 1
        reach = below + MAX_BELOW_HEADLINE
        head = lines[below : reach if start is None else min(max(start, below) + 4, reach)]
        if start is not None and start > reach:
            head += lines[max(start - 8, reach) : start + 2]
        above = lines[max(headline.line - 6, 0) : headline.line][::-1]
    elif start is not None:
        head = lines[max(start - 6, 0) : start + 2][::-1]
    if start is not None and end is not None:
        foot = lines[max(end - 4, start) : end + 8]
    head, above, foot = (
        [
            line
            for line in _without_list_rows(part)
            if _is_credit_like(line.text) and line.text != headline.text
        ]
        for part in (head, above, foot)
    )
    return Surroundings(head, above, foot)


def _without_list_rows(lines: list[Line]) -> list[Line]:
    """Links with a date each are other stories, as are the bare dates that follow such links."""
    rows = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if line.link_length > 4 and not _CREDIT.search(line.text):
            if _DAY.search(line.text) and width(line.text) > 24:
                rows.append([line])
            elif following and line.link_length == len(line.text) and _DAY.match(following.text, 0, 12):
                rows.append([line, following])
    listed = {line for row in rows for line in row} if len(rows) > 1 else set()
    return [line for line in lines if line not in listed]


def _is_credit_like(text: str) -> bool:
    if len(text) > 200 or width(text) > 260:
        return False
    if text.endswith(_SENTENCE_ENDS) or text.count("，") > 1:
        return text.startswith(("来源", "來源", "作者", "（", "(")) and len(text) < 40
    return not (text.endswith(".") and text.count(" ") > 11)
