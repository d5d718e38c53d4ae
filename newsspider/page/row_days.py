"""The day that a list shows in each link's own row."""

from collections.abc import Iterator
from datetime import date, datetime

from selectolax.lexbor import LexborNode

from newsspider.page.dates import parse_date
from newsspider.page.stamps import stamped_day
from newsspider.urls import looks_like_story

_ROW_LEVELS = 4
_MAX_ROW_TEXT = 1500
# Longer text is a summary, whose dates are those of the events.
_MAX_DATE_TEXT = 40
_HEADLINE_LENGTH = 8
_SIBLINGS = 4
_NO_ROW = frozenset({"body", "html", "main"})


def row_days(anchors: list[tuple[str, LexborNode]], fetched_at: datetime | None) -> dict[str, date]:
    """By URL. A row is the largest element around a story's link that holds no other story's."""
    stories = [(url, node) for url, node in anchors if _is_story_link(url, node)]
    owners: dict[int, str | None] = {}
    for url, node in stories:
        for ancestor in _ancestors(node):
            owners[ancestor.mem_id] = url if owners.get(ancestor.mem_id, url) == url else None
    days: dict[str, date] = {}
    tried: set[int] = set()
    for url, node in stories:
        rows = [ancestor for ancestor in _ancestors(node) if owners[ancestor.mem_id] == url]
        for row in [node, *rows] if rows else [node, *_rest_of_line(node)]:
            if url not in days and row.mem_id not in tried:
                tried.add(row.mem_id)
                if day := _day_in(row, _headline(node), fetched_at):
                    days[url] = day
    return days


def _is_story_link(url: str, node: LexborNode) -> bool:
    return len(node.text(strip=True)) >= _HEADLINE_LENGTH or looks_like_story(url)


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    for _ in range(_ROW_LEVELS):
        if parent is None or parent.tag in _NO_ROW:
            return
        yield parent
        parent = parent.parent


def _rest_of_line(node: LexborNode) -> Iterator[LexborNode]:
    """For lists without rows: what follows the link, if a <br> ends the line before the next link."""
    line = []
    sibling = node.next
    while sibling is not None and sibling.tag != "br":
        if sibling.tag == "a" or len(line) == _SIBLINGS:
            return
        line.append(sibling)
        sibling = sibling.next
    yield from line


def _headline(node: LexborNode) -> str:
    return max(
        node.text(separator="\n", strip=True).split("\n"), key=lambda text: sum(map(str.isalpha, text[:200]))
    )


def _day_in(row: LexborNode, headline: str, fetched_at: datetime | None) -> date | None:
    text = row.text(separator="\n", strip=True)
    if len(text) > _MAX_ROW_TEXT:
        return None
    time = row.css_first("time[datetime]") if row.is_element_node else None
    if time and (day := stamped_day(time.attrs.get("datetime"))):
        return day
    for piece in text.split("\n"):
        if (
            piece
            and piece != headline
            and len(piece) <= _MAX_DATE_TEXT
            and (when := parse_date(piece, fetched_at))
        ):
            return when.date() if isinstance(when, datetime) else when
    return None
