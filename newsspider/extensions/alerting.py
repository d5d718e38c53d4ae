"""Runs analysis and alerts beside the crawl of `watch`."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Self

from scrapy import signals
from scrapy.exceptions import NotConfigured

from newsspider.alerts.schedule import Timing
from newsspider.config.arguments import WatchArguments
from newsspider.crawl.run import run_of
from newsspider.library.database import DATABASE_SETTINGS, Database

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

SECONDS_TO_FINISH = 1


class Alerting:
    def __init__(self, database: Database, timing: Timing) -> None:
        from newsspider.alerts.dispatcher import Dispatcher  # A plain crawl loads none of it.

        self._database = database
        self._dispatcher = Dispatcher(database, timing)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if getattr(crawler.spidercls, "arguments", None) is not WatchArguments:
            raise NotConfigured
        timing = Timing.from_settings(crawler.settings)
        # Connections of its own, so that the crawl never waits for one.
        extension = cls(
            Database(run_of(crawler).storage.folder, *map(crawler.settings.get, DATABASE_SETTINGS)), timing
        )
        crawler.signals.connect(extension._start, signals.engine_started)
        crawler.signals.connect(extension._stop, signals.spider_closed)
        return extension

    def _start(self) -> None:
        self._dispatcher.start()

    async def _stop(self) -> None:
        if await asyncio.to_thread(self._dispatcher.stop, SECONDS_TO_FINISH):
            self._database.close()
