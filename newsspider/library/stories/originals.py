"""A stored story with the pages that it was read from, to be read again."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Self

from sqlalchemy import select

from newsspider.config.periods import Period
from newsspider.frontier.keys import url_key
from newsspider.layouts.model import SUBJECT, Layouts
from newsspider.library.files import archive
from newsspider.library.frontier.history import lead_to
from newsspider.library.frontier.outcomes import archived
from newsspider.library.schema import runs, stories
from newsspider.library.sites.knowledge import recall
from newsspider.library.storage import Storage
from newsspider.library.stories.story_reader import load_story
from newsspider.page.document import parse
from newsspider.page.likeness import letters
from newsspider.page.model import Page
from newsspider.parsing.assembly import assemble
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import NEWS_WORDS, Judge
from newsspider.parsing.parser import Context, Parsed, Parser
from newsspider.parsing.story import Story
from newsspider.rules import Rules


@dataclass(frozen=True, slots=True)
class Original:
    story: Story
    captures: dict[str, Capture]
    context: Context
    # Of the run that stored it. Its crawl is given only if that saves pictures.
    judge: Judge
    crawl_id: int | None

    @classmethod
    def load(cls, storage: Storage, story_id: str) -> Self | None:
        with storage.database.reading() as connection:
            if (story := load_story(connection, story_id)) is None:
                return None
            its_run = (
                select(runs).join(stories, stories.c.run_id == runs.c.id).where(stories.c.id == story_id)
            )
            run = connection.execute(its_run).first()
            layouts = Layouts.from_json(recall(connection, story.site, SUBJECT))
            context = Context(lead_to(connection, url_key(story.url)).referral, layouts)
        given = run.arguments if run else {}
        judge = Judge(given.get("judge", "auto"), tuple(given.get("words", NEWS_WORDS)))
        crawl_id = run.crawl_id if run and given.get("images", True) else None
        return cls(story, archived_pages(storage, story), context, judge, crawl_id)

    @property
    def is_archived(self) -> bool:
        """With all the web pages that it was read from."""
        first = self.captures.get(self.story.url)
        lacks_some = self.story.complete and len(self.captures) < len(self.story.page_urls)
        return not (first is None or first.is_feed_text or lacks_some)

    def parser(self, rules: Rules) -> Parser:
        return Parser(self.judge, rules, Period(), render="no")

    def read(self, rules: Rules) -> Page | None:
        """Outside any crawl."""
        parser, further = self.parser(rules), Context(layouts=self.context.layouts)

        async def read_page(capture: Capture, number: int | None) -> Parsed:
            return parser.read(capture, number, further if number else self.context)

        return asyncio.run(self.read_with(read_page))

    async def read_with(self, read: Callable[[Capture, int | None], Awaitable[Parsed]]) -> Page | None:
        """None unless these pages are still all of its pages, and it is no row of a list."""
        # The archive has a moved site's pages under their old addresses.
        captures = {capture.url: capture for capture in self.captures.values()} | self.captures

        async def read_page(url: str, number: int | None) -> Parsed | None:
            return await read(captures[url], number) if url in captures else None

        first = await read_page(self.story.url, None) if self.is_archived else None
        if first is None or first.page is None or first.items:
            return None
        joined = await assemble(self.story.url, first, read_page)
        had = {*self.story.page_urls, *captures}
        # A body that the user chose takes the place of one in a frame.
        has_no_fewer = len(joined.urls) == len(self.story.page_urls) or "text" in first.mended
        return joined.page if has_no_fewer and had.issuperset(joined.urls) else None

    def is_as_read(self, page: Page) -> bool:
        """A user's pipeline may have reworded it, and then it has to pass that again."""
        text = letters(f"{page.title or page.window_title}{page.text}")
        lines = map(letters, [self.story.title, *self.story.text.splitlines()])
        if not (others := [line for line in lines if line not in text]):
            return True
        trees = (parse(one.body, one.url).tree for one in self.captures.values())
        shown = letters("".join(tree.root.text() for tree in trees if tree.root))
        return all(line in shown for line in others)

    def lacks_pictures_of(self, page: Page) -> bool:
        return not {picture.url for picture in page.images} <= {*self.story.image_urls}


def archived_pages(storage: Storage, story: Story) -> dict[str, Capture]:
    """By URL, in the story's order; a page that is not in the archive is missing."""
    found = {url: archived_page(storage, url_key(url)) for url in story.page_urls}
    return {url: capture for url, capture in found.items() if capture}


def archived_page(storage: Storage, key: int) -> Capture | None:
    with storage.database.reading() as connection:
        place = archived(connection, key)
    return place and archive.read_at(storage, place)
