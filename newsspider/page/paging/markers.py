"""The page number or cursor in an address, such as ?page=2 or name_2.html, and the page that follows."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple
from urllib.parse import quote

from newsspider.urls.hrefs import split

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


class Form(Enum):
    NAMED = auto()  # ?page=2, /page/2, name-p2.html: nothing but a page number.
    SUFFIX = auto()  # name_2.html
    BARE = auto()  # /2.html, list2.htm, ?p=2: as likely an id.


class Marker(NamedTuple):
    number: int
    form: Form
    # The address with the marker taken out.
    unmarked: str
    before: str
    after: str

    @property
    def series(self) -> str:
        return series_of(self.unmarked)

    def at(self, number: int) -> str:
        return f"{self.before}{number}{self.after}"


_PARAMETER = re.compile(
    r"(?<=[?&])(?:(?P<named>(?:cur|current|_)?_?page_?(?:no|num|number|index|d)?|pn|pg|pagina|seite)"
    r"|p|start|offset)=(?P<number>\d{1,6})(?=&|$)",
    re.IGNORECASE | re.ASCII,
)
_END = r"(?P<number>\d{1,5})(?P<end>\.[a-z]{2,5}|/index\.[a-z]{3,5}|/?)$"
_IN_PATH = [
    (Form.NAMED, re.compile(rf"(?:[/_-]page[/_-]?|(?<=\d)[_-]p){_END}", re.IGNORECASE | re.ASCII)),
    (Form.SUFFIX, re.compile(rf"[_,-]{_END}", re.IGNORECASE | re.ASCII)),
    (Form.BARE, re.compile(rf"(?:/p?|(?<=list)|(?<=index)|(?<=default)){_END}", re.IGNORECASE | re.ASCII)),
]
_FILE_ENDING = re.compile(r"(?:/(?:index|default))?(?:\.[a-z]{2,5})?/?$", re.IGNORECASE)


def markers_in(url: str) -> list[Marker]:
    """Each way to read a page number in it, the surest first."""
    markers = [_query_marker(url, found) for found in _PARAMETER.finditer(url)]
    scheme, authority, path, query = split(url)
    origin, query = f"{scheme}://{authority}", query and f"?{query}"
    for form, pattern in _IN_PATH:
        if found := pattern.search(path):
            unmarked = origin + (path[: found.start()] + found["end"] or "/") + query
            before = origin + path[: found.start("number")]
            markers.append(Marker(int(found["number"]), form, unmarked, before, found["end"] + query))
            break
    return sorted(markers, key=lambda marker: marker.form.value)


def series_of(url: str) -> str:
    """Alike for the spellings of one address: scheme, www, index.html, extension, order of the query."""
    _, authority, path, query = split(url)
    name = _FILE_ENDING.sub("", path, count=1)
    return f"{authority.removeprefix('www.')}{name}?{'&'.join(sorted(query.split('&')))}"


def marker_in_series(url: str, series: str) -> Marker | None:
    return next((marker for marker in markers_in(url) if marker.series == series), None)


def _query_marker(url: str, found: re.Match[str]) -> Marker:
    unmarked = (url[: found.start()] + url[found.end() + 1 :]).rstrip("?&")
    form = Form.NAMED if found["named"] else Form.BARE
    return Marker(int(found["number"]), form, unmarked, url[: found.start("number")], url[found.end() :])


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
