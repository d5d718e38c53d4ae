"""From a capture to a whole story: the steps that crawling and re-parsing share."""

import zlib
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from newsspider.config.plan import Plan
from newsspider.crawl.batches import Batches, Counts
from newsspider.crawl.downloads import Archiver
from newsspider.crawl.failures import Refused
from newsspider.crawl.layouts import Polls
from newsspider.crawl.parameters import Parameters
from newsspider.crawl.readers import Readers
from newsspider.crawl.requests import Requests
from newsspider.crawl.story_pages import StoryPages
from newsspider.frontier.answers import Believed, Cause, Fate, NoPage, Part, Reading, worst
from newsspider.frontier.entries import Entry
from newsspider.frontier.recent import Recent
from newsspider.library.deletion.tombstones import buried, digests_of
from newsspider.library.frontier.history import story_at
from newsspider.library.sites.names import VOTES, Declare
from newsspider.library.stories.sections import FileUnder, listed_under
from newsspider.notices.judgement import in_a_further_page
from newsspider.page.links import MAX_LINKS
from newsspider.parsing.assembly import JoinedStory, assemble, story_id
from newsspider.parsing.capture import Capture
from newsspider.parsing.judge import SHORTEST_TEXT
from newsspider.parsing.parser import Parsed
from newsspider.text.reasons import Reason
from newsspider.urls import site_of

# Gives an entry with its last place in the archive, and its page, or raises `Refused`.
FetchPart = Callable[[Entry], Awaitable[tuple[Entry, Capture]]]

# Some servers always end a page without its closing tags. So many times the same bytes are the whole page.
CUTS_TO_BELIEVE = 6


