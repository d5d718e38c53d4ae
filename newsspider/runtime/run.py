"""Puts one run's parts together, opens them, and closes them in order."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Any

from scrapy import signals

from newsspider.config.plan import Plan, number_setting
from newsspider.errors import NewsError
from newsspider.frontier.outcomes import Outcome
from newsspider.library.runs.batches import BatchStore, Reply
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.sites import rules
from newsspider.library.sites.health import Health
from newsspider.parsing.parser import Parser
from newsspider.runtime import scrapy_internals, workers
from newsspider.runtime.archiving import Archiver
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.corrections import Corrector
from newsspider.runtime.counts import Counts
from newsspider.runtime.fetching import Fetcher
from newsspider.runtime.host_queues import HostQueues
from newsspider.runtime.host_slots import LONGEST_WAIT, HostSlots
from newsspider.runtime.pages import Pages
from newsspider.runtime.parser_pool import ParserPool
from newsspider.runtime.requests import Requests
from newsspider.runtime.screening import Screening
from newsspider.runtime.snapshots import Snapshots
from newsspider.runtime.stopping import Stopper
from newsspider.runtime.stories import StoriesInHand
from newsspider.runtime.story_pages import StoryPages
from newsspider.runtime.syncing import Syncer
from newsspider.runtime.tagging import Tagger
from newsspider.runtime.tidying import Tidier
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import Reason, words_of
from newsspider.urls import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

LOOK_AT_ENGINE_SECONDS = 0.02
# Under `watch`, a host that was given up is left alone for this many least intervals.
GIVE_UP_FOR_IN_LEAST = 5


@dataclass(slots=True)
class Ending:
    outcome: str = "stopped"  # or finished, limit or failed
    error: NewsError | None = None
    ailing: list[Health] = field(default_factory=list)
    given_up_sites: set[str] = field(default_factory=set)
    too_deep: int = 0


class Run:
    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        """Checks all that can be checked before any request, and raises `NewsError`."""
        self._crawler, settings = crawler, crawler.settings
        lease_seconds = number_setting(settings, "NEWS_LEASE_SECONDS", least=1)
        patience = number_setting(settings, "NEWS_DATABASE_PATIENCE", least=0)
        number_setting(settings, "NEWS_BROWSER_STEPS", least=0)
        has_days = settings.get("NEWS_ARCHIVE_DAYS") not in (None, "")
        archive_days = number_setting(settings, "NEWS_ARCHIVE_DAYS", least=0) if has_days else None
        readers = int(number_setting(settings, "NEWS_READERS", least=0))
        storage = rules.open_with_rules(plan, settings)
        parsers = ParserPool(Parser.of(plan), readers)
        stopper, record = Stopper(), RunRecord(storage, lease_seconds)
        store = BatchStore(storage, record, plan)
        batches = BatchWriter(store, stopper, patience)
        counts, requests = Counts(crawler, batches), Requests(crawler, plan.seed_hosts)
        give_up_for = GIVE_UP_FOR_IN_LEAST * plan.pace[0] if plan.pace else LONGEST_WAIT
        slots = HostSlots(self._limits, settings.getint("CONCURRENT_REQUESTS"), batches.hurry, give_up_for)
        queues = HostQueues(slots, leases_ahead=plan.order == "breadth" and not plan.pace)
        story_pages, stories = StoryPages(stopper), StoriesInHand(plan.limit, stopper)
        visits = Visits(batches, queues, slots, story_pages, counts, self._wake_engine)
        archiver = Archiver(storage, record, stopper, plan.archive)
        fetcher = Fetcher(crawler, requests, visits, batches, plan.tracking_parameters)
        corrector = Corrector(plan, store, parsers, batches, counts, stopper, self._look_for_work)
        crawler.signals.connect(corrector.hold_spider, signals.spider_idle)
        made = [
            *(plan, storage, stopper, parsers, store, batches, counts, requests, slots, queues),
            *(stories, visits, archiver, fetcher, corrector, self),
            Pages(parsers, visits, story_pages, stories, archiver, requests, counts),
            Screening(visits, queues, batches, stopper, storage.files),
            Snapshots(plan, fetcher, archiver, batches, counts),
            Tagger(plan, storage.database, batches, stopper),
            Syncer(store, batches, queues, slots, counts, stopper),
        ]
        self.parts: dict[type, Any] = {type(one): one for one in made}
        self._store, self._batches, self._stopper = store, batches, stopper
        stopper.on_stop(slots.stop)
        stopper.on_stop(parsers.close)
        # Awaited at the end, while the library is still open.
        self.closers: list[Callable[[], Awaitable[None]]] = [self.parts[Tagger].close, archiver.close]
        self._tidier = Tidier(storage, archive_days)
        self.closers.append(self._tidier.close)
        self._tasks: list[asyncio.Task[None]] = []
        self._is_closing = False
        self.ending = Ending()

    async def open(self, command: str, has_frontier: bool) -> None:
        try:
            await self._batches.call(self._store.begin, command, has_frontier, monotonic() - workers.LAUNCHED)
            await self.parts[Tagger].open()
        except NewsError as error:
            self._stopper.stop("failed", error)
        else:
            if self._store.is_spare:
                self._stopper.stop("spare")
            if pace := self.parts[Plan].pace:
                self._tidier.repeat(pace[1])
            self._tasks.append(asyncio.create_task(self.parts[Syncer].run(self._after_a_batch)))
            self._tasks.append(asyncio.create_task(self.parts[Corrector].run()))
        self._tasks.append(asyncio.create_task(self._watch_engine()))

    async def close(self, reason: str) -> None:
        """`reason` is Scrapy's."""
        stopper, ending = self._stopper, self.ending
        self._is_closing = True
        self.parts[Syncer].close()
        self.parts[ParserPool].close()
        await asyncio.gather(*self._tasks, *(closer() for closer in self.closers))
        ending.error = stopper.error or self._unreachable()
        ending.outcome = "failed" if ending.error else _outcome_of(stopper.reason or reason)
        # Seeds that all failed still end the round, so the next run tries them again.
        ends_round = not stopper.error and ending.outcome != "stopped"
        try:
            if self._store.run.id and not self._batches.is_broken:
                await self._count_what_is_left()
                await self.parts[Syncer].last_batch()
                if ending.outcome == "limit":
                    await self.parts[Corrector].finish()
            if self._store.run.id:
                message = ending.error and str(ending.error)
                ending.ailing = await self._batches.call(
                    self._store.finish, ending.outcome, message, ends_round
                )
            if ends_round:
                await self._tidier.tidy(should_stop=lambda: not self._crawler.engine.running)
        except NewsError as error:
            ending.error = ending.error or error
        finally:
            self._batches.close()
            self._store.run.unlock()
            self._store.storage.close()

    async def _count_what_is_left(self) -> None:
        """Only now is it known which of the parked pages stay parked."""
        parked, self.ending.too_deep = await self._batches.call(self._store.left_alone)
        for host, reason, pages in parked:
            url = f"http://[{host}]/" if ":" in host else f"http://{host}/"
            self.parts[Counts].add(url, Outcome.SKIPPED, reason, pages)
            if reason == Reason.NO_NEWS:
                self.ending.given_up_sites.add(site_of(url))

    def _unreachable(self) -> NewsError | None:
        failed = self.parts[Visits].failed_seeds
        if self.parts[Counts]["pages_reached"] or not failed or self._stopper.reason:
            return None
        url, reason = next(iter(failed.items()))
        more = f" (and {len(failed) - 1} more)" if len(failed) > 1 else ""
        return NewsError(f"no seed could be fetched: {url}: {words_of(reason)}{more}")

    def _after_a_batch(self, reply: Reply) -> None:
        if reply.known_entries:
            self._crawler.stats.inc_value("dupefilter/filtered", reply.known_entries)
        self._wake_engine()

    def _look_for_work(self) -> None:
        self.parts[HostQueues].finished = False
        self._batches.hurry()
        self._wake_engine()

    def _wake_engine(self) -> None:
        scrapy_internals.wake(self._crawler.engine)

    def _limits(self, host: str) -> tuple[float, int]:
        """Scrapy's own slot has the say, so that its settings and AutoThrottle keep their meaning."""
        downloader = self._crawler.engine.downloader
        if slot := downloader.slots.get(host):
            return slot.delay, slot.concurrency
        own, delay = (
            downloader.per_slot_settings.get(host, {}),
            self._crawler.settings.getfloat("DOWNLOAD_DELAY"),
        )
        return own.get("delay", delay), own.get("concurrency", downloader.domain_concurrency)

    async def _watch_engine(self) -> None:
        """Scrapy sends no signal when it begins to shut down, and would wait for every download."""
        engine, has_run = self._crawler.engine, False
        while not self._is_closing:
            has_run |= engine.running
            if has_run and not engine.running:
                self._stopper.stop("shutdown")
                return
            if has_run and self._stopper.reason:
                self._closer = asyncio.create_task(engine.close_spider_async(reason=self._stopper.reason))
                return
            await asyncio.sleep(LOOK_AT_ENGINE_SECONDS)


def _outcome_of(reason: str) -> str:
    """Any of Scrapy's CLOSESPIDER limits counts as a limit."""
    if reason in ("finished", "limit"):
        return reason
    return "limit" if reason.startswith("closespider") else "stopped"
