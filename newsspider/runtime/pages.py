"""From a response to an item: the steps that crawling and re-parsing share."""

import zlib
from collections.abc import Awaitable, Callable

from newsspider.frontier import notices
from newsspider.frontier.entries import Entry, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.recent import Recent
from newsspider.items import NewsItem
from newsspider.library.frontier.history import referral_in
from newsspider.page.links import MAX_LINKS
from newsspider.parsing.assembling import JoinedStory, assemble
from newsspider.parsing.capture import Capture
from newsspider.parsing.judging import SHORTEST_TEXT
from newsspider.parsing.parser import Context, Parsed
from newsspider.runtime.archiving import Archiver
from newsspider.runtime.counts import Counts
from newsspider.runtime.failures import Cause, Refused
from newsspider.runtime.parser_pool import ParserPool
from newsspider.runtime.requests import Requests
from newsspider.runtime.stories import Pending, StoriesInHand
from newsspider.runtime.story_pages import StoryPages
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import Reason, words_of

# Gives the page at a visit's URL, or raises `Refused`.
Fetch = Callable[[Visit], Awaitable[Capture]]

# Some servers always end a page without its closing tags. So many times the same bytes are the whole page.
CUTS_TO_BELIEVE = 6


class Pages:
    def __init__(
        self,
        parsers: ParserPool,
        visits: Visits,
        story_pages: StoryPages,
        stories: StoriesInHand,
        archiver: Archiver,
        requests: Requests,
        counts: Counts,
    ) -> None:
        self._parsers, self._visits, self._story_pages, self._stories = parsers, visits, story_pages, stories
        self._archiver, self._requests, self._counts = archiver, requests, counts
        self._texts_seen = Recent[int]()

    async def parse(self, visit: Visit, capture: Capture, part_number: int | None = None) -> Parsed:
        try:
            return await self._parsers.read(capture, part_number, Context(referral_in(visit.entry.trail)))
        except Refused:  # A later release may be able to read it.
            await self._archive(visit, capture)
            raise

    async def accept(self, visit: Visit, capture: Capture, parsed: Parsed) -> None:
        """The page is no notice: note what it is, and archive it if it is whole and has changed."""
        if lack := self._lack_in(visit, capture, parsed):
            self._visits.lacks(visit, lack)
        elif (parsed.page or parsed.listing) and not _is_unchanged_list(visit, parsed):
            await self._archive(visit, capture)
        self._visits.read(visit, capture, parsed, self._has_new_text(parsed))
        if parsed.listing and parsed.listing.problem:
            self._counts.add(capture.url, Outcome.SKIPPED, Reason.PART_OF_LISTING)
        if parsed.links and parsed.links.truncated:
            self._counts.add(capture.url, Outcome.SKIPPED, Reason.TOO_MANY_LINKS.of(MAX_LINKS))
        for miss in parsed.rule_misses:
            self._counts.add(capture.url, Outcome.RULE, Reason.NAMED.of(miss))

    async def join(self, visit: Visit, parsed: Parsed, fetch: Fetch) -> tuple[JoinedStory, list[Parsed]]:
        """The page with its story's other pages, which are given too."""
        others = []

        async def read_part(url: str, number: int) -> Parsed | None:
            if other := await self._read_part(visit, parsed, url, number, fetch):
                others.append(other)
            return other

        joined = await assemble(visit.entry.url, parsed, read_part)
        return joined, others

    def item(self, visit: Visit, parsed: Parsed, joined: JoinedStory) -> NewsItem:
        item = NewsItem(**joined.story_fields(visit.fetched_at))
        if visit.lacks:
            item.complete, item.incomplete_reason = False, words_of(visit.lacks[1])
        elif not joined.complete:
            item.incomplete_reason = words_of(Reason.UNREACHED_PAGES)
        self._stories.offer(item.id, Pending(visit, joined, parsed.ruled))
        return item

    async def _archive(self, visit: Visit, capture: Capture) -> None:
        if not visit.archived:
            self._visits.archived(visit, await self._archiver.keep(capture, visit.entry.last_place))

    def _lack_in(self, visit: Visit, capture: Capture, parsed: Parsed) -> Cause | None:
        if capture.is_cut:
            checksum, entry = zlib.crc32(capture.body), visit.entry
            if entry.failures < CUTS_TO_BELIEVE or entry.history.get("doubted") != checksum:
                self._visits.doubt(visit, checksum)
                return Cause(Outcome.FAILED, Reason.CUT_OFF)
        return Cause(Outcome.DEAD, Reason.TEASER) if parsed.signs.is_teaser else None

    def _has_new_text(self, parsed: Parsed) -> bool:
        """One story under ever new URLs is an endless space too, as is a calendar with a fitting title."""
        page = parsed.page
        if page is None or not (parsed.is_story or (parsed.accepted and len(page.text) >= SHORTEST_TEXT)):
            return False
        return self._texts_seen.is_better(hash((parsed.is_story and page.title, page.text)), depth=0)

    async def _read_part(
        self, story: Visit, own: Parsed, url: str, number: int, fetch: Fetch
    ) -> Parsed | None:
        here = story.entry
        entry = Entry(url, depth=here.depth, hop=0, parent=here.key, source=here.source, referer=here.url)
        entry.key = self._requests.key_for(url)
        if fetched := await self._story_pages.wait_for(entry.key):
            part, parsed = fetched.visit, fetched.parsed
            if parsed and not notices.obstacle_in_part(own, parsed):
                return self._whole_or_not(story, part, parsed)
            if part.outcome in (Outcome.DEAD, Outcome.FAILED):
                self._visits.lacks(story, Cause(part.outcome, Reason.STORY_PAGE_FAILED.of(part.reason)))
                return None
        part = self._visits.begin_part(story, entry)
        try:
            capture = await fetch(part)
            parsed = await self.parse(part, capture, number)
            if reason := notices.obstacle_in_part(own, parsed):
                raise Refused(Outcome.FAILED, reason)
            await self.accept(part, capture, parsed)
            self._visits.end(part, Outcome.PASSED, Reason.STORY_PAGE)
            return self._whole_or_not(story, part, parsed)
        except Refused as refusal:
            self._visits.end(part, *refusal.cause)
            lack = refusal.cause._replace(reason=Reason.STORY_PAGE_FAILED.of(part.reason))
            self._visits.lacks(story, lack)
            self._counts.add(url, lack.outcome, lack.reason)
            return None
        finally:
            self._visits.end_part(part)

    def _whole_or_not(self, story: Visit, part: Visit, parsed: Parsed) -> Parsed:
        if part.lacks and part.lacks[1] in (Reason.CUT_OFF, Reason.TEASER):
            self._visits.lacks(story, Cause(part.lacks[0], Reason.STORY_PAGE_FAILED.of(part.lacks[1])))
        return parsed


def _is_unchanged_list(visit: Visit, parsed: Parsed) -> bool:
    signature = parsed.signs.signature
    return not parsed.accepted and bool(signature) and signature == visit.entry.history.get("signature")
