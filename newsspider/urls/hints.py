"""What an address gives away about its page before it is fetched."""

import calendar
import re
from datetime import date

from newsspider.urls.hrefs import route_as_path, split
from newsspider.urls.shapes import is_random_id, is_slug, split_extension

_DOWNLOAD_EXTENSIONS = """
    jpg jpeg png gif webp avif bmp ico svg tif tiff heic psd eps
    mp3 wav wma ogg oga flac aac m4a amr mp4 m4v mov avi wmv flv f4v mkv webm mpg mpeg rm rmvb 3gp m3u8 swf
    pdf doc docx xls xlsx ppt pptx pps wps ofd caj odt ods odp rtf epub mobi csv ics
    zip rar 7z tar tgz bz2 xz iso dmg exe msi apk ipa deb rpm jar bin torrent css woff woff2 ttf otf eot
"""
_DOWNLOADS = frozenset(_DOWNLOAD_EXTENSIONS.split())

_LIST_PATH = re.compile(
    r"/(?:tags?|category|categories|authors?|search|users?|topics?)/[^/]*/?$|/page/\d+/?$"
    r"|/(?:list|node|col|channel|forum|class|category)[_-]?[\d_-]*(?:\.\w+|/index[\d_]*\.\w+|/)?$"
    r"|/(?:index|default)_\d{1,4}\.\w+$",
    re.IGNORECASE,
)
_INDEX_FILE = re.compile(r"/(?:(?:index|default|page|c)\.[a-z]{3,5})?$")
_STORY_WORD = (
    r"(?:news|articles?|story|stories|content|details?|show|view|posts?|info|art|archives|doc|[apn])"
)
_NUMBERED_STORY = re.compile(rf"/{_STORY_WORD}(?:/\d+/|[/_-])?\d[\d_-]*$", re.IGNORECASE)
_STORY_PARAMETER = re.compile(
    r"(?:^|&)(?:id|aid|p|(?:wb)?(?:news|article|content|doc|info|story|post)_?id|idxno|__biz)=\w",
    re.IGNORECASE,
)
_LIST_SCRIPT = re.compile(r"list|categor|channel|column|search|tag|user", re.IGNORECASE)
_NUMBERED_FILE = re.compile(r"(?:^|[_-])\d{3,}$")
_LONG_NUMBER = re.compile(r"\d{5}")
_TOKEN = re.compile(r"[A-Za-z0-9]{8,}")

_YEAR, _MONTH, _DAY = r"(199\d|20[0-3]\d)", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_DAYS = [
    re.compile(pattern)
    for pattern in (
        rf"/{_YEAR}[/_-]?{_MONTH}[/_-]?{_DAY}/(?=.)",
        rf"/{_YEAR}/(\d\d?)/(\d\d?)/",
        rf"/{_YEAR}-{_MONTH}-{_DAY}(?![\dA-Za-z])",
        rf"/t{_YEAR}{_MONTH}{_DAY}_\d",
    )
]
_MONTHS = re.compile(rf"/{_YEAR}[/-]?{_MONTH}/(?=.)|/{_YEAR}[/-]{_MONTH}/$")
_PERIOD = re.compile(rf"/{_YEAR}(?:[/-]\d\d?(?:[/-]\d\d?)?)?$")
# After one of these a bare number is an id, whatever it looks like.
_ID_FOLDER = re.compile(r"/(?:articles?|story|posts?|id|item|detail|view|show|info|[ap])$", re.IGNORECASE)


def is_download(url: str) -> bool:
    """Whether the extension shows that this is no page, feed or list."""
    if url.partition("?")[0].partition("#")[0].rpartition(".")[2].lower() not in _DOWNLOADS:
        return False
    path = split(url)[2]
    return "." in path and ":" not in path.rpartition("/")[2]  # Neither a host a.zip nor /wiki/File:a.jpg.


def looks_like_story(url: str) -> bool:
    """Whether the address names one item, by an id, a slug or a date, rather than a section."""
    if "#" in url and (route := route_as_path(url)) and looks_like_story(route):
        return True
    _, _, path, query = split(url)
    if _LIST_PATH.search(path) or is_download(url):
        return False
    if query and _STORY_PARAMETER.search(query) and not _LIST_SCRIPT.search(path):
        return True
    stem, extension = split_extension(_INDEX_FILE.sub("", path))
    folder, _, name = stem.rpartition("/")
    if not extension and _PERIOD.search(stem):
        return False
    return bool(
        _LONG_NUMBER.search(name)
        or is_slug(name)
        or _NUMBERED_STORY.search(stem)
        or (extension and _NUMBERED_FILE.search(name))
        or any(map(is_random_id, _TOKEN.findall(name)))
        or (_LONG_NUMBER.search(folder) and ("-" in stem or "%" in name))
        or (name.count("-") >= 2 and (extension or _ID_FOLDER.search(folder)))
        or day_range_in(f"{folder}/{name}")
    )


def day_range_in(url: str) -> tuple[date, date] | None:
    """The first and last day of the day or month that the path clearly holds."""
    path = split(url)[2]
    for pattern in _DAYS:
        if (found := pattern.search(path)) and not _is_id(found):
            try:
                day = date(*map(int, found.groups()))
            except ValueError:
                return None
            return day, day
    if (found := _MONTHS.search(path)) and not _is_id(found):
        year, month = map(int, filter(None, found.groups()))
        return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
    return None


def _is_id(found: re.Match[str]) -> bool:
    """A bare number is an id after a word like "article", or before a slug or a page's name."""
    if not found[0].strip("/").isdigit():
        return False
    before, after = found.string[: found.start()], found.string[found.end() :]
    return not any(map(str.isdigit, after)) or bool(
        _ID_FOLDER.search(before) and not _LONG_NUMBER.search(after)
    )
