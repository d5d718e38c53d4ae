"""From a response to an item: the steps that crawling and re-parsing share."""

from collections.abc import Awaitable, Callable
from time import time

from scrapy.http import Response

from newsspider.frontier.entries import STORY_PAGE, Lead, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.items import Case, NewsItem
from newsspider.page.links import MAX_LINKS
from newsspider.parsing.assembling import assemble
from newsspider.parsing.capture import Capture
from newsspider.parsing.judging import SHORTEST_TEXT
from newsspider.parsing.parser import Parsed
from newsspider.runtime.failures import Refused
from newsspider.runtime.job import Job

# Gives the page at a visit's URL, or raises `Refused`.
Fetch = Callable[[Visit], Awaitable[Capture]]


def capture_of(response: Response) -> Capture:
    meta = response.request.meta if response.request else {}
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
    fetched_at = meta.get("fetched_at") or time()
    return Capture(response.url, response.body, fetched_at, response.status, headers, meta.get("note"))


async def read(job: Job, visit: Visit, capture: Capture, part_number: int | None = None) -> Parsed:
    reading = await job.readers.read(capture, part_number)
    job.story_pages.end(visit, reading)
    page, listing = reading.page, reading.listing
    visit.fetched_at, visit.status = capture.fetched_at, capture.status
    visit.is_story = reading.is_only_story
    visit.fruitful = _has_new_text(job, reading)
    if page:
        visit.verdict = {
            "title": page.title,
            "is_news": page.is_news,
            "score": page.score,
            "reasons": page.reasons,
        }
    elif listing:
        visit.verdict = {"listing": listing.kind, "entries": len(listing.entries) + len(listing.children)}
        visit.end(Outcome.PASSED, "feed, sitemap or JSON list", listing.problem)
    else:
        visit.verdict = {"listing": None}
        visit.end(Outcome.SKIPPED, "not a page")
    if listing and listing.problem:
        job.count(capture.url, Outcome.SKIPPED, "part of a feed or sitemap")
    if reading.links and reading.links.truncated:
        job.count(capture.url, Outcome.SKIPPED, f"a page's links past the first {MAX_LINKS}")
    for miss in reading.rule_misses:
        job.count(capture.url, Outcome.RULE, miss)
    return reading


def _has_new_text(job: Job, reading: Parsed) -> bool:
    """One story under ever new URLs is an endless space too, and so is a calendar with a fitting title."""
    page = reading.page
    if page is None or not (reading.is_story or (reading.accepted and len(page.text) >= SHORTEST_TEXT)):
        return False
    return job.texts_seen.is_better(hash((reading.is_story and page.title, page.text)), depth=0)


async def make_item(job: Job, visit: Visit, reading: Parsed, fetch: Fetch) -> tuple[NewsItem, list[Parsed]]:
    """Also gives the readings of the story's other pages."""
    others = []

    async def read_part(url: str, number: int) -> Parsed | None:
        if other := await _read_part(job, visit, url, number, fetch):
            others.append(other)
        return other

    whole = await assemble(visit.lead.url, reading, read_part)
    item = NewsItem(**whole.story_fields(visit.fetched_at))
    item.case = Case(visit, whole, reading.ruled)
    return item, others


async def _read_part(job: Job, story: Visit, url: str, number: int, fetch: Fetch) -> Parsed | None:
    here = story.lead
    lead = Lead(url, depth=here.depth, hop=0, parent=here.key, key=job.key_for(url), referer=here.url)
    if fetched := job.story_pages.find(lead.key):
        async with job.interruptible():
            await fetched.done.wait()
        if fetched.reading or fetched.visit.outcome in (Outcome.DEAD, Outcome.FAILED):
            story.revisit |= fetched.visit.outcome == Outcome.FAILED
            return fetched.reading
    part, reading = Visit(lead, fetched_at=time()), None
    story.parts.append(part)
    job.story_pages.begin(part, is_part=True)
    try:
        reading = await read(job, part, await fetch(part), number)
        part.end(Outcome.PASSED, STORY_PAGE)
    except Refused as refusal:
        part.end(*refusal.cause)
        job.count(url, refusal.cause.outcome, f"a story's page: {part.reason}")
        story.revisit |= part.outcome == Outcome.FAILED
    finally:
        job.story_pages.end(part, None)
    return reading
