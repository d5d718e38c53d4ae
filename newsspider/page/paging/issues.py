"""A newspaper's online edition: a folder a day, with a calendar that only a script can turn."""

import re
from collections import Counter
from datetime import date
from typing import NamedTuple

from newsspider.page.links import Link
from newsspider.urls import shape_of, site_of
from newsspider.urls.day_templates import on_day
from newsspider.urls.hrefs import split

FEWEST_LINKS = 2
# Of a page's links into day folders, this share leads into its own.
OWN_SHARE = 2 / 3

_FOLDER = re.compile(
    r"/((?:19|20)\d\d)(?:([/_-]?)([01]\d)([/_-]?)([0-3]\d)|([/-])(1?\d)([/-])([1-3]?\d))(?=/)", re.ASCII
)
_CALENDAR_WORDS = "calendar datepicker 日历 日曆 往期 上一期 过刊 按日期 type=date type=\"date type='date"
_RILI = re.compile(rb"rili\b(?<!\wrili)")
# The end of an address that a script puts together: `+ "/node_01.html"`.
_FILE_IN_SCRIPT = re.compile(r"""(?:\+\s*+["']|\})/?([\w.-]{1,60}\.s?html?)["'`]""")


class Issue(NamedTuple):
    day: date
    # The address of any day's front page, with a gap for the day.
    front: str

    def on(self, day: date) -> str:
        return on_day(self.front, day)


def issue_of(url: str, links: list[Link], html: str) -> Issue | None:
    """If this is an issue's front page, or a home page that stands in for today's."""
    own = _in_folder(url)
    if own is None and not (_FOLDER.search(html) and _has_calendar(html)):
        return None
    site = site_of(url)
    dated = {
        link.url: issue for link in links if site_of(link.url) == site and (issue := _in_folder(link.url))
    }
    days = Counter(issue.day for issue in dated.values())
    day = own.day if own else max(days, default=date.min)
    if days[day] < max(FEWEST_LINKS, OWN_SHARE * len(dated)):
        return None
    pages = [other for other, issue in dated.items() if issue.day == day]
    if own:
        shape = shape_of(url)
        is_first = all((len(url), url) <= (len(other), other) for other in pages if shape_of(other) == shape)
        return own if is_first else None
    # A portal has a calendar too, but files a day's stories under many sections.
    folders = {issue.front[: issue.front.index("}") + 2] for issue in dated.values()}
    if len(folders) > 1 or len(days) > 1:
        return None
    name = _FILE_IN_SCRIPT.search(html)
    return Issue(day, folders.pop() + (name[1] if name else ""))


def _has_calendar(html: str) -> bool:
    """One pattern for all these words would take as long as reading the page."""
    lowered = html.encode(errors="ignore").lower()
    return any(word.encode() in lowered for word in _CALENDAR_WORDS.split()) or bool(_RILI.search(lowered))


def _in_folder(url: str) -> Issue | None:
    scheme, authority, path, query = split(url)
    found = _FOLDER.search(path)
    if not found:
        return None
    year, first, month, second, day = (part for part in found.groups() if part is not None)
    try:
        issued = date(int(year), int(month), int(day))
    except ValueError:
        return None
    bare = "-" if found[2] is None else ""
    gap = f"/{{date:%Y{first}%{bare}m{second}%{bare}d}}"
    # Some papers repeat the day in the file's name.
    rest = path[found.end() :].replace(f"{issued:%Y%m%d}", "{date:%Y%m%d}")
    return Issue(issued, f"{scheme}://{authority}{path[: found.start()]}{gap}{rest}{query and '?'}{query}")
