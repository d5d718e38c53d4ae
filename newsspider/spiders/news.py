"""`scrapy crawl news`: follows links from the seeds, and offers every page as a news item."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from time import time
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy import Request

from newsspider.config.arguments import NewsArguments
from newsspider.frontier.entries import REDIRECT, TOO_NEW, Kind, Lead, Visit
from newsspider.frontier.following import Follower
from newsspider.frontier.outcomes import Outcome
from newsspider.parsing.parser import Parsed
from newsspider.runtime import fetching, pages
from newsspider.runtime.failures import Refused, Stopped, cause_of
from newsspider.spiders.base import JobSpider

if TYPE_CHECKING:
    from scrapy.http import Response
    from twisted.python.failure import Failure


class NewsSpider(JobSpider):
    name = "news"
    arguments: ClassVar[Any] = NewsArguments

    @cached_property
    def follower(self) -> Follower:
        return Follower(self.job.plan)

    def seeds(self) -> list[Lead] | None:
        return [Lead(url, Kind.SEED, hop=0, key=self.job.key_for(url)) for url in self.job.plan.seeds]

    def request_for(self, visit: Visit) -> Request:
        """The scheduler calls this for each page that it takes from the frontier."""
        return fetching.frontier_request(visit, self.parse, self.failed)

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        visit: Visit = response.meta["visit"]
        try:
            async for output in self._handle(visit, response):
                if output is not None:
                    yield output
        except Refused as refusal:
            fetching.note_failure(self.job, visit, refusal.cause)
        except Stopped:
            visit.outcome = None

    def failed(self, failure: Failure) -> None:
        visit: Visit = failure.request.meta["visit"]  # type: ignore[attr-defined]
        if not failure.check(Stopped):
            visit.fetched_at = time()
            fetching.note_failure(self.job, visit, cause_of(failure.value))  # type: ignore[arg-type]
            if plain := fetching.over_plain_http(self.job, visit):
                self.crawler.engine.crawl(self._request(plain))
        self.job.was_read(visit)

    async def _handle(self, visit: Visit, response: Response) -> AsyncIterator[Any]:
        for lead in self.follower.announced(visit.lead, response.meta.get("sitemaps", [])):
            yield self._request(lead)
        found = await fetching.settle_response(self.job, visit, response)
        if isinstance(found, str):
            yield self._redirect(visit, found)
        if found is None or isinstance(found, str):
            return
        reading = await pages.read(self.job, visit, found)
        fetching.plan_revisit(visit, found, reading)
        if reading.links and reading.links.refresh:
            yield self._forward(visit, reading.links.refresh)
        if reading.page is None:
            for request in self._follow(visit, reading):
                yield request
            return
        item, others = await pages.make_item(self.job, visit, reading, fetching.part_fetcher(self.job, visit))
        for one in (reading, *others):
            for request in self._follow(visit, one, item.case.whole.named_urls):
                yield request
        yield item

    def _follow(
        self, visit: Visit, reading: Parsed, parts: frozenset[str] = frozenset()
    ) -> Iterator[Request]:
        route = self.follower.route(visit.lead, reading, parts)
        for url, reason in route.skipped:
            self.job.count(url, Outcome.SKIPPED, reason)
            visit.fruitful |= reason == TOO_NEW  # The wanted days lie further back in this list.
        if route.next_page and not visit.lead.first_visit:
            visit.next_page, route.next_page.key = route.next_page, self.job.key_for(route.next_page.url)
            visit.own_links = [self.job.key_for(url) for url in route.own_links]
        return map(self._request, route.leads)

    def _redirect(self, visit: Visit, url: str) -> Request:
        lead = self.follower.redirected(visit.lead, url)
        if lead is None:
            raise Refused(Outcome.SKIPPED, "redirects out of scope", url)
        visit.end(Outcome.PASSED, REDIRECT, url)
        return self._request(lead)

    def _forward(self, visit: Visit, url: str) -> Request | None:
        lead = self.follower.redirected(visit.lead, url)
        within_limit = len(visit.lead.trail.get("via", ())) < self.settings.getint("REDIRECT_MAX_TIMES")
        return self._request(lead) if lead and within_limit else None

    def _request(self, lead: Lead) -> Request:
        return Request(lead.url, priority=lead.priority, meta={"lead": lead, "depth": lead.depth})
