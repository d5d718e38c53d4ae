"""`scrapy crawl watch`: the same crawl, from the library's sources, waiting where `crawl news` would end."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import partial
from time import time
from typing import TYPE_CHECKING, Any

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
from newsspider.urls import host_of

if TYPE_CHECKING:
    from newsspider.rules.boards import BoardRule

LOOK_AT_SOURCES_SECONDS = 0.5
LONGEST_BOARD_RETRY_IN_LEAST = 15


class WatchSpider(news.NewsSpider):
    name = "watch"
    arguments = WatchArguments

    async def start(self) -> AsyncIterator[Any]:
        """Goes on for as long as the run does, and yields each source's seed as it comes."""
        batches, stopper, version = self.part(BatchWriter), self.part(Stopper), None
        self._board_tasks: list[asyncio.Task[None]] = []
        with suppress(Stopped):
            while not stopper.reason:
                # A seed or a rule with {date} has a new address each day.
                if version != (await batches.read(sources.version), date.today()):
                    watched = await batches.read(partial(sources.watched, given=self.part(Plan).given_rules))
                    version = watched.version, date.today()
                    for request in await self._follow(watched):
                        yield request
                await asyncio.sleep(LOOK_AT_SOURCES_SECONDS)

    async def _follow(self, watched: sources.Watched) -> list[Request]:
        plan, batches = self.part(Plan), self.part(BatchWriter)
        plan.sources = {
            seed.key: Source(url, Period(seed.since), seed.added_at) for url, seed in watched.seeds.items()
        }
        plan.seeds, plan.rules = list(watched.seeds), watched.rules
        plan.period = Period(min((seed.since for seed in watched.seeds.values()), default=None))
        plan.seed_hosts.clear()
        # A paused source's pages that are in hand must not be refused for good as private addresses.
        plan.seed_hosts.update(host_of(source.url) for source in watched.known)
        plan.seed_hosts.update(host_of(url) for board in plan.rules.boards for url in board.urls)
        self.part(ParserPool).use(Parser.of(plan))
        await batches.call(self.part(BatchStore).follow_sources, {one.key: one.site for one in watched.known})
        for task in self._board_tasks:
            task.cancel()
        self._board_tasks = [asyncio.create_task(self._keep_taking(board)) for board in plan.rules.boards]
        with suppress(AttributeError):  # What a removed source led to may now belong to another.
            self.crawler.engine.scheduler.df.forget()  # type: ignore[union-attr]
        starts = (self.follower.starts(one.url, date.today(), key) for key, one in plan.sources.items())
        return [self._request(entry) for entries in starts for entry in entries]

    async def _keep_taking(self, board: BoardRule) -> None:
        """Once in each of its periods. After a failure, the gap doubles from the least interval."""
        pace, batches, stopper = self.part(Plan).pace, self.part(BatchWriter), self.part(Stopper)
        assert pace is not None
        done, failures = None, 0
        with suppress(Stopped):
            while not stopper.reason:
                now, wait = time(), 1.0
                if (period := board.period_at(datetime.fromtimestamp(now, UTC))) != done:
                    is_taken = await batches.read(partial(snapshots.is_taken, board=board, now=now))
                    if is_taken or await self.part(Snapshots).take_now(board):
                        done, failures = period, 0
                    else:
                        wait = pace[0] * min(2**failures, LONGEST_BOARD_RETRY_IN_LEAST)
                        failures += 1
                async with stopper.interruptible():
                    await asyncio.sleep(wait)
