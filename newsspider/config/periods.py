"""`since` and `until`: days and durations as people write them."""

import calendar
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from newsspider.errors import BadInput
from newsspider.page.dates import MONTHS
from newsspider.text.durations import find_duration, tidy
from newsspider.text.translation import Phrase

_DAY_NAMES = {
    **dict.fromkeys(("today", "now", "今天", "今日"), "0d"),
    **dict.fromkeys(("yesterday", "昨天", "昨日"), "1d"),
    "前天": "2d",
}
_ONE_DAY = timedelta(days=1)

_YEAR, _MONTH, _DAY = r"(?P<year>\d{4})", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)"
_MONTH_NAME, _ORDINAL = r"(?P<month>[a-z]{3,9})\.?", rf"{_DAY}(?:st|nd|rd|th)?"
_DATE_FORMS = (
    rf"{_YEAR} ?[-/.年 ] ?{_MONTH} ?[-/.月 ] ?{_DAY} ?[日号]?",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    rf"{_YEAR} ?[-/.年] ?{_MONTH} ?月?",
    rf"{_YEAR} ?年?",
    rf"{_ORDINAL}[ -]{_MONTH_NAME},?[ -]{_YEAR}",
    rf"{_MONTH_NAME} (?:{_ORDINAL},? )?{_YEAR}",
)
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_MIDNIGHT = re.compile(r"[t ]0?0:00(?::00)?z?$")
_INSTANT = re.compile(r"[12]\d{3}-\d\d-\d\dt\d\d:\d\d(?::\d\d)?[+-]\d\d:\d\d")
_CLOCK = re.compile(r"\d:\d\d")
_EARLIEST_YEAR = 1000


@dataclass(frozen=True, slots=True)
class Period:
    """Publication days, inclusive. Either end may be open."""

    since: date | None = None
    until: date | None = None
    # Set beside the day for an end given in hours or minutes.
    exact_since: datetime | None = None
    exact_until: datetime | None = None

    def __bool__(self) -> bool:
        return self.since is not None or self.until is not None

    @property
    def is_in_hours(self) -> bool:
        return bool(self.exact_since or self.exact_until)

    def place(self, published: datetime | date) -> int:
        """-1 before the period, 0 inside it, 1 after it."""
        if _compare(published, self.since, self.exact_since) < 0:
            return -1
        return int(_compare(published, self.until, self.exact_until) > 0)

    def excludes(self, first: date, last: date) -> bool:
        """Whether these days are clearly outside. A day's slack allows for time zones and late postings."""
        before = self.since is not None and self.since.toordinal() - last.toordinal() > 1
        return before or (self.until is not None and first.toordinal() - self.until.toordinal() > 1)


class _End(NamedTuple):
    """The days that `since` or `until` covers, and its instant if it is finer than a day."""

    first: date | None = None
    last: date | None = None
    instant: datetime | None = None


def parse_period(since: str | None, until: str | None, now: datetime) -> Period:
    """Days such as `today` are those of `now`'s time zone."""
    first, _, exact_since = _read_end(Phrase("since"), since, now)
    _, last, exact_until = _read_end(Phrase("until"), until, now)
    if (first and last and first > last) or (exact_since and exact_until and exact_since > exact_until):
        raise BadInput(
            "since ({since}) is after until ({until})", since=tidy(since or ""), until=tidy(until or "")
        )
    return Period(first, last, exact_since, exact_until)


def _compare(published: datetime | date, day: date | None, instant: datetime | None) -> float:
    if instant and isinstance(published, datetime) and published.tzinfo:
        return (published - instant).total_seconds()
    return published.toordinal() - day.toordinal() if day else 0


def _read_end(name: str, value: str | None, now: datetime) -> _End:
    text = tidy(value or "")
    if not text:
        return _End()
    if duration := find_duration(_DAY_NAMES.get(text, text)):
        length, unit = duration
        if unit >= _ONE_DAY and not length % _ONE_DAY:
            return _End(now.date() - length, now.date() - length)
        # Hours that passed, which are not those of the clock when it was put forward or back.
        instant = (now.astimezone(UTC) - length).astimezone(now.tzinfo)
        return _End(instant.date(), instant.date(), instant)
    try:
        if _INSTANT.fullmatch(text):
            instant = datetime.fromisoformat(text.upper()).astimezone(now.tzinfo)
            return _End(instant.date(), instant.date(), instant)
        return _End(*_days(_MIDNIGHT.sub("", text)))
    except BadInput as error:
        raise BadInput("{name}: {value!r} {fault}", name=name, value=value, fault=error) from None
    except ValueError:
        raise BadInput("{name}: {value!r} is not a day of the calendar", name=name, value=value) from None


def _days(text: str) -> tuple[date, date]:
    if found := _YEAR_LAST.fullmatch(text):
        day = _year_last(*map(int, found.groups()))
        return day, day
    for form in _DATE_FORMS:
        if found := re.fullmatch(form, text):
            return _span(**found.groupdict())
    if _CLOCK.search(text):
        raise BadInput("has a time of day; give the day alone, or hours such as 6h")
    raise BadInput("is not a date; write it like 2026-12-03, 2026年12月3日, 2026-12, 7d or 24h")


def _year_last(one: int, other: int, year: int) -> date:
    smaller, larger = sorted((one, other))
    day = date(year, smaller, larger)
    if smaller != larger <= 12:
        raise BadInput("is ambiguous; write {one} or {other}", one=day, other=date(year, larger, smaller))
    return day


def _span(year: str, month: str | None = None, day: str | None = None) -> tuple[date, date]:
    if int(year) < _EARLIEST_YEAR:
        raise ValueError(year)
    if month is None:
        return date(int(year), 1, 1), date(int(year), 12, 31)
    first = date(int(year), MONTHS.get(month) or int(month), int(day or 1))
    return first, first if day else first.replace(day=calendar.monthrange(first.year, first.month)[1])
