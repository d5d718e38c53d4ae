"""Puts one run together, opens it, and closes it in order."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.exceptions import NotConfigured

from newsspider.config.plan import Plan, number_setting
from newsspider.crawl import scrapy_internals, workers
from newsspider.crawl.batches import Batches, Counts
from newsspider.crawl.boards import Boards
from newsspider.crawl.browser import Scripts
from newsspider.crawl.corrections import Corrector
from newsspider.crawl.downloads import Archiver, Fetcher
from newsspider.crawl.host_slots import LONGEST_WAIT, HostSlots
from newsspider.crawl.layouts import Polls
from newsspider.crawl.leases import Leases
from newsspider.crawl.memory import SiteMemory
from newsspider.crawl.moves import Movers
from newsspider.crawl.notices import Screen
from newsspider.crawl.pages import Pages
from newsspider.crawl.parameters import Parameters
from newsspider.crawl.readers import Readers
from newsspider.crawl.rechecks import Rechecks
from newsspider.crawl.requests import Requests
from newsspider.crawl.stopper import Stopper
from newsspider.crawl.stories import Stories
from newsspider.crawl.story_pages import StoryPages
from newsspider.crawl.supervisor import Supervisor
from newsspider.crawl.topics import Tagger
from newsspider.errors import LibraryError, NewsError
from newsspider.frontier.answers import Fate
from newsspider.library.cleanup import tidy
from newsspider.library.database import clock
from newsspider.library.runs import pulse
from newsspider.library.runs.batches import BatchStore
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.runs.pulse import Part
from newsspider.library.sites import rules
from newsspider.library.sites.health import Health
from newsspider.parsing.parser import Parser
from newsspider.text.reasons import Reason, words_of
from newsspider.text.translation import Phrase
from newsspider.urls import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

# A host that was given up is left alone for at most this many least intervals.
GIVE_UP_FOR_IN_LEAST = 5
LONGEST_GAP_BETWEEN_TIDYINGS = 3600


@dataclass(frozen=True, slots=True)
class Ending:
    outcome: str = "stopped"  # or finished, limit or failed
    error: NewsError | None = None
    ailing: tuple[Health, ...] = ()
    given_up_sites: frozenset[str] = frozenset()
    too_deep: int = 0


def run_of(crawler: Crawler) -> Run:
    """For a component's `from_crawler`. Any other spider in the project goes without that component."""
    if not has_run(crawler):
        raise NotConfigured
    return crawler.spider.news_run  # type: ignore[union-attr]


def has_run(crawler: Crawler) -> bool:
    return hasattr(crawler.spider, "news_run")


