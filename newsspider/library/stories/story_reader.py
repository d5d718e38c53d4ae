"""Stored stories, read back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, Table, bindparam, select

from newsspider.library.analysis.schema import story_events
from newsspider.library.database import among, chunks
from newsspider.library.schema import pictures, stories, story_texts, story_topics
from newsspider.parsing.story import Story, reasons_of, side_texts
from newsspider.text.reasons import words_of

# The fields that have a column of their own name.
STORY_COLUMNS = [field.name for field in fields(Story) if field.name in stories.c]
SAVED_PICTURE_FIELDS = ("url", "path", "checksum", "width", "height", "caption", "line")

_STORIES = (
    select(stories, *story_texts.c["text", "attachments"], story_events.c.event)
    .join_from(stories, story_texts)
    .outerjoin(story_events, story_events.c.story == stories.c.number)
    .where(among(stories.c.number, "numbers"))
)
_ROWS_OF = {
    table: select(table).where(among(table.c.story, "numbers")).order_by(*table.primary_key)
    for table in (pictures, story_topics)
}
NUMBER_OF_ID = select(stories.c.number).where(stories.c.id == bindparam("id"))


def load_stories(connection: Connection, numbers: Sequence[int]) -> list[Story]:
    """In the order given; a few hundred at a time at most."""
    rows = {row.number: row for row in connection.execute(_STORIES, {"numbers": list(numbers)})}
    picture_rows = _rows_by_story(connection, pictures, numbers)
    topic_rows = _rows_by_story(connection, story_topics, numbers)
    return [_story(rows[n], picture_rows[n], topic_rows[n]) for n in numbers if n in rows]


def load_story(connection: Connection, story_id: str) -> Story | None:
    numbers = connection.scalars(NUMBER_OF_ID, {"id": story_id}).all()
    return next(iter(load_stories(connection, numbers)), None)


def stories_after(connection: Connection, number: int, count: int = 200) -> dict[int, Story]:
    """By number, for walking through all of them."""
    query = select(stories.c.number).where(stories.c.number > number).order_by(stories.c.number).limit(count)
    numbers = connection.scalars(query).all()
    return dict(zip(numbers, load_stories(connection, numbers), strict=False))


def searched_texts(
    connection: Connection, numbers: Iterable[int], columns: Iterable[Any]
) -> Iterator[tuple[Row[Any], str]]:
    """Each one's columns, `number` among them, and all that is searched beside its headline."""
    statement = select(*columns, *story_texts.c["text", "attachments"]).join_from(stories, story_texts)
    for some in chunks(sorted(set(numbers)), 200):
        its_pictures = _rows_by_story(connection, pictures, some)
        for row in connection.execute(statement.where(stories.c.number.in_(some)).order_by("number")).all():
            captions = (picture.caption for picture in its_pictures[row.number])
            yield row, "\n".join([row.text, *side_texts(captions, row.attachments)])


def tag_of(row: Row[Any]) -> dict[str, Any]:
    tag = {"name": row.topic, "terms": row.terms, "relevance": row.relevance}
    return tag if (reason := getattr(row, "reason", None)) is None else tag | {"reason": reason}


def utc_text(instant: float) -> str:
    return datetime.fromtimestamp(instant, UTC).isoformat(timespec="seconds")


def _rows_by_story(connection: Connection, table: Table, numbers: Sequence[int]) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for row in connection.execute(_ROWS_OF[table], {"numbers": list(numbers)}):
        found[row.story].append(row)
    return found


def _story(row: Row, picture_rows: list[Any], topic_rows: list[Any]) -> Story:
    columns: dict[str, Any] = {name: getattr(row, name) for name in STORY_COLUMNS}
    columns.update(fetched_at=utc_text(row.fetched_at), gone_at=row.gone_at and utc_text(row.gone_at))
    story = Story(
        **columns,
        text=row.text,
        image_urls=[picture.url for picture in picture_rows],
        images=[{name: getattr(p, name) for name in SAVED_PICTURE_FIELDS} for p in picture_rows if p.path],
        image_failures=[{"url": p.url, "error": p.error} for p in picture_rows if p.error],
        group=row.group_id,
        topics=list(map(tag_of, topic_rows)),
        attachments=row.attachments,
        event=row.event,
    )
    vars(story).update(reasons_of(story, words_of))
    return story
