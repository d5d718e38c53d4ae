"""What an answer means, and requests that go past the frontier."""

from __future__ import annotations

import re
from functools import partial
from time import time
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from newsspider.frontier.entries import Entry, Kind, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.library.frontier import visits as stored_visits
from newsspider.parsing.capture import Capture
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.failures import Refused, Stopped, cause_of, cause_of_status
from newsspider.runtime.requests import Requests
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import Reason
from newsspider.urls import normalise, resolve
from newsspider.urls.resolving import route_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

REDIRECTS, PERMANENT_REDIRECTS = (301, 302, 303, 307, 308), (301, 308)
NOT_MODIFIED = 304
LONGEST_SHOWN_LOCATION = 200
_HOME_PAGE = re.compile(r"https?://[^/]+/(?:(?:index|default)\.\w+)?")


class Redirect(NamedTuple):
    url: str
    is_permanent: bool


class Fetcher:
    def __init__(
        self,
        crawler: Crawler,
        requests: Requests,
        visits: Visits,
        batches: BatchWriter,
        tracking: tuple[str, ...],
    ) -> None:
        self._crawler, self._requests, self._visits = crawler, requests, visits
        self._batches, self._tracking = batches, tracking

    async def settle(self, visit: Visit, response: Response) -> Capture | Redirect | None:
        """The page to read, where to go instead, or None if nothing has changed. Or raises `Refused`."""
        entry, settings = visit.entry, self._crawler.settings
        if response.status == NOT_MODIFIED and (entry.etag or entry.modified):
            self._visits.unchanged(visit)
            return None
        if response.status not in REDIRECTS or not settings.getbool("REDIRECT_ENABLED"):
            return page_of(response)
        written = _location(response)
        target = normalise(written, self._tracking)
        via = entry.trail.get("via", [])
        if target in via or self._requests.key_for(target) == entry.key:
            # Sites send a newcomer round in a circle to hand out a cookie or a session id.
            return await self.fetch_now(visit, written)
        if len(via) >= settings.getint("REDIRECT_MAX_TIMES"):
            raise Refused(Outcome.DEAD, Reason.TOO_MANY_REDIRECTS)
        if is_home_instead(entry, target):
            raise Refused(Outcome.DEAD, Reason.REDIRECTS_HOME, target)
        return Redirect(target, response.status in PERMANENT_REDIRECTS)

    async def fetch_now(
        self, visit: Visit, url: str, headers: dict[str, str] | None = None, **meta: Any
    ) -> Capture:
        """Past the frontier, following redirects."""
        if referer := self._requests.referer(visit.entry.referer, url):
            headers = {"Referer": referer, **(headers or {})}
        request = Request(url, NO_CALLBACK, headers=headers, meta={"page": True, **meta})
        try:
            response = await self._crawler.engine.download_async(request)
        except Stopped:
            raise
        except Exception as error:
            raise Refused(*cause_of(error)) from error
        self._visits.answered(visit, response.status, response.meta.get("archived"))
        return page_of(response)

    async def fetch_part(self, story: Visit, part: Visit) -> Capture:
        """From the archive, if the story's own page came from there."""
        look_up = partial(stored_visits.archived, key=part.entry.key)
        part.entry.last_place = await self._batches.read(look_up) if story.entry.last_place else None
        archived = part.entry.last_place if story.entry.archived else None
        return await self.fetch_now(part, part.entry.url, archived=archived)


def is_home_instead(entry: Entry, target: str) -> bool:
    """Many sites send a visitor home from any page that they cannot serve."""
    if entry.kind == Kind.SEED or _HOME_PAGE.fullmatch(entry.url):
        return False
    is_own_home = _HOME_PAGE.fullmatch(target) and target.split("/")[2] == entry.url.split("/")[2]
    return bool(is_own_home) or (target == entry.referer and not entry.trail.get("via"))


def page_of(response: Response) -> Capture:
    if not 200 <= response.status < 300:
        raise Refused(*cause_of_status(response.status))
    meta = response.request.meta if response.request else {}
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
    fetched_at = meta.get("fetched_at") or time()
    # Only the page's scripts see its route, so the downloader drops it.
    asked = response.request.url if response.request else ""
    url = asked if route_of(asked) and asked.partition("#")[0] == response.url else response.url
    url = meta.get("shown_at", url)  # A story from an API keeps the address of its page.
    capture = Capture(url, response.body, fetched_at, response.status, headers, meta.get("note"))
    capture.is_cut = "cut" in response.flags
    if "download_stopped" in response.flags:
        raise Refused(Outcome.SKIPPED, Reason.NOT_A_PAGE, capture.header("content-type"))
    return capture


def _location(response: Response) -> str:
    written = response.headers.get("Location") or b""
    escaped = "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in written)
    target = written and resolve(response.url, escaped)
    if not target:
        raise Refused(Outcome.DEAD, Reason.BAD_REDIRECT, escaped[:LONGEST_SHOWN_LOCATION])
    return target
