"""robots.txt by RFC 9309, with Crawl-delay and Sitemap."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object

from newsspider.crawl.failures import Cause, Refused, Stopped, cause_of
from newsspider.crawl.host_slots import HostSlots
from newsspider.crawl.run import has_run, run_of
from newsspider.crawl.stopper import Stopper
from newsspider.frontier.answers import Fate
from newsspider.frontier.schedule import Schedule
from newsspider.listings.robots import only_for, product_token, sitemaps_in
from newsspider.text.reasons import Reason

MAX_BYTES = 512 * 1024
MAX_SITES = 5000
# Seconds. Under `watch` they are no longer than its least interval, and four of its most.
RETRY_AFTER, GOOD_FOR, GOOD_FOR_IN_MOST = 120, 86_400, 4


@dataclass(slots=True)
class Policy:
    """No rules allow everything. A failure forbids everything, for now."""

    expires: float
    rules: RobotParser | None = None
    failure: Cause | None = None
    sitemaps: list[str] = field(default_factory=list)


class Robots:
    def __init__(self, crawler: Crawler, slots: HostSlots, stopper: Stopper, schedule: Schedule) -> None:
        self._crawler, self._slots, self._stopper = crawler, slots, stopper
        settings = crawler.settings
        self._token = product_token(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "")
        self._parser_class = load_object(settings["ROBOTSTXT_PARSER"])
        self._retry_after = min(schedule.least, RETRY_AFTER)
        self._good_for = min(GOOD_FOR_IN_MOST * schedule.most, GOOD_FOR)
        self._policies: dict[str, asyncio.Task[Policy]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        if not has_run(crawler):
            return RobotsTxtMiddleware.from_crawler(crawler)
        run = run_of(crawler)
        return cls(crawler, run.slots, run.stopper, run.store.schedule)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        parts = urlparse_cached(request)
        policy = await self._policy(f"{parts.scheme}://{parts.netloc}")
        if policy.failure:
            raise Refused(*policy.failure)
        if policy.rules is None:
            return
        self._slots.host(parts.hostname or "").crawl_delay = policy.rules.crawl_delay(self._token) or 0
        if not policy.rules.allowed(request.url, self._token):
            raise Refused(Fate.SKIPPED, Reason.FORBIDDEN)
        if "sitemaps" in request.meta:
            request.meta["sitemaps"] = policy.sitemaps

    async def _policy(self, origin: str) -> Policy:
        task = self._policies.pop(origin, None)
        if task is None or (task.done() and task.result().expires < monotonic()):
            task = asyncio.create_task(self._fetch(origin))
        self._policies[origin] = task
        if len(self._policies) > MAX_SITES:
            del self._policies[next(iter(self._policies))]
        policy = task.result() if task.done() else await asyncio.shield(task)
        if self._stopper.reason:
            raise Stopped
        return policy

    async def _fetch(self, origin: str) -> Policy:
        request = Request(f"{origin}/robots.txt", NO_CALLBACK, meta={"dont_obey_robotstxt": True})
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            cause = cause_of(error)
            if cause.fate != Fate.FAILED:  # Endless redirects, say, count as no file at all.
                return Policy(monotonic() + self._good_for)
            detail = ": ".join(filter(None, ("while fetching robots.txt", cause.detail)))
            return Policy(monotonic() + self._retry_after, failure=cause._replace(detail=detail))
        if response.status >= 500 or response.status == 429:
            cause = Cause(Fate.FAILED, Reason.ROBOTS_FAILS.of(response.status))
            return Policy(monotonic() + self._retry_after, failure=cause)
        if not 200 <= response.status < 300:
            return Policy(monotonic() + self._good_for)
        text = response.body[:MAX_BYTES].decode("utf-8-sig", "replace")
        rules = build_from_crawler(self._parser_class, self._crawler, only_for(self._token, text).encode())
        return Policy(monotonic() + self._good_for, rules, sitemaps=sitemaps_in(text, request.url))
