"""What a digest says, as a plain value. That of over two days is a report, with figures and charts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from sqlalchemy import Connection

from newsspider.config.periods import Period, parse_period
from newsspider.library.analysis import answers, trends
from newsspider.library.analysis.topics import all_topics
from newsspider.library.boards import board_history
from newsspider.library.boards.board_history import BoardTop
from newsspider.library.database import Database
from newsspider.library.sites.health import Health, all_health
from newsspider.library.sites.names import SiteNames, site_names
from newsspider.library.stories import lookups, query
from newsspider.library.stories.query import Selection
from newsspider.library.time_zone import chosen_zone, zone_of
from newsspider.reports.blocks import COLOURS
from newsspider.reports.highlights import Item, highlights
from newsspider.reports.volumes import (
    Earlier,
    Figure,
    Volumes,
    earlier_than,
    figure,
    length_of,
    volumes,
)

EVENTS_A_TOPIC, EVENTS_OF_ALL, MOST_PICKS = 6, 10, 100
_LONGEST_WITHOUT_CHARTS = timedelta(days=2)
_RISING_WORDS = 10
_BOARD_ROWS = 5
TOPICS_ON_SCREEN, _BUSY_PERIOD, _MANY_TOPICS = 2, 300, 8


@dataclass(frozen=True)
class Section:
    name: str | None  # None for the main events of all stories
    stories: Figure
    before: Figure  # counted only where the report compares
    items: list[Item]
    mentions: list[Item]


@dataclass(frozen=True)
class Digest:
    language: str
    zone: tzinfo
    chosen_zone: tzinfo | None
    period: Period  # with both of its ends
    earlier: Earlier
    stories: Figure  # of any topic that was asked for, or else of all
    before: Figure
    is_narrowed: bool  # a crawl's topic kept other stories out
    sections: list[Section]
    volumes: Volumes | None  # of `charted`, and then of all its stories
    weeks_before: Figure
    rising: list[tuple[Figure, Figure]]  # each word's stories, and those of the weeks before
    boards: list[BoardTop]
    troubles: list[Health]
    names: SiteNames
    pending: int  # its topics' stories that wait for a model's answer
    is_abridged: bool

    @property
    def topics(self) -> list[Section]:
        return [section for section in self.sections if section.name]

    @property
    def charted(self) -> list[Section]:
        return _charted(self.sections, self.stories.of)

    @property
    def file_stem(self) -> str:
        return "_".join(dict.fromkeys(["digest", str(self.period.since), str(self.period.until)]))

    @property
    def story_ids(self) -> list[str]:
        """The lead story of each event."""
        items = (item for section in self.sections for item in (*section.items, *section.mentions))
        return list(dict.fromkeys(item.lead.id for item in items))


def make_digest(
    database: Database,
    *,
    topic: str | Sequence[str] | None = None,
    since: str = "24h",
    until: str | None = None,
    starred: bool = False,
    language: str = "zh",
    now: datetime | None = None,
    on_screen: bool = False,
) -> Digest:
    """Each `topic` is the name of a stored topic, or else a query. Catch up first.

    One that is `on_screen` must open quickly, so it may leave the events of lesser topics to their own pages,
    and the rising words and boards of a busy period to the files.
    """
    chosen = query.choose(database, topic=topic, starred=starred)
    with database.reading() as connection:
        zone = zone_of(connection)
        now = (now or datetime.now(zone)).astimezone(zone).replace(microsecond=0)
        period = parse_period(since or str(lookups.first_day(connection) or "today"), until, now)
        chosen = replace(chosen, period=period, to_the_hour=True)
        whole = _with_an_end(connection, period, now)
        earlier = earlier_than(connection, whole, now)
        total, before = (figure(connection, replace(chosen, period=one)) for one in (period, earlier.period))
        is_busy = total.count > _BUSY_PERIOD or len(chosen.topics or all_topics(connection)) > _MANY_TOPICS
    is_report = total.count and length_of(whole, now) > _LONGEST_WITHOUT_CHARTS
    is_abridged = on_screen and is_busy and not starred
    rising = [] if starred or is_abridged else trends.rising_words(database, chosen, _RISING_WORDS)
    with database.reading() as connection:
        compared = earlier.period if is_report and earlier.is_covered else None
        sections = _sections(connection, chosen, compared, TOPICS_ON_SCREEN if is_abridged else None)
        selections = [*(section.stories.of for section in _charted(sections, chosen)), chosen]
        if is_report and not starred:  # It is handed to someone who wants only what is on the topic.
            sections = [replace(one, mentions=[]) if one.items else one for one in sections]
        weeks = figure(connection, replace(chosen, period=trends.weeks_before(whole.since or now.date())))
        return Digest(
            language,
            zone,
            chosen_zone(connection),
            whole,
            earlier,
            total,
            before,
            not (chosen.topics or starred) and bool(trends.narrowing_topics(connection, chosen)),
            sections,
            volumes(connection, selections, whole) if is_report else None,
            weeks,
            [(Figure(one.count, chosen, one.word), Figure(one.before, weeks.of, one.word)) for one in rising],
            [] if starred or is_abridged else board_history.standings(connection, period, _BOARD_ROWS),
            [health for health in all_health(connection) if not health.healthy],
            site_names(connection),
            answers.count_pending(connection, chosen),
            is_abridged,
        )


def _with_an_end(connection: Connection, period: Period, now: datetime) -> Period:
    """An open one ends now, unless the library ended long ago: then with its last day."""
    assert period.since
    if period.until:
        return period
    if period.exact_since:
        return replace(period, until=max(now.date(), period.since), exact_until=max(now, period.exact_since))
    last, today = trends.last_day(connection), max(now.date(), period.since)
    has_ended = last and last >= period.since and today - last > timedelta(days=31)
    return replace(period, until=last if has_ended else today)


def _sections(
    connection: Connection, chosen: Selection, earlier: Period | None, most: int | None
) -> list[Section]:
    def counted(selection: Selection) -> Section:
        before = figure(connection, replace(selection, period=earlier)) if earlier else Figure(0, selection)
        return Section(selection.topic_name or None, figure(connection, selection), before, [], [])

    def with_events(section: Section, limit: int, told: Collection[str] = ()) -> Section:
        limit = MOST_PICKS if chosen.starred else limit
        items, mentions = highlights(connection, section.stories.of, limit, told)
        return replace(section, items=items, mentions=mentions)

    if chosen.topics:
        limit = EVENTS_A_TOPIC if chosen.any_of else EVENTS_OF_ALL
        return [with_events(counted(chosen.of_topic(topic)), limit) for topic in chosen.topics]
    found = sorted(_every_topic(connection, chosen, earlier), key=lambda one: -one.stories.count)
    found[:most] = [with_events(section, EVENTS_A_TOPIC) for section in found[:most]]
    told = {
        item.event.id for one in found for item in (one.items + one.mentions if chosen.starred else one.items)
    }
    return [*found, with_events(counted(chosen), EVENTS_OF_ALL, told)]


def _every_topic(connection: Connection, chosen: Selection, earlier: Period | None) -> Iterator[Section]:
    """A stored one also on a day without stories."""
    stored = {topic.name for topic in all_topics(connection) if not topic.from_crawl and not chosen.starred}
    counts = query.count_by_tag(connection, chosen)
    before = query.count_by_tag(connection, replace(chosen, period=earlier)) if earlier else Counter()
    for name in lookups.topic_names(connection):
        if name in stored or counts[name]:
            its = replace(chosen, tag=name)
            then = Figure(before[name], replace(its, period=earlier or its.period))
            yield Section(name, Figure(counts[name], its), then, [], [])


def _charted(sections: list[Section], chosen: Selection) -> list[Section]:
    """The largest topics, as many as there are colours. A digest's only topic needs no part of its own."""
    topics = [section for section in sections if section.name and section.stories.of != chosen]
    largest = sorted(topics, key=lambda section: -section.stories.count)[: len(COLOURS)]
    return [section for section in topics if section in largest]
