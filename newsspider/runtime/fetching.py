"""Requests for pages, and what their answers mean."""

import logging
from collections.abc import Callable
from functools import partial
from time import time
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from newsspider.config.seeds import Guessed
from newsspider.frontier.entries import Kind, Lead, Trail, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.library.frontier import visits
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.runtime.failures import BAD_CERTIFICATE, Cause, Refused, Stopped, cause_of, cause_of_status
from newsspider.runtime.job import Job
from newsspider.runtime.pages import Fetch, capture_of
from newsspider.urls import host_of, normalise, resolve

logger = logging.getLogger(__name__)

REDIRECTS = (301, 302, 303, 307, 308)
FEED_BYTES = 55 * 2**20  # The sitemap protocol allows 50 MB.


def frontier_request(visit: Visit, callback: Callable[..., Any], errback: Callable[..., Any]) -> Request:
    """Redirects come back to the spider, since their targets go through the frontier too."""
    lead = visit.lead
    headers = {"Referer": _referer(lead), "If-None-Match": lead.etag, "If-Modified-Since": lead.modified}
    meta = {
        "visit": visit,
        "page": True,
        "depth": lead.depth,
        "dont_redirect": True,
        "archived": lead.archived,
    }
    if lead.kind in (Kind.FEED, Kind.SEED):
        meta["may_be_feed"] = True
    if lead.kind == Kind.SEED:
        meta["sitemaps"] = []
    if lead.kind == Kind.FEED or (lead.kind == Kind.SEED and lead.url.endswith((".xml", ".gz"))):
        meta["download_maxsize"] = FEED_BYTES
    sent = {name: value.encode("latin-1", "replace") for name, value in headers.items() if value}
    return Request(lead.url, callback, headers=sent, meta=meta, priority=lead.priority, errback=errback)


async def settle_response(job: Job, visit: Visit, response: Response) -> Capture | str | None:
    """The page to read, the URL to go to, or None if nothing has changed. Otherwise raises `Refused`."""
    lead = visit.lead
    visit.fetched_at, visit.status = time(), response.status
    if response.status == 304:
        visit.end(Outcome.PASSED, "not modified")
        visit.revisit, visit.etag, visit.modified = True, lead.etag, lead.modified
        return None
    if response.status not in REDIRECTS:
        return _page_of(visit, response)
    written = _location(response)
    target = normalise(written, job.plan.tracking_parameters)
    via = lead.trail.get("via", [])
    if target in via or job.key_for(target) == lead.key:
        # Sites send a newcomer round in a circle to hand out a cookie or a session id.
        return await fetch_now(job, visit, written)
    if len(via) >= job.crawler.settings.getint("REDIRECT_MAX_TIMES"):
        raise Refused(Outcome.DEAD, "too many redirects")
    visit.revisit = response.status not in (301, 308)
    return target


async def fetch_now(
    job: Job, visit: Visit, url: str, headers: dict[str, str] | None = None, **meta: Any
) -> Capture:
    """Past the frontier, following redirects."""
    if referer := _referer(visit.lead):
        headers = {"Referer": referer, **(headers or {})}
    request = Request(url, NO_CALLBACK, headers=headers, meta={"page": True, **meta})
    try:
        response = await job.crawler.engine.download_async(request)
    except Stopped:
        raise
    except Exception as error:
        raise Refused(*cause_of(error)) from error
    return _page_of(visit, response)


def part_fetcher(job: Job, story: Visit) -> Fetch:
    async def fetch(part: Visit) -> Capture:
        archived = story.lead.archived and await job.look_up(partial(visits.archived, key=part.lead.key))
        return await fetch_now(job, part, part.lead.url, archived=archived)

    return fetch


def plan_revisit(visit: Visit, capture: Capture, reading: Parsed) -> None:
    """Anything but a story may list new stories next time."""
    if not visit.is_story and (reading.page or reading.listing):
        visit.revisit = True
        visit.etag, visit.modified = capture.header("etag"), capture.header("last-modified")


def note_failure(job: Job, visit: Visit, cause: Cause) -> None:
    visit.end(*cause)
    visit.etag, visit.modified = visit.lead.etag, visit.lead.modified
    # A list that was there before may only have had a bad day.
    visit.revisit = visit.lead.was_list and cause.outcome == Outcome.DEAD
    if cause.outcome == Outcome.DEAD and visit.lead.story_id:
        job.note_gone(visit.lead.story_id)
    first_of_its_kind = not job.tally.reasons[cause.outcome, cause.reason]
    loud = cause.reason == BAD_CERTIFICATE and first_of_its_kind and visit.lead.kind != Kind.SEED
    logger.log(logging.WARNING if loud else logging.DEBUG, "%s: %s", visit.lead.url, cause.reason)


def over_plain_http(job: Job, visit: Visit) -> Lead | None:
    """For a seed that was given without a scheme, on a site that has no https."""
    lead = visit.lead
    if lead.kind != Kind.SEED or visit.outcome != Outcome.FAILED or visit.reason == BAD_CERTIFICATE:
        return None
    if not any(seed == lead.url and isinstance(seed, Guessed) for seed in job.plan.seeds):
        return None
    plain = lead.url.replace("https:", "http:", 1)
    visit.end(Outcome.PASSED, "no https", plain)
    return Lead(plain, Kind.SEED, hop=0, parent=lead.key, trail=Trail(via=[lead.url]))


def _page_of(visit: Visit, response: Response) -> Capture:
    visit.status = response.status
    if not 200 <= response.status < 300:
        raise Refused(*cause_of_status(response.status))
    if "download_stopped" in response.flags:
        raise Refused(Outcome.SKIPPED, "not a page", capture_of(response).header("content-type"))
    visit.archived = response.meta.get("archived")
    return capture_of(response)


def _location(response: Response) -> str:
    written = response.headers.get("Location") or b""
    escaped = "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in written)
    target = written and resolve(response.url, escaped)
    if not target:
        raise Refused(Outcome.DEAD, "redirects to no web address", escaped[:200])
    return target


def _referer(lead: Lead) -> str | None:
    """Other hosts are not told where the crawl has been."""
    is_own = lead.referer and "@" not in lead.referer and host_of(lead.referer) == host_of(lead.url)
    return lead.referer if is_own else None
