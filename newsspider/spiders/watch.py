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
from newsspider.config.plan import Source
from newsspider.crawl.failures import Stopped
from newsspider.library.boards import snapshots
from newsspider.library.sources import sources
from newsspider.parsing.parser import Parser
from newsspider.spiders import news
from newsspider.urls import host_of

if TYPE_CHECKING:
    from newsspider.rules.boards import BoardRule

LOOK_AT_LIBRARY_SECONDS = 0.5
LONGEST_BOARD_RETRY_IN_LEAST = 15


class WatchSpider(news.NewsSpider):
    name = "watch"
    arguments = WatchArguments

    async def start(self) -> AsyncIterator[Any]:
        """Goes on for as long as the run does, and yields each source's seed as it comes."""
        run, version = self.news_run, None
        batches = run.batches
        self._board_tasks: list[asyncio.Task[None]] = []
        with suppress(Stopped):
            while True:
                await run.tagger.follow_stored()
                # A seed or a rule with {date} has a new address each day.
                if version != (await batches.read(sources.version), date.today()):
                    watched = await batches.read(partial(sources.watched, given=run.plan.given_rules))
                    version = watched.version, date.today()
                    for request in await self._follow(watched):
                        yield request
                await run.stopper.wait(LOOK_AT_LIBRARY_SECONDS)

    async def _follow(self, watched: sources.Watched) -> list[Request]:
        run, plan = self.news_run, self.news_run.plan
        plan.sources = {
            seed.key: Source(url, Period(seed.since), seed.added_at) for url, seed in watched.seeds.items()
        }
        plan.seeds, plan.rules = list(watched.seeds), watched.rules
        plan.period = Period(min((seed.since for seed in watched.seeds.values()), default=None))
        plan.seed_hosts.clear()
        # A paused source's pages that are in hand must not be refused for good as private addresses.
        plan.seed_hosts.update(host_of(source.url) for source in watched.known)
        plan.seed_hosts.update(host_of(url) for board in plan.rules.boards for url in board.urls)
        run.readers.use(Parser.of(plan))
        await run.batches.call(run.store.follow_sources, {one.key: one.site for one in watched.known})
        for task in self._board_tasks:
            task.cancel()
        self._board_tasks = [run.start(self._keep_taking(board)) for board in plan.rules.boards]
        with suppress(AttributeError):  # What a removed source led to may now belong to another.
            self.crawler.engine.scheduler.df.forget()  # type: ignore[union-attr]
        starts = (self.follower.starts(one.url, date.today(), key) for key, one in plan.sources.items())
        return [run.requests.to_enqueue(entry) for entries in starts for entry in entries]

    async def _keep_taking(self, board: BoardRule) -> None:
        """Once in each of its periods. After a failure, the gap doubles from the least interval."""
        run, done, failures = self.news_run, None, 0
        while True:
            now, wait = time(), 1.0
            if (period := board.period_at(datetime.fromtimestamp(now, UTC))) != done:
                is_taken = await run.batches.read(partial(snapshots.is_taken, board=board, now=now))
                if is_taken or (await run.boards.take_now(board))[0]:
                    done, failures = period, 0
                else:
                    wait = run.store.schedule.least * min(2**failures, LONGEST_BOARD_RETRY_IN_LEAST)
                    failures += 1
            await run.stopper.wait(wait)
