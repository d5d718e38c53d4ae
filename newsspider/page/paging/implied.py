"""The next page of a list that is loaded piece by piece, and so has no pager."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from newsspider.page.paging.markers import Form, markers_in

# A larger number in a path is the list's id.
MOST_UNNAMED_PAGES = 1000
_OFFSET = re.compile(r"[?&](?:start|offset)=$", re.IGNORECASE)
_PAGE_SIZE = re.compile(r"[?&](?:limit|size|count|num|rows|page_?size|per_?page)=([1-9]\d{0,3})(?:&|$)", re.I)
_CURSOR = re.compile(
    r"[?&]((?:next_?)?(?:cursor|after|before|marker|page_?token|(?:last|max|min)_?(?:id|time)))=([^&]*)", re.I
)
_CURSOR_KEYS = ("nextcursor", "next", "cursor", "nextpagetoken")
_GOES_ON = ("hasmore", "hasnext", "hasnextpage", "more", "next", "nexturl", "nextpage", "nextcursor")
_ENDS = ("isend", "islast", "islastpage", "nomore")
_LEVELS = 3


def page_after(url: str, rows: int) -> str | None:
    """For a piece with this many rows."""
    for marker in markers_in(url)[:1]:
        if _OFFSET.search(marker.before):
            size = _PAGE_SIZE.search(url)
            return marker.at(marker.number + (int(size[1]) if size else rows))
        if marker.form is Form.NAMED or marker.number < MOST_UNNAMED_PAGES:
            width = len(url) - len(marker.before) - len(marker.after)
            return f"{marker.before}{marker.number + 1:0{width}}{marker.after}"
    return None


def json_page_after(url: str, data: object, rows: int) -> str | None:
    """By the cursor or the page number in its address, unless the answer says that it is the last."""
    said = dict(reversed(list(_plain_members(data))))
    if any(key in said and not said[key] for key in _GOES_ON) or any(map(said.get, _ENDS)):
        return None
    if asked := _CURSOR.search(url):
        name = _plain(asked[1])
        cursors = (said.get(key) for key in (f"next{name}", *_CURSOR_KEYS[:2], name, *_CURSOR_KEYS[2:]))
        cursor = next((quote(str(one), safe="", errors="replace") for one in cursors if one), asked[2])
        return url[: asked.start(2)] + cursor + url[asked.end(2) :] if cursor != asked[2] else None
    return page_after(url, rows)


def has_cursor(url: str) -> bool:
    return bool(_CURSOR.search(url))


def _plain_members(data: object, levels: int = _LEVELS) -> Iterator[tuple[str, Any]]:
    """Those of the answer and of its wrappers, not of its rows."""
    for key, value in data.items() if isinstance(data, dict) and levels else ():
        if isinstance(value, dict):
            yield from _plain_members(value, levels - 1)
        elif not isinstance(value, list):
            yield _plain(key), value


def _plain(key: str) -> str:
    return key.lower().replace("_", "")
