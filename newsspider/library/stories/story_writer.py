"""Stories, written. Nothing here needs the writers' turn on PostgreSQL, and everything can be repeated."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection, Row, bindparam, select

from newsspider.library.analysis.schema import pending_tags
from newsspider.library.database import (
    Database,
    among,
    insert_missing,
    insert_rows,
    is_fault_of_data,
    replace_rows,
)
from newsspider.library.deletion.tombstones import buried
from newsspider.library.schema import (
    pictures,
    stories,
    story_changes,
    story_texts,
    story_topics,
    story_versions,
)
from newsspider.library.stories import groups, search_index
from newsspider.library.stories.story_reader import NUMBER_OF_ID, STORY_COLUMNS
from newsspider.library.time_zone import hold_zone
from newsspider.library.values import clean
from newsspider.page.model import Picture
from newsspider.parsing.story import Story, side_texts, with_errors
from newsspider.search.index_keys import IndexKeys, index_keys_of
from newsspider.search.tokens import side_tokens
from newsspider.text.characters import fold
from newsspider.text.display import story_day
from newsspider.text.ids import key_of
from newsspider.text.outlets import outlet_of
from newsspider.text.reasons import stored_form

CHINA = timezone(timedelta(hours=8))
PICTURE_RESULTS = ("path", "checksum", "width", "height", "error")
# Bounds a transaction's locks, and a statement's parameters.
_STORIES_AT_ONCE = 100

_STORED = (
    select(
        *stories.c["number", "title", "fetched_at", "gone_at", "moment"],
        *story_texts.c["text", "attachments"],
    )
    .join_from(stories, story_texts)
    .where(stories.c.number == bindparam("number"))
    .with_for_update(of=stories)
)
_PLACES = select(*stories.c["id", "group_id", "original"]).where(among(stories.c.number, "numbers"))


@dataclass(slots=True)
class Draft:
    """A story with what only the writer needs."""

    story: Story
    # Every picture's caption and place, whether or not it was saved.
    pictures: Sequence[Picture] = field(default_factory=tuple)
    digest: IndexKeys | None = None
    announce: bool = False
    # It is a better reading of the same page, so the text that it replaces is not a version.
    corrects: bool = False
    is_edit: bool = False  # by its site
    # Remembered here, since a commit can succeed though its answer is lost.
    is_new: bool = field(default=False, init=False)


@dataclass(frozen=True, slots=True)
class Tag:
    """Adds topics to those that a stored story has."""

    story_id: str
    topics: list[dict[str, Any]]

    def apply(self, connection: Connection) -> None:
        undeletable = NUMBER_OF_ID.with_for_update(read=True, key_share=True)
        if number := connection.scalar(undeletable, {"id": self.story_id}):
            replace_rows(connection, story_topics, _topic_rows(number, self.topics))
            insert_rows(connection, story_changes, [{"story": number, "announce": False}])


@dataclass(frozen=True, slots=True)
class MarkGone:
    story_id: str
    when: float | None  # None says that the story is back

    def apply(self, connection: Connection) -> None:
        changes = stories.c.gone_at.is_(None) if self.when else stories.c.gone_at.is_not(None)
        marked = stories.update().where(stories.c.id == self.story_id, changes)
        number = connection.scalar(marked.values(gone_at=self.when).returning(stories.c.number))
        if number and self.when:
            insert_rows(connection, story_changes, [{"story": number, "announce": False, "gone": True}])


@dataclass(frozen=True, slots=True)
class Delete:
    story_id: str

    def apply(self, connection: Connection) -> None:
        if stored := _hold(connection, self.story_id):
            _withdraw(connection, stored)
            insert_rows(connection, story_changes, [{"story": stored.number, "announce": False}])
            for table in (story_topics, pending_tags, story_versions):
                connection.execute(table.delete().where(table.c.story == stored.number))
            connection.execute(stories.delete().where(stories.c.number == stored.number))


def store(database: Database, drafts: Sequence[Draft], run_id: int | None = None) -> list[bool | Exception]:
    """Store or replace stories, and set their groups. For each: whether it is new, or why it was refused."""
    if not drafts:
        return []
    if len(drafts) <= _STORIES_AT_ONCE and len({draft.story.id for draft in drafts}) == len(drafts):
        try:
            _store(database, drafts, run_id)
            return [draft.is_new for draft in drafts]
        except Exception as error:
            if not is_fault_of_data(error):
                raise
            if len(drafts) == 1:
                return [error]
    half = len(drafts) // 2
    return store(database, drafts[:half], run_id) + store(database, drafts[half:], run_id)


def finish_grouping(database: Database) -> None:
    """Group the stories of writers that were killed before they could."""
    while not database.file:
        with database.writing(alone=False) as connection:
            if not (sketches := groups.claim(connection, {})):
                return
            groups.join(connection, sketches)


def twin_key(story: Story) -> int:
    return twin_key_at(story.url, story.site, story.title)


def twin_key_at(url: str, site: str, title: str) -> int:
    headline = "".join(filter(str.isalnum, fold(title)))
    return key_of(f"{site}:{urlsplit(url).port} {headline}")


def _index_entries(
    title: str,
    text: str,
    captions: Sequence[str],
    attachments: Sequence[dict[str, Any]],
    ready: IndexKeys | None = None,
) -> tuple[tuple[int, ...], str]:
    """Reprint keys and search tokens. They rest on stored values alone, as removing them needs them again."""
    keys = index_keys_of(clean(title), clean(text), ready)
    return keys.sketch, keys.tokens + side_tokens(map(clean, side_texts(captions, attachments)))


def _store(database: Database, drafts: Sequence[Draft], run_id: int | None) -> None:
    with database.writing(alone=False) as connection:
        sketches = _write(connection, drafts, run_id)
        if database.file:
            _group(connection, drafts, sketches)
            return
        groups.defer(connection, sketches)
    with database.writing(alone=False) as connection:
        _group(connection, drafts, groups.claim(connection, sketches))


def _write(connection: Connection, drafts: Sequence[Draft], run_id: int | None) -> groups.Sketches:
    """Everything but the groups."""
    deleted = buried(
        connection, (key_of(draft.story.id) for draft in drafts)
    )  # While they were on their way.
    drafts = [draft for draft in drafts if key_of(draft.story.id) not in deleted]
    zone = hold_zone(connection)
    rows = [_row(draft.story, zone) for draft in drafts]
    inserted = insert_missing(connection, stories, [row | {"run_id": run_id} for row in rows], "id", "number")
    new = {row.id: row.number for row in inserted}
    texts, picture_rows, topic_rows, changes, sketches, tokens = [], [], [], [], {}, {}
    for draft, row in zip(drafts, rows, strict=True):
        story = draft.story
        earlier_pictures: list[Any] = []
        if number := new.get(clean(story.id)):
            draft.is_new = True
        elif replaced := _replace(connection, draft, row):
            number, earlier_pictures = replaced
        else:  # Another writer has just deleted it.
            continue
        own_pictures = _picture_rows(draft, number, earlier_pictures)
        texts.append(
            {"story": number, "text": story.text, "attachments": with_errors(story.attachments, stored_form)}
        )
        picture_rows += own_pictures
        topic_rows += _topic_rows(number, story.topics)
        changes.append({"story": number, "announce": draft.announce and story.id in new})
        captions = [picture["caption"] for picture in own_pictures]
        entries = _index_entries(story.title, story.text, captions, story.attachments, draft.digest)
        sketches[number], tokens[number] = entries
    for table, values in ((story_texts, texts), (pictures, picture_rows), (story_changes, changes)):
        insert_rows(connection, table, values)
    replace_rows(connection, story_topics, topic_rows)
    search_index.add(connection, tokens)
    groups.index(connection, sketches)
    return sketches


def _group(connection: Connection, drafts: Sequence[Draft], sketches: groups.Sketches) -> None:
    groups.join(connection, sketches)
    places = {row.id: row for row in connection.execute(_PLACES, {"numbers": list(sketches)})}
    for story in (draft.story for draft in drafts):
        if place := places.get(story.id):
            story.group, story.original = place.group_id, place.original


def _replace(connection: Connection, draft: Draft, row: dict[str, Any]) -> tuple[int, list[Any]] | None:
    """Gives the story's number, and the pictures that it had."""
    story = draft.story
    if not (earlier := _hold(connection, story.id)):
        return None
    earlier_pictures = _withdraw(connection, earlier)
    if earlier.title == clean(story.title):  # After a move, its key may rest on another address than its own.
        row = {name: value for name, value in row.items() if name != "twin_key"}
    if row["moment"] == row["fetched_at"]:  # An edit does not make it newer.
        row = row | {"moment": min(row["moment"], earlier.moment)}
    if draft.corrects:
        row = row | {"gone_at": earlier.gone_at}
    elif (earlier.title, earlier.text) != (clean(story.title), clean(story.text)):
        version = {"fetched_at": earlier.fetched_at, "title": earlier.title, "text": earlier.text}
        kept = (
            story_versions.insert().values(story=earlier.number, **version).returning(story_versions.c.number)
        )
        change = {"story": earlier.number, "announce": False, "version": connection.scalar(kept)}
        insert_rows(connection, story_changes, [change] * draft.is_edit)
    connection.execute(stories.update().where(stories.c.number == earlier.number), row)
    return earlier.number, earlier_pictures


