"""`scrapy crawl boards`: a snapshot of each ranking in the rules, and their stories if asked."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from newsspider.config.arguments import BoardsArguments
from newsspider.errors import NewsError
from newsspider.frontier.entries import Entry, Lead
from newsspider.spiders import news
from newsspider.text.reasons import words_of
from newsspider.text.translation import Phrase
from newsspider.urls import normalise


class BoardsSpider(news.NewsSpider):
    name = "boards"
    arguments = BoardsArguments

    def has_frontier(self) -> bool:
        return getattr(self.news_run.plan.arguments, "stories", False)

    async def start(self) -> AsyncIterator[Any]:
        run = self.news_run
        plan, stopper = run.plan, run.stopper
        results, reasons = zip(
            *await asyncio.gather(*map(run.boards.take_now, plan.rules.boards)), strict=True
        )
        if not (any(results) or stopper.reason):
            stopper.stop(
                "failed",
                NewsError(Phrase("no snapshot could be taken: {reason}"), reason=words_of(reasons[0])),
            )
        for row in (row for rows in results for row in rows if row.url and self.has_frontier()):
            url = normalise(row.url or "", plan.tracking_parameters)
            yield run.requests.to_enqueue(Entry(url, depth=1, lead=Lead(promising=True, leaf=True)))
