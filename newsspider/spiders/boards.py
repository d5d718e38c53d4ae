"""`scrapy crawl boards`: a snapshot of each ranking in the rules, and their stories if asked."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from newsspider.config.arguments import BoardsArguments
from newsspider.config.plan import Plan
from newsspider.errors import NewsError
from newsspider.frontier.entries import Entry, Trail
from newsspider.frontier.outcomes import Outcome
from newsspider.runtime.counts import Counts
from newsspider.runtime.snapshots import Snapshots
from newsspider.runtime.stopping import Stopper
from newsspider.spiders import news
from newsspider.urls import normalise


class BoardsSpider(news.NewsSpider):
    name = "boards"
    arguments = BoardsArguments

    def has_frontier(self) -> bool:
        return getattr(self.part(Plan).arguments, "stories", False)

    async def start(self) -> AsyncIterator[Any]:
        plan, stopper = self.part(Plan), self.part(Stopper)
        results = await asyncio.gather(*map(self.part(Snapshots).take_now, plan.rules.boards))
        if not (any(results) or stopper.reason):
            reasons = self.part(Counts).reasons(Outcome.FAILED, Outcome.RULE)
            stopper.stop("failed", NewsError(f"no snapshot could be taken: {reasons[0][0]}"))
        for row in (row for rows in results for row in rows if row.url and self.has_frontier()):
            url = normalise(row.url or "", plan.tracking_parameters)
            yield self._request(Entry(url, depth=1, trail=Trail(promising=True, leaf=True)))
