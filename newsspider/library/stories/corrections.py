"""Stored stories that today's reading would give otherwise. A correction makes no version and no alert."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select

from newsspider.library.database import insert_missing
from newsspider.library.files import story_files
from newsspider.library.schema import stale_stories, stories
from newsspider.library.storage import Storage
from newsspider.library.stories.story_reader import load_story
from newsspider.library.stories.story_writer import Draft, store
from newsspider.page.model import Page
from newsspider.parsing.story import Story

_STORED = select(stale_stories.c.id).join(stories, stories.c.id == stale_stories.c.id)


@dataclass(frozen=True, slots=True)
class Settle:
    story_id: str

    def apply(self, connection: Connection) -> None:
        connection.execute(stale_stories.delete().filter_by(id=self.story_id))


def stale_ids(connection: Connection) -> list[str]:
    return list(connection.scalars(_STORED))


def correct(storage: Storage, original: Story, page: Page, keeps_date: bool = True) -> bool:
    """Whether the story changed. It is stale until all is done, so a kill only repeats this."""
    with storage.database.reading() as connection:
        stored = load_story(connection, original.id)
        old_path = connection.scalar(select(stale_stories.c.text_path).filter_by(id=original.id))
    if stored is None or _as_read(stored) != _as_read(original):
        return False
    story = corrected(stored, page, keeps_date)
    if old_path is None:
        if story == stored:
            return False
        with storage.database.writing(alone=False) as connection:
            insert_missing(connection, stale_stories, [{"id": story.id, "text_path": stored.text_path}], "id")
    if story != stored:
        if story.text_path:
            story_files.write(storage, story, story.text_path)
        store(storage.database, [Draft(story, page.images, corrects=True)])
    for path in {stored.text_path, old_path}:
        if path and path.casefold() != story.text_path.casefold():
            storage.files.delete(path)
    with storage.database.writing(alone=False) as connection:
        Settle(story.id).apply(connection)
    return story != stored


def _as_read(story: Story) -> object:
    return story.title, story.text, story.published, story.source


def corrected(stored: Story, page: Page, keeps_date: bool = True) -> Story:
    """A date that the page does not give may have come from a list."""
    kept = {picture.url: picture for picture in page.images}
    further: dict[str, Any] = page.further
    linked = {one.url: {"url": one.url, "name": one.name} for one in page.attachments}
    # A file that was fetched stays with its story.
    fetched = {one["url"]: one for one in stored.attachments if "path" in one or one["url"] in linked}
    story = replace(
        stored,
        title=page.title or stored.title,
        text=page.text,
        published=page.published.isoformat() if page.published else stored.published if keeps_date else None,
        source=page.source,
        authors=page.authors,
        **further,
        videos=page.videos,
        attachments=list((linked | fetched).values()),
        image_urls=list(kept),
        images=[each | {"line": kept[each["url"]].line} for each in stored.images if each["url"] in kept],
        image_failures=[each for each in stored.image_failures if each["url"] in kept],
    )
    has_usual_path = stored.text_path == story_files.path_for(stored)
    return replace(story, text_path=story_files.path_for(story)) if has_usual_path else story
