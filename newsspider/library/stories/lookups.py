"""What the reader shows around stories: its filters' choices, stars, reprints and earlier versions."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date
from difflib import get_close_matches

from sqlalchemy import Column, Connection, Row, Select, func, select

from newsspider.library.analysis.schema import story_events, topic_marks, topics
from newsspider.library.database import clock, replace_rows
from newsspider.library.schema import pictures, stars, stories, story_topics, story_versions
from newsspider.library.stories.query import Selection, distinct_values, selected
from newsspider.text.outlets import outlet_of

_MOST_CHOICES = 500
_MOST_OUTLETS = 10_000
_SUGGESTIONS = 8
_RECENT_STORIES = 500


def sites(connection: Connection) -> Sequence[str]:
    return _distinct(connection, stories.c.site)


def sections(connection: Connection, site: str | None) -> list[str]:
    """Those of the latest stories, of one site or of all, the commonest first."""
    recent = select(stories.c.section).order_by(stories.c.moment.desc()).limit(_RECENT_STORIES)
    found = connection.scalars(recent.where(stories.c.site == site) if site else recent)
    return [section for section, _ in Counter(found).most_common() if section]


def topic_names(connection: Connection) -> list[str]:
    """Stored topics, also those with no story yet, and whatever else stories are tagged with."""
    return sorted({*connection.scalars(select(topics.c.name)), *_distinct(connection, story_topics.c.topic)})


def recent_sources(connection: Connection) -> list[str]:
    """The commonest first."""
    recent = select(stories.c.source).order_by(stories.c.number.desc()).limit(_RECENT_STORIES)
    return [source for source, _ in Counter(connection.scalars(recent)).most_common() if source]


def outlets_like(connection: Connection, typed: str) -> list[str]:
    """Those that hold the typed name, or else those that are spelled nearly so."""
    name, outlets = outlet_of(typed), _distinct(connection, stories.c.outlet, _MOST_OUTLETS)
    holding = sorted((outlet for outlet in outlets if name in outlet), key=len)
    return holding[:_SUGGESTIONS] or get_close_matches(name, outlets, _SUGGESTIONS, cutoff=0.5)


def first_day(connection: Connection) -> date | None:
    day = connection.scalar(select(func.min(stories.c.day)))
    return date.fromisoformat(day) if day else None


def after(
    connection: Connection, number: int, limit: int, offset: int = 0, topic: str | None = None
) -> Sequence[int]:
    """The numbers of the stories that were stored after that one, the last first."""
    later = _later(number, topic)
    return connection.scalars(
        later.order_by(later.selected_columns[0].desc()).limit(limit).offset(offset)
    ).all()


def count_after(connection: Connection, number: int, topic: str | None = None) -> int:
    return connection.execute(select(func.count()).select_from(_later(number, topic).subquery())).scalar_one()


def topics_after(connection: Connection, number: int) -> dict[str, int]:
    counts = {name: count_after(connection, number, name) for name in topic_names(connection)}
    return {name: count for name, count in counts.items() if count}


def count_undated(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(stories.c.day.is_(None))).scalar_one()


def days_and_groups(connection: Connection, selection: Selection, most: int) -> Sequence[Row] | None:
    """Of each selected story, so that one search serves two counts. None if there are more than `most`."""
    statement = selected(connection, selection, *stories.c["day", "group_id"]).limit(most + 1)
    rows = connection.execute(statement).all()
    return rows if len(rows) <= most else None


def group_sizes(connection: Connection, groups: Collection[str]) -> dict[str, int]:
    statement = select(stories.c.group_id, func.count()).where(stories.c.group_id.in_(groups))
    return {row[0]: row[1] for row in connection.execute(statement.group_by(stories.c.group_id))}


def event_sizes(connection: Connection, events: Collection[str]) -> dict[str, int]:
    statement = select(story_events.c.event, func.count()).where(story_events.c.event.in_(events))
    return {row[0]: row[1] for row in connection.execute(statement.group_by(story_events.c.event))}


def marks(connection: Connection, story_ids: Collection[str]) -> dict[str, dict[str, bool]]:
    """By story, then by topic."""
    found: dict[str, dict[str, bool]] = {}
    for row in connection.execute(select(topic_marks).where(topic_marks.c.story_id.in_(story_ids))):
        found.setdefault(row.story_id, {})[row.topic] = row.fits
    return found


def group_members(connection: Connection, group: str) -> Sequence[Row]:
    """The original, and then its reprints as they appeared."""
    columns = stories.c["id", "title", "site", "section", "source", "published", "moment", "original"]
    statement = select(*columns).where(stories.c.group_id == group)
    return connection.execute(statement.order_by(stories.c.original.desc(), stories.c.moment)).all()


def earlier_versions(connection: Connection, story_id: str) -> Sequence[Row]:
    """The latest first."""
    statement = select(story_versions).join(stories).where(stories.c.id == story_id)
    return connection.execute(statement.order_by(story_versions.c.number.desc())).all()


def headlines(connection: Connection, story_ids: Collection[str]) -> Sequence[Row]:
    """The newest first."""
    statement = select(*stories.c["id", "title", "site", "published"]).where(stories.c.id.in_(story_ids))
    return connection.execute(statement.order_by(stories.c.moment.desc())).all()


def is_stored(connection: Connection, story_id: str) -> bool:
    return connection.scalar(select(stories.c.number).where(stories.c.id == story_id)) is not None


def picture_path(connection: Connection, story_id: str, index: int) -> str | None:
    """`index` counts a story's saved pictures from 0."""
    saved = (
        select(pictures.c.path).join(stories).where(stories.c.id == story_id, pictures.c.path.is_not(None))
    )
    return connection.scalar(saved.order_by(pictures.c.position).offset(index).limit(1))


def _later(number: int, topic: str | None) -> Select:
    if topic:
        return select(story_topics.c.story).where(
            story_topics.c.topic == topic, story_topics.c.story > number
        )
    return select(stories.c.number).where(stories.c.number > number)


def _distinct(connection: Connection, column: Column[str], most: int = _MOST_CHOICES) -> Sequence[str]:
    return connection.scalars(distinct_values(column).limit(most)).all()


def set_star(connection: Connection, story_id: str, starred: bool) -> None:
    if starred:
        replace_rows(connection, stars, [{"story_id": story_id, "starred_at": clock(connection)}])
    else:
        connection.execute(stars.delete().where(stars.c.story_id == story_id))


def starred_among(connection: Connection, story_ids: Collection[str]) -> set[str]:
    return set(connection.scalars(select(stars.c.story_id).where(stars.c.story_id.in_(story_ids))))
