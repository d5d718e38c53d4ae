"""Choosing stories: one `Selection`, read as a stream, as counts, or best first."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from operator import ge, le
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    FromClause,
    Row,
    Select,
    and_,
    case,
    exists,
    func,
    or_,
    select,
    tuple_,
)

from newsspider.config.periods import Period, parse_period
from newsspider.errors import BadInput
from newsspider.library.analysis.schema import named_queries, story_events
from newsspider.library.database import Database, chunks
from newsspider.library.schema import stars, stories, story_topics
from newsspider.library.sites.names import site_names
from newsspider.library.stories import search_index
from newsspider.library.stories.story_reader import load_stories
from newsspider.library.time_zone import now_of
from newsspider.parsing.story import Story
from newsspider.text.characters import fold
from newsspider.text.outlets import outlet_of
from newsspider.topics.query import Topic, parse_topic, topic_name
from newsspider.topics.syntax import NO_NAMES, Named
from newsspider.topics.terms import Group
from newsspider.urls import site_of

LONGEST_QUERY = 1000
_NUMBERS_AT_ONCE = 5000
_STORIES_AT_ONCE = 100
# A topic with this many times the stories that are wanted is quicker to find by going back through all.
_SOON_FOUND = 20
_ZONES_APART = timedelta(days=2)
_TAGS = story_topics.alias()
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Selection:
    """Every part that is given must hold."""

    query: Topic | None = None
    tag: str | None = None  # the name of a stored topic
    site: str | None = None
    source: str | None = None  # a part of the name of an outlet
    period: Period = field(default_factory=Period)
    originals_only: bool = False
    starred: bool = False
    # A period's hours also apply to times without an offset, by the zone that their language suggests.
    to_the_hour: bool = False
    days: Period = field(default_factory=Period)  # a bar of the chart, within a period in hours
    sections: tuple[str, ...] = ()  # the ways in which one section's name is written
    # Several topics, each as a `query` or a `tag`. One of them must hold.
    any_of: tuple["Selection", ...] = ()
    event: str | None = None  # its id

    @property
    def topics(self) -> tuple["Selection", ...]:
        """Each of its topics, without the other filters."""
        return self.any_of or ((Selection(self.query, self.tag),) if self.query or self.tag else ())

    @property
    def tags(self) -> list[str]:
        return [topic.tag for topic in self.topics if topic.tag]

    @property
    def topic_name(self) -> str:
        return ", ".join(topic.query.name if topic.query else topic.tag or "" for topic in self.topics)

    def with_query(self, sought: Topic) -> "Selection":
        """Those of its stories that fit this too."""
        if self.query:
            both = Group(sought.alternatives), Group(self.query.alternatives)
            sought = replace(sought, alternatives=(both,))
        return replace(self, query=sought)

    def of_topic(self, topic: "Selection | None") -> "Selection":
        """The same filters, with this topic or with none."""
        topic = topic or Selection()
        return replace(self, query=topic.query, tag=topic.tag, any_of=())


def choose(
    database: Database,
    *,
    query: str | None = None,
    topic: str | Sequence[str] | None = None,
    site: str | None = None,
    source: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    originals_only: bool = False,
    starred: bool = False,
    section: str | None = None,
) -> Selection:
    """A selection from what a user typed. Each `topic` is the name of a stored topic, or else a query."""
    query, site, source = (storable(text or "").strip() for text in (query, site, source))
    typed = (storable(text).strip() for text in ([topic] if isinstance(topic, str) else topic or ()))
    with database.reading() as connection:
        period = parse_period(str(since or ""), str(until or ""), now_of(connection))
        named = named_queries(connection)
        chosen = tuple(
            Selection(tag=topic_name(text))
            if topic_name(text) in named or _is_stored(connection, story_topics.c.topic, text)
            else Selection(parse_query(text, named=named))
            for text in dict.fromkeys(filter(None, typed))
        )
        if site and not _is_stored(connection, stories.c.site, site):
            site = (
                site_names(connection).site_called(site)
                or site_of(site if "://" in site else f"http://{site}")
                or site
            )
        sections = _sections_meant_by(connection, storable(section or "").strip())
    found = Selection(
        None, None, site or None, source or None, period, originals_only, starred, sections=sections
    )
    found = found.of_topic(chosen[0]) if len(chosen) == 1 else replace(found, any_of=chosen)
    return found.with_query(parse_query(query, named=named)) if query else found


def parse_query(text: str, name: str | None = None, named: Named | None = NO_NAMES) -> Topic:
    if len(text) > LONGEST_QUERY:
        raise BadInput("the query is longer than {most} characters", most=LONGEST_QUERY)
    return parse_topic(storable(text), name, named)


def storable(text: str) -> str:
    """Without the characters that a database refuses or ignores."""
    return _UNSTORABLE.sub("\ufffd", text)


def selected(connection: Connection, selection: Selection, *columns: Any) -> Select:
    """A statement for these columns of the selected stories."""
    matches = search_index.matches(connection, selection.query) if selection.query else None
    return _statement(connection, selection, matches, columns)


def count(connection: Connection, selection: Selection) -> int:
    return connection.execute(selected(connection, selection, func.count())).scalar_one()


def count_in_each(connection: Connection, selection: Selection, periods: Sequence[Period]) -> Sequence[int]:
    """In place of its own period, with one search for all."""
    within = [and_(*_in_period(replace(selection, period=period), stories)) for period in periods]
    counts = (func.count().filter(condition) for condition in within)
    statement = selected(connection, replace(selection, period=Period()), *counts)
    return connection.execute(statement.where(or_(*within))).one()


def count_by_day(connection: Connection, selection: Selection) -> dict[str | None, int]:
    """Undated stories are under None."""
    statement = selected(connection, selection, stories.c.day, func.count()).group_by(stories.c.day)
    return {row[0]: row[1] for row in connection.execute(statement)}


def count_by(connection: Connection, selection: Selection, column: ColumnElement[str]) -> Counter[str]:
    """By a column of the stories."""
    return _counted(connection, selected(connection, selection, func.count()), column)


def count_by_tag(connection: Connection, selection: Selection) -> Counter[str]:
    """For all topics at once."""
    # The sum keeps SQLite from reading all tags, and not just those of the selected stories.
    its_tags = story_topics.c.story == stories.c.number + 0
    tagged = selected(connection, selection, func.count()).join(story_topics, its_tags)
    return _counted(connection, tagged, story_topics.c.topic)


def _counted(connection: Connection, counting: Select, column: ColumnElement[str]) -> Counter[str]:
    # Grouping by the column itself would lead SQLite through every row, by that column's index.
    value = column.concat("").label("its_value")
    rows = connection.execute(counting.add_columns(value).group_by(value))
    return Counter({row[1]: row[0] for row in rows})


def among(connection: Connection, selection: Selection, numbers: Sequence[int]) -> set[int]:
    """Those of these stories that are selected."""
    if selection == Selection():
        return set(numbers)
    statement = selected(connection, replace(selection, tag=None), stories.c.number)
    statement = statement.where(*_conditions(connection, Selection(tag=selection.tag), among_few=True))
    found = (statement.where(stories.c.number.in_(some)) for some in chunks(numbers, _NUMBERS_AT_ONCE))
    return {number for some in found for number in connection.scalars(some)}


def distinct_values(column: Column[str]) -> Select:
    """Hops from value to value in the column's index, where DISTINCT would read all of it."""
    values = select(func.min(column).label("value")).cte(recursive=True)
    following = select(func.min(column)).where(column > values.c.value).scalar_subquery()
    values = values.union_all(select(following).where(values.c.value.is_not(None)))
    return select(values).where(values.c.value.is_not(None))


