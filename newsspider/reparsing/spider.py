"""Yields items from saved pages. It makes no request, so it cannot reach the network."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from newsspider.config.arguments import StoryArguments
from newsspider.config.plan import Plan
from newsspider.frontier import notices
from newsspider.frontier.entries import Entry, Trail, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.library.files import story_files
from newsspider.library.frontier import history
from newsspider.library.storage import Storage
from newsspider.library.stories.loading import load_story, stories_after
from newsspider.library.stories.story_writer import Delete
from newsspider.parsing.assembling import item_stories, story_id
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.parsing.story import Story
from newsspider.reparsing import sources
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.counts import Counts
from newsspider.runtime.failures import Refused, Stopped
from newsspider.runtime.fetching import page_of
from newsspider.runtime.pages import Pages
from newsspider.runtime.requests import Requests
from newsspider.runtime.snapshots import Note, Snapshots
from newsspider.runtime.stopping import Stopper
from newsspider.runtime.visits import Visits
from newsspider.spiders.base import CollectingSpider
from newsspider.text.reasons import Reason
from newsspider.urls import site_of

if TYPE_CHECKING:
    from scrapy.http import Response

logger = logging.getLogger(__name__)

READ_AHEAD, MOST_IN_HAND = 8, 32
LOOK_SECONDS = 0.01


class ReparseSpider(CollectingSpider):
    name = "reparse"
    arguments = StoryArguments
    custom_settings = {"DOWNLOAD_HANDLERS": dict.fromkeys(("http", "https", "file", "data", "ftp", "s3"))}

    _paths: list[str]
    _prunes: bool
    _stored_only: bool
    _adds_left_out: bool
    _has_kept_out = False

    def has_frontier(self) -> bool:
        return False

    async def start(self) -> AsyncIterator[Any]:
        storage, counts = self.part(Storage), self.part(Counts)
        self._thread = ThreadPoolExecutor(1, "index")
        with self._thread, suppress(Stopped):
            found = await self._ask(sources.find_sources, storage, self._paths)
            self._index = sources.Index(storage, found, self.part(Plan).tracking_parameters)
            for number in range(len(found)):
                await self._ask(self._index.scan, number, lambda: self.part(Stopper).reason)
            for (url, reason), times in self._index.left_out.items():
                counts.add(url, Outcome.SKIPPED, reason, times)
            counts.note("pages_expected", await self._ask(self._index.__len__))
            async for request in self._requests():
                yield request
            await self._until_in_hand(0)
            if self._has_kept_out and not self._stored_only:
                logger.info(
                    "Stories that a crawl left out for their topic or date stay out, unless --add-left-out"
                )
            await self._boards()
            await self._ask(self._index.close)
            if not self._paths:
                await self._rebuild_text_files()

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        visit, pages, visits = response.meta["visit"], self.part(Pages), self.part(Visits)
        try:
            stored = await self._stored(story_id(visit.entry.url)) if self._prunes else None
            visit.entry.trail |= await self.part(BatchWriter).read(
                partial(history.listed_as, key=visit.entry.key)
            )
            parsed = await self._newest_good(visit, page_of(response), response.meta["saved"])
            for story in item_stories(parsed):
                item = pages.item(visit, Parsed(ruled="story"), story)
                if reason := await self._reason_not_to_add(visit, item):
                    visits.end(visit, Outcome.REJECTED, reason)
                else:
                    yield item
            if parsed.page is None or parsed.items:
                return
            joined, _others = await pages.join(visit, parsed, self._fetch_part)
            item = pages.item(visit, parsed, joined)
            if reason := await self._reason_not_to_add(visit, item):
                visits.end(visit, Outcome.REJECTED, reason)
                return
            yield item
            # By now the filters have seen the item. Only a story's own first page speaks for it.
            is_refused = visit.outcome == Outcome.REJECTED and item.url == visit.entry.url
            if stored and is_refused and not notices.is_another_page(stored, joined.page):
                await self._delete(stored)
        except Refused as refusal:
            visits.end(visit, *refusal.cause)
        except Stopped:
            visits.abandon(visit)

    async def _requests(self) -> AsyncIterator[Any]:
        async for found in self._saved_pages():
            await self._until_in_hand(MOST_IN_HAND)
            for saved, capture in zip(
                found, await self._ask(list, map(self._index.load, found)), strict=True
            ):
                if capture is None:
                    self.part(Counts).add(saved.url, Outcome.SKIPPED, Reason.NOT_ARCHIVED)
                    continue
                meta = {"capture": capture, "saved": saved, "archived": self._index.place_of(saved)}
                entry = Entry(saved.url, trail=Trail(promising=True))
                # The pages of a POST have one URL.
                yield self.part(Requests).to_enqueue(entry, meta=meta, dont_filter=bool(capture.note))

    async def _saved_pages(self) -> AsyncIterator[list[sources.Entry]]:
        last = ""
        while found := await self._ask(self._index.after, last, READ_AHEAD):
            yield found
            last = found[-1].url
        if any(rule.items for rule in self.part(Plan).rules.sites):
            for note in await self._ask(self._index.notes):
                if Note.parse(note) is None:  # No board's, so a page that a rule asked for.
                    yield [await self._ask(self._index.find_noted, note)]

    async def _newest_good(self, visit: Visit, capture: Capture, saved: sources.Entry) -> Parsed:
        """An archive of format 1, or of another program, may end in a notice."""
        pages = self.part(Pages)
        while True:
            parsed = await pages.parse(visit, capture)
            reason = await self._obstacle(visit, parsed)
            earlier = reason and await self._ask(self._index.before, saved)
            if not earlier:
                break
            capture, saved = await self._load(earlier, visit), earlier
        if reason and parsed.accepted:
            raise Refused(Outcome.SKIPPED, reason)
        await pages.accept(visit, capture, parsed)
        return parsed

    async def _obstacle(self, visit: Visit, parsed: Parsed) -> Reason | None:
        if not (parsed.page and parsed.signs.is_short):
            return None
        stored = await self._stored(story_id(visit.entry.url))
        if stored is None:
            return notices.obstacle(visit.entry, parsed, 0, []) if parsed.is_story else None
        is_notice = parsed.signs.obstacle or notices.reads_like_a_notice(parsed) or not parsed.is_story
        if is_notice and notices.is_another_page(stored, parsed.page):
            return parsed.signs.obstacle or Reason.UNLIKE_LINK
        return None

    async def _reason_not_to_add(self, visit: Visit, story: Story) -> str | None:
        reasons, key = self._keeps_out, visit.entry.key
        if not (self._stored_only or reasons) or await self._stored(story.id):
            return None
        if visit.has_items:
            ask = partial(history.why_items_left_out, key=key, site=site_of(visit.entry.url), reasons=reasons)
        else:
            keys = {key, *map(self.part(Requests).key_for, story.page_urls)}
            ask = partial(history.why_left_out, keys=keys, reasons=reasons)
        # The crawl's own reason goes first, since the one given here is what the next reparse finds.
        if reasons and (reason := await self.part(BatchWriter).read(ask)):
            self._has_kept_out = True
            return reason
        return Reason.NOT_STORED_BEFORE if self._stored_only else None

    @cached_property
    def _keeps_out(self) -> list[Reason]:
        """What a crawl may have refused a story for, and this command was not asked to weigh again."""
        plan = self.part(Plan)
        if self._adds_left_out or (self._paths and not self._prunes):
            return []
        of_dates = [Reason.TOO_OLD, Reason.TOO_NEW, Reason.UNDATED]
        return [Reason.OFF_TOPIC] * (not plan.topics) + of_dates * (not plan.period)

    async def _delete(self, story: Story) -> None:
        await self.part(Stopper).off_reactor(self.part(Storage).files.delete, story.text_path)
        self.part(BatchWriter).write(Delete(story.id))
        self.part(Counts).note("deleted")

    async def _stored(self, story_id: str) -> Story | None:
        return await self.part(BatchWriter).read(partial(load_story, story_id=story_id))

    async def _ask(self, work: Any, *arguments: Any) -> Any:
        if self.part(Stopper).reason:
            raise Stopped
        return await self.part(Stopper).off_reactor(work, *arguments, executor=self._thread)

    async def _until_in_hand(self, most: int) -> None:
        async with self.part(Stopper).interruptible():
            while len(self.part(Visits)) + len(self.crawler.engine.scheduler) > most:  # type: ignore[arg-type]
                await asyncio.sleep(LOOK_SECONDS)

    async def _load(self, saved: sources.Entry | None, visit: Visit | None = None) -> Capture:
        capture = saved and await self._ask(self._index.load, saved)
        if not (saved and capture):
            raise Refused(Outcome.SKIPPED, Reason.NOT_ARCHIVED)
        if visit:
            self.part(Visits).archived(visit, self._index.place_of(saved))
        return capture

    async def _fetch_part(self, part: Visit) -> Capture:
        return await self._load(await self._ask(self._index.find, part.entry.url), part)

    async def _boards(self) -> None:
        boards = {(board.portal, board.name): board for board in self.part(Plan).rules.boards}
        for note in map(Note.parse, await self._ask(self._index.notes) if boards else ()):
            if note and note.page == 1 and (board := boards.get((note.portal, note.board))):
                await self.part(Snapshots).take(board, note.taken_at, self._fetch_board_page)

    async def _fetch_board_page(self, url: str, note: Note) -> Capture:
        return await self._load(await self._ask(self._index.find_noted, str(note)))

    async def _rebuild_text_files(self) -> None:
        """From the database, for stories that are not in the archive or that today's filters refuse."""
        batches, number = self.part(BatchWriter), 0
        await batches.written()
        while stories := await batches.read(partial(stories_after, number=number)):
            number = max(stories)
            rebuilt = await self._ask(story_files.write_missing, self.part(Storage), stories.values())
            self.part(Counts).note("text_files_rebuilt", rebuilt)
