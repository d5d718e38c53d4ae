"""The page number in an address: ?page=2, /page/2/, name_2.html and the like."""

import re
from enum import Enum, auto
from typing import NamedTuple

from newsspider.urls.hrefs import split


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
