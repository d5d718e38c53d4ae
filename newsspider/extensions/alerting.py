"""Runs analysis, a model's questions, alerts and the heartbeat beside the crawl of `watch`."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Self

from scrapy import signals
from scrapy.exceptions import NotConfigured

from newsspider.alerts.schedule import Timing
from newsspider.config.arguments import WatchArguments
from newsspider.crawl.run import run_of
from newsspider.library.database import DATABASE_SETTINGS, Database
from newsspider.library.runs.pulse import Part

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

# Each holds two of the database's fifteen connections.
MOST_SENDERS = 5


class Alerting:
    def __init__(self, crawler: Crawler) -> None:
        from newsspider.alerts.dispatcher import Dispatcher  # A plain crawl loads none of it.
        from newsspider.alerts.robots import Heartbeat
        from newsspider.assistants.asker import Asker
        from newsspider.config.model_service import named_service

        run, settings = run_of(crawler), crawler.settings
        self._supervisor, self._batches, self._troubles = run.supervisor, run.batches, run.troubles
        self._timing = Timing.from_settings(settings)
        self._heartbeat = Heartbeat(settings["NEWS_HEARTBEAT"]) if settings["NEWS_HEARTBEAT"] else None
        # Connections of its own, so that the crawl never waits for one.
        self._database = Database(run.storage.folder, *map(settings.get, DATABASE_SETTINGS))
        self._dispatcher = Dispatcher(
            self._database, self._timing, (settings["NEWS_PUBLIC_URL"] or "").strip()
        )
        service = named_service(settings)
        self._asker = Asker(self._database, service, self._timing) if service else None
        self._senders: dict[int, asyncio.Task[None]] = {}
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._database.close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if getattr(crawler.spidercls, "arguments", None) is not WatchArguments:
            raise NotConfigured
        return cls(crawler)

    def _start(self) -> None:
        start, in_thread = self._supervisor.start, self._supervisor.in_thread
        start(Part.ANALYSIS, partial(in_thread, self._dispatcher.analyse))
        if self._asker:
            start(Part.ANALYSIS, partial(in_thread, self._asker.step))
        start(Part.ALERTS, self._dispatch)
        start(Part.ALERTS, self._tell_troubles)
        start(Part.ALERTS, self._beat)

    async def _dispatch(self) -> float:
        """Each channel has a sender of its own, so that a service that hangs holds up no other."""
        self._senders = {number: task for number, task in self._senders.items() if not task.done()}
        for channel in await self._supervisor.in_thread(self._dispatcher.compose):
            if channel.number not in self._senders and len(self._senders) < MOST_SENDERS:
                send = partial(self._supervisor.in_thread, self._dispatcher.send, channel)
                self._senders[channel.number] = self._supervisor.start(Part.ALERTS, send)
        return self._timing.tick

    async def _tell_troubles(self) -> float:
        return await self._supervisor.in_thread(self._dispatcher.tell, self._troubles())

    async def _beat(self) -> float | None:
        if not (self._heartbeat and self._supervisor.outlasts):
            return None
        await self._batches.committed()  # Which waits for as long as the crawl does.
        if self._supervisor.is_collecting:
            await self._supervisor.in_thread(self._heartbeat.send)
        return self._timing.least
