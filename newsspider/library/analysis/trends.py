"""How many stories a subject has over time, out of how many, and which words are rising."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from sqlalchemy import Connection, func, select

from newsspider.config.periods import Period
from newsspider.errors import BadInput
from newsspider.events.rising_words import Rising, rising
from newsspider.library.analysis.models import evenly, passages
from newsspider.library.database import Database
from newsspider.library.schema import run_counts, runs, stories
from newsspider.library.stories import query
from newsspider.library.stories.query import Selection
from newsspider.library.time_zone import now_of, zone_of
from newsspider.text.reasons import Reason

WEEKS_BEFORE = 4
_MOST_DAYS = 100_000
_STORIES_NOW, _STORIES_BEFORE = 500, 1000
_LABEL_LENGTHS = {"day": 10, "month": 7}


@dataclass(frozen=True)
class Point:
    period: str
    count: int
    total: int

    @property
    def share(self) -> float | None:
        return self.count / self.total if self.total else None


def trend(connection: Connection, selection: Selection, by: str = "day") -> list[Point]:
    """`total` is of the same selection without its query and topic. Undated stories are left out."""
    totals = query.count_by_day(connection, selection.of_topic(None))
    counts = query.count_by_day(connection, selection) if selection.topics else totals
    period, length = selection.period, _LABEL_LENGTHS[by]
    days = [date.fromisoformat(day) for day in totals if day] + [
        day for day in (period.since, period.until) if day
    ]
    if not days:
        return []
    first, last = (period.since or min(days)).toordinal(), (period.until or max(days)).toordinal()
    if last - first > _MOST_DAYS:
        raise BadInput("that is more than {most} days; choose a shorter period", most=_MOST_DAYS)
    found: Counter[str] = Counter()
    read: Counter[str] = Counter()
    for day in (date.fromordinal(ordinal).isoformat() for ordinal in range(first, last + 1)):
        found[day[:length]] += counts.get(day, 0)
        read[day[:length]] += totals.get(day, 0)
    return [Point(label, found[label], total) for label, total in read.items()]


def narrowing_topics(connection: Connection, selection: Selection) -> list[str]:
    """The `topic` of each crawl that may have left out stories of this site and period."""
    left_out = select(run_counts.c.run_id).where(run_counts.c.reason == Reason.OFF_TOPIC.value)
    if selection.site:
        left_out = left_out.where(run_counts.c.site == selection.site)
    statement = (
        select(runs.c.arguments, runs.c.lease_until).where(runs.c.id.in_(left_out)).order_by(runs.c.id)
    )
    if since := selection.period.since:
        midnight = datetime.combine(since, time(), zone_of(connection))
        statement = statement.where(runs.c.lease_until >= midnight.timestamp())
    rows = connection.execute(statement)
    return list(dict.fromkeys(str(row.arguments.get("topic") or "") for row in rows))


def last_day(connection: Connection) -> date | None:
    """Of a story. One that is dated ahead of its time does not count."""
    tomorrow = now_of(connection).date() + timedelta(days=1)
    day = connection.scalar(select(func.max(stories.c.day)).where(stories.c.day <= tomorrow.isoformat()))
    return date.fromisoformat(day) if day else None


def rising_words(database: Database, selection: Selection, limit: int = 15) -> list[Rising]:
    """In the selection's period, or its last day, against the weeks before. Reprints do not count."""
    with database.reading() as connection:
        period = selection.period
        if not (start := period.since or period.until or last_day(connection)):
            return []
        if period.exact_since:
            end = period.exact_since - timedelta(seconds=1)
        else:
            end = datetime.combine(start, time()) - timedelta(seconds=1)
        weeks = Period(start - timedelta(weeks=WEEKS_BEFORE), end.date(), None, period.exact_since and end)

        def sample(period: Period, count: int) -> list[int]:
            chosen = replace(selection, period=period, originals_only=True)
            statement = query.selected(connection, chosen, stories.c.number)
            return evenly(sorted(connection.scalars(statement)), count)

        now = sample(replace(period, since=start), _STORIES_NOW)
        earlier = set(sample(weeks, _STORIES_BEFORE)) - set(now) if now else set()
        with_outlets = ((s.row.outlet or s.row.site, s.words) for s in passages(connection, now))
        return rising(with_outlets, (story.words for story in passages(connection, earlier)))[:limit]
