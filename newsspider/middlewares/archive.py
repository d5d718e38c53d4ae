"""Pages go to the archive before they are read, and stories seen before come back from it."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from time import time
from typing import TYPE_CHECKING

from scrapy.http import Response

from newsspider.library.files import archive
from newsspider.runtime.component import JobComponent
from newsspider.runtime.failures import Stopped
from newsspider.runtime.job import Job
from newsspider.runtime.pages import capture_of

if TYPE_CHECKING:
    from scrapy import Request


class Archive(JobComponent):
    """Further from the downloader than decompression and retries: it keeps the final, plain body."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._thread = ThreadPoolExecutor(1, "archive")
        job.closers.append(self._close)

    @cached_property
    def _writer(self) -> archive.ArchiveWriter:
        return archive.ArchiveWriter(self._job.storage, self._job.run.id)

    async def process_request(self, request: Request) -> Response | None:
        place = request.meta.get("archived")
        capture = place and await self._job.off_reactor(archive.read_at, self._job.storage, place)
        if not capture:
            request.meta["archived"] = None
            return None
        request.meta["fetched_at"] = capture.fetched_at
        headers = {"Content-Type": capture.header("content-type")}
        return Response(request.url, capture.status, headers, capture.body, ["archived"])

    async def process_response(self, request: Request, response: Response) -> Response:
        has_page = (
            request.meta.get("page")
            and 200 <= response.status < 300
            and "download_stopped" not in response.flags
        )
        if has_page and not request.meta.get("archived"):
            request.meta["fetched_at"], response.request = time(), request
            if self._job.plan.archive:
                write, capture = self._writer.write, capture_of(response)
                request.meta["archived"] = await self._job.off_reactor(write, capture, executor=self._thread)
        return response

    async def _close(self) -> None:
        with suppress(Stopped):
            await self._job.off_reactor(self._writer.close, executor=self._thread)
        self._thread.shutdown()
