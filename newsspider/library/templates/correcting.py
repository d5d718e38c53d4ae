"""A stored story, read again once its site's template is known. It stays the same version."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Row, select

from newsspider.frontier.entries import Place
from newsspider.frontier.keys import url_key
from newsspider.library.files import archive, story_files
from newsspider.library.frontier.schema import pages
from newsspider.library.schema import pictures, stories
from newsspider.library.storage import Storage
from newsspider.library.stories.loading import load_story
from newsspider.library.stories.story_writer import Draft, store
from newsspider.library.templates.outlines import State, reading_of
from newsspider.library.templates.schema import outlines
from newsspider.page.model import Page, Picture
from newsspider.page.template import Outline, Template
from newsspider.page.template.marks import cleaning_of
from newsspider.parsing.capture import Capture
from newsspider.parsing.story import Story


@dataclass(frozen=True, slots=True)
class StaleStory:
    story: Story
    pictures: list[Picture]
    # By the key of each page's URL.
    outlines: dict[int, Row]
    # By URL; a page that is not in the archive is missing.
    captures: dict[str, Capture]

    @property
    def is_as_read(self) -> bool:
        """Neither a user's pipeline nor a later fetch has made it differ from its pages."""
        reading = reading_of(self.story.title, self.story.text)
        return any(row.reading == reading for row in self.outlines.values())

    def page(self) -> Page:
        story = self.story
        return Page(story.url, story.title, story.text, images=self.pictures, videos=story.videos)


def load_stale(storage: Storage, site: str, story_id: str) -> StaleStory | None:
    with storage.database.reading() as connection:
        if (story := load_story(connection, story_id)) is None:
            return None
        own = select(*pictures.c["url", "caption", "line"]).join(
            stories, stories.c.number == pictures.c.story
        )
        placed = connection.execute(own.where(stories.c.id == story_id).order_by(pictures.c.position)).all()
        rows = connection.execute(select(outlines).filter_by(site=site, story_id=story_id)).all()
        urls = {url_key(url): url for url in story.page_urls}
        archived = select(*pages.c["key", "archive_path", "archive_offset"]).where(pages.c.key.in_(urls))
        places = {
            urls[key]: Place(path, offset) for key, path, offset in connection.execute(archived) if path
        }
    captures = {url: capture for url, place in places.items() if (capture := archive.read_at(storage, place))}
    return StaleStory(story, [Picture(*row) for row in placed], {row.key: row for row in rows}, captures)


def correct(storage: Storage, stale: StaleStory, page: Page, template: Template) -> bool:
    """Whether the story changed. It can be repeated after a kill, since the outlines are written last."""
    with storage.database.reading() as connection:
        stored = load_story(connection, stale.story.id)
    if stored is None or (stored.title, stored.text) != (stale.story.title, stale.story.text):
        return False
    story = _corrected(stored, page)
    is_changed = story != stored and _replace(storage, stored, story, page.images)
    with storage.database.writing(alone=False) as connection:
        for key, row in sorted(stale.outlines.items()):
            done = {
                "state": State.LEARNED.value,
                "cleaning": cleaning_of(Outline(row.marks, 0).marks, template),
            }
            if stale.is_as_read:
                done["reading"] = reading_of(story.title, story.text)
            connection.execute(outlines.update().filter_by(key=key, read_at=row.read_at).values(done))
    return is_changed


def _corrected(stored: Story, page: Page) -> Story:
    kept = {picture.url: picture for picture in page.images}
    story = replace(
        stored,
        title=page.title or stored.title,
        text=page.text,
        published=stored.published or (page.published.isoformat() if page.published else None),
        source=stored.source or page.source,
        image_urls=list(kept),
        images=[each | {"line": kept[each["url"]].line} for each in stored.images if each["url"] in kept],
        image_failures=[each for each in stored.image_failures if each["url"] in kept],
    )
    has_usual_path = stored.text_path == story_files.path_for(stored)
    return replace(story, text_path=story_files.path_for(story)) if has_usual_path else story


def _replace(storage: Storage, stored: Story, story: Story, placed: Sequence[Picture]) -> bool:
    if story.text_path:
        story_files.write(storage, story, story.text_path)
    if stored.text_path.casefold() != story.text_path.casefold():
        storage.files.delete(stored.text_path)
    return store(storage.database, [Draft(story, placed, corrects=True)]) == [False]
