"""Every request waits for its host's turn, and Retry-After is obeyed."""

from time import time
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from newsspider.crawl.host_slots import HostSlots
from newsspider.crawl.run import run_of
from newsspider.text.durations import retry_after

REST_AFTER_429 = 5.0
LONGEST_REST = 86_400


class Politeness:
    """Nearest to the downloader, so that only requests that really go out take a turn."""

    def __init__(self, crawler: Crawler, slots: HostSlots) -> None:
        self._crawler, self._slots = crawler, slots
        crawler.signals.connect(self._opened, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, run_of(crawler).slots)

    def _opened(self) -> None:
        # The slots enforce CONCURRENT_REQUESTS. The downloader would count the waiting requests too.
        self._crawler.engine.downloader.total_concurrency = 0

    async def process_request(self, request: Request) -> None:
        if not request.meta.setdefault("own_slot", "download_slot" in request.meta):
            request.meta.pop("download_slot", None)  # Left from before a redirect.
        request.meta.pop("download_latency", None)
        host = self._crawler.engine.downloader.get_slot_key(request)
        await self._slots.take(host, urgent="lease" not in request.meta)
        request.meta["turn"] = host

    def process_response(self, request: Request, response: Response) -> Response:
        if (host := request.meta.pop("turn", None)) is not None:
            self._slots.rest(host, _rest_asked_for(response))
            self._slots.done(host, request.url, answered=True)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (host := request.meta.pop("turn", None)) is not None:
            self._slots.done(host, request.url, answered="download_latency" in request.meta)


def _rest_asked_for(response: Response) -> float:
    if response.status < 400:
        return 0.0
    asked = retry_after((response.headers.get("Retry-After") or b"").decode("ascii", "replace"), time())
    return REST_AFTER_429 * (response.status == 429) if asked is None else min(asked, LONGEST_REST)
