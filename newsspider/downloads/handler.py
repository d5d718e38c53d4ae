"""Stops at once when the run does, abandons what is no page at its headers, and flags a body as "cut"."""

from http import HTTPStatus

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError, StopDownload
from scrapy.http import Headers, Response

from newsspider.crawl.run import has_run, run_of
from newsspider.downloads.connections import BoundedHandler
from newsspider.downloads.tls import tls_error_in
from newsspider.parsing.cut_bodies import is_cut

PAGE_TYPES = (b"html", b"text/plain", b"/xml", b"rss", b"atom", b"rdf", b"opml", b"json", b"javascript")
FEED_TYPES = (b"gzip", b"octet-stream")


class Handler(BoundedHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(abandon_other_files, signals.headers_received)

    async def download_request(self, request: Request) -> Response:
        if not has_run(self._crawler):
            return await self._download(request)
        async with run_of(self._crawler).stopper.interruptible():
            return await self._download(request)

    async def _download(self, request: Request) -> Response:
        try:
            response = await super().download_request(request)
        except Exception as error:
            # Neither a body that drips nor a server's TLS gets better within the minute.
            tls_error = tls_error_in(error)
            if tls_error or (isinstance(error, DownloadTimeoutError) and "download_latency" in request.meta):
                request.meta["dont_retry"] = True
            if tls_error:
                raise tls_error from error
            raise
        if request.method != "HEAD" and _ends_early(response):
            response.flags.append("cut")
        return response


def _ends_early(response: Response) -> bool:
    if response.status != HTTPStatus.OK or "download_stopped" in response.flags:
        return False
    codings = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1")
    # Scrapy calls every body without a length "partial".
    return "dataloss" in response.flags or is_cut(response.body, codings, "partial" not in response.flags)


def abandon_other_files(headers: Headers, request: Request) -> None:
    kind = (headers.get("Content-Type") or b"text/html").lower()
    allowed = PAGE_TYPES + FEED_TYPES if request.meta.get("may_be_feed") else PAGE_TYPES
    if request.meta.get("page") and not any(word in kind for word in allowed):
        raise StopDownload(fail=False)
