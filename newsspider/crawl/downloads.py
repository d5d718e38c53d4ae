"""A response as a page or as an address to go to, requests that go past the frontier, and the archive."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import time
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from newsspider.crawl.failures import Refused, Stopped, cause_of
from newsspider.crawl.requests import Requests
from newsspider.crawl.supervisor import Supervisor
from newsspider.frontier.answers import Fate, cause_of_status
from newsspider.library.files.archive import ArchiveWriter
from newsspider.library.runs.batches import BatchStore
from newsspider.parsing.capture import Capture, Place
from newsspider.text.reasons import Reason
from newsspider.urls import normalise, resolve
from newsspider.urls.hrefs import route_of
from newsspider.urls.sites import server_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

PERMANENT_REDIRECTS = (301, 308)
LONGEST_SHOWN_LOCATION = 200


class Fetcher:
    def __init__(self, crawler: Crawler, requests: Requests) -> None:
        self._crawler, self._requests = crawler, requests

    async def fetch(
        self, url: str, found_on: str | None = None, headers: dict[str, str] | None = None, **meta: Any
    ) -> Capture:
        """Past the frontier, following redirects. Raises `Refused`."""
        if referer := self._requests.referer(found_on, url):
            headers = {"Referer": referer, **(headers or {})}
        return capture_of(await self._download(url, headers, meta))

    async def lasting_address(self, url: str) -> str | None:
        """Where it redirects to for good, or itself if it answers. None says nothing either way."""
        with suppress(Refused):
            response = await self._download(url, None, {"dont_redirect": True})
            if response.status not in PERMANENT_REDIRECTS:
                return url if response.status < 400 else None
            target = normalise(location_of(response))
            # A server may send its visitors to https first.
            is_upgrade = (
                url.startswith("http:")
                and target.startswith("https:")
                and server_of(target) == server_of(url)
            )
            return await self.lasting_address(target) if is_upgrade else target
        return None

    async def _download(self, url: str, headers: dict[str, str] | None, meta: dict[str, Any]) -> Response:
        request = Request(url, NO_CALLBACK, headers=headers, meta={"page": True, **meta})
        try:
            return await self._crawler.engine.download_async(request)
        except (Stopped, Refused):
            raise
        except Exception as error:
            raise Refused(*cause_of(error)) from error


class Archiver:
    def __init__(self, store: BatchStore, supervisor: Supervisor, is_wanted: bool) -> None:
        self._store, self._supervisor, self._is_wanted = store, supervisor, is_wanted
        self._thread = ThreadPoolExecutor(1, "archive")
        self._writer: ArchiveWriter | None = None

    async def keep(self, capture: Capture, last_place: Place | None = None) -> Place | None:
        if capture.place or not self._is_wanted:
            return capture.place
        self._writer = self._writer or ArchiveWriter(self._store.storage, self._store.run.id)
        return await self._supervisor.on_files(self._writer.write, capture, last_place, executor=self._thread)

    async def close(self) -> None:
        if self._writer:
            with suppress(Stopped):
                await self._supervisor.on_files(self._writer.close, executor=self._thread)
        self._thread.shutdown()


def capture_of(response: Response) -> Capture:
    """Raises `Refused` unless it holds a page."""
    status = response.status
    if not 200 <= status < 300:
        raise Refused(*cause_of_status(status), status=status)
    meta = response.request.meta if response.request else {}
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
    # Only the page's scripts see its route, so the downloader drops it.
    asked = response.request.url if response.request else ""
    url = asked if route_of(asked) and asked.partition("#")[0] == response.url else response.url
    url = meta.get("shown_at", url)  # A story from an API keeps the address of its page.
    fetched_at, is_cut = meta.get("fetched_at") or time(), "cut" in response.flags
    capture = Capture(
        url, response.body, fetched_at, status, headers, meta.get("note"), is_cut, meta.get("archived")
    )
    if "download_stopped" in response.flags:
        raise Refused(Fate.SKIPPED, Reason.NOT_A_PAGE, capture.header("content-type"), status=status)
    return capture


def location_of(response: Response) -> str:
    written = response.headers.get("Location") or b""
    escaped = "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in written)
    target = written and resolve(response.url, escaped)
    if not target:
        raise Refused(Fate.DEAD, Reason.BAD_REDIRECT, escaped[:LONGEST_SHOWN_LOCATION])
    return target
