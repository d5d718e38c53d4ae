"""Stories seen before come back from the archive, as the same kind of response as a live one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from newsspider.crawl.run import run_of
from newsspider.crawl.supervisor import Supervisor
from newsspider.library.files import archive
from newsspider.library.storage import Storage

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
        request.meta.update(fetched_at=capture.fetched_at, note=capture.note)
        headers = Headers({"Content-Type": capture.header("content-type")})
        kind = responsetypes.from_args(headers=headers, url=request.url, body=capture.body)
        return kind(
            request.url, status=capture.status, headers=headers, body=capture.body, flags=["archived"]
        )
