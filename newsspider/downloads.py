"""The download handler: stops at once when the run does, and abandons what is no page at its headers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.exceptions import DownloadTimeoutError, StopDownload

from newsspider.runtime.failures import is_certificate_error
from newsspider.runtime.job import Job

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Headers, Response

PAGE_TYPES = (b"html", b"text/plain", b"/xml", b"rss", b"atom", b"rdf", b"opml", b"json", b"javascript")
FEED_TYPES = (b"gzip", b"octet-stream")


class Handler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(abandon_other_files, signals.headers_received)

    async def download_request(self, request: Request) -> Response:
        if not Job.runs_in(self._crawler):
            return await super().download_request(request)
        try:
            async with Job.of(self._crawler).interruptible():
                return await super().download_request(request)
        except Exception as error:
            # Neither a body that drips nor a bad certificate gets better within the minute.
            dripped = isinstance(error, DownloadTimeoutError) and "download_latency" in request.meta
            if dripped or is_certificate_error(error):
                request.meta["dont_retry"] = True
            raise


def abandon_other_files(headers: Headers, request: Request) -> None:
    kind = (headers.get("Content-Type") or b"text/html").lower()
    allowed = PAGE_TYPES + FEED_TYPES if request.meta.get("may_be_feed") else PAGE_TYPES
    if request.meta.get("page") and not any(word in kind for word in allowed):
        raise StopDownload(fail=False)