class Pages:
    def __init__(
        self,
        plan: Plan,
        readers: Readers,
        story_pages: StoryPages,
        archiver: Archiver,
        requests: Requests,
        polls: Polls,
        parameters: Parameters,
        batches: Batches,
        counts: Counts,
    ) -> None:
        self._readers, self._story_pages, self._archiver = readers, story_pages, archiver
        self._requests, self._polls, self._batches, self._counts = requests, polls, batches, counts
        self._plan, self._parameters, self._texts_seen = plan, parameters, Recent[int]()
        self._names_given = Counter[str]()

    async def read(self, entry: Entry, capture: Capture, part_number: int | None = None) -> Parsed:
        context = await self._polls.context(entry.url, entry.lead)
        moves, idle = self._plan.moves.for_links_on(entry.url), await self._parameters.known(entry.url)
        context = replace(context, is_named=entry.is_named, moves=moves, idle=idle)
        try:
            return await self._readers.read(capture, part_number, context)
        except Refused as refusal:  # A later release may be able to read it.
            archived = await self._archiver.keep(capture, entry.last_place)
            raise Refused(*refusal.cause, archived=archived) from None

    async def believe(
        self, entry: Entry, capture: Capture, result: Parsed, lack: Cause | None = None
    ) -> Believed:
        """It is no notice, so it is archived if it is whole and has changed."""
        if result.page and result.is_only_story:
            read = result.page
            urls, said = (
                (entry.url, *self._plan.moves.former(entry.url)),
                (read.title, read.published, read.text),
            )
            digests = [one for url in urls for one in digests_of(story_id(url), url, *said)]
            if await self._batches.read(partial(buried, digests=[entry.key, *digests])):
                raise Refused(Fate.REJECTED, Reason.DELETED, status=capture.status)
        checksum = zlib.crc32(capture.body) if capture.is_cut else None
        is_cut = capture.is_cut and (entry.failures < CUTS_TO_BELIEVE or entry.history.doubted != checksum)
        own_lack = Cause(Fate.DEAD, Reason.TEASER) if result.signs.is_teaser else None
        own_lack = Cause(Fate.FAILED, Reason.CUT_OFF) if is_cut else own_lack
        is_kept = (result.page or result.listing) and not (own_lack or _is_unchanged_list(entry, result))
        page = Believed(
            at=capture.fetched_at,
            status=capture.status,
            archived=await self._archiver.keep(capture, entry.last_place) if is_kept else capture.place,
            doubted=checksum if is_cut else None,
            result=result,
            lack=worst(lack, own_lack),
            has_new_text=self._has_new_text(result),
        )
        self._story_pages.end(entry, page)
        self._count_what_was_left(capture.url, result)
        return page

    async def join(
        self, entry: Entry, result: Parsed, fetch: FetchPart
    ) -> tuple[JoinedStory | None, tuple[Part, ...]]:
        """The page's story, and its other pages."""
        if result.page is None or result.items:
            return None, ()
        parts: list[Part] = []

        async def read_part(url: str, number: int) -> Parsed | None:
            wanted = self._requests.keyed(replace(entry.leading_to(url), referer=entry.url))
            parts.append(
                await self._borrow(wanted, result) or await self._fetch(wanted, result, number, fetch)
            )
            return parts[-1].result

        story = await assemble(entry.url, result, read_part)
        look_up = partial(listed_under, story_id=story_id(story.name))
        if result.is_story and not story.page.section and (listed := await self._batches.read(look_up)):
            story.page.further["section"] = listed
        if (moves := self._plan.moves).concern(entry.url):
            urls = list(map(moves.current, story.urls))
            if stored := await self._batches.read(partial(story_at, url=urls[0])):
                story.moved = {"id": stored.id, "url": stored.url, "site": stored.site, "page_urls": urls}
        return story, tuple(parts)

    def record(self, entry: Entry, reading: Reading) -> None:
        """What a page that has been decided says of its site."""
        result, story = reading.page.result, reading.story
        if result.ballot:
            self._polls.cast(entry, result.ballot)
        if result.is_story and result.site_name and self._names_given[site := site_of(entry.url)] < VOTES:
            self._names_given[site] += 1
            self._batches.write(Declare(site, result.site_name))
        if result.filing and not _is_unchanged_list(entry, result):
            self._batches.write(FileUnder(list(map(story_id, result.filing.urls)), result.filing.section))
        elif story and result.is_story and not story.page.section:
            self._batches.write(FileUnder([story_id(story.name)]))

    async def _borrow(self, entry: Entry, story: Parsed) -> Part | None:
        answer = await self._story_pages.answer_for(entry.key)
        if isinstance(answer, NoPage) and answer.cause.fate in (Fate.DEAD, Fate.FAILED):
            return Part(entry, answer, is_borrowed=True)
        is_good = isinstance(answer, Believed) and not in_a_further_page(story, answer.result)
        return Part(entry, answer, is_borrowed=True) if answer and is_good else None

    async def _fetch(self, wanted: Entry, story: Parsed, number: int, fetch: FetchPart) -> Part:
        self._story_pages.begin(wanted, is_part=True)
        answer: Believed | NoPage | None = None
        try:
            entry, capture = await fetch(wanted)
            result = await self.read(entry, capture, number)
            if reason := in_a_further_page(story, result):
                raise Refused(Fate.FAILED, reason, status=capture.status)
            answer = await self.believe(entry, capture, result)
        except Refused as refusal:
            answer = refusal.answer()
            self._counts.add(wanted.url, answer.cause.fate, Reason.STORY_PAGE_FAILED.of(answer.cause.reason))
        finally:
            self._story_pages.end(wanted, answer)
        return Part(wanted, answer)

    def _has_new_text(self, result: Parsed) -> bool:
        """One story under ever new URLs is an endless space too, as is a calendar with a fitting title."""
        page = result.page
        if page is None or not (result.is_story or (result.accepted and len(page.text) >= SHORTEST_TEXT)):
            return False
        return self._texts_seen.is_better(hash((result.is_story and page.title, page.text)), depth=0)

    def _count_what_was_left(self, url: str, result: Parsed) -> None:
        if result.listing and result.listing.problem:
            self._counts.add(url, Fate.SKIPPED, Reason.PART_OF_LISTING)
        if result.links and result.links.truncated:
            self._counts.add(url, Fate.SKIPPED, Reason.TOO_MANY_LINKS.of(MAX_LINKS))
        for miss in result.rule_misses:
            self._counts.add(url, Fate.RULE, Reason.NAMED.of(miss))


def _is_unchanged_list(entry: Entry, result: Parsed) -> bool:
    return not result.accepted and 0 != result.signs.signature == entry.history.signature
