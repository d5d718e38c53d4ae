"""Events, read back."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, case, func, select

from newsspider.library.analysis.schema import event_id, event_number, events, story_events, topic_marks
from newsspider.library.database import chunks
from newsspider.library.schema import stories, story_topics
from newsspider.library.stories import query, search_index
from newsspider.library.stories.story_reader import utc_text
from newsspider.text.characters import fold

_ID = re.compile(r"e[0-9]{1,18}")
_OF_STORY = story_events.c.story == stories.c.number
_OUTLET = func.coalesce(stories.c.outlet, stories.c.site)
_DAY = 86_400
_ALL = query.Selection()


class Report(NamedTuple):
    number: int
    id: str
    title: str
    url: str
    site: str
    outlet: str  # its source as the event's first report from there spells it, or else its site
    credit: str | None  # the same, but only if it names a source
    published: str | None
    moment: float
    appeared_at: float
    original: bool
    selected: bool = True


@dataclass(frozen=True)
class Event:
    id: str
    reports: list[Report]  # the earliest first

    @cached_property
    def lead(self) -> Report:
        """The selected report whose headline has the most in common with the others."""
        headlines = [_pairs(report.title) for report in self.reports]
        counts = Counter(chain.from_iterable(headlines))

        def standing(place: int) -> tuple[bool, float]:
            shared = sum(map(counts.__getitem__, headlines[place])) - len(headlines[place])
            return self.reports[place].selected, shared / (len(headlines[place]) + 1) ** 0.5

        return self.reports[max(range(len(headlines)), key=standing)]

    @property
    def title(self) -> str:
        return self.lead.title

    @property
    def first(self) -> Report:
        return self.reports[0]

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(report.site for report in self.reports))

    @property
    def outlets(self) -> list[str]:
        return list(dict.fromkeys(report.outlet for report in self.reports))

    @property
    def started(self) -> str:
        return self.first.published or utc_text(self.first.moment)


@lru_cache(maxsize=2000)  # A large event is shown under several topics.
def _pairs(title: str) -> tuple[str, ...]:
    return tuple(set(map("".join, pairwise(filter(str.isalnum, fold(title))))))


def main_events(connection: Connection, selection: query.Selection, limit: int | None) -> list[Event]:
    """By their selected stories' outlets on each site, then those stories, and then how well they fit.

    Each comes whole, but for the stories that were struck from the selection's topics.
    """
    reach: list[Any] = [
        func.count((stories.c.site + " " + _OUTLET).distinct()),
        func.count(),
        func.max(stories.c.moment),
    ]
    # With the column itself, or a join of the tags, SQLite would read all stories and not just the period's.
    event = story_events.c.event.concat("").label("its_event")
    ranked = query.selected(connection, selection, event).join(story_events, _OF_STORY)
    if selection.tag:
        tag = (story_topics.c.story == stories.c.number) & (story_topics.c.topic == selection.tag)
        reach.insert(2, func.max(select(story_topics.c.relevance).where(tag).scalar_subquery()))
    if selection.query and selection.query.wanted:
        named = search_index.matches(connection, selection.query, in_headline=True)
        numbers = select(named.number).select_from(search_index.story_index).where(named.condition)
        reach.insert(2, func.max(case((stories.c.number.in_(numbers.correlate(None)), 1), else_=0)))
    ranked = ranked.group_by(event).order_by(*(part.desc() for part in reach), event)
    return load_events(connection, connection.scalars(ranked.limit(limit)).all(), selection)


def load_events(
    connection: Connection, every_id: Sequence[str], selection: query.Selection, *, whole: bool = False
) -> list[Event]:
    """With `whole`, every report counts as selected, as in `find_event`."""
    found = []
    for ids in chunks(every_id):
        rows = _rows(connection, ids, selection)
        numbers = [row.number for some in rows.values() for row in some]
        chosen = query.among(connection, _ALL if whole else selection, numbers)
        found += [_event(id_, rows[id_], chosen) for id_ in ids if rows[id_]]
    return found


def earliest(connection: Connection, selection: query.Selection, limit: int) -> Sequence[int]:
    """The numbers of its first dated stories, of whatever event, in the order of an event's reports."""
    dated = query.selected(connection, selection, stories.c.number).where(stories.c.published.is_not(None))
    moment = stories.c.moment + case((stories.c.published.like("%T%"), 0), else_=_DAY - 1)
    return connection.scalars(
        dated.order_by(moment, ~stories.c.original, stories.c.number).limit(limit)
    ).all()


def count_events(connection: Connection, selection: query.Selection) -> int:
    statement = query.selected(connection, selection, func.count(story_events.c.event.distinct()))
    return connection.execute(statement.join(story_events, _OF_STORY)).scalar_one()


def find_event(connection: Connection, id_: str, selection: query.Selection = _ALL) -> Event | None:
    """Without what was struck from the selection's topics. A merged event's id leads to its successor."""
    if not _ID.fullmatch(id_):
        return None
    while merged := connection.scalar(select(events.c.merged_into).filter_by(number=event_number(id_))):
        id_ = event_id(merged)
    rows = _rows(connection, [id_], selection)[id_]
    return _event(id_, rows, {row.number for row in rows}) if rows else None


def _rows(
    connection: Connection, ids: Sequence[str], selection: query.Selection
) -> defaultdict[str, list[Any]]:
    columns = stories.c[
        "number", "id", "title", "url", "site", "source", "published", "moment", "fetched_at", "original"
    ]
    statement = select(*columns, _OUTLET.label("outlet"), story_events.c.event).join(story_events, _OF_STORY)
    statement = statement.where(story_events.c.event.in_(ids))
    struck: set[int] = set()
    if selection.tags:
        marked = statement.with_only_columns(stories.c.number).join(
            topic_marks, topic_marks.c.story_id == stories.c.id
        )
        struck.update(
            connection.scalars(marked.where(topic_marks.c.topic.in_(selection.tags), ~topic_marks.c.fits))
        )
    if selection.any_of:  # Struck from one of them, it may still be of another.
        struck -= query.among(connection, query.Selection(any_of=selection.any_of), list(struck))
    rows = defaultdict(list)
    for row in connection.execute(statement):
        if row.number not in struck:
            rows[row.event].append(row)
    return rows


def _event(id_: str, rows: list[Row[Any]], selected: Collection[int]) -> Event:
    names: dict[str, str] = {}
    reports = []
    for row in sorted(rows, key=_appearance):
        outlet = names.setdefault(row.outlet, row.source or row.site)
        place = row.number, row.id, row.title, row.url, row.site, outlet, outlet if row.source else None
        reports.append(
            Report(*place, row.published, row.moment, appeared_at(row), row.original, row.number in selected)
        )
    return Event(id_, reports)


def appeared_at(story: Row[Any]) -> float:
    """As nearly as is known: within the minute or the day that its page gives, and before it was fetched."""
    precision = 0 if not story.published else 60 if "T" in story.published else _DAY
    return min(story.moment + precision, story.fetched_at)


def _appearance(row: Row[Any]) -> tuple[bool, float, bool, int]:
    """As with reprints, undated stories come last, and a date without a time is the end of its day."""
    is_bare_date = "T" not in (row.published or "T")
    return not row.published, row.moment + (_DAY - 1) * is_bare_date, not row.original, row.number
