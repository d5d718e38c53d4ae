"""Takes one snapshot of a board, from the web or from the archive."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from time import time
from typing import TYPE_CHECKING, NamedTuple

from newsspider.config.plan import Plan
from newsspider.crawl.batches import Batches, Counts
from newsspider.crawl.downloads import Archiver, Fetcher
from newsspider.crawl.failures import Refused, Stopped
from newsspider.frontier.answers import Fate
from newsspider.library.boards.snapshots import Snapshot
from newsspider.library.sites.health import NoteBoard
from newsspider.page.document import decode
from newsspider.parsing.capture import Capture
from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from newsspider.rules.boards import BoardRow, BoardRule


class Note(NamedTuple):
    """Kept with a board's pages in the archive, to tell which snapshot they belong to."""

    portal: str
    board: str
    taken_at: float
    page: int

    def __str__(self) -> str:
        return json.dumps(self._asdict())

    @classmethod
    def parse(cls, text: str | None) -> Note | None:
        try:
            return cls(**json.loads(text or ""))
        except (ValueError, TypeError):
            return None


FetchNoted = Callable[[str, Note], Awaitable[Capture]]


class Boards:
    def __init__(
        self, plan: Plan, fetcher: Fetcher, archiver: Archiver, batches: Batches, counts: Counts
    ) -> None:
        self._plan, self._fetcher, self._archiver = plan, fetcher, archiver
        self._batches, self._counts = batches, counts

    async def take_now(self, board: BoardRule) -> tuple[list[BoardRow], str]:
        """The board's pages bypass the frontier, so that every run fetches them."""
        with suppress(Stopped):
            rows, reason = await self.take(board, time(), self._fetch)
            self._batches.write(NoteBoard(f"{board.portal} {board.name}", board.url, reason))
            return rows, reason
        return [], ""

    async def take(self, board: BoardRule, taken_at: float, fetch: FetchNoted) -> tuple[list[BoardRow], str]:
        """Its rows, or why there are none. A ranking with a page missing would replace a good one."""
        name = f"{board.portal} {board.name}"
        board = board.at(datetime.fromtimestamp(taken_at, UTC))
        try:
            rows = await self._read_pages(board, taken_at, fetch)
        except Refused as refusal:
            reason = Reason.BOARD_FAILED.of(name, refusal.cause.reason)
            self._counts.add(board.url, Fate.FAILED, reason)
            return [], reason
        if not rows:
            self._counts.add(board.url, Fate.RULE, Reason.NO_ROWS.of(name))
            return [], Reason.NO_ROWS.of(name)
        self._batches.write(Snapshot(board, rows, taken_at, self._batches.store.run.id))
        self._counts.add(board.url, Fate.BOARD, Reason.NAMED.of(name), len(rows))
        self._counts.note("pages_reached")
        return rows, ""

    async def _fetch(self, url: str, note: Note) -> Capture:
        fresh = {"Cache-Control": "no-cache", "Pragma": "no-cache"}
        meta = {"note": str(note), "dont_cache": True, "may_be_feed": True}
        capture = await self._fetcher.fetch(url, None, fresh, **meta)
        if capture.is_cut:
            raise Refused(Fate.FAILED, Reason.CUT_OFF)
        await self._archiver.keep(capture)
        return capture

    async def _read_pages(self, board: BoardRule, taken_at: float, fetch: FetchNoted) -> list[BoardRow]:
        rows: list[BoardRow] = []
        urls = [board.url]
        for number, url in enumerate(urls, 1):
            capture = await fetch(url, Note(board.portal, board.name, taken_at, number))
            self._counts.note("pages")
            rule = self._plan.rules.site_for(url)
            encoding = board.encoding or (rule.encoding if rule else None)
            text = decode(capture.body, encoding=encoding)[0]
            try:
                own, following = board.read(text, capture.url), board.next_page(text, capture.url, number)
            except Exception as error:  # One bad page never stops the other boards.
                raise Refused(Fate.FAILED, Reason.UNREADABLE, repr(error)) from error
            rows += own
            if own and following and following not in urls:
                urls.append(following)
        return rows