def _hold(connection: Connection, story_id: str) -> Row[Any] | None:
    if number := connection.scalar(NUMBER_OF_ID, {"id": story_id}):
        groups.hold(connection, number)
        return connection.execute(_STORED, {"number": number}).first()
    return None


def _withdraw(connection: Connection, stored: Row[Any]) -> list[Any]:
    """Take a story out of the indexes, and delete its text and pictures. Gives the pictures."""
    deleted = connection.execute(pictures.delete().filter_by(story=stored.number).returning(pictures))
    its_pictures = sorted(deleted, key=lambda picture: picture.position)
    captions = [picture.caption for picture in its_pictures]
    sketch, tokens = _index_entries(stored.title, stored.text, captions, stored.attachments)
    groups.withdraw(connection, stored.number, sketch)
    search_index.remove(connection, stored.number, tokens)
    connection.execute(story_texts.delete().filter_by(story=stored.number))
    return its_pictures


def _topic_rows(number: int, topics: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {"story": number, "topic": t["name"], "terms": t["terms"], "relevance": t["relevance"]}
        for t in topics
    ]


def _row(story: Story, zone: tzinfo | None) -> dict[str, Any]:
    fetched_at = datetime.fromisoformat(story.fetched_at).timestamp()
    return {name: getattr(story, name) for name in STORY_COLUMNS} | {
        "incomplete_reason": story.incomplete_reason and stored_form(story.incomplete_reason),
        "day": story_day(story.published, zone),
        # One that is dated ahead must not stay above those that come after it.
        "moment": min(
            moment_of(story.published, story.language) if story.published else math.inf, fetched_at
        ),
        "twin_key": twin_key(story),
        "fetched_at": fetched_at,
        "gone_at": None,
        "outlet": outlet_of(story.source or "") or None,
        "group_id": story.id,
        "original": True,
    }


def moment_of(published: str, language: str | None) -> float:
    return with_likely_zone(published, language).timestamp()


def with_likely_zone(published: str, language: str | None) -> datetime:
    moment = datetime.fromisoformat(published)
    likely_zone = CHINA if (language or "zh").startswith("zh") else UTC
    return moment.replace(tzinfo=moment.tzinfo or likely_zone)


def _picture_rows(draft: Draft, number: int, earlier: Sequence[Any]) -> list[dict[str, Any]]:
    story = draft.story
    results = {
        entry["url"]: entry for entry in (*with_errors(story.image_failures, stored_form), *story.images)
    }
    places = {p.url: {"caption": p.caption, "line": p.line} for p in draft.pictures}
    earlier_places = {p.url: {"caption": p.caption, "line": p.line} for p in earlier}
    rows = []
    for position, url in enumerate(story.image_urls):
        known = earlier_places.get(url, {}) | results.get(url, {}) | places.get(url, {})
        place = {"caption": known.get("caption", ""), "line": known.get("line", 0)}
        result = {name: known.get(name) for name in PICTURE_RESULTS}
        rows.append({"story": number, "position": position, "url": url} | place | result)
    return rows
