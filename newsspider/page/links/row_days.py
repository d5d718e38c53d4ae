"""The day that a list shows in each link's own row."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from newsspider.page.dates import day_of, parse_date, stamped_day
from newsspider.page.document import ancestors
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.links.model import is_headline
from newsspider.urls import looks_like_story

_ROW_LEVELS = 4
_MAX_ROW_TEXT = 1500
# Longer text is a summary, whose dates are those of the events.
_MAX_DATE_TEXT = 40
_SIBLINGS = 4
_DIGIT = lazy_regex(r"\d")
_ONLY_A_DATE = lazy_regex(r"[\d\s./:年月日-]+")
_DATE_SIGN = lazy_regex(r"\d\D|[昨今前][天日]|刚刚|day|ago", re.IGNORECASE)
_PROSE = lazy_regex(r"[，。！？…]|[日天][\u4e00-\u9fff]{4}")
_NO_ROW = frozenset({"body", "html", "main"})


def row_days(anchors: list[tuple[str, str, LexborNode]], fetched_at: datetime | None) -> dict[str, date]:
    """By URL, from each link's URL, text and element. A row is what holds a story's links and no other's."""
    stories = [
        (url, node, list(_rows(node)))
        for url, text, node in anchors
        if looks_like_story(url) or is_headline(text)
    ]
    owners: dict[int, str | None] = {}
    for url, _, around in stories:
        for ancestor in around:
            owners[ancestor.mem_id] = url if owners.get(ancestor.mem_id, url) == url else None
    headlines = {_headline(node) for _, node, _ in stories}
    days: dict[str, date] = {}
    tried: set[int] = set()
    for url, node, around in stories:
        rows = [ancestor for ancestor in around if owners[ancestor.mem_id] == url]
        for row in rows[-1:] or [node, *_rest_of_line(node)]:
            if url not in days and row.mem_id not in tried:
                tried.add(row.mem_id)
                if day := _day_in(row, headlines, fetched_at):
                    days[url] = day
    return days


def _rows(node: LexborNode) -> Iterator[LexborNode]:
    return takewhile(lambda above: above.tag not in _NO_ROW, islice(ancestors(node.parent), _ROW_LEVELS))


def _rest_of_line(node: LexborNode) -> Iterator[LexborNode]:
    """For lists without rows: what follows the link, if a <br> ends the line before the next link."""
    line: list[LexborNode] = []
    sibling = node.next
    while sibling is not None and sibling.tag != "br":
        if sibling.tag == "a" or len(line) == _SIBLINGS:
            return
        line.append(sibling)
        sibling = sibling.next
    yield from line


def _headline(node: LexborNode) -> str:
    """The link's own words, whose dates are those of the events."""
    pieces = node.text(separator="\n", strip=True).split("\n")
    headline = max(pieces, key=lambda piece: len(piece) - 2 * len(_DIGIT.findall(piece)))
    return "" if _ONLY_A_DATE.fullmatch(headline) else headline


def _day_in(row: LexborNode, headlines: set[str], fetched_at: datetime | None) -> date | None:
    text = row.text(separator="\n", strip=True)
    if len(text) > _MAX_ROW_TEXT:
        return None
    time = row.css_first("time[datetime]") if row.is_element_node else None
    if time and (day := stamped_day(time.attrs.get("datetime"))):
        return day
    for piece in text.split("\n"):
        may_be_date = len(piece) <= _MAX_DATE_TEXT and _DATE_SIGN.search(piece) and not _PROSE.search(piece)
        if may_be_date and piece not in headlines and (when := parse_date(piece, fetched_at)):
            return day_of(when)
    return None
