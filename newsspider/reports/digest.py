"""What the daily digest says, as a plain value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection, select

from newsspider.config.periods import Period, parse_period
from newsspider.events.rising_words import Rising
from newsspider.events.summaries import summary
from newsspider.library.analysis import trends
from newsspider.library.analysis.events import Event, count_events, main_events
from newsspider.library.analysis.topics import all_topics
from newsspider.library.boards import board_history
from newsspider.library.boards.board_history import BoardTop, Rank
from newsspider.library.database import Database
from newsspider.library.schema import story_texts
from newsspider.library.sites.health import Health, all_health
from newsspider.library.stories import lookups, query
from newsspider.library.stories.query import Selection
from newsspider.library.time_zone import now_of
from newsspider.text.translation import Translator

EVENTS_A_TOPIC, EVENTS_OF_ALL = 6, 10
_REPORTS_READ = 8
_RISING_WORDS = 10
_BOARD_ROWS = 5


@dataclass(frozen=True)
class Item:
    event: Event
    sentences: list[str]
    ranks: list[Rank]  # its best on each board


@dataclass(frozen=True)
class Section:
    name: str
    count: int  # of stories
    events: int
    items: list[Item]


@dataclass(frozen=True)
class TroubledSite:
    site: str
    words: str
    since: str


@dataclass(frozen=True)
class Digest:
    language: str
    title: str
    period: str
    summary: str
    stories: int  # in the period, of any topic
    sections: list[Section]
    rising: list[Rising]
    boards: list[BoardTop]
    troubles: list[TroubledSite]

    @property
    def story_ids(self) -> list[str]:
        """The lead story of each event."""
        return list(dict.fromkeys(item.event.lead.id for section in self.sections for item in section.items))


def make_digest(
    database: Database,
    *,
    topic: str | Sequence[str] | None = None,
    since: str = "24h",
    until: str | None = None,
    language: str = "zh",
    now: datetime | None = None,
) -> Digest:
    """Each `topic` is the name of a stored topic, or else a query. Catch up first."""
    with database.reading() as connection:
        now, words = now or now_of(connection), Translator(language)
    period = parse_period(since, until, now)
    everything = Selection(period=period, to_the_hour=True)
    chosen = replace(query.choose(database, topic=topic), period=period, to_the_hour=True)
    with database.reading() as connection:
        if name := chosen.topic_name:
            sections = [
                _section(connection, one.topic_name, chosen.of_topic(one), EVENTS_OF_ALL)
                for one in chosen.topics
            ]
        else:
            sections = _topic_sections(connection, everything)
        sections = sections or [_section(connection, words.t("Main events"), everything, EVENTS_OF_ALL)]
        total = query.count(connection, everything)
        said = words.tn("{n} story in all.", "{n} stories in all.", total)
        if trends.narrowing_topics(connection, everything):
            said += words.t(" A crawl's topic kept other stories out.")
        boards = board_history.standings(connection, period, _BOARD_ROWS)
        troubles = _troubles(connection, words, now)
    title = words.t("News digest: {topic}", topic=name) if name else words.t("News digest")
    rising = trends.rising_words(database, chosen, _RISING_WORDS)
    return Digest(language, title, _span(period, now, words), said, total, sections, rising, boards, troubles)


def _topic_sections(connection: Connection, everything: Selection) -> list[Section]:
    """A stored topic has one even on a day without stories."""
    stored = {topic.name for topic in all_topics(connection) if not topic.from_crawl}
    names = sorted(stored.union(lookups.topic_names(connection)))
    sections = [_section(connection, name, replace(everything, tag=name), EVENTS_A_TOPIC) for name in names]
    return sorted((s for s in sections if s.count or s.name in stored), key=lambda section: -section.count)


def _section(connection: Connection, name: str, selection: Selection, limit: int) -> Section:
    items = [
        Item(event, sentences_of(connection, event), _ranks(connection, event, selection.period))
        for event in main_events(connection, selection, limit)
    ]
    return Section(name, query.count(connection, selection), count_events(connection, selection), items)


def sentences_of(connection: Connection, event: Event) -> list[str]:
    lead = event.lead
    others = [report for report in event.reports if report.selected and report.original and report != lead]
    reports = {report.number: report for report in (lead, *others[-_REPORTS_READ:])}
    rows = connection.execute(select(*story_texts.c["story", "text"]).where(story_texts.c.story.in_(reports)))
    texts = {row.story: row.text for row in rows}
    return summary([(report.title, texts.get(number, "")) for number, report in reports.items()])


def _ranks(connection: Connection, event: Event, period: Period) -> list[Rank]:
    return board_history.best_ranks(connection, [report.url for report in event.reports], period)


def _troubles(connection: Connection, words: Translator, now: datetime) -> list[TroubledSite]:
    def cause(health: Health) -> str:
        return words.reason(health.reason) if health.reason else words.t(health.advice)

    return [
        TroubledSite(
            health.site, cause(health), f"{datetime.fromtimestamp(health.since, now.tzinfo):%Y-%m-%d %H:%M}"
        )
        for health in all_health(connection)
        if not health.healthy
    ]


def _span(period: Period, now: datetime, words: Translator) -> str:
    first = f"{period.exact_since:%Y-%m-%d %H:%M}" if period.exact_since else str(period.since or "…")
    end = period.exact_until or (None if period.until else now)
    last = f"{end:%Y-%m-%d %H:%M}" if end else str(period.until)
    return first if first == last else words.t("{first} to {last}", first=first, last=last)
