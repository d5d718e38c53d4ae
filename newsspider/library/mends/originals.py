"""A stored story with the pages that it was read from, to be read again outside any crawl."""

from dataclasses import dataclass
from typing import Self

from sqlalchemy import select

from newsspider.config.periods import Period
from newsspider.frontier.keys import url_key
from newsspider.layouts.model import SUBJECT, Layouts
from newsspider.library.frontier.history import lead_to
from newsspider.library.schema import runs, stories
from newsspider.library.sites.knowledge import recall
from newsspider.library.storage import Storage
from newsspider.library.stories.corrections import StaleStory, archived_pages
from newsspider.library.stories.story_reader import load_story
from newsspider.page.model import Page
from newsspider.parsing.assembly import join_pages
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import NEWS_WORDS, Judge
from newsspider.parsing.parser import Context, Parsed, Parser
from newsspider.parsing.story import Story
from newsspider.rules import Rules


@dataclass(frozen=True, slots=True)
class Original:
    story: Story
    # In the story's order, by URL. Only web pages count.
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
        given, found = run.arguments if run else {}, archived_pages(storage, story)
        captures = {
            url: found[url] for url in story.page_urls if url in found and not found[url].is_feed_text
        }
        judge = Judge(given.get("judge", "auto"), tuple(given.get("words", NEWS_WORDS)))
        return cls(
            story, captures, context, judge, run.crawl_id if run and given.get("images", True) else None
        )

    @property
    def is_archived(self) -> bool:
        """With all the pages that it was read from."""
        lacks_some = self.story.complete and len(self.captures) < len(self.story.page_urls)
        return self.story.url in self.captures and not lacks_some

    def parser(self, rules: Rules) -> Parser:
        return Parser(self.judge, rules, Period(), render="no")

    def read(self, rules: Rules) -> Page | None:
        """None if it is not the story of its pages, but one of their rows."""
        parser, further = self.parser(rules), Context(layouts=self.context.layouts)
        parts = [
            parser.read(capture, number if number > 1 else None, further if number > 1 else self.context)
            for number, capture in enumerate(self.captures.values(), 1)
        ]
        if not (self.is_archived and is_one_web_page(parts[0])):
            return None
        pages = [part.page for part in parts if part.page]
        return join_pages(pages, pages[0]) if len(pages) > 1 else pages[0]

    def is_as_read(self, page: Page) -> bool:
        return StaleStory(self.story, self.story.text_path, self.captures).is_as_read(page)


def is_one_web_page(result: Parsed) -> bool:
    """As opposed to data, or a list whose rows are stories."""
    return bool(result.page and result.links and not result.items)
