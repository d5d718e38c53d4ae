"""`scrapy crawl boards`: a snapshot of each ranking in the rules, and their stories if asked."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from time import time
from typing import TYPE_CHECKING, Any

from scrapy import Request

from newsspider.config.arguments import BoardsArguments
from newsspider.errors import NewsError
from newsspider.frontier.entries import Lead, Trail, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.runtime import fetching, snapshots
from newsspider.runtime.failures import Stopped
from newsspider.spiders import news
from newsspider.urls import normalise

if TYPE_CHECKING:
    from newsspider.rules import BoardRow, BoardRule


class BoardsSpider(news.NewsSpider):
    """The boards themselves bypass the frontier, so that every run fetches them."""

    name = "boards"
    arguments = BoardsArguments

    def seeds(self) -> list[Lead] | None:
        return [] if self._collects_stories else None

    @property
    def _collects_stories(self) -> bool:
        return isinstance(self.job.plan.arguments, BoardsArguments) and self.job.plan.arguments.stories

    async def start(self) -> AsyncIterator[Any]:
        job = self.job
        results = await asyncio.gather(*map(self._take, job.plan.rules.boards))
        if not (any(results) or job.stop_reason):
            reasons = job.tally.reasons_for(Outcome.FAILED, Outcome.RULE)
            job.stop("failed", NewsError(f"no snapshot could be taken: {reasons[0][0]}"))
        for row in (row for rows in results for row in rows if row.url and self._collects_stories):
            url = normalise(row.url or "", job.plan.tracking_parameters)
            yield self._request(Lead(url, depth=1, trail=Trail(promising=True)))

    async def _take(self, board: BoardRule) -> list[BoardRow]:
        with suppress(Stopped):
            return await snapshots.take(self.job, board, time(), self._fetch)
        return []

    async def _fetch(self, url: str, note: snapshots.Note) -> Capture:
        fresh = {"Cache-Control": "no-cache", "Pragma": "no-cache"}
        meta = {"note": str(note), "dont_cache": True, "may_be_feed": True}
        return await fetching.fetch_now(self.job, Visit(Lead(url)), url, fresh, **meta)

    def _follow(
        self, visit: Visit, reading: Parsed, parts: frozenset[str] = frozenset()
    ) -> Iterator[Request]:
        visit.revisit &= visit.is_story  # No links are followed, so a list has nothing to offer later.
        return iter(())
