"""Yields items from saved pages. It makes no request, so it cannot reach the network."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from newsspider.config.arguments import StoryArguments
from newsspider.frontier.entries import Lead, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.items import NewsItem
from newsspider.library.files import story_files
from newsspider.library.stories import story_writer
from newsspider.library.stories.loading import load_story, stories_after
from newsspider.parsing.capture import Capture
from newsspider.reparsing.sources import Entry, Index, find_sources
from newsspider.runtime import pages, snapshots
from newsspider.runtime.failures import Refused, Stopped
from newsspider.spiders.base import JobSpider

logger = logging.getLogger(__name__)
T = TypeVar("T")

READ_AHEAD, MOST_IN_PIPELINES = 8, 64


class ReparseSpider(JobSpider):
    name = "reparse"
    arguments = StoryArguments
    custom_settings = {"DOWNLOAD_HANDLERS": dict.fromkeys(("http", "https", "file", "data", "ftp", "s3"))}

    _paths: list[str]
    _prunes: bool
    _stored_only: bool

    async def start(self) -> AsyncIterator[Any]:
        job = self.job
        self._thread = ThreadPoolExecutor(1, "index")
        with self._thread, suppress(Stopped):
            sources = await job.off_reactor(find_sources, job.storage, self._paths)
            self._index = Index(job.storage, sources, job.plan.tracking_parameters)
            for number, source in enumerate(sources):
                job.tally.latest_title = f"Indexing {source.path}"
                await self._ask(self._index.scan, number, lambda: job.stop_reason)
            job.tally.expected = await self._ask(self._index.__len__)
            async for item in self._items():
                yield item
            await self._boards()
            await self._ask(self._index.close)
            if not self._paths:
                await self._rebuild_text_files()

    async def _ask(self, work: Any, *arguments: Any) -> Any:
        if self.job.stop_reason:
            raise Stopped
        return await self.job.off_reactor(work, *arguments, executor=self._thread)

    async def _items(self) -> AsyncIterator[NewsItem]:
        slot = self.crawler.engine.scraper.slot
        assert slot is not None
        entries = await self._ask(self._index.after, "", READ_AHEAD)
        while entries:
            for item in filter(None, await asyncio.gather(*map(self._item, entries))):
                yield item
                await self._prune(item)
                self.job.settle(item.case.visit)
            while slot.itemproc_size > MOST_IN_PIPELINES:
                await asyncio.sleep(0.01)
            entries = await self._ask(self._index.after, entries[-1].url, READ_AHEAD)
        while slot.itemproc_size:
            await asyncio.sleep(0.01)

    async def _item(self, entry: Entry) -> NewsItem | None:
        job, item = self.job, None
        visit = Visit(Lead(entry.url, key=job.key_for(entry.url)))
        try:
            reading = await pages.read(job, visit, await self._load(entry, visit))
            if reading.page:
                item, _ = await pages.make_item(job, visit, reading, self._fetch_part)
            if item and self._stored_only and not await job.look_up(partial(load_story, story_id=item.id)):
                visit.end(Outcome.REJECTED, "not stored before")
                item = None
        except Refused as refusal:
            visit.end(*refusal.cause)
        except Stopped:
            return None
        if item is None:
            job.settle(visit)
        return item

    async def _prune(self, item: NewsItem) -> None:
        """By now the filters have seen the item. Only a story's first page speaks for it."""
        job, visit = self.job, item.case.visit
        is_refused = self._prunes and visit.outcome == Outcome.REJECTED and item.url == visit.lead.url
        if is_refused and (stored := await job.look_up(partial(load_story, story_id=item.id))):
            await job.off_reactor(job.storage.files.delete, stored.text_path)
            job.ledger.batch.edits.append(partial(story_writer.delete, story_id=item.id))
            job.tally.deleted += 1

    async def _load(self, entry: Entry | None, visit: Visit) -> Capture:
        capture = entry and await self._ask(self._index.load, entry)
        if not (entry and capture):
            raise Refused(Outcome.SKIPPED, "not in the archive")
        visit.archived = self._index.place_of(entry)
        return capture

    async def _fetch_part(self, part: Visit) -> Capture:
        return await self._load(await self._ask(self._index.find, part.lead.url), part)

    async def _boards(self) -> None:
        boards = {(board.portal, board.name): board for board in self.job.plan.rules.boards}
        for note in map(snapshots.Note.parse, await self._ask(self._index.notes) if boards else ()):
            if note and note.page == 1 and (board := boards.get((note.portal, note.board))):
                await snapshots.take(self.job, board, note.taken_at, self._fetch_board_page)

    async def _fetch_board_page(self, url: str, note: snapshots.Note) -> Capture:
        return await self._load(await self._ask(self._index.find_noted, str(note)), Visit(Lead(url)))

    async def _rebuild_text_files(self) -> None:
        """From the database, for stories that are not in the archive or that today's filters refuse."""
        job, number = self.job, 0
        await job.ledger.written()
        while batch := await job.look_up(partial(stories_after, number=number)):
            number = max(batch)
            job.tally.rebuilt += await self._ask(story_files.write_missing, job.storage, batch.values())