class Run:
    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        """Checks all that can be checked before any request, and raises `NewsError`."""
        self._crawler, self.plan, settings = crawler, plan, crawler.settings
        lease_seconds = number_setting(settings, "NEWS_LEASE_SECONDS", least=1)
        patience = number_setting(settings, "NEWS_DATABASE_PATIENCE", least=0)
        number_setting(settings, "NEWS_BROWSER_STEPS", least=0)
        has_days = settings.get("NEWS_ARCHIVE_DAYS") not in (None, "")
        self._archive_days = number_setting(settings, "NEWS_ARCHIVE_DAYS", least=0) if has_days else None
        reader_count = int(number_setting(settings, "NEWS_READERS", least=0))

        self.storage = storage = rules.open_with_rules(plan, settings)
        self.store = store = BatchStore(storage, RunRecord(storage, lease_seconds), plan)
        self.stopper = stopper = Stopper()
        self.supervisor = supervisor = Supervisor(stopper, store.schedule.least, patience)
        self.batches = batches = Batches(store, supervisor)
        self.counts = counts = Counts(crawler, batches)
        self.requests = requests = Requests(crawler, plan.seed_hosts)
        self.readers = readers = Readers(Parser.of(plan), reader_count, supervisor)
        give_up_for = min(GIVE_UP_FOR_IN_LEAST * store.schedule.least, LONGEST_WAIT)
        self.slots = HostSlots(
            self._limits, settings.getint("CONCURRENT_REQUESTS"), batches.hurry, give_up_for
        )
        story_pages, memory = StoryPages(stopper), SiteMemory(batches)
        self._archiver, self.fetcher = Archiver(store, supervisor, plan.archive), Fetcher(crawler, requests)
        is_breadth_first = plan.order == "breadth"
        polls = Polls(batches, memory)
        self.parameters = Parameters(batches, memory, self.fetcher, readers)
        self.pages = Pages(
            plan, readers, story_pages, self._archiver, requests, polls, self.parameters, batches, counts
        )
        self.leases = Leases(
            batches, self.slots, story_pages, counts, stopper, is_breadth_first, self._wake, self.pages.record
        )
        self.browser = Scripts(crawler, plan, self.pages, memory, counts, stopper)
        self.stories = Stories(batches, counts, stopper, plan.limit)
        self.notices = Screen(self.leases, self.stories, memory)
        self.rechecks = Rechecks(plan, storage, self.stories, self.fetcher, readers, supervisor)
        self.movers = Movers(plan, batches, memory, self.fetcher, readers)
        self.boards = Boards(plan, self.fetcher, self._archiver, batches, counts)
        self.tagger = Tagger(plan, batches)
        self._corrector = Corrector(plan, readers, polls, self.leases, requests, batches, counts, stopper)

        crawler.signals.connect(self._corrector.hold_spider, signals.spider_idle)
        stopper.on_stop(self.slots.stop)
        stopper.on_stop(readers.close)
        stopper.on_stop(self._note_stop)
        self._is_closing = False
        self.ending = Ending()

    async def open(self, command: str, has_frontier: bool) -> None:
        # Scrapy sends no signal when it begins to shut down, and would wait for every download.
        scrapy_internals.before_stopping(self._crawler.engine, lambda: self.stopper.stop("shutdown"))
        self._crawler.signals.connect(self._close_when_stopped, signals.engine_started)
        try:
            await self.batches.call(self.store.begin, command, has_frontier, monotonic() - workers.LAUNCHED)
            await self.tagger.open()
        except NewsError as error:
            self.stopper.stop("failed", error)
            return
        if self.store.is_spare:
            self.stopper.stop("spare")
        self.supervisor.start(Part.BATCHES, self.leases.keep_in_step)
        self.supervisor.start(Part.PARSERS, self.readers.end_hung)
        self.supervisor.start(Part.CORRECTIONS, self._corrector.step)
        if not self.store.schedule.ends:
            self.supervisor.outlasts = True
            self.supervisor.start(Part.TIDYING, self._tidy)
            self.supervisor.start(Part.STORAGE, self._pulse)

    async def close(self, reason: str) -> None:
        """`reason` is Scrapy's."""
        self._is_closing = True
        unreachable = None if self.stopper.reason else self._unreachable()
        self.stopper.stop(reason)
        self.leases.close()
        closers = self.tagger.close(), self._archiver.close(), self.browser.close()
        await asyncio.gather(*closers, self.supervisor.close())
        error = self.stopper.error or unreachable
        self.ending = Ending("failed" if error else _outcome_of(self.stopper.reason or reason), error)
        try:
            # Seeds that all failed still end the round, so the next run tries them again.
            await self._write_ending(ends_round=not self.stopper.error and self.ending.outcome != "stopped")
        except NewsError as later:
            self.ending = Ending(self.ending.outcome, error or later)
        finally:
            self.batches.close()
            self.store.run.unlock()
            self.storage.close()

    async def _write_ending(self, ends_round: bool) -> None:
        outcome, error, given_up, too_deep = self.ending.outcome, self.ending.error, set(), 0
        if not self.store.run.id:
            return
        if not self.batches.is_broken:
            # Only now is it known which of the parked pages stay parked.
            parked, too_deep = await self.batches.call(self.store.left_alone)
            for host, reason, pages in parked:
                url = f"http://[{host}]/" if ":" in host else f"http://{host}/"
                self.counts.add(url, Fate.SKIPPED, reason, pages)
                given_up |= {site_of(url)} if reason == Reason.NO_NEWS else set()
            await self.leases.last_batch()
            if outcome == "limit":
                await self._corrector.finish()
        ailing = await self.batches.call(self.store.finish, outcome, error, ends_round)
        self.ending = Ending(outcome, error, tuple(ailing), frozenset(given_up), too_deep)
        if ends_round:
            try:
                engine = self._crawler.engine
                await asyncio.to_thread(tidy, self.storage, self._archive_days, lambda: not engine.running)
            except (LibraryError, OSError) as failure:  # The next run makes it good.
                logger.warning("The library was not tidied: %s", failure)

    async def _tidy(self) -> float:
        await self.supervisor.in_thread(tidy, self.storage, self._archive_days, lambda: self.stopper.reason)
        return min(self.store.schedule.most, LONGEST_GAP_BETWEEN_TIDYINGS)

    def troubles(self) -> list[pulse.Trouble]:
        """Our own, which are no site's fault."""
        since, error = self.store.checkups.network.down_since, NewsError(Phrase("no site answers"))
        return self.supervisor.troubles() + (
            [pulse.Trouble(pulse.Part.NETWORK, since, error)] if since else []
        )

    async def _pulse(self) -> float:
        least, troubles = self.store.schedule.least, self.troubles()
        is_collecting = self.supervisor.is_collecting
        self.store.checkups.is_held_up = not is_collecting

        def record() -> None:
            with self.storage.database.writing(alone=False) as connection:
                pulse.record(connection, self.store.run.id, least, clock(connection), troubles, is_collecting)

        await self.supervisor.in_thread(record)
        return min(least, pulse.LONGEST_PULSE)

    def _note_stop(self) -> None:
        if self.stopper.reason == "shutdown":
            self.batches.try_soon(self.store.run.note_stop)

    def _close_when_stopped(self) -> None:
        def close() -> None:
            engine, reason = self._crawler.engine, self.stopper.reason or ""
            if reason != "shutdown" and not self._is_closing:
                self._closer = asyncio.create_task(engine.close_spider_async(reason=reason))

        self.stopper.on_stop(close)

    def _unreachable(self) -> NewsError | None:
        failed = self.leases.failed_seeds
        if self.counts["pages_reached"] or not failed:
            return None
        url, reason = next(iter(failed.items()))
        if len(failed) == 1:
            return NewsError(
                Phrase("no seed could be fetched: {url}: {reason}"), url=url, reason=words_of(reason)
            )
        return NewsError(
            Phrase("no seed could be fetched: {url}: {reason} (and {count} more)"),
            url=url,
            reason=words_of(reason),
            count=len(failed) - 1,
        )

    def _wake(self) -> None:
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


def _outcome_of(reason: str) -> str:
    """Any of Scrapy's CLOSESPIDER limits counts as a limit."""
    if reason in ("finished", "limit"):
        return reason
    return "limit" if reason.startswith("closespider") else "stopped"
