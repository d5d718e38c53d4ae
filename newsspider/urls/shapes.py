"""Groups addresses by the template that made them, so that a crawl can learn which ones give stories."""

import re
from functools import lru_cache
from itertools import pairwise

from newsspider.urls.hrefs import route_as_path, split

_EXTENSION = re.compile(r"\.[A-Za-z]{2,5}$")
_DIGITS = re.compile(r"\d+")
_TOKEN = re.compile(r"[A-Za-z0-9]{6,}")
_WORD_BREAK = re.compile(r"[-_+]|%20")
_ESCAPES = re.compile(r"(?:%[0-9A-Fa-f]{2})+")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])")
_ID = re.compile(r"(?i:(?!\d+$)[0-9a-f]{12,})|[a-z]{8,}+\d{6,}|(?=.*\d[A-Za-z])(?=.*[A-Z])(?=.*[a-z]).{8,}")
_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
# WebPlus spreads its stories over folders named by bytes of their id.
_HASHED_FOLDERS = re.compile(r"/[0-9a-f]{2}/[0-9a-f]{2}/c\d+a\d+/")
_SLUG_WORDS = 4
_SLUG_ESCAPES = 21  # Seven Chinese characters: longer than a section's name.


def shape_of(url: str) -> str:
    """Host, path with numbers as # and ids and slugs as *, and the sorted names of the query."""
    if "#" in url and (route := route_as_path(url)):
        return f"{shape_of(url.partition('#')[0])}!{shape_of(route)}"
    _, authority, path, query = split(url)
    segments = _HASHED_FOLDERS.sub("/0/0/c0a0/", path).split("/")
    masked = [_mask_after(previous, segment) for previous, segment in pairwise(segments)]
    shape = f"{authority}/{'/'.join(masked)}"
    if not query:
        return shape
    names = {_mask(parameter.partition("=")[0]) for parameter in query.split("&")}
    return f"{shape}?{'&'.join(sorted(names))}"


def family_of(url: str) -> str:
    """Host and first folder, which an endless space keeps however its paths and queries grow.

    A script at the top, such as /calendar?day=1, counts as a folder.
    """
    _, authority, path, query = split(url)
    first, slash, _ = path[1:].partition("/")
    return f"{authority}/{_mask(first) if slash or query else ''}"


def is_slug(name: str) -> bool:
    """Whether a path segment spells out a headline."""
    words = sum(not word.isdigit() for word in _WORD_BREAK.split(name) if word)
    return words >= _SLUG_WORDS or name.count("%") >= _SLUG_ESCAPES


def is_random_id(token: str) -> bool:
    return len(_CHANGE_OF_KIND.findall(token)) >= 4 or bool(_ID.fullmatch(token))


def split_extension(name: str) -> tuple[str, str]:
    extension = _EXTENSION.search(name)
    return (name[: extension.start()], extension[0]) if extension else (name, "")


def _mask_after(previous: str, segment: str) -> str:
    if previous.isdigit():
        if _MONTH.fullmatch(segment):
            return "#"
        if "%" in segment or ("-" in segment and not _DIGITS.search(segment)):  # A short slug after a date.
            return "*" + split_extension(segment)[1]
    return _mask(segment)


@lru_cache(maxsize=4096)
def _mask(segment: str) -> str:
    name, extension = split_extension(segment)
    if is_slug(name):
        return "*" + extension
    if "%" in name:
        return name + extension if _ESCAPES.fullmatch(name) else _DIGITS.sub("#", _ESCAPES.sub("*", segment))
    name = _TOKEN.sub(lambda token: "*" if is_random_id(token[0]) else token[0], name)
    return _DIGITS.sub("#", name) + extension
