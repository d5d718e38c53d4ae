"""Ties a callback's output to its page, which is acknowledged only when all of that is stored."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from newsspider.crawl.failures import LONGEST_DETAIL, Stopped
from newsspider.crawl.leases import Lease, Leases
from newsspider.crawl.run import run_of
from newsspider.crawl.stories import Stories
from newsspider.frontier.answers import Cause, Fate, Receipt
from newsspider.items import is_story
from newsspider.text.reasons import Reason


class Acknowledgement:
    """Nearest to the engine, so that it sees only what the other middlewares let through."""

    def __init__(self, crawler: Crawler, leases: Leases, stories: Stories) -> None:
        self._crawler, self._leases, self._stories = crawler, leases, stories
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_failed, signals.item_error)
        crawler.signals.connect(self._spider_failed, signals.spider_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, run_of(crawler).leases, run_of(crawler).stories)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        lease = response.meta["lease"]
        async for output in result:
            if isinstance(output, Request):
                # The scraper would take a turn of the loop for each, and other pages' links would overtake.
                output.meta["found_by"] = lease
                self._crawler.engine.crawl(output)
                continue
            if is_story(output):
                self._leases.links_queued(lease)
                await self._stories.admit(output, lease)
            yield output

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        if isinstance(exception, CloseSpider) and not response.meta["lease"].receipts:
            response.meta["lease"].answer = None

    def _item_scraped(self, item: Any) -> None:
        self._item_left(item, None)

    def _item_dropped(self, item: Any, exception: Exception, response: Any) -> None:
        if isinstance(exception, Stopped) and (lease := _lease_of(response)):
            lease.answer = None
        if isinstance(exception, Stopped):
            self._stories.leave(item)
        else:
            self._item_left(item, str(exception)[:LONGEST_DETAIL])

    def _item_left(self, item: Any, detail: str | None) -> None:
        offer = self._stories.leave(item)
        if offer and offer.fate is None:
            self._stories.conclude(offer, Fate.REJECTED, Reason.DROPPED_BY_PIPELINE, detail)

    def _item_failed(self, item: Any, failure: Failure, response: Any) -> None:
        self._stories.leave(item)
        self._fail(response, Reason.PIPELINE_ERROR, failure)

    def _spider_failed(self, failure: Failure, response: Any) -> None:
        self._fail(response, Reason.SPIDER_ERROR, failure)

    def _fail(self, response: Any, reason: Reason, failure: Failure) -> None:
        if lease := _lease_of(response):
            cause = Cause(Fate.FAILED, reason, repr(failure.value)[:LONGEST_DETAIL])
            self._stories.report(lease, Receipt(cause))


def _lease_of(source: Any) -> Lease | None:
    """Of a response, or of the failure that an errback was given."""
    request = getattr(source, "request", None)
    return request.meta.get("lease") if request else None
