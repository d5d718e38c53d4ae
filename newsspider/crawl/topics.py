"""A run's topics: which of its own a story fits, and under `watch`, whether it fits a stored one."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from newsspider.config.plan import Plan
from newsspider.crawl.batches import Batches
from newsspider.crawl.failures import Stopped
from newsspider.topics.query import match_topics, operator_hints

if TYPE_CHECKING:
    from newsspider.library.analysis.tagger import Judges
    from newsspider.topics.live import LiveJudges

logger = logging.getLogger(__name__)


class Tagger:
    """A crawl without topics imports nothing of the analysis."""

    def __init__(self, plan: Plan, batches: Batches) -> None:
        self._plan, self._batches = plan, batches
        self._live: LiveJudges | None = None
        self._stored: Judges | None = None
        self._learning: asyncio.Task[None] | None = None

    async def open(self) -> None:
        if self._plan.topics:
            for hint in (hint for topic in self._plan.topics for hint in operator_hints(topic)):
                logger.warning("%s", hint)
            for name in await self._batches.call(self._register):
                logger.warning("The stored topic %s differs from this crawl's, and decides the tags", name)
        with suppress(Stopped):
            if self._plan.topics and self._plan.arguments.match == "about":
                from newsspider.library.analysis.tagger import live_judges

                self._live = await self._batches.read(partial(live_judges, crawled=self._plan.topics))
                await asyncio.to_thread(self._live.learn)

    async def close(self) -> None:
        if self._learning:
            await self._learning

    def tags(self, title: str, text: str) -> list[dict[str, Any]]:
        if not (live := self._live):
            return match_topics(self._plan.topics, title, text)
        if live.should_learn and (not self._learning or self._learning.done()):
            self._learning = asyncio.create_task(asyncio.to_thread(live.learn))
        return live.tags(title, text)

    def is_wanted(self, title: str, text: str) -> bool:
        return self._stored is None or self._stored.wants(title, text)

    def _register(self) -> list[str]:
        from newsspider.library.analysis.topics import follow_crawl

        with self._batches.store.storage.database.writing() as connection:
            return follow_crawl(connection, self._plan.topics, self._plan.arguments.match)

    async def follow_stored(self) -> None:
        """From now on, only the stories that fit the library's topics as they now are get pictures."""
        from newsspider.library.analysis.tagger import load_judges

        self._stored = await self._batches.read(load_judges)
