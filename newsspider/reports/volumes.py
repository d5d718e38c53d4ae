"""A digest's figures. Each is counted as the reader counts its list, and knows which list that is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from sqlalchemy import Connection

from newsspider.config.periods import Period
from newsspider.library.schema import stories
from newsspider.library.stories import lookups, query
from newsspider.library.stories.query import Selection
from newsspider.reports.axes import fitting_slots, slot_of

_UNITS, _MOST_SLOTS = ("day", "week", "month", "year"), 35
_LEADING_SITES = 10
# A quiet library has days without a story. One that lacks more of them than this was not collecting.
_LEAST_COVERED = 0.7
_DAY, _SECOND = timedelta(days=1), timedelta(seconds=1)


@dataclass(frozen=True)
class Figure:
    count: int
    of: Selection
    word: str = ""  # which its stories have too

    @property
    def filters(self) -> dict[str, Any]:
        """As the reader takes them."""
        period, days = self.of.period, self.of.days
        since, until = (
            instant.isoformat(timespec="seconds") if instant else day and str(day)
            for instant, day in ((period.exact_since, period.since), (period.exact_until, period.until))
        )
        return {
            "q": self.word,
            "topic": [topic.query.query if topic.query else topic.tag for topic in self.of.topics],
            "site": self.of.site,
            "event": self.of.event,
            "since": since,
            "until": until,
            "hours": "exact" if period.is_in_hours else None,
            "days": f"{days.since}..{days.until or ''}" if days else None,
            "starred": "yes" if self.of.starred else None,
        }


@dataclass(frozen=True)
class Earlier:
    """The period before, and whether the library has it as fully as the period itself."""

    period: Period
    is_covered: bool
    library_begins: date | None  # if that is after its start


@dataclass(frozen=True)
class Volumes:
    """Each row has a figure for each of the selections that were asked for."""

    unit: str
    slots: list[tuple[date, date, list[Figure]]]
    sites: list[tuple[str, list[Figure]]]


def figure(connection: Connection, selection: Selection) -> Figure:
    return Figure(query.count(connection, selection), selection)


def volumes(connection: Connection, selections: Sequence[Selection], whole: Period) -> Volumes:
    """The last of the selections takes in the others. `whole` is their period, with both of its ends."""
    by_day = [query.count_by(connection, selection, stories.c.day) for selection in selections]
    by_site = [query.count_by(connection, selection, stories.c.site) for selection in selections]

    def of_days(first: date, last: date | None) -> Iterator[Figure]:
        for of, counts in zip(selections, by_day, strict=True):
            count = sum(n for day, n in counts.items() if str(first) <= day <= str(last or date.max))
            days = Period(first, last)
            yield Figure(count, replace(of, days=days) if whole.is_in_hours else replace(of, period=days))

    def of_site(site: str) -> Iterator[Figure]:
        for of, counts in zip(selections, by_site, strict=True):
            yield Figure(counts[site], replace(of, site=site))

    # Hours take in stories whose pages keep another zone, and so give a day just outside of them.
    assert whole.since and whole.until
    near = [day for day in map(date.fromisoformat, by_day[-1]) if day - whole.until <= _DAY]
    since, until = min([whole.since, *near]), max([whole.until, *near])
    unit, slots = fitting_slots(since, until, _UNITS, _MOST_SLOTS)
    slots = [(max(first, since), min(last, until)) for first, last in slots]
    # One that is dated further ahead is in an open period too, and counts in its last slot.
    end = until if len(near) == len(by_day[-1]) else None
    rows = [(first, last, list(of_days(first, end if last == until else last))) for first, last in slots]
    leading = sorted(by_site[-1], key=lambda site: (-by_site[-1][site], site))[:_LEADING_SITES]
    return Volumes(unit, rows, [(site, list(of_site(site))) for site in leading])


def earlier_than(connection: Connection, whole: Period, now: datetime) -> Earlier:
    period, begins = _period_before(whole, now), lookups.first_day(connection)
    days_before, days = (
        len(query.count_by_day(connection, Selection(period=one, to_the_hour=True)))
        for one in (period, whole)
    )
    is_late = bool(begins and period.since and begins > period.since)
    is_covered = days_before > 0 and days_before >= days * (1 if is_late else _LEAST_COVERED)
    return Earlier(period, is_covered, begins if is_late else None)


def length_of(whole: Period, now: datetime) -> timedelta:
    start, end = _ends(whole, now)
    return end - start + _SECOND * (not whole.exact_until)


def _period_before(whole: Period, now: datetime) -> Period:
    """As long, or as many months of the calendar."""
    assert whole.since and whole.until
    length, last = length_of(whole, now), whole.since - _DAY
    if whole.is_in_hours:
        start = _ends(whole, now)[0]
        first = start - min(length, start.date() - date(1000, 1, 1))
        return Period(first.date(), (start - _SECOND).date(), first, start - _SECOND)
    if whole.since.day == 1 and whole.until == slot_of("month", whole.until)[1]:
        opening, closing = (12 * day.year + day.month - 1 for day in (whole.since, whole.until))
        year, month = divmod(max(2 * opening - closing - 1, 12), 12)
        return Period(date(year, month + 1, 1), last)
    return Period(date.fromordinal(max(whole.since.toordinal() - length.days, 1)), last)


def _ends(period: Period, now: datetime) -> tuple[datetime, datetime]:
    assert period.since and period.until
    return (
        period.exact_since or datetime.combine(period.since, time(), now.tzinfo),
        period.exact_until or datetime.combine(period.until, time(23, 59, 59), now.tzinfo),
    )
