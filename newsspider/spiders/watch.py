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
from newsspider.crawl.failures import Stopped
from newsspider.library.boards import snapshots
from newsspider.library.runs.pulse import Part
from newsspider.library.sites import moves
from newsspider.library.sources import sources
from newsspider.library.time_zone import chosen_zone, zone_of
from newsspider.parsing.parser import Parser
from newsspider.spiders import news
from newsspider.urls import host_of

if TYPE_CHECKING:
    from newsspider.crawl.leases import Lease
    from newsspider.crawl.supervisor import Step
    from newsspider.frontier.answers import Moved, Reading
    from newsspider.parsing.capture import Capture
    from newsspider.rules.boards import BoardRule
    from newsspider.web.server import ReaderProcess

LOOK_AT_LIBRARY_SECONDS = 0.5
LONGEST_BOARD_RETRY_IN_LEAST = 15


class WatchSpider(news.NewsSpider):
    name = "watch"
    arguments = WatchArguments

    # `scrapy watch` gives it.
    reader_process: ReaderProcess | None = None

    # Of the sources and rules that it follows, with the day.
    _version: tuple[str, date | None] = "", None

    def make_plan(self, given: dict[str, Any]) -> Plan:
        return super().make_plan({name: given[name] for name in given if name != "reader_process"})

    async def start(self) -> AsyncIterator[Any]:
        """Goes on for as long as the run does, and yields each source's seed as it comes."""
        run, supervisor = self.news_run, self.news_run.supervisor
        self._board_tasks: list[asyncio.Task[None]] = []
        if self.reader_process:
            supervisor.start(Part.READER, partial(supervisor.in_thread, self.reader_process.keep_up))
        with suppress(Stopped):
            while True:
                for request in await supervisor.insist(Part.SOURCES, self._look_at_library, Exception):
                    yield request
                await run.stopper.wait(LOOK_AT_LIBRARY_SECONDS)

    async def _read(self, lease: Lease, capture: Capture) -> Reading | Moved:
        """A story that was queued again by a mend must not be read back by the rules from before it."""
        run, is_queued_again = self.news_run, lease.entry.story_id and not lease.entry.is_recheck
        while is_queued_again and await run.batches.read(sources.version) != self._version[0]:
            await run.stopper.wait(LOOK_AT_LIBRARY_SECONDS)
        return await super()._read(lease, capture)

    async def _look_at_library(self) -> list[Request]:
        run = self.news_run
        await run.tagger.follow_stored()
        run.plan.zone = await run.batches.read(zone_of)
        run.plan.chosen_zone = await run.batches.read(chosen_zone)
        # A seed or a rule with {date} has a new address each day.
        if self._version == (await run.batches.read(sources.version), today := run.plan.today()):
            return []
        rules = None
        while rules is not run.plan.rules:  # A move may change them while they are read.
            rules = run.plan.rules
            watched = await run.batches.read(partial(sources.watched, given=run.plan.given_rules))
            known = await run.batches.read(moves.stored)
        run.plan.moves = known
        requests = await self._follow(watched)
        self._version = watched.version, today
        return requests

    async def _follow(self, watched: sources.Watched) -> list[Request]:
        run, plan = self.news_run, self.news_run.plan
        plan.sources = {
            seed.key: Source(url, Period(seed.since), seed.added_at) for url, seed in watched.seeds.items()
        }
        plan.seeds, plan.rules = list(watched.seeds), watched.rules
        plan.period = Period(min((seed.since for seed in watched.seeds.values()), default=None))
        plan.seed_hosts.clear()
        # A paused source's pages that are in hand must not be refused for good as private addresses.
        plan.seed_hosts.update(host_of(source.moved_from or source.url) for source in watched.known)
        plan.seed_hosts.update(host_of(url) for board in plan.rules.boards for url in board.urls)
        run.readers.use(Parser.of(plan))
        await run.batches.call(run.store.follow_sources, {one.key: one.site for one in watched.known})
        for task in self._board_tasks:
            task.cancel()
        self._board_tasks = [
            run.supervisor.start(Part.BOARDS, self._taker(board)) for board in plan.rules.boards
        ]
        with suppress(AttributeError):  # What a removed source led to may now belong to another.
            self.crawler.engine.scheduler.df.forget()  # type: ignore[union-attr]
        starts = (self.follower.starts(one.url, plan.today(), key) for key, one in plan.sources.items())
        return [run.requests.to_enqueue(entry) for entries in starts for entry in entries]

    def _taker(self, board: BoardRule) -> Step:
        """Once in each of its periods. After a failure, the gap doubles from the least interval."""
        run, done, failures = self.news_run, None, 0

        async def take() -> float:
            nonlocal done, failures
            now = time()
            if (period := board.period_at(datetime.fromtimestamp(now, UTC))) != done:
                is_taken = await run.batches.read(partial(snapshots.is_taken, board=board, now=now))
                if not (is_taken or (await run.boards.take_now(board))[0]):
                    failures += 1
                    return run.store.schedule.least * min(2 ** (failures - 1), LONGEST_BOARD_RETRY_IN_LEAST)
                done, failures = period, 0
            return 1

        return take
