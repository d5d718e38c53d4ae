"""How many stories a subject has over time, out of how many, and which words are rising."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from sqlalchemy import Connection, func, select

from newsspider.config.periods import Period
from newsspider.errors import BadInput
from newsspider.events.rising_words import Rising, clearest, rising
from newsspider.library.analysis.models import Passage, passages
from newsspider.library.database import Database
from newsspider.library.schema import run_counts, runs, stories
from newsspider.library.stories import query
from newsspider.library.stories.query import Selection
from newsspider.library.time_zone import now_of, zone_of
from newsspider.text.reasons import Reason

WEEKS_BEFORE = 4
_MOST_DAYS = 100_000
_SAMPLE = 600  # stories, with the reprints that are then left out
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
    first, last = min(days).toordinal(), max(days).toordinal()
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


def weeks_before(day: date) -> Period:
    first, last = (date.fromordinal(max(day.toordinal() - days, 1)) for days in (7 * WEEKS_BEFORE, 1))
    return Period(first, last)


def rising_words(database: Database, selection: Selection, limit: int = 15) -> list[Rising]:
    """In the selection's period, or its last day, against the weeks before.

    The words are found in samples without reprints. Their figures are those that a search for each gives.
    """
    with database.reading() as connection:
        period = selection.period
        if not (start := period.since or period.until or last_day(connection)):
            return []
        periods = replace(period, since=start), weeks_before(start)
        now, before = (replace(selection, period=one) for one in periods)
        total, total_before = query.count(connection, now), query.count(connection, before)
        if not (total and total_before):
            return []
        sampled = rising(
            ((s.row.outlet or s.row.site, s.words) for s in _sample(connection, now, _SAMPLE / total)),
            (story.words for story in _sample(connection, before, _SAMPLE / total_before)),
        )
        found: list[Rising] = []
        for word in (one.word for one in sampled[: 2 * limit]):
            if len(found) < limit:
                with_word = selection.with_query(query.parse_query(word))
                count, earlier = query.count_in_each(connection, with_word, periods)
                found = clearest([*found, Rising(word, count, total, earlier, total_before)])
        return found


def _sample(connection: Connection, selection: Selection, share: float) -> Iterator[Passage]:
    numbers = query.selected(connection, replace(selection, originals_only=True), stories.c.number)
    # Multiples of the golden ratio fall evenly, in whatever rhythm the sites' stories came.
    is_drawn = stories.c.number * 40_503 % 65_536 < share * 65_536
    return passages(connection, connection.scalars(numbers.where(is_drawn)).all())
