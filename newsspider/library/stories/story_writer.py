"""Stories, written. Each function runs inside a `Database.writing` transaction and can be repeated."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection, Row, bindparam, select

from newsspider.library.database import replace_rows
from newsspider.library.schema import (
    pictures,
    stories,
    story_changes,
    story_texts,
    story_topics,
    story_versions,
)
from newsspider.library.stories import groups, search_index
from newsspider.page.model import Picture
from newsspider.parsing.story import Story
from newsspider.text.folding import fold
from newsspider.text.hashing import key_of
from newsspider.text.index_keys import IndexKeys, index_keys_of

CHINA = timezone(timedelta(hours=8))
PICTURE_RESULTS = ("path", "checksum", "width", "height", "error")

_STORED = (
    select(stories.c.number, stories.c.title, stories.c.fetched_at, story_texts.c.text)
    .join(story_texts)
    .where(stories.c.id == bindparam("id"))
)
_PLACE = select(stories.c.group_id, stories.c.original).where(stories.c.number == bindparam("number"))
_INSERT = stories.insert()
_NOTE_CHANGE = story_changes.insert()
_INSERT_TEXT = story_texts.insert()
_INSERT_PICTURES = pictures.insert()


@dataclass(slots=True)
class Draft:
    """A story with what only the writer needs."""

    story: Story
    # Every picture's caption and place, whether or not it was saved.
    pictures: Sequence[Picture] = field(default_factory=tuple)
    digest: IndexKeys | None = None
    announce: bool = False


def save(connection: Connection, draft: Draft, run_id: int | None = None) -> bool:
    """Store or replace a story, keeping an earlier text, and set its group. True if it is new."""
    story = draft.story
    row = _row(story) | {"group_id": story.id, "original": True}
    earlier = connection.execute(_STORED, {"id": story.id}).first()
    if earlier is None:
        result = connection.execute(_INSERT, row | {"run_id": run_id})
        number = result.inserted_primary_key[0]  # type: ignore[index]
    else:
        number = earlier.number
        _withdraw(connection, earlier)
        connection.execute(stories.update().where(stories.c.number == number), row)
        if (earlier.title, earlier.text) != (story.title, story.text):
            version = {"fetched_at": earlier.fetched_at, "title": earlier.title, "text": earlier.text}
            connection.execute(story_versions.insert(), version | {"story": number})
    connection.execute(_INSERT_TEXT, {"story": number, "text": story.text})
    if picture_rows := _picture_rows(draft, number):
        connection.execute(_INSERT_PICTURES, picture_rows)
    _tag(connection, number, story.topics)
    connection.execute(_NOTE_CHANGE, {"story": number, "announce": draft.announce and earlier is None})
    digest = index_keys_of(story.title, story.text, draft.digest)
    search_index.add(connection, number, digest.tokens)
    groups.assign(connection, number, story.text, digest.sketch)
    story.group, story.original = connection.execute(_PLACE, {"number": number}).one()
    return earlier is None


def tag(connection: Connection, story_id: str, topics: list[dict[str, Any]]) -> None:
    """Add topics to those that a stored story has."""
    if stored := connection.execute(_STORED, {"id": story_id}).first():
        _tag(connection, stored.number, topics)


def mark_gone(connection: Connection, story_id: str, when: float | None) -> None:
    """None says that the story is back."""
    changes = stories.c.gone_at.is_(None) if when else stories.c.gone_at.is_not(None)
    connection.execute(stories.update().where(stories.c.id == story_id, changes).values(gone_at=when))


def delete(connection: Connection, story_id: str) -> None:
    if stored := connection.execute(_STORED, {"id": story_id}).first():
        _withdraw(connection, stored)
        connection.execute(_NOTE_CHANGE, {"story": stored.number, "announce": False})
        for table in (story_topics, story_versions):
            connection.execute(table.delete().where(table.c.story == stored.number))
        connection.execute(stories.delete().where(stories.c.number == stored.number))


def twin_key(story: Story) -> int:
    headline = "".join(filter(str.isalnum, fold(story.title)))
    return key_of(f"{story.site}:{urlsplit(story.url).port} {headline}")


def _withdraw(connection: Connection, stored: Row) -> None:
    digest = index_keys_of(stored.title, stored.text)
    groups.withdraw(connection, stored.number, digest.sketch)
    search_index.remove(connection, stored.number, digest.tokens)
    for table in (story_texts, pictures):
        connection.execute(table.delete().where(table.c.story == stored.number))


def _tag(connection: Connection, number: int, topics: list[dict[str, Any]]) -> None:
    rows = [
        {"story": number, "topic": t["name"], "terms": t["terms"], "relevance": t["relevance"]}
        for t in topics
    ]
    replace_rows(connection, story_topics, rows)


def _row(story: Story) -> dict[str, Any]:
    fetched_at = datetime.fromisoformat(story.fetched_at).timestamp()
    copied = (
        *("id", "url", "canonical_url", "site", "title", "published", "source", "authors", "language"),
        *("page_urls", "complete", "score", "extra", "text_path", "videos"),
    )
    return {name: getattr(story, name) for name in copied} | {
        "day": story.published and story.published[:10],
        "moment": _moment(story.published, story.language) if story.published else fetched_at,
        "twin_key": twin_key(story),
        "fetched_at": fetched_at,
        "gone_at": None,
    }


def _moment(published: str, language: str | None) -> float:
    moment = datetime.fromisoformat(published)
    likely_zone = CHINA if (language or "zh").startswith("zh") else UTC
    return moment.replace(tzinfo=moment.tzinfo or likely_zone).timestamp()


def _picture_rows(draft: Draft, number: int) -> list[dict[str, Any]]:
    story = draft.story
    results = {entry["url"]: entry for entry in (*story.image_failures, *story.images)}
    places = {picture.url: {"caption": picture.caption, "line": picture.line} for picture in draft.pictures}
    rows = []
    for position, url in enumerate(story.image_urls):
        known = results.get(url, {}) | places.get(url, {})
        place = {"caption": known.get("caption", ""), "line": known.get("line", 0)}
        result = {name: known.get(name) for name in PICTURE_RESULTS}
        rows.append({"story": number, "position": position, "url": url} | place | result)
    return rows
