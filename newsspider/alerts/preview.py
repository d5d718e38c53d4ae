"""What an alert would have sent in the last week, had `watch` found each story as it appeared."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from time import time
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from newsspider.alerts.digests import digest_for, paragraphs_of
from newsspider.alerts.paragraphs import Teller
from newsspider.alerts.schedule import DAILY, WEEKLY, is_quiet, local_time
from newsspider.library.alerts import follow_ups
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.follow_ups import Change
from newsspider.library.alerts.messages import Paragraph
from newsspider.library.analysis.events import Event, appeared_at, load_events
from newsspider.library.analysis.schema import story_events
from newsspider.library.database import Database, clock
from newsspider.library.schema import stories, story_versions
from newsspider.library.stories import lookups
from newsspider.library.stories.query import Selection, selected
from newsspider.library.stories.story_reader import load_stories
from newsspider.reports.digest_formats import Layout
from newsspider.text.times import WEEKDAYS
from newsspider.text.translation import Translator

DAYS, _DAY = 7, 86_400
_EXAMPLES = 3


class _News(NamedTuple):
    at: float
    kind: str
    paragraph: Callable[[], Paragraph]


@dataclass(frozen=True)
class Preview:
    told: Counter[str]  # by kind
    messages: Counter[str]  # by day
    examples: list[str]  # the latest of each kind


def preview(connection: Connection, channel: Channel, batch_seconds: float) -> Preview:
    now, teller = clock(connection), Teller(connection, Translator(channel.language), channel.topics)
    since, finders = now - DAYS * _DAY, {"stories": _stories, "spread": _spreads, "changes": _changes}
    found = (one for kind in finders if kind in channel.tell for one in finders[kind](teller, channel, since))
    news = sorted((one for one in found if one.at >= since), key=lambda one: one.at)
    sent = [now - day * _DAY for day in range(DAYS)] if channel.daily else []
    if channel.weekly:
        days_ago = local_time(now, channel.timezone).weekday() - WEEKDAYS.index(channel.weekly[:3])
        sent.append(now - days_ago % DAYS * _DAY)
    gathered_until: dict[str, float] = {}
    for at, kind, _ in news:
        until = at + batch_seconds * (kind != "spread")
        if is_quiet(channel, at):
            kind, until = "summary", at
            while at > gathered_until.get(kind, 0) and is_quiet(channel, until):
                until += 60
        if at > gathered_until.get(kind, 0):
            gathered_until[kind] = until
            sent.append(min(until, now))
    latest = (
        one for kind in finders for one in [one for one in reversed(news) if one.kind == kind][:_EXAMPLES]
    )
    days = Counter(f"{local_time(at, channel.timezone):%m-%d}" for at in sorted(sent))
    return Preview(Counter(one.kind for one in news), days, [one.paragraph()["text"] for one in latest])


def digest_example(database: Database, channel: Channel) -> list[str]:
    """Its longest digest as it would be now, in brief."""
    if not (channel.daily or channel.weekly):
        return []
    layout = Layout(digest_for(database, channel, WEEKLY if channel.weekly else DAILY, time()))
    return ["\n\n".join([layout.title, *(one["text"] for one in paragraphs_of(layout.in_brief(_EXAMPLES)))])]


def _topics(teller: Teller) -> Selection:
    return Selection(any_of=tuple(Selection(tag=name) for name in teller.topics))


def _chosen(teller: Teller, *columns: Any) -> Any:
    return selected(teller.connection, _topics(teller), *columns)


def _stories(teller: Teller, channel: Channel, since: float) -> Iterator[_News]:
    def paragraph(number: int) -> Paragraph:
        return teller.story(load_stories(teller.connection, [number])[0])

    columns = stories.c["number", "group_id", "published", "moment", "fetched_at"]
    recent = _chosen(teller, *columns).where(stories.c.moment >= since - _DAY)
    firsts = {
        row.group_id: row for row in teller.connection.execute(recent.order_by(stories.c.moment.desc()))
    }
    return (_News(appeared_at(row), "stories", partial(paragraph, row.number)) for row in firsts.values())


def _spreads(teller: Teller, channel: Channel, since: float) -> Iterator[_News]:
    placed = story_events.c.story == stories.c.number
    recent = (
        _chosen(teller, story_events.c.event)
        .join(story_events, placed)
        .where(stories.c.moment >= since - _DAY)
    )
    wide = (
        select(story_events.c.event)
        .join(stories, placed)
        .where(story_events.c.event.in_(recent.correlate(None)))
    )
    wide = wide.group_by(story_events.c.event).having(func.count(stories.c.site.distinct()) >= channel.sites)
    ids = teller.connection.scalars(wide).all()
    for event in load_events(teller.connection, ids, _topics(teller), whole=True):
        reports, told = sorted(event.reports, key=lambda report: report.appeared_at), 0
        for count, report in enumerate(reports, 1):
            if follow_ups.has_spread(reports[:count], [report.number], told, channel):
                known = {one.number for one in reports[:count]}
                so_far = Event(event.id, [one for one in event.reports if one.number in known])
                told = len(so_far.sites)
                yield _News(report.appeared_at, "spread", partial(teller.spread, so_far))


def _changes(teller: Teller, channel: Channel, since: float) -> Iterator[_News]:
    def paragraph(number: int, is_edit: bool) -> Paragraph:
        [story] = load_stories(teller.connection, [number])
        earlier = lookups.earlier_versions(teller.connection, story.id)[0] if is_edit else None
        return teller.change(Change(story, earlier))

    edited = _chosen(teller, *stories.c["number", "fetched_at"]).where(
        stories.c.number.in_(select(story_versions.c.story))
    )
    gone = _chosen(teller, *stories.c["number", "gone_at"]).where(stories.c.gone_at >= since)
    for query in (edited, gone):
        for number, at in teller.connection.execute(query).all():
            yield _News(at, "changes", partial(paragraph, number, query is edited))
