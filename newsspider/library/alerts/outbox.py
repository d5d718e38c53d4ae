"""Stories that wait to be told, from the commit that tags them until they are in a message."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, Connection, exists, func, select

from newsspider.library.alerts.schema import alert_channels, alert_outbox
from newsspider.library.analysis.schema import pending_tags
from newsspider.library.database import clock, upsert
from newsspider.library.schema import stories, story_topics
from newsspider.library.stories.story_reader import load_stories
from newsspider.parsing.story import Story

_MOST_STORIES_A_BATCH = 200
_UNTOLD = alert_outbox.c.told_at.is_(None)
_WITH_STORIES = alert_outbox.join(stories, stories.c.number == alert_outbox.c.story)


def enqueue(
    connection: Connection, topics_by_story: Mapping[int, Collection[str]], *, topical_only: bool = False
) -> None:
    """Call it in the transaction that tags these new stories. A channel without topics takes every story."""
    rows = [
        {"channel": channel, "story": story}
        for channel, wanted, tell in connection.execute(select(*alert_channels.c["number", "topics", "tell"]))
        for story, topics in topics_by_story.items()
        if "stories" in tell and (any(topic in topics for topic in wanted) if wanted else not topical_only)
    ]
    if rows:
        insert = upsert(connection.dialect.name, alert_outbox).values(queued_at=clock(connection))
        connection.execute(insert.on_conflict_do_nothing(), rows)


def recall(connection: Connection, numbers: Collection[int]) -> None:
    """They were to go out unjudged, and were turned down first. They stay where another topic wants them."""
    for channel, wanted in connection.execute(select(*alert_channels.c["number", "topics"])).all():
        if wanted and numbers:
            unwanted = alert_outbox.c.story.in_(numbers), ~is_wanted(alert_outbox.c.story, wanted)
            connection.execute(alert_outbox.delete().filter_by(channel=channel).where(_UNTOLD, *unwanted))


def is_wanted(story: ColumnElement[int], topics: Collection[str]) -> ColumnElement[bool]:
    """It has one of the topics, or has waited too long for a model to say so."""
    tagged, pending = (
        exists().where(table.c.story == story, table.c.topic.in_(topics))
        for table in (story_topics, pending_tags)
    )
    return tagged | pending.where(pending_tags.c.overdue)


def waiting(connection: Connection) -> dict[int, tuple[int, float]]:
    """For each channel that has any: how many stories wait, and since when."""
    query = select(alert_outbox.c.channel, func.count(), func.min(alert_outbox.c.queued_at))
    rows = connection.execute(query.where(_UNTOLD).group_by(alert_outbox.c.channel))
    return {channel: (count, since) for channel, count, since in rows}


def take(connection: Connection, channel: int, now: float, memory: float) -> list[list[Story]]:
    """Each story that is still news, followed by its reprints. Put them in a message before the commit.

    What was told is remembered for `memory` seconds. A reprint of anything older is no news either.
    """
    its_own = alert_outbox.c.channel == channel
    oldest = select(alert_outbox.c.story).where(its_own, _UNTOLD).order_by(alert_outbox.c.story)
    numbers = connection.scalars(oldest.limit(_MOST_STORIES_A_BATCH)).all()
    groups = defaultdict(list)
    for story in load_stories(connection, numbers):
        groups[story.group].append(story)

    members = select(stories.c.group_id).where(stories.c.group_id.in_(groups))
    told = members.select_from(_WITH_STORIES).where(its_own, ~_UNTOLD)
    old = members.where(stories.c.fetched_at < now - memory, stories.c.number.not_in(oldest.order_by(None)))
    known = {*connection.scalars(told), *connection.scalars(old)}
    connection.execute(
        alert_outbox.update().where(its_own, alert_outbox.c.story.in_(numbers)).values(told_at=now)
    )
    return [
        sorted(found, key=lambda story: not story.original)
        for group, found in groups.items()
        if group not in known
    ]


def forget(connection: Connection, before: float) -> None:
    connection.execute(alert_outbox.delete().where(alert_outbox.c.told_at < before))
    # A channel may be removed while another machine is tagging stories for it.
    orphaned = alert_outbox.c.channel.not_in(select(alert_channels.c.number))
    connection.execute(alert_outbox.delete().where(_UNTOLD, orphaned))