def stream(database: Database, selection: Selection) -> Iterator[Story]:
    """In the order they were stored. No transaction stays open, so a slow reader holds up no crawl."""
    last = 0
    while True:
        with database.reading() as connection:
            matches = search_index.matches(connection, selection.query) if selection.query else None
            number = matches.number if matches else stories.c.number
            statement = (
                _statement(connection, selection, matches, [number]).where(number > last).order_by(number)
            )
            numbers = connection.scalars(statement.limit(_NUMBERS_AT_ONCE)).all()
        yield from load_lazily(database, numbers)
        if len(numbers) < _NUMBERS_AT_ONCE:
            return
        last = numbers[-1]


def load_lazily(database: Database, numbers: Sequence[int]) -> Iterator[Story]:
    for some in chunks(numbers, _STORIES_AT_ONCE):
        with database.reading() as connection:
            batch = load_stories(connection, some)
        yield from batch


def best(
    connection: Connection, selection: Selection, limit: int | None, *, by_date: bool = False
) -> list[int]:
    """Story numbers: headline matches by date, then the rest by relevance. With no word, all by date."""
    return [row.number for row in _best_rows(connection, selection, limit, by_date)]


def best_of_each_group(
    connection: Connection, selection: Selection, limit: int, *, by_date: bool = False
) -> list[int]:
    """Like `best`, but a group of reprints appears once: as its original, if that is selected."""
    if selection == Selection():
        return best(connection, replace(selection, originals_only=True), limit)
    considered = limit * 2
    while True:
        rows = _best_rows(connection, selection, considered, by_date)
        with_original = _groups_with_selected_original(connection, selection, rows)
        first_of_group: dict[str, int] = {}
        for row in rows:
            if row.original or row.group_id not in with_original:
                first_of_group.setdefault(row.group_id, row.number)
        if len(first_of_group) >= limit or len(rows) < considered:
            return list(first_of_group.values())[:limit]
        considered *= 4


