"""What became of stories: their events spread, or they were edited or taken down."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.outbox import is_wanted
from newsspider.library.alerts.schema import alert_channels, alert_follow_ups
from newsspider.library.analysis.events import Event, Report, find_event
from newsspider.library.analysis.schema import story_events
from newsspider.library.database import clock, replace_rows, upsert
from newsspider.library.schema import story_versions
from newsspider.library.stories.query import Selection
from newsspider.library.stories.story_reader import load_stories
from newsspider.parsing.story import Story

# That an event was told is remembered for so long.
_MEMORY_SECONDS = 30 * 86_400
_f = alert_follow_ups.c
_UNTOLD = _f.sites.is_(None)


class Change(NamedTuple):
    story: Story
    earlier: Row[Any] | None  # the version before an edit; None for a take-down


def enqueue(
    connection: Connection,
    news: Collection[int],
    changes: Sequence[Row[Any]],
    tags: Collection[tuple[int, str]],
) -> None:
    """In the transaction that analyses these rows of `story_changes`. `tags` include those that an edit lost.

    Any new story may be the one that makes an event spread, whether or not it fits a topic itself.
    """
    rows = []
    for channel, topics, tell in connection.execute(select(*alert_channels.c["number", "topics", "tell"])):
        found = [("spread", story, None) for story in news if "spread" in tell]
        for change in changes if "changes" in tell else ():
            if not topics or any((change.story, topic) in tags for topic in topics):
                found.append(("gone" if change.gone else "edit", change.story, change.version))
        rows += [
            dict(zip(("channel", "kind", "story", "version"), (channel, *one), strict=True)) for one in found
        ]
    if rows:
        insert = upsert(connection.dialect.name, alert_follow_ups).values(queued_at=clock(connection))
        connection.execute(insert.on_conflict_do_nothing(), rows)


def waiting(connection: Connection) -> dict[tuple[int, str], float]:
    """Since when, by channel and by the kind of message."""
    query = select(_f.channel, _f.kind, func.min(_f.queued_at)).where(_UNTOLD).group_by(_f.channel, _f.kind)
    latest_first = sorted(connection.execute(query), key=lambda row: -row[2])
    return {
        (channel, "spread" if kind == "spread" else "changes"): since for channel, kind, since in latest_first
    }


def has_spread(reports: Sequence[Report], fresh: Collection[int], told: int, channel: Channel) -> bool:
    """`fresh` are the numbers of the new reports, and `told` the sites that it had when it was last told."""
    if told:
        return len({report.site for report in reports}) >= 2 * told
    times = [report.appeared_at for report in reports if report.number in fresh]
    starts = {
        r.appeared_at for r in reports if any(0 <= time - r.appeared_at <= channel.within for time in times)
    }
    windows = ({r.site for r in reports if 0 <= r.appeared_at - start <= channel.within} for start in starts)
    return any(len(sites) >= channel.sites for sites in windows)


def event_for(connection: Connection, event_id: str, channel: Channel) -> Event | None:
    """If a story of it fits the channel's topics, and without those that were struck from them."""
    tags = select(story_events.c.story).filter_by(event=event_id)
    tags = tags.where(is_wanted(story_events.c.story, channel.topics))
    if channel.topics and connection.scalar(tags.limit(1)) is None:
        return None
    return find_event(connection, event_id, Selection(any_of=tuple(Selection(tag=t) for t in channel.topics)))


def take_spreads(connection: Connection, channel: Channel, now: float) -> list[Event]:
    """What was told is noted on each story, so it holds when events merge or are split."""
    its_own = (_f.channel == channel.number) & (_f.kind == "spread")
    placed = select(story_events.c.event, _f.story).join(story_events, story_events.c.story == _f.story)
    fresh = defaultdict(list)
    for event_id, story in connection.execute(placed.where(its_own, _UNTOLD)):
        fresh[event_id].append(story)
    spread = []
    for event_id, numbers in fresh.items():
        if not (event := event_for(connection, event_id, channel)):
            continue
        notes = placed.with_only_columns(_f.story, _f.sites).where(story_events.c.event == event_id)
        noted = {row.story: row.sites for row in connection.execute(notes.where(its_own, ~_UNTOLD))}
        # After a split, a part that took few of the told sites along is news again when it spreads.
        kept = len({report.site for report in event.reports if report.number in noted})
        told = min(max(noted.values()), max(kept, channel.sites)) if 2 * kept > channel.sites else 0
        if has_spread(event.reports, numbers, told, channel):
            note = {"channel": channel.number, "kind": "spread", "sites": len(event.sites), "queued_at": now}
            replace_rows(
                connection,
                alert_follow_ups,
                [note | {"story": r.number, "version": None} for r in event.reports],
            )
            spread.append(event)
    connection.execute(
        alert_follow_ups.delete().where(its_own, _UNTOLD | (_f.queued_at < now - _MEMORY_SECONDS))
    )
    return spread


def take_changes(connection: Connection, channel: Channel) -> list[Change]:
    """Several edits that waited are one. What was undone meanwhile is left out."""
    its_own = (_f.channel == channel.number) & (_f.kind != "spread")
    taken = connection.execute(alert_follow_ups.delete().where(its_own).returning(alert_follow_ups)).all()
    found = []
    for row in sorted(taken, key=lambda row: (row.queued_at, row.story, row.kind)):
        earlier = connection.execute(select(story_versions).filter_by(number=row.version)).first()
        for story in load_stories(connection, [row.story]):
            if (earlier.title, earlier.text) != (story.title, story.text) if earlier else story.gone_at:
                found.append(Change(story, earlier))
    return found
