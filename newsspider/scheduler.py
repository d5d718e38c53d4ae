"""Scrapy's scheduler and dupefilter, on the library's frontier."""

from __future__ import annotations

from collections import deque
from time import time
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler, Scheduler
from scrapy.dupefilters import BaseDupeFilter, RFPDupeFilter
from scrapy.utils.misc import build_from_crawler, load_object

from newsspider.frontier.entries import STORY_PAGE, Lead
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.recent import Recent
from newsspider.runtime.job import Job

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class FrontierDupeFilter(BaseDupeFilter):
    """Drops fingerprints seen lately. The frontier drops the rest, a batch at a time."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._recent = Recent[int]()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        return cls(Job.of(crawler)) if Job.runs_in(crawler) else RFPDupeFilter.from_crawler(crawler)

    def request_seen(self, request: Request) -> bool:
        urgency = request.priority if self._job.plan.order == "best" else 0
        return not self._recent.is_better(self._job.key_for(request), request.meta.get("depth", 0), urgency)


class FrontierScheduler(BaseScheduler):
    """Stores a request as a row of plain values, and makes a new one from the row when its turn comes."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._dupefilter = build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler)
        self._retries: deque[Request] = deque()
        self._job.on_work = self._wake_engine

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        return cls(crawler) if Job.runs_in(crawler) else Scheduler.from_crawler(crawler)

    def has_pending_requests(self) -> bool:
        has_frontier = self._job.ledger.exchange.crawl is not None
        return bool(self._job.stop_reason) or (has_frontier and not self._job.lanes.finished)

    def enqueue_request(self, request: Request) -> bool:
        if "visit" in request.meta:  # A retry, still under its lease.
            self._retries.append(request)
            return True
        if self._dupefilter.request_seen(request):
            self._crawler.stats.inc_value("dupefilter/filtered")
            return False
        lead = request.meta.get("lead") or Lead(request.url, depth=request.meta.get("depth", 1))
        lead.url, lead.key, lead.priority = request.url, self._job.key_for(request), request.priority
        self._job.ledger.batch.leads.append(lead)
        self._job.lanes.finished = False
        self._crawler.stats.inc_value("scheduler/enqueued")
        return True

    def next_request(self) -> Request | None:
        if self._retries:
            return self._retries.popleft()
        job = self._job
        while not (job.stop_reason or job.is_full) and (visit := job.lanes.next_visit()):
            if (fetched := job.story_pages.find(visit.lead.key)) and fetched.is_part:
                visit.end(Outcome.PASSED, STORY_PAGE)
                visit.fetched_at, visit.status = time(), fetched.visit.status
                job.was_read(visit)
                continue
            job.story_pages.begin(visit, is_part=False)
            self._crawler.stats.inc_value("scheduler/dequeued")
            return self._crawler.spider.request_for(visit)  # type: ignore[union-attr]
        return None

    def _wake_engine(self) -> None:
        # Scrapy has no public way to say that a scheduler has work again; it would look in five seconds.
        slot = self._crawler.engine._slot
        if slot and not slot.closing:
            slot.nextcall.schedule()