def _best_rows(connection: Connection, selection: Selection, limit: int | None, by_date: bool) -> list[Row]:
    columns = stories.c["number", "group_id", "original"]
    newest = (stories.c.moment.desc(), stories.c.number.desc())
    if by_date or not (selection.query and selection.query.wanted):
        statement = selected(connection, selection, *columns)
        if limit and not selection.query and _has_many(connection, selection.tag, limit * _SOON_FOUND):
            statement = select(*columns).where(*_conditions(connection, selection, among_few=True))
        statement = statement.order_by(*newest)
        # Undated stories come last. Sorting them there would keep the index of moments from being used.
        dated = connection.execute(statement.where(stories.c.published.is_not(None)).limit(limit)).all()
        if len(dated) == limit:
            return list(dated)
        undated = statement.where(stories.c.day.is_(None)).limit(limit and limit - len(dated))
        return [*dated, *connection.execute(undated)]
    rows: dict[int, Row] = {}
    # A common word fills the page from headlines, which spares ranking every story that mentions it.
    for in_headline in (True, False):
        if limit is None or len(rows) < limit:
            matches = search_index.matches(connection, selection.query, in_headline=in_headline)
            order = (stories.c.day.is_(None), *newest) if in_headline else (matches.rank, *newest)
            statement = _statement(connection, selection, matches, columns).order_by(*order)
            for row in connection.execute(statement.limit(limit and limit + len(rows))):
                rows.setdefault(row.number, row)
    return list(rows.values())[:limit]


def _has_many(connection: Connection, tag: str | None, count: int) -> bool:
    tagged = select(story_topics.c.story).where(story_topics.c.topic == tag).offset(count).limit(1)
    return bool(tag and connection.scalar(tagged))


def _groups_with_selected_original(connection: Connection, selection: Selection, rows: list[Row]) -> set[str]:
    found = {row.group_id for row in rows if row.original}
    for some in chunks({row.group_id for row in rows} - found, _NUMBERS_AT_ONCE):
        statement = select(stories.c.group_id).where(stories.c.group_id.in_(some), stories.c.original)
        statement = statement.where(*_conditions(connection, selection, among_few=True))
        if selection.query:
            matches = search_index.matches(connection, selection.query)
            statement = statement.where(exists().where(matches.number == stories.c.number, matches.condition))
        found.update(connection.scalars(statement))
    return found


def _statement(
    connection: Connection, selection: Selection, matches: search_index.Matches | None, columns: Any
) -> Select:
    statement = select(*columns).where(*_conditions(connection, selection))
    if not matches:
        return statement.select_from(stories)
    # The sum keeps SQLite from running the search afresh for each story that another index finds.
    joined = search_index.story_index.join(stories, stories.c.number == matches.number + 0)
    return statement.select_from(joined).where(matches.condition)


