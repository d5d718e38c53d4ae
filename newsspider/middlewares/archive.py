"""Stories seen before come back from the archive, as the same kind of response as a live one."""

from __future__ import annotations

from time import time
from typing import TYPE_CHECKING, Self

from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from newsspider.crawl.failures import Stopped, cause_of
from newsspider.crawl.run import run_of
from newsspider.crawl.supervisor import Supervisor
from newsspider.library.files import archive
from newsspider.library.storage import Storage
from newsspider.parsing.capture import Capture
from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler


class Archive:
    def __init__(self, storage: Storage, supervisor: Supervisor) -> None:
        self._storage, self._supervisor = storage, supervisor

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(run_of(crawler).storage, run_of(crawler).supervisor)

    async def process_request(self, request: Request) -> Response | None:
        capture, place = request.meta.pop("capture", None), request.meta.get("archived")
        if place and not capture:
            capture = await self._supervisor.on_files(archive.read_at, self._storage, place)
        if not capture:
            request.meta["archived"] = None
            return None
        return self._response(request, capture)

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        """A page that could not be fetched is answered with the text that its feed had."""
        lease = request.meta.get("lease") if request.meta.get("page") else None
        if not (lease and lease.entry.lead.text) or isinstance(exception, Stopped):
            return None
        if cause_of(exception).reason in (Reason.PRIVATE, Reason.BY_RULE, Reason.IGNORED):
            return None
        return self._response(request, Capture.of_feed_text(request.url, lease.entry.lead.text, time()))

    def _response(self, request: Request, capture: Capture) -> Response:
        request.meta.update(fetched_at=capture.fetched_at, note=capture.note)
        headers = Headers({"Content-Type": capture.header("content-type")})
        kind = responsetypes.from_args(headers=headers, url=request.url, body=capture.body)
        return kind(
            request.url, status=capture.status, headers=headers, body=capture.body, flags=["archived"]
        )
