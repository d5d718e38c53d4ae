"""Has the ballots counted, and reads stale stories again from the archive, while the run goes on."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from scrapy.exceptions import DontCloseSpider

from newsspider.config.plan import Plan
from newsspider.crawl.batches import Batches, Counts
from newsspider.crawl.failures import Refused, Stopped
from newsspider.crawl.layouts import Polls
from newsspider.crawl.leases import Leases
from newsspider.crawl.readers import Readers
from newsspider.crawl.requests import Requests
from newsspider.crawl.stopper import Stopper
from newsspider.frontier.entries import Entry, Lead
from newsspider.frontier.keys import url_key
from newsspider.library.frontier.history import lead_to
from newsspider.library.stories import corrections
from newsspider.library.stories.originals import Original, archived_page
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed, Parser
from newsspider.urls import site_of

Read = Callable[..., Awaitable[Parsed]]

# So many stories are read again before their ballots may be counted.
AT_ONCE = 100


class Corrector:
    def __init__(
        self,
        plan: Plan,
        readers: Readers,
        polls: Polls,
        leases: Leases,
        requests: Requests,
        batches: Batches,
        counts: Counts,
        stopper: Stopper,
    ) -> None:
        self._plan, self._store, self._polls, self._leases = plan, batches.store, polls, leases
        self._requests, self._batches, self._counts, self._stopper = requests, batches, counts, stopper
        self._read: Read = readers.read
        self._is_busy, self._is_ending, self._is_caught_up = True, False, False
        # Those that the last step knew.
        self._seeds: list[str] = []
        # The stories that the archive cannot correct, and the addresses of those that no crawl has queued.
        self._left: set[str] = set()
        self._unqueued: set[str] = set()

    def hold_spider(self) -> None:
        """The last ballots are counted, and what cannot be corrected here is queued, before a crawl ends."""
        if self._store.schedule.ends and (self._is_busy or self._polls.due(0)):
            self._is_ending = True
            self._stopper.note_progress()
            raise DontCloseSpider

    async def step(self) -> float:
        """The first, and the first after a failure, take up what the library says is left to do."""
        if self._is_caught_up:
            await self._stopper.wait(until=self._has_work)
        else:
            await self._polls.resume()
        self._is_busy, self._is_caught_up, self._seeds = True, False, self._plan.seeds
        try:
            await self._catch_up(self._batches.committed)
            self._queue_unknown()
        finally:
            self._is_busy = self._is_ending = False
            self._leases.look_for_work()
        self._is_caught_up = True
        return 0

    async def finish(self) -> None:
        """After a limit. The workers are gone by now, and they have read these same pages without harm."""
        parser = Parser.of(self._plan)
        self._read, self._is_ending = lambda *question: asyncio.to_thread(parser.read, *question), True
        with suppress(Stopped):
            await self._polls.resume()
            await self._catch_up(partial(asyncio.sleep, 0))

    def _has_work(self) -> bool:
        return bool(self._due() or (self._unqueued and self._seeds != self._plan.seeds))

    def _due(self) -> list[str]:
        return self._polls.due(0 if self._is_ending else self._store.schedule.least)

    async def _catch_up(self, written: Callable[[], Awaitable[object]]) -> None:
        while True:
            if sites := self._due():
                await self._polls.close(sites, written)
                if self._left:  # Those that have been fetched may turn stale again.
                    self._left &= set(await self._batches.read(corrections.stale_ids))
            for site in sites:
                for key in await self._polls.count(site):
                    await self._look_again(key)
            stale = [one for one in await self._batches.read(corrections.stale_ids) if one not in self._left]
            for start in range(0, len(stale), AT_ONCE):
                for story_id in stale[start : start + AT_ONCE]:
                    await self._correct(story_id)
                if self._due():
                    break
            if not (stale or self._due()):
                return

    async def _correct(self, story_id: str) -> None:
        storage = self._store.storage
        if (original := await self._batches.call(Original.load, storage, story_id)) is None:
            return
        story, page = original.story, None
        with suppress(Refused):
            page = await original.read_with(self._reading)
        if page and original.is_as_read(page):
            if await self._batches.call(corrections.correct, storage, story, page):
                self._counts.note("corrected")
            if not (self._plan.arguments.images and original.lacks_pictures_of(page)):
                return
        else:
            self._left.add(story_id)
            self._unqueued.add(story.url)
        await self._batches.call(self._store.queue_again, [self._requests.key_for(story.url)])

    async def _look_again(self, key: int) -> None:
        """At a page that gave no story. It is the crawl's to store, through its filters and pipelines."""
        capture = await self._batches.call(archived_page, self._store.storage, key)
        with suppress(Refused):
            if capture is None or await self._reads_better(capture):
                await self._batches.call(self._store.queue_again, [key])

    async def _reads_better(self, capture: Capture) -> bool:
        """Than without a layout, in anything that a filter weighs."""
        guided = await self._reading(capture, None)
        return guided.accepted and _as_weighed(guided) != _as_weighed(await self._read(capture))

    def _queue_unknown(self) -> None:
        """Another crawl may have stored them, and no list of this one need link to them any more."""
        sites = set(map(site_of, self._plan.seeds)) if self._store.crawl and self._plan.follows_links else ()
        for url in [url for url in self._unqueued if site_of(url) in sites]:
            self._unqueued.remove(url)
            self._leases.add(self._requests.keyed(Entry(url, depth=1, lead=Lead(promising=True, leaf=True))))

    async def _reading(self, capture: Capture, number: int | None) -> Parsed:
        key = url_key(capture.url)
        context = await self._polls.context(capture.url, await self._batches.read(partial(lead_to, key=key)))
        result = await self._read(capture, number, context)
        if result.ballot and number is None:
            await self._polls.cast_again(capture.url, key, result.ballot)
        return result


def _as_weighed(result: Parsed) -> object:
    page = result.page
    return page and (result.accepted, page.title, page.text, page.published)