def _conditions(
    connection: Connection, selection: Selection, among_few: bool = False
) -> Iterator[ColumnElement[bool]]:
    is_narrow = bool(among_few or selection.period or selection.query or selection.starred)
    if selection.tag:
        yield _has_tag([selection.tag], is_narrow)
    if selection.any_of:
        searched = [selected(connection, one, stories.c.number) for one in selection.any_of if not one.tag]
        tagged = [_has_tag(selection.tags, is_narrow)] if selection.tags else []
        yield or_(*tagged, *(stories.c.number.in_(numbers.correlate(None)) for numbers in searched))
    if selection.site:
        yield stories.c.site == selection.site
    if selection.source:
        yield _from_source(connection, selection.source)
    if selection.sections:
        yield stories.c.section.in_(selection.sections)
    if selection.event:
        yield stories.c.number.in_(
            select(story_events.c.story).filter_by(event=selection.event).correlate(None)
        )
    if selection.starred:
        yield stories.c.id.in_(select(stars.c.story_id))
    if selection.originals_only:
        yield stories.c.original | _is_first_copy(selection) if selection.period else stories.c.original
    yield from _in_period(selection, stories)
    yield from _in_period(Selection(period=selection.days), stories)


def _has_tag(names: list[str], is_narrow: bool) -> ColumnElement[bool]:
    """SQLite reads all of a topic's tags for IN, which pays only if nothing else narrows the search."""
    tagged = select(_TAGS.c.story).where(_TAGS.c.topic.in_(names))
    if is_narrow:
        return tagged.where(_TAGS.c.story == stories.c.number).correlate(stories).exists()
    return stories.c.number.in_(tagged)


def _is_first_copy(selection: Selection) -> ColumnElement[bool]:
    """Within the period, where the original itself may not be."""
    other = stories.alias()
    earlier = other.c.group_id == stories.c.group_id, _order(other) < _order(stories)
    return ~exists().where(*earlier, *_in_period(selection, other, by_index=False)).correlate(stories)


def _in_period(
    selection: Selection, table: FromClause, by_index: bool = True
) -> Iterator[ColumnElement[bool]]:
    period, published = selection.period, table.c.published
    its_day = table.c.day if by_index else table.c.day.concat("")
    for within, day, instant, slack in (
        (ge, period.since, period.exact_since, -_ZONES_APART),
        (le, period.until, period.exact_until, _ZONES_APART),
    ):
        if day:
            by_day = within(its_day, day.isoformat())
            # As in a crawl, hours count only for a story whose time zone is known.
            has_offset = published.like("%T%+%") | published.like("%T%-%")
            timed = published.like("%T%") if selection.to_the_hour else has_offset
            by_hour = instant and (timed, within(table.c.moment, instant.timestamp()))
            yield case(by_hour, else_=by_day) if by_hour else by_day
            if by_hour:  # This changes nothing, but lets the index of days be used.
                yield within(its_day, (day + slack).isoformat())


def _order(table: FromClause) -> ColumnElement[Any]:
    """Of dated stories, as in `groups`: the original first, and a bare date at the end of its day."""
    moment = table.c.moment + case((table.c.published.like("%T%"), 0), else_=86_399)
    return tuple_(~table.c.original, moment, table.c.id)


def _from_source(connection: Connection, typed: str) -> ColumnElement[bool]:
    """A joint credit is stored under one outlet, and counts for each that it names."""
    outlets, name = distinct_values(stories.c.outlet), outlet_of(typed) or fold(typed)
    alike = outlets.where(outlets.selected_columns.value.contains(name, autoescape=True))
    credits = (
        credit for credit in connection.scalars(distinct_values(stories.c.source)) if name in fold(credit)
    )
    joint = [credit for credit in credits if name not in outlet_of(credit)]
    return stories.c.outlet.in_(alike) | stories.c.source.in_([typed, *joint])


def _is_stored(connection: Connection, column: ColumnElement[str], value: str) -> bool:
    return connection.scalar(select(column).where(column == value).limit(1)) is not None


def _sections_meant_by(connection: Connection, typed: str) -> tuple[str, ...]:
    """Its whole name, in any case and script: as typed, and then as sites write it."""
    if not typed:
        return ()
    stored, name = connection.scalars(distinct_values(stories.c.section)), fold(typed)
    return typed, *(other for other in stored if other != typed and fold(other) == name)
