"""One run: its plan, its library and its progress. Every component finds it at `crawler.spider.job`."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial
from time import time
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy import Request
from scrapy.exceptions import NotConfigured

from newsspider.config.arguments import StoryArguments
from newsspider.config.plan import make_plan
from newsspider.errors import BadInput, NewsError
from newsspider.frontier.entries import Lead, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.recent import Recent
from newsspider.library.runs.exchange import Exchange
from newsspider.library.runs.lifecycle import Run
from newsspider.library.storage import Storage
from newsspider.library.stories import story_writer
from newsspider.parsing.parser import Parser
from newsspider.parsing.story import Story
from newsspider.runtime.bookkeeper import Bookkeeper
from newsspider.runtime.failures import Stopped
from newsspider.runtime.lanes import Lanes
from newsspider.runtime.ledger import Ledger
from newsspider.runtime.parser_pool import ParserPool
from newsspider.runtime.story_pages import StoryPages
from newsspider.runtime.tally import Tally
from newsspider.runtime.turns import Turns
from newsspider.text.hashing import key_of
from newsspider.urls import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings
    from sqlalchemy import Connection

T = TypeVar("T")

WATCH_SECONDS = 0.02


class Job:
    crawler: Crawler

    def __init__(
        self, command: str, model: type[StoryArguments], given: Mapping[str, Any], settings: BaseSettings
    ) -> None:
        """Checks all that can be checked before any request, and raises `NewsError`."""
        self.command = command
        self.plan = make_plan(model.parse(given, settings), settings, datetime.now().astimezone())
        lease_seconds = _number(settings, "NEWS_LEASE_SECONDS", least=1)
        patience = _number(settings, "NEWS_DATABASE_PATIENCE", least=0)
        self.readers = ParserPool(Parser.of(self.plan), int(_number(settings, "NEWS_READERS", least=0)))
        try:
            self.storage = Storage(self.plan.arguments.library, settings, create=True)
            self.run = Run(self.storage, lease_seconds)
        except NewsError:
            self.readers.close()
            raise
        self.ledger = Ledger(Exchange(self.storage, self.run), patience)
        self.turns = Turns(self._limits, settings.getint("CONCURRENT_REQUESTS"), self.ledger.hurry)
        self.lanes = Lanes(self.turns, leases_ahead=self.plan.order == "breadth")
        self.story_pages = StoryPages()
        self.texts_seen = Recent[int]()
        self.tally = Tally()
        # Run at the end, while the library is still open.
        self.closers: list[Callable[[], Awaitable[None]]] = []
        # New stories that are stored or on their way there.
        self.accepted = 0
        self.stop_reason: str | None = None
        self.error: NewsError | None = None
        self.on_work: Callable[[], None] = lambda: None
        self.on_shutdown: Callable[[], None] = lambda: None
        self._interruptible: set[asyncio.Timeout] = set()
        self._bookkeeper = Bookkeeper(self)
        self._tasks: list[asyncio.Task[None]] = []
        self.is_closing = False

    @staticmethod
    def of(crawler: Crawler) -> Job:
        """Other spiders, such as that of `scrapy shell`, run without the components that ask for it."""
        if not Job.runs_in(crawler):
            raise NotConfigured
        return crawler.spider.job  # type: ignore[union-attr]

    @staticmethod
    def runs_in(crawler: Crawler) -> bool:
        return hasattr(crawler.spider, "job")

    @property
    def is_full(self) -> bool:
        return self.plan.limit is not None and self.accepted >= self.plan.limit

    def key_for(self, url: str | Request) -> int:
        request = Request(url) if isinstance(url, str) else url
        return key_of(self.crawler.request_fingerprinter.fingerprint(request))

    async def open(self, seeds: list[Lead] | None) -> None:
        try:
            await self.ledger.call(self.ledger.exchange.begin, self.command, self.plan, seeds)
        except NewsError as error:
            self.stop("failed", error)
        else:
            self._tasks.append(asyncio.create_task(self._bookkeeper.run()))
        self._tasks.append(asyncio.create_task(self._watch_engine()))

    def count(self, url: str, outcome: Outcome, reason: str = "", times: int = 1) -> None:
        self.tally.add(outcome, reason, times)
        self.ledger.batch.counts[site_of(url), outcome, reason] += times
        self.crawler.stats.inc_value(f"news/{outcome}/{reason}".rstrip("/"), times)

    def note_still_there(self, story: Story, topics: list[dict[str, Any]]) -> None:
        """A stored story was met again, perhaps under other topics."""
        if topics:
            self.ledger.batch.edits.append(partial(story_writer.tag, story_id=story.id, topics=topics))
        if story.gone_at and self.plan.refresh:
            self.ledger.batch.edits.append(partial(story_writer.mark_gone, story_id=story.id, when=None))

    def note_gone(self, story_id: str) -> None:
        self.ledger.batch.edits.append(partial(story_writer.mark_gone, story_id=story_id, when=time()))

    async def off_reactor(
        self, work: Callable[..., T], *arguments: Any, executor: Executor | None = None
    ) -> T:
        """For work on files. If the library cannot be written, the run stops and the page is kept."""
        try:
            return await asyncio.get_running_loop().run_in_executor(executor, work, *arguments)
        except NewsError as error:
            self.stop("failed", error)
            raise Stopped from error

    async def look_up(self, query: Callable[[Connection], T]) -> T:
        try:
            return await self.ledger.read(query)
        except NewsError as error:
            self.stop("failed", error)
            raise Stopped from error

    def was_read(self, visit: Visit) -> None:
        """Its callback is over, or one of its links is queued. After the last, its lane moves on."""
        visit.unread -= 1
        if visit.unread:
            return
        self.story_pages.end(visit, None)
        self.lanes.was_read(visit)
        self.on_work()
        self.settle(visit)

    def settle(self, visit: Visit) -> None:
        """One more of the visit's loose ends is tied up. After the last, it is acknowledged."""
        visit.unsettled -= 1
        if visit.unsettled:
            return
        self.lanes.close(visit)
        if visit.outcome is None:
            self.story_pages.forget(visit)
            self.ledger.batch.give_back.append(visit.lead.key)
        else:
            self.ledger.batch.visits.append(visit)
            self.tally.add_visit(visit)
            self.count(visit.lead.url, visit.outcome, visit.reason)
        if self.plan.limit and self.tally.outcomes[Outcome.SAVED] >= self.plan.limit:
            self.stop("limit")

    def stop(self, reason: str, error: NewsError | None = None) -> None:
        """Drop whatever is waiting or downloading. It stays in the frontier."""
        self.error = self.error or error
        self.stop_reason = self.stop_reason or reason
        self.ledger.patience = min(self.ledger.patience, 1)
        self.turns.stop()
        self.readers.close()
        while self._interruptible:
            self._interruptible.pop().reschedule(0)

    @asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        if self.stop_reason:
            raise Stopped
        try:
            async with asyncio.timeout(None) as timeout:
                self._interruptible.add(timeout)
                yield
        except TimeoutError:
            if timeout.expired():
                raise Stopped from None
            raise
        finally:
            self._interruptible.discard(timeout)

    async def close(self, reason: str) -> None:
        """`reason` is Scrapy's."""
        self.is_closing = True
        self.ledger.hurry()
        self.readers.close()
        await asyncio.gather(*self._tasks, *(closer() for closer in self.closers))
        failure = self.error or self._unreachable()
        outcome = "failed" if failure else _outcome_of(self.stop_reason or reason)
        # Seeds that all failed still end the round, so the next run tries them again.
        ends_round = not self.error and outcome != "stopped"
        self.error, self.stop_reason = failure, outcome
        try:
            if self.run.id and not self.ledger.is_broken:
                await self._bookkeeper.close()
            if self.run.id:
                await self.ledger.call(
                    self.ledger.exchange.finish, outcome, failure and str(failure), ends_round
                )
        except NewsError as error:
            self.error = self.error or error
        finally:
            self.ledger.close()
            self.run.unlock()
            self.storage.close()

    def _unreachable(self) -> NewsError | None:
        failed = self.tally.failed_seeds
        if self.tally.reached or not failed or self.stop_reason:
            return None
        more = f" (and {len(failed) - 1} more)" if len(failed) > 1 else ""
        return NewsError(f"no seed could be fetched: {failed[0].lead.url}: {failed[0].reason}{more}")

    def _limits(self, host: str) -> tuple[float, int]:
        """Scrapy's own slot has the say, so that its settings and AutoThrottle keep their meaning."""
        downloader = self.crawler.engine.downloader
        if slot := downloader.slots.get(host):
            return slot.delay, slot.concurrency
        own = downloader.per_slot_settings.get(host, {})
        return own.get("delay", downloader._delay), own.get("concurrency", downloader.domain_concurrency)

    async def _watch_engine(self) -> None:
        """Scrapy sends no signal when it begins to shut down, and would wait for every download."""
        engine, has_run = self.crawler.engine, False
        while not self.is_closing:
            has_run |= engine.running
            if has_run and not engine.running:
                self.on_shutdown()
                self.stop("shutdown")
                return
            if has_run and self.stop_reason:
                self._closer = asyncio.create_task(engine.close_spider_async(reason=self.stop_reason))
                return
            await asyncio.sleep(WATCH_SECONDS)


def _outcome_of(reason: str) -> str:
    """Any of Scrapy's CLOSESPIDER limits counts as a limit."""
    return {"finished": "finished", "limit": "limit"}.get(
        reason, "limit" if "closespider" in reason else "stopped"
    )


def _number(settings: BaseSettings, name: str, least: float) -> float:
    try:
        if (number := settings.getfloat(name)) >= least:
            return number
    except ValueError:
        pass
    raise BadInput(f"{name} must be a number, {least} or more, not {settings[name]!r}")
