"""Ties a callback's output to its page, which is acknowledged only when all of that is stored."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider

from newsspider.frontier.entries import Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.items import is_story
from newsspider.runtime.failures import LONGEST_DETAIL, Cause, Stopped
from newsspider.runtime.parts import part
from newsspider.runtime.stories import StoriesInHand
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response
    from twisted.python.failure import Failure


class Acknowledgement:
    """Nearest to the engine, so that it sees only what the other middlewares let through."""

    def __init__(self, crawler: Crawler, visits: Visits, stories: StoriesInHand) -> None:
        self._crawler, self._visits, self._stories = crawler, visits, stories
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_failed, signals.item_error)
        crawler.signals.connect(self._spider_failed, signals.spider_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, part(crawler, Visits), part(crawler, StoriesInHand))

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        visit = response.meta["visit"]
        async for output in result:
            if isinstance(output, Request):
                # The scraper would take a turn of the loop for each, and other pages' links would overtake.
                output.meta["found_by"] = visit
                self._crawler.engine.crawl(output)
                continue
            if is_story(output):
                self._visits.links_queued(visit)
                await self._stories.admit(output, visit)
            yield output

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        if isinstance(exception, CloseSpider) and not response.meta["visit"].outcome:
            self._visits.abandon(response.meta["visit"])

    def _item_scraped(self, item: Any) -> None:
        self._item_left(item, None)

    def _item_dropped(self, item: Any, exception: Exception, response: Any) -> None:
        if isinstance(exception, Stopped) and (visit := _visit_of(response)):
            self._visits.abandon(visit)
        self._item_left(item, str(exception)[:LONGEST_DETAIL])

    def _item_left(self, item: Any, detail: str | None) -> None:
        pending = self._stories.leave(item)
        if pending and pending.outcome is None:
            self._visits.end(pending.visit, Outcome.REJECTED, Reason.DROPPED_BY_PIPELINE, detail)

    def _item_failed(self, item: Any, failure: Failure, response: Any) -> None:
        self._stories.leave(item)
        self._fail(response, Reason.PIPELINE_ERROR, failure)

    def _spider_failed(self, failure: Failure, response: Any) -> None:
        self._fail(response, Reason.SPIDER_ERROR, failure)

    def _fail(self, response: Any, reason: Reason, failure: Failure) -> None:
        if visit := _visit_of(response):
            self._visits.fail(visit, Cause(Outcome.FAILED, reason, repr(failure.value)[:LONGEST_DETAIL]))


def _visit_of(source: Any) -> Visit | None:
    """Of a response, or of the failure that an errback was given."""
    request = getattr(source, "request", None)
    return request.meta.get("visit") if request else None
