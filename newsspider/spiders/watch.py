"""`scrapy crawl watch`: the same crawl, from the library's sources, waiting where `crawl news` would end."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from time import monotonic, time
from typing import Any

from scrapy import Request

from newsspider.config.arguments import WatchArguments
from newsspider.config.periods import Period
from newsspider.config.plan import Plan, Source
from newsspider.library.boards import snapshots
from newsspider.library.runs.batches import BatchStore
from newsspider.library.sources import sources
from newsspider.parsing.parser import Parser
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.failures import Stopped
from newsspider.runtime.parser_pool import ParserPool
from newsspider.runtime.snapshots import Snapshots
from newsspider.runtime.stopping import Stopper
from newsspider.spiders import news
from newsspider.text.hashing import key_of
from newsspider.urls import host_of

LOOK_AT_SOURCES_SECONDS = 0.5
# Seconds. A board's period may be as short as a minute.
LONGEST_BOARD_GAP = 30


class WatchSpider(news.NewsSpider):
    name = "watch"
    arguments = WatchArguments

    async def start(self) -> AsyncIterator[Any]:
        """Goes on for as long as the run does, and yields each source's seed as it comes."""
        batches, stopper, version = self.part(BatchWriter), self.part(Stopper), None
        self._boards: dict[tuple[str, str], tuple[float, asyncio.Task[Any] | None]] = {}
        with suppress(Stopped):
            while not stopper.reason:
                if version != await batches.read(sources.version):
                    watched = await batches.read(sources.watched)
                    version = watched.version
                    for request in await self._follow(watched):
                        yield request
                await self._take_boards()
                await asyncio.sleep(LOOK_AT_SOURCES_SECONDS)

    async def _follow(self, watched: sources.Watched) -> list[Request]:
        plan, batches = self.part(Plan), self.part(BatchWriter)
        known = await batches.read(sources.all_sources)
        plan.sources = {
            _key(url, seed.since): Source(url, Period(seed.since), seed.added_at)
            for url, seed in watched.seeds.items()
        }
        plan.seeds, plan.rules = list(watched.seeds), watched.rules
        plan.period = Period(min((seed.since for seed in watched.seeds.values()), default=None))
        plan.seed_hosts.clear()
        plan.seed_hosts.update(
            map(host_of, [*plan.seeds, *(url for board in plan.rules.boards for url in board.urls)])
        )
        self.part(ParserPool).use(Parser.of(plan))
        await batches.call(
            self.part(BatchStore).follow_sources, {_key(one.url, one.since): one.site for one in known}
        )
        with suppress(AttributeError):  # What a removed source led to may now belong to another.
            self.crawler.engine.scheduler.df.forget()  # type: ignore[union-attr]
        return [self._request(self.follower.seed(source.url, key)) for key, source in plan.sources.items()]

    async def _take_boards(self) -> None:
        """Each once in each of its periods. One that fails is tried again after the least interval."""
        plan, now = self.part(Plan), monotonic()
        assert plan.pace is not None
        for board in plan.rules.boards:
            tried_at, task = self._boards.get((board.portal, board.name), (float("-inf"), None))
            if (task and not task.done()) or now - tried_at < min(plan.pace[0], LONGEST_BOARD_GAP):
                continue
            is_taken = await self.part(BatchWriter).read(partial(snapshots.is_taken, board=board, now=time()))
            task = None if is_taken else asyncio.create_task(self.part(Snapshots).take_now(board))
            self._boards[board.portal, board.name] = now, task


def _key(url: str, since: object) -> int:
    """With another first day, a source's pages are weighed afresh."""
    return key_of(f"{url} {since}")
