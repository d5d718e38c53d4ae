"""robots.txt by RFC 9309, with Crawl-delay and Sitemap."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING, Any

from protego import Protego
from scrapy import Request
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached

from newsspider.frontier.outcomes import Outcome
from newsspider.runtime.failures import Cause, Refused, Stopped, cause_of
from newsspider.runtime.job import Job
from newsspider.urls import address_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

FORBIDDEN = "forbidden by robots.txt"
MAX_BYTES = 512 * 1024
MAX_SITES = 5000
GOOD_FOR, RETRY_AFTER = 86400, 120


@dataclass(slots=True)
class Policy:
    """No rules allow everything. A failure forbids everything, for now."""

    expires: float
    rules: Protego | None = None
    failure: Cause | None = None


class Robots:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        self._agent = (
            crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"].partition("/")[0]
        )
        self._policies: dict[str, asyncio.Task[Policy]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls(crawler) if Job.runs_in(crawler) else RobotsTxtMiddleware.from_crawler(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        parts = urlparse_cached(request)
        policy = await self._policy(f"{parts.scheme}://{parts.netloc}")
        if policy.failure:
            raise Refused(*policy.failure)
        if policy.rules is None:
            return
        self._job.turns.host(parts.hostname or "").crawl_delay = policy.rules.crawl_delay(self._agent) or 0
        if not policy.rules.can_fetch(request.url, self._agent):
            raise Refused(Outcome.SKIPPED, FORBIDDEN)
        if "sitemaps" in request.meta:
            named = (address_of(request.url, sitemap) for sitemap in policy.rules.sitemaps)
            request.meta["sitemaps"] = list(filter(None, named))

    async def _policy(self, origin: str) -> Policy:
        task = self._policies.pop(origin, None)
        if task is None or (task.done() and task.result().expires < monotonic()):
            task = asyncio.create_task(self._fetch(origin))
        self._policies[origin] = task
        if len(self._policies) > MAX_SITES:
            del self._policies[next(iter(self._policies))]
        policy = await task
        if self._job.stop_reason:
            raise Stopped
        return policy

    async def _fetch(self, origin: str) -> Policy:
        request = Request(f"{origin}/robots.txt", NO_CALLBACK, meta={"dont_obey_robotstxt": True})
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            cause = cause_of(error)
            if cause.outcome != Outcome.FAILED:  # Endless redirects, say, count as no file at all.
                return Policy(monotonic() + GOOD_FOR)
            return Policy(
                monotonic() + RETRY_AFTER, failure=cause._replace(detail="while fetching robots.txt")
            )
        if response.status >= 500 or response.status == 429:
            cause = Cause(
                Outcome.FAILED, f"robots.txt answers HTTP {response.status}, which forbids all for now"
            )
            return Policy(monotonic() + RETRY_AFTER, failure=cause)
        if not 200 <= response.status < 300:
            return Policy(monotonic() + GOOD_FOR)
        return Policy(
            monotonic() + GOOD_FOR, Protego.parse(response.body[:MAX_BYTES].decode("utf-8-sig", "replace"))
        )
