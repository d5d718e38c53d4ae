"""Reads stale stories again from the archive, while the run goes on."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from scrapy.exceptions import DontCloseSpider

from newsspider.config.plan import Plan
from newsspider.crawl.batches import Batches, Counts
from newsspider.crawl.failures import Refused, Stopped
from newsspider.crawl.readers import Readers
from newsspider.frontier.keys import url_key
from newsspider.library.frontier.history import lead_to
from newsspider.library.stories import corrections
from newsspider.library.stories.corrections import StaleStory
from newsspider.page.document import parse
from newsspider.page.likeness import letters
from newsspider.page.model import Page
from newsspider.parsing.assembly import assemble
from newsspider.parsing.parser import Context, Parsed, Parser

Read = Callable[..., Awaitable[Parsed]]


class Corrector:
    def __init__(
        self,
        plan: Plan,
        readers: Readers,
        batches: Batches,
        counts: Counts,
        on_done: Callable[[], None],
    ) -> None:
        self._plan, self._store, self._readers = plan, batches.store, readers
        self._batches, self._counts, self._on_done = batches, counts, on_done
        self._is_busy = True

    def hold_spider(self) -> None:
        """What cannot be corrected here is queued, so the crawl must not end first."""
        if self._is_busy:
            raise DontCloseSpider

    async def run(self) -> None:
        try:
            await self._correct(self._readers.read)
            await self._batches.call(self._store.queue_stale_stories)
        finally:
            self._is_busy = False
            self._on_done()

    async def finish(self) -> None:
        """After a limit. The workers are gone by now, and they have read these same pages without harm."""
        parser = Parser.of(self._plan)
        with suppress(Stopped):
            await self._correct(lambda *question: asyncio.to_thread(parser.read, *question))

    async def _correct(self, read: Read) -> None:
        storage = self._store.storage
        for story_id in await self._batches.read(corrections.stale_ids):
            if stale := await self._batches.call(corrections.load_stale, storage, story_id):
                if (page := await self._read_again(stale, read)) is None:
                    await self._batches.call(corrections.leave_to_crawl, storage, story_id)
                elif await self._batches.call(corrections.correct, storage, stale, page):
                    self._counts.note("corrected")

    async def _read_again(self, stale: StaleStory, read: Read) -> Page | None:
        """None unless the archive has all its pages, and the stored story is what they said."""

        async def read_page(url: str, number: int | None) -> Parsed | None:
            if url not in stale.captures:
                return None
            lead = await self._batches.read(partial(lead_to, key=url_key(url)))
            return await read(stale.captures[url], number, Context(lead.referral))

        with suppress(Refused):
            if (first := await read_page(stale.story.url, None)) and first.page:
                joined = await assemble(stale.story.url, first, read_page)
                is_whole = joined.urls == stale.story.page_urls and stale.captures.keys() >= {*joined.urls}
                if is_whole and _is_as_read(stale, joined.page):
                    return joined.page
        return None


def _is_as_read(stale: StaleStory, page: Page) -> bool:
    """A user's pipeline may have reworded it, and then it has to pass that again."""
    text = letters(page.title + page.text)
    lines = map(letters, [stale.story.title, *stale.story.text.splitlines()])
    if not (others := [line for line in lines if line not in text]):
        return True
    trees = (parse(one.body, one.url).tree for one in stale.captures.values())
    shown = letters("".join(tree.root.text() for tree in trees if tree.root))
    return all(line in shown for line in others)
