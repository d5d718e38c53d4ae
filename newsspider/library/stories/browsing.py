"""What the reader shows around stories: the choices for its filters, reprints and earlier versions."""

from collections import Counter
from collections.abc import Collection, Sequence

from sqlalchemy import Column, Connection, Row, func, select

from newsspider.library.schema import pictures, stories, story_topics, story_versions

_MOST_CHOICES = 500
_RECENT_STORIES = 500


def sites(connection: Connection) -> Sequence[str]:
    return _distinct(connection, stories.c.site)


def topic_names(connection: Connection) -> Sequence[str]:
    return _distinct(connection, story_topics.c.topic)


def recent_sources(connection: Connection) -> list[str]:
    """The commonest first."""
    recent = select(stories.c.source).order_by(stories.c.number.desc()).limit(_RECENT_STORIES)
    return [source for source, _ in Counter(connection.scalars(recent)).most_common() if source]


def last_day(connection: Connection) -> str | None:
    return connection.scalar(select(func.max(stories.c.day)))


def group_sizes(connection: Connection, groups: Collection[str]) -> dict[str, int]:
    statement = select(stories.c.group_id, func.count()).where(stories.c.group_id.in_(groups))
    return {row[0]: row[1] for row in connection.execute(statement.group_by(stories.c.group_id))}


def group_members(connection: Connection, group: str) -> Sequence[Row]:
    """The original, and then its reprints as they appeared."""
    columns = stories.c["id", "title", "site", "source", "published", "moment", "original"]
    statement = select(*columns).where(stories.c.group_id == group)
    return connection.execute(statement.order_by(stories.c.original.desc(), stories.c.moment)).all()


def earlier_versions(connection: Connection, story_id: str) -> Sequence[Row]:
    """The latest first."""
    statement = select(story_versions).join(stories).where(stories.c.id == story_id)
    return connection.execute(statement.order_by(story_versions.c.number.desc())).all()


def ids_by_url(connection: Connection, urls: Collection[str]) -> dict[str, str]:
    statement = select(stories.c.url, stories.c.id).where(stories.c.url.in_(urls))
    return {row.url: row.id for row in connection.execute(statement)}


def picture_path(connection: Connection, story_id: str, index: int) -> str | None:
    """`index` counts a story's saved pictures from 0."""
    saved = (
        select(pictures.c.path).join(stories).where(stories.c.id == story_id, pictures.c.path.is_not(None))
    )
    return connection.scalar(saved.order_by(pictures.c.position).offset(index).limit(1))


def _distinct(connection: Connection, column: Column[str]) -> Sequence[str]:
    """Hops from value to value in the column's index, where DISTINCT would read all of it."""
    values = select(func.min(column).label("value")).cte(recursive=True)
    following = select(func.min(column)).where(column > values.c.value).scalar_subquery()
    values = values.union_all(select(following).where(values.c.value.is_not(None)))
    return connection.scalars(select(values).where(values.c.value.is_not(None)).limit(_MOST_CHOICES)).all()
