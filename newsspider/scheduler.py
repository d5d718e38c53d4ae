"""Scrapy's scheduler and dupefilter, on the library's frontier."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler, Scheduler
from scrapy.dupefilters import BaseDupeFilter, RFPDupeFilter
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object

from newsspider.config.plan import Plan
from newsspider.frontier.entries import Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.recent import Recent
from newsspider.library.runs.batches import BatchStore
from newsspider.runtime import scrapy_internals
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.failures import Cause, Stopped, cause_of
from newsspider.runtime.host_queues import HostQueues
from newsspider.runtime.parts import has_parts, part
from newsspider.runtime.requests import Requests
from newsspider.runtime.stopping import Stopper
from newsspider.runtime.stored_requests import stored_form
from newsspider.runtime.stories import StoriesInHand
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from scrapy import Spider
    from scrapy.crawler import Crawler
    from scrapy.statscollectors import StatsCollector
    from twisted.python.failure import Failure

logger = logging.getLogger(__name__)

# Under `order=best`, a link that is found again counts only if it is this much more urgent.
PRIORITY_STEP = 100


class FrontierDupeFilter(BaseDupeFilter):
    """Drops the URLs seen lately, unless they are now nearer to a seed. The frontier knows the rest.

    Most of a page's links are repeats, so the spider asks `is_new` before it makes a request of one.
    """

    def __init__(self, weighs_priority: bool, stats: StatsCollector) -> None:
        self._weighs_priority, self._stats = weighs_priority, stats
        self._urls, self._keys = Recent[str](), Recent[int]()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        if not has_parts(crawler):
            return RFPDupeFilter.from_crawler(crawler)
        return cls(part(crawler, Plan).order == "best", crawler.stats)

    def is_new(self, url: str, depth: int, priority: int) -> bool:
        if self._urls.is_better(url, depth, priority // PRIORITY_STEP if self._weighs_priority else 0):
            return True
        self._stats.inc_value("dupefilter/filtered")
        return False

    def request_seen(self, request: Request) -> bool:
        entry = request.meta["entry"]
        return not self._keys.is_better(entry.key, entry.depth, entry.priority * self._weighs_priority)

    def forget(self) -> None:
        self._urls.clear()
        self._keys.clear()

    def log(self, request: Request, spider: Spider) -> None:
        self._stats.inc_value("dupefilter/filtered")


class FrontierScheduler(BaseScheduler):
    """Stores a request as a row of the frontier, makes it again when its turn comes, and acknowledges it
    once Scrapy is done with it."""

    uses_frontier = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._requests, self._visits = part(crawler, Requests), part(crawler, Visits)
        self._batches, self._store = part(crawler, BatchWriter), part(crawler, BatchStore)
        self._queues, self._stories = part(crawler, HostQueues), part(crawler, StoriesInHand)
        self._stopper = part(crawler, Stopper)
        self.df = build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler)
        # Retries, which keep their lease, and requests that cannot be stored.
        self._in_memory: deque[Request] = deque()
        # The requests that are being downloaded.
        self._visit_of: dict[Request, Visit] = {}
        self._retried: set[Request] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        return cls(crawler) if has_parts(crawler) else Scheduler.from_crawler(crawler)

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
        return bool(self._stopper.reason or self._in_memory) or (has_frontier and not self._queues.finished)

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
        if self._store.crawl and self._is_storable(request):
            self._batches.batch.entries.append(entry)
            self._queues.finished = False
        else:
            self._in_memory.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._in_memory and (self._in_memory[0].meta.get("visit") or not self._stopper.reason):
            request = self._in_memory.popleft()
            if "visit" not in request.meta:
                self._requests.to_download(self._visits.unleased(request.meta["entry"]), request)
            return self._send(request)
        while not (self._stopper.reason or self._stories.is_full) and (visit := self._visits.next()):
            try:
                return self._send(self._requests.to_download(visit))
            except ValueError as error:
                logger.warning("Cannot make the request for %s again: %s", visit.entry.url, error)
                self._visits.fail(visit, Cause(Outcome.FAILED, Reason.SPIDER_ERROR, str(error)))
                self._visits.finish(visit)
        return None

    def _send(self, request: Request) -> Request:
        self._visit_of[request] = request.meta["visit"]
        self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _answered(self, request: Request, result: Request | Response | Failure) -> Callable[[], None]:
        """Gives what to do once Scrapy has dealt with the result."""
        visit = self._visit_of.pop(request)
        if isinstance(result, Request):  # A retry or a redirect goes on under the same lease.
            result.meta["visit"] = visit
            self._retried.add(result)
            return partial(self._check_retry, visit, result)
        if isinstance(result, Response):
            self._visits.answered(visit, result.status, request.meta.get("archived"))
        elif isinstance(result.value, Stopped):
            self._visits.abandon(visit)
        else:
            self._visits.fail(visit, cause_of(result.value))  # type: ignore[arg-type]
        return partial(self._finish, visit)

    def _check_retry(self, visit: Visit, retry: Request) -> None:
        if retry in self._retried:  # It never came, as when the offsite middleware refuses a redirect.
            self._retried.remove(retry)
            self._visits.fail(visit, Cause(Outcome.SKIPPED, Reason.IGNORED))
            self._finish(visit)

    def _finish(self, visit: Visit) -> None:
        self._stories.forget(visit)
        self._visits.finish(visit)

    def _is_storable(self, request: Request) -> bool:
        try:
            request.meta["entry"].request = stored_form(request, self._spider)
        except ValueError as error:
            if not self._crawler.stats.get_value("scheduler/unserializable"):
                logger.warning(
                    "%s cannot be stored, so a crash would lose it and its like: %s", request, error
                )
            self._crawler.stats.inc_value("scheduler/unserializable")
            return False
        return True
