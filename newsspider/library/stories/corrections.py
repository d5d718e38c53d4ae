"""Stored stories that today's reading would give otherwise. A correction makes no version and no alert."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select

from newsspider.frontier.keys import url_key
from newsspider.library.database import insert_missing
from newsspider.library.files import archive, story_files
from newsspider.library.frontier.outcomes import archived
from newsspider.library.frontier.schema import pages
from newsspider.library.schema import stale_stories, stories
from newsspider.library.storage import Storage
from newsspider.library.stories.story_reader import load_story
from newsspider.library.stories.story_writer import Draft, store
from newsspider.page.document import parse
from newsspider.page.likeness import letters
from newsspider.page.model import Page
from newsspider.parsing.capture import Capture, Place
from newsspider.parsing.story import Story

_STORED = select(stale_stories.c.id).join(stories, stories.c.id == stale_stories.c.id)


@dataclass(frozen=True, slots=True)
class StaleStory:
    story: Story
    # Where its file was when it turned stale.
    old_path: str
    captures: dict[str, Capture]

    def is_as_read(self, page: Page) -> bool:
        """A user's pipeline may have reworded it, and then it has to pass that again."""
        text = letters(f"{page.title or page.window_title}{page.text}")
        lines = map(letters, [self.story.title, *self.story.text.splitlines()])
        if not (others := [line for line in lines if line not in text]):
            return True
        trees = (parse(one.body, one.url).tree for one in self.captures.values())
        shown = letters("".join(tree.root.text() for tree in trees if tree.root))
        return all(line in shown for line in others)


@dataclass(frozen=True, slots=True)
class Settle:
    story_id: str

    def apply(self, connection: Connection) -> None:
        connection.execute(stale_stories.delete().filter_by(id=self.story_id))


def mark_stale(connection: Connection, story: Story) -> None:
    insert_missing(connection, stale_stories, [{"id": story.id, "text_path": story.text_path}], "id")


def stale_ids(connection: Connection) -> list[str]:
    return list(connection.scalars(_STORED))


def load_stale(storage: Storage, story_id: str) -> StaleStory | None:
    with storage.database.reading() as connection:
        old_path = connection.scalar(select(stale_stories.c.text_path).filter_by(id=story_id))
        if old_path is None or (story := load_story(connection, story_id)) is None:
            return None
    return StaleStory(story, old_path, archived_pages(storage, story))


def archived_pages(storage: Storage, story: Story) -> dict[str, Capture]:
    """By URL; a page that is not in the archive is missing."""
    with storage.database.reading() as connection:
        urls = {url_key(url): url for url in story.page_urls}
        kept = select(*pages.c["key", "archive_path", "archive_offset"]).where(pages.c.key.in_(urls))
        places = {urls[key]: Place(path, at) for key, path, at in connection.execute(kept) if path}
    return {url: capture for url, place in places.items() if (capture := archive.read_at(storage, place))}


def archived_page(storage: Storage, key: int) -> Capture | None:
    with storage.database.reading() as connection:
        place = archived(connection, key)
    return place and archive.read_at(storage, place)


def correct(storage: Storage, stale: StaleStory, page: Page, keeps_date: bool = True) -> bool:
    """Whether the story changed. It stays stale until all is done, so a kill only repeats this."""
    with storage.database.reading() as connection:
        stored = load_story(connection, stale.story.id)
    if stored is None or _as_read(stored) != _as_read(stale.story):
        return False
    story = corrected(stored, page, keeps_date)
    if story != stored:
        if story.text_path:
            story_files.write(storage, story, story.text_path)
        store(storage.database, [Draft(story, page.images, corrects=True)])
    for path in {stored.text_path, stale.old_path}:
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
    story = replace(
        stored,
        title=page.title or stored.title,
        text=page.text,
        published=page.published.isoformat() if page.published else stored.published if keeps_date else None,
        source=page.source,
        authors=page.authors,
        **further,
        image_urls=list(kept),
        images=[each | {"line": kept[each["url"]].line} for each in stored.images if each["url"] in kept],
        image_failures=[each for each in stored.image_failures if each["url"] in kept],
    )
    has_usual_path = stored.text_path == story_files.path_for(stored)
    return replace(story, text_path=story_files.path_for(story)) if has_usual_path else story
