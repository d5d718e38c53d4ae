"""Yields items from saved pages. It makes no request, so it cannot reach the network."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from newsspider.config.arguments import StoryArguments
from newsspider.crawl.boards import Note
from newsspider.crawl.downloads import capture_of
from newsspider.crawl.failures import Refused, Stopped
from newsspider.crawl.leases import Lease
from newsspider.frontier.answers import Cause, Fate, Reading, Receipt
from newsspider.frontier.entries import Entry, Lead
from newsspider.frontier.routes import Route
from newsspider.library.files import story_files
from newsspider.library.frontier import history
from newsspider.library.stories.story_reader import stories_after
from newsspider.notices import judgement
from newsspider.parsing.assembly import story_id
from newsspider.parsing.capture import Capture
from newsspider.parsing.story import Story
from newsspider.reparse import saved_pages
from newsspider.spiders.base import CollectingSpider
from newsspider.text.reasons import Reason
from newsspider.urls import site_of

if TYPE_CHECKING:
    from scrapy.http import Response

logger = logging.getLogger(__name__)

READ_AHEAD, MOST_IN_HAND = 8, 32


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
        storage, counts = self.news_run.storage, self.news_run.counts
        self._thread = ThreadPoolExecutor(1, "index")
        with self._thread, suppress(Stopped):
            found = await self._ask(saved_pages.find_sources, storage, self._paths)
            self._index = saved_pages.Index(storage, found, self.news_run.plan.tracking_parameters)
            for number in range(len(found)):
                await self._ask(self._index.scan, number, lambda: self.news_run.stopper.reason)
            for (url, reason), times in self._index.left_out.items():
                counts.add(url, Fate.SKIPPED, reason, times)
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
        run, lease = self.news_run, response.meta["lease"]
        try:
            stored = await run.stories.stored(story_id(lease.entry.url)) if self._prunes else None
            reading = lease.answer = await self._read(
                lease.entry, capture_of(response), response.meta["saved"]
            )
            for item in run.stories.offer(lease, reading):
                if reason := await self._reason_not_to_add(lease.entry, item, is_a_row=not reading.story):
                    run.stories.report(lease, Receipt(Cause(Fate.REJECTED, reason)))
                    continue
                yield item
                # By now the filters have seen the item. Only a story's own first page speaks for it.
                if stored and item.url == lease.entry.url and _is_refused(lease, reading, stored):
                    await run.stories.delete(stored)
                    run.counts.note("deleted")
        except Refused as refusal:
            lease.answer = refusal.answer(response.status)
        except Stopped:
            lease.answer = None

    async def _requests(self) -> AsyncIterator[Any]:
        async for found in self._saved_pages():
            await self._until_in_hand(MOST_IN_HAND)
            for saved, capture in zip(
                found, await self._ask(list, map(self._index.load, found)), strict=True
            ):
                if capture is None:
                    self.news_run.counts.add(saved.url, Fate.SKIPPED, Reason.NOT_ARCHIVED)
                    continue
                meta = {"capture": capture, "saved": saved, "archived": capture.place}
                entry = Entry(saved.url, lead=Lead(promising=True))
                # The pages of a POST have one URL.
                yield self.news_run.requests.to_enqueue(entry, meta=meta, dont_filter=bool(capture.note))

    async def _saved_pages(self) -> AsyncIterator[list[saved_pages.SavedPage]]:
        last = ""
        while found := await self._ask(self._index.after, last, READ_AHEAD):
            yield found
            last = found[-1].url
        if any(rule.items for rule in self.news_run.plan.rules.sites):
            for note in await self._ask(self._index.notes):
                if Note.parse(note) is None:  # No board's, so a page that a rule asked for.
                    yield [await self._ask(self._index.find_noted, note)]

    async def _read(self, entry: Entry, capture: Capture, saved: saved_pages.SavedPage) -> Reading:
        """The newest good capture: an archive of format 1, or of another program, may end in a notice."""
        run = self.news_run
        lead = await run.batches.read(partial(history.lead_to, key=entry.key))
        listed = replace(entry, lead=lead._replace(promising=True))
        while True:
            result = await run.pages.read(listed, capture)
            stored = await run.stories.stored(story_id(entry.url)) if result.signs.is_short else None
            notice = judgement.in_an_archive(listed, result, stored)
            if not (earlier := notice and await self._ask(self._index.before, saved)):
                break
            capture, saved = await self._load(earlier), earlier
        if notice and result.accepted:
            raise Refused(Fate.SKIPPED, notice)
        page = await run.pages.believe(entry, capture, result)
        story, parts = await run.pages.join(entry, result, self._fetch_part)
        return Reading.of(page, story=story, parts=parts, route=Route())

    async def _reason_not_to_add(self, entry: Entry, story: Story, is_a_row: bool) -> str | None:
        reasons, key = self._keeps_out, entry.key
        if not (self._stored_only or reasons) or await self.news_run.stories.stored(story.id):
            return None
        if is_a_row:
            ask = partial(history.why_items_left_out, key=key, site=site_of(entry.url), reasons=reasons)
        else:
            keys = {key, *map(self.news_run.requests.key_for, story.page_urls)}
            ask = partial(history.why_left_out, keys=keys, reasons=reasons)
        # The crawl's own reason goes first, since the one given here is what the next reparse finds.
        if reasons and (reason := await self.news_run.batches.read(ask)):
            self._has_kept_out = True
            return reason
        return Reason.NOT_STORED_BEFORE if self._stored_only else None

    @cached_property
    def _keeps_out(self) -> list[Reason]:
        """What a crawl may have refused a story for, and this command was not asked to weigh again."""
        plan = self.news_run.plan
        if self._adds_left_out or (self._paths and not self._prunes):
            return []
        of_dates = [Reason.TOO_OLD, Reason.TOO_NEW, Reason.UNDATED]
        return [Reason.OFF_TOPIC] * (not plan.topics) + of_dates * (not plan.period)

    async def _ask(self, work: Any, *arguments: Any) -> Any:
        if self.news_run.stopper.reason:
            raise Stopped
        return await self.news_run.supervisor.on_files(work, *arguments, executor=self._thread)

    async def _until_in_hand(self, most: int) -> None:
        run, scheduler = self.news_run, self.crawler.engine.scheduler
        await run.stopper.wait(until=lambda: run.leases.in_hand + len(scheduler) <= most)  # type: ignore[arg-type]

    async def _load(self, saved: saved_pages.SavedPage | None) -> Capture:
        if capture := saved and await self._ask(self._index.load, saved):
            return capture
        raise Refused(Fate.SKIPPED, Reason.NOT_ARCHIVED)

    async def _fetch_part(self, part: Entry) -> tuple[Entry, Capture]:
        return part, await self._load(await self._ask(self._index.find, part.url))

    async def _boards(self) -> None:
        boards = {(board.portal, board.name): board for board in self.news_run.plan.rules.boards}
        for note in map(Note.parse, await self._ask(self._index.notes) if boards else ()):
            if note and note.page == 1 and (board := boards.get((note.portal, note.board))):
                await self.news_run.boards.take(board, note.taken_at, self._fetch_board_page)

    async def _fetch_board_page(self, url: str, note: Note) -> Capture:
        return await self._load(await self._ask(self._index.find_noted, str(note)))

    async def _rebuild_text_files(self) -> None:
        """From the database, for stories that are not in the archive or that today's filters refuse."""
        batches, number = self.news_run.batches, 0
        await batches.committed()
        while stories := await batches.read(partial(stories_after, number=number)):
            number = max(stories)
            rebuilt = await self._ask(story_files.write_missing, self.news_run.storage, stories.values())
            self.news_run.counts.note("text_files_rebuilt", rebuilt)


def _is_refused(lease: Lease, reading: Reading, stored: Story) -> bool:
    is_rejected = any(receipt.cause and receipt.cause.fate == Fate.REJECTED for receipt in lease.receipts)
    return is_rejected and bool(reading.story and not judgement.is_another_page(stored, reading.story.page))
