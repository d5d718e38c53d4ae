"""Scrapy's scheduler and dupefilter, on the library's frontier."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import time
from typing import Any

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler, Scheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter, RFPDupeFilter
from scrapy.http import Response
from scrapy.statscollectors import StatsCollector
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.python.failure import Failure

from newsspider.crawl import scrapy_internals
from newsspider.crawl.failures import Stopped, cause_of
from newsspider.crawl.leases import Lease
from newsspider.crawl.run import has_run, run_of
from newsspider.crawl.stored_requests import stored_form
from newsspider.frontier.answers import Answer, Cause, Fate, NoPage
from newsspider.frontier.entries import Entry
from newsspider.frontier.recent import Recent
from newsspider.text.reasons import Reason

logger = logging.getLogger(__name__)

# Under `order=best`, a link that is found again counts only if it is this much more urgent.
PRIORITY_STEP = 100
COUNTED_AT_ONCE = 100


class FrontierDupeFilter(BaseDupeFilter):
    """Drops the URLs seen lately, unless they are now nearer to a seed. The frontier knows the rest.

    Most of a page's links are repeats, so the spider asks `is_new` before it makes a request of one.
    """

    def __init__(self, weighs_priority: bool, stats: StatsCollector) -> None:
        self._weighs_priority, self._stats = weighs_priority, stats
        self._urls, self._keys = Recent[str](), Recent[int]()
        # Counting each in Scrapy's stats would cost more than dropping it.
        self._uncounted = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        if not has_run(crawler):
            return RFPDupeFilter.from_crawler(crawler)
        return cls(run_of(crawler).plan.order == "best", crawler.stats)

    def is_new(self, url: str, depth: int, priority: int) -> bool:
        if self._urls.is_better(url, depth, priority // PRIORITY_STEP if self._weighs_priority else 0):
            return True
        self._uncounted += 1
        if self._uncounted >= COUNTED_AT_ONCE:
            self._count()
        return False

    def request_seen(self, request: Request) -> bool:
        entry = request.meta["entry"]
        return not self._keys.is_better(entry.key, entry.depth, entry.priority * self._weighs_priority)

    def forget(self) -> None:
        self._urls.clear()
        self._keys.clear()

    def log(self, request: Request, spider: Spider) -> None:
        self._stats.inc_value("dupefilter/filtered")

    def close(self, reason: str) -> None:
        self._count()

    def _count(self) -> None:
        self._stats.inc_value("dupefilter/filtered", self._uncounted)
        self._uncounted = 0


class FrontierScheduler(BaseScheduler):
    """Stores a request as a row of the frontier, makes it again when its turn comes, and acknowledges it
    once Scrapy is done with it."""

    uses_frontier = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, run = crawler, run_of(crawler)
        self._requests, self._leases, self._stories = run.requests, run.leases, run.stories
        self._store, self._stopper = run.store, run.stopper
        self.df = build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler)
        # Retries, which keep their lease, and requests that cannot be stored.
        self._in_memory: deque[Request] = deque()
        # The requests that are being downloaded.
        self._lease_of: dict[Request, Lease] = {}
        self._retried: set[Request] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        return cls(crawler) if has_run(crawler) else Scheduler.from_crawler(crawler)

    def open(self, spider: Spider) -> Any:
        self._spider = spider
        scrapy_internals.follow_requests(self._crawler.engine, self._answered)
        return self.df.open()

    def close(self, reason: str) -> Any:
        return self.df.close(reason)

    def __len__(self) -> int:
        return len(self._in_memory) + (self._store.queued or 0)

    def has_pending_requests(self) -> bool:
        has_frontier = self._store.crawl is not None
        return bool(self._stopper.reason or self._in_memory) or (
            has_frontier and not self._leases.is_finished
        )

    def enqueue_request(self, request: Request) -> bool:
        if request in self._retried:
            self._retried.remove(request)
            self._in_memory.appendleft(request)
            return True
        is_filtered = not request.dont_filter
        entry = self._requests.entry_for(request, request.meta.pop("found_by", None))
        if is_filtered and self.df.request_seen(request):
            self.df.log(request, self._spider)
            return False
        self._crawler.stats.inc_value("scheduler/enqueued")
        if stored := self._store.crawl and self._with_request(entry, request):
            self._leases.add(stored)
        else:
            self._in_memory.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._in_memory and (self._in_memory[0].meta.get("lease") or not self._stopper.reason):
            request = self._in_memory.popleft()
            if "lease" not in request.meta:
                self._requests.to_download(self._leases.of(request.meta["entry"]), request)
            return self._send(request)
        while not (self._stopper.reason or self._stories.is_full) and (lease := self._leases.next()):
            try:
                return self._send(self._requests.to_download(lease))
            except ValueError as error:
                logger.warning("Cannot make the request for %s again: %s", lease.entry.url, error)
                self._fail(lease, Cause(Fate.FAILED, Reason.SPIDER_ERROR, str(error)))
        return None

    def _send(self, request: Request) -> Request:
        self._lease_of[request] = request.meta["lease"]
        self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _answered(self, request: Request, result: Request | Response | Failure) -> Callable[[], None]:
        """Gives what to do once Scrapy has dealt with the result."""
        lease = self._lease_of.pop(request)
        if isinstance(result, Request):  # A retry or a redirect goes on under the same lease.
            result.meta["lease"] = lease
            self._retried.add(result)
            return partial(self._check_retry, lease, result)
        if isinstance(result, Response):
            lease.answer = Answer(at=time(), status=result.status, archived=request.meta.get("archived"))
        elif not isinstance(result.value, Stopped):
            lease.answer = NoPage(at=time(), cause=cause_of(result.value))  # type: ignore[arg-type]
        return partial(self._finish, lease)

    def _check_retry(self, lease: Lease, retry: Request) -> None:
        if retry in self._retried:  # It never came, as when the offsite middleware refuses a redirect.
            self._retried.remove(retry)
            self._fail(lease, Cause(Fate.SKIPPED, Reason.IGNORED))

    def _fail(self, lease: Lease, cause: Cause) -> None:
        lease.answer = NoPage(at=time(), cause=cause)
        self._finish(lease)

    def _finish(self, lease: Lease) -> None:
        self._stories.forget(lease)
        self._leases.finish(lease)

    def _with_request(self, entry: Entry, request: Request) -> Entry | None:
        """None if the request cannot be stored."""
        try:
            form = stored_form(request, self._spider)
        except ValueError as error:
            if not self._crawler.stats.get_value("scheduler/unserializable"):
                logger.warning(
                    "%s cannot be stored, so a crash would lose it and its like: %s", request, error
                )
            self._crawler.stats.inc_value("scheduler/unserializable")
            return None
        return replace(entry, request=form) if form else entry
