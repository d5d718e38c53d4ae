"""A page is acknowledged only when its links are queued and its item has left the pipelines."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from scrapy import Request, signals
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from newsspider.frontier.outcomes import Outcome
from newsspider.items import NewsItem
from newsspider.runtime.failures import Stopped
from newsspider.runtime.job import Job

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response
    from twisted.python.failure import Failure


class Acknowledgement(BaseSpiderMiddleware):
    """Nearest to the engine, so that it counts only what the other middlewares let through."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._job = Job.of(crawler)
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._item_done, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_failed, signals.item_error)

    async def process_spider_output_async(  # type: ignore[override]
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        visit, has_item = response.meta["visit"], False
        try:
            async for output in result:
                if isinstance(output, Request):
                    output.meta["found_by"] = visit
                    visit.unread += 1
                elif isinstance(output, NewsItem):
                    visit.unsettled, has_item = visit.unsettled + 1, True
                yield output
            if not (has_item or visit.outcome or self._job.stop_reason):  # Or it would be fetched for ever.
                visit.end(Outcome.REJECTED, "dropped by a middleware")
        except Exception as error:
            visit.end(Outcome.FAILED, "error in the spider", repr(error)[:500])
            raise
        finally:
            self._job.was_read(visit)

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        """For items that come from `start`, as in re-parsing."""
        if isinstance(item, NewsItem):
            item.case.visit.unsettled += 1
        return item

    def _scheduled(self, request: Request) -> None:
        # The request joins the batch before this turn of the loop ends, so no later than the visit.
        if visit := request.meta.pop("found_by", None):
            self._job.was_read(visit)

    def _item_done(self, item: Any) -> None:
        if isinstance(item, NewsItem):
            item.case.leave()
            self._job.settle(item.case.visit)

    def _item_dropped(self, item: Any, exception: Exception) -> None:
        if isinstance(item, NewsItem):
            visit = item.case.visit
            if isinstance(exception, Stopped):
                visit.outcome = None
            elif visit.outcome is None:
                visit.end(Outcome.REJECTED, "dropped by a pipeline", str(exception)[:500])
        self._item_done(item)

    def _item_failed(self, item: Any, failure: Failure) -> None:
        if isinstance(item, NewsItem):
            item.case.visit.end(Outcome.FAILED, "error in a pipeline", repr(failure.value)[:500])
        self._item_done(item)
