"""Progress: a live line on a terminal, and a log line now and then elsewhere."""

import logging
import sys
from time import monotonic
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from newsspider.crawl.run import run_of
from newsspider.frontier.answers import Fate
from newsspider.items import is_story, story_of
from newsspider.text.terminal import printable

logger = logging.getLogger(__name__)

LIVE_SECONDS, LOG_SECONDS, WATCH_LOG_SECONDS = 0.2, 15, 600


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._counts, self._store = run_of(crawler).counts, run_of(crawler).store
        self._started, self._latest_title = monotonic(), ""
        self._is_live = sys.stderr.isatty() and crawler.settings.getbool("LOG_ENABLED")
        self._live: Any = None
        self._loop = create_looping_call(self._draw if self._is_live else self._log)
        if self._is_live:
            crawler.signals.connect(self._note_title, signals.item_scraped)
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._stop, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _note_title(self, item: Any) -> None:
        if is_story(item):
            self._latest_title = story_of(item).title

    def _start(self) -> None:
        crawl, ends = self._store.crawl, self._store.schedule.ends
        if crawl and crawl.resumed and ends:
            logger.info("Going on with the unfinished crawl")
        if self._is_live:
            self._start_live()
        log_seconds = LOG_SECONDS if ends else WATCH_LOG_SECONDS
        self._loop.start(LIVE_SECONDS if self._is_live else log_seconds, now=self._is_live)

    def _stop(self) -> None:
        if self._loop.running:
            self._loop.stop()
        if self._live:
            self._redirect_log(sys.stderr, self._live.console.file)
            self._live.stop()

    def _start_live(self) -> None:
        from rich.console import Console
        from rich.live import Live

        terminal = sys.stderr
        self._live = Live(
            console=Console(file=terminal), transient=True, auto_refresh=False, redirect_stdout=False
        )
        self._live.start()
        self._redirect_log(terminal, sys.stderr)  # Log lines then appear above the display.

    def _redirect_log(self, old: Any, new: Any) -> None:
        for handler in logging.root.handlers:
            if isinstance(handler, logging.StreamHandler) and handler.stream is old:
                handler.setStream(new)

    def _draw(self) -> None:
        from rich.text import Text

        lines = Text(no_wrap=True, overflow="ellipsis")
        lines.append(self._status(), "bold").append("\n").append(printable(self._latest_title), "dim")
        self._live.update(lines, refresh=True)

    def _log(self) -> None:
        logger.info("%s", self._status())

    def _status(self) -> str:
        counts, queued = self._counts, self._store.queued
        seconds = monotonic() - self._started
        out_of = f" of {counts['pages_expected']:,}" if counts["pages_expected"] else ""
        parts = [
            f"{counts[Fate.SAVED]:,} new stories",
            f"{counts[Fate.PICTURE]:,} pictures",
            f"{counts['pages']:,}{out_of} pages ({counts['pages'] / seconds:.1f}/s)",
            *([f"{queued:,} queued"] if queued is not None else []),
            f"{seconds // 60:.0f}:{int(seconds % 60):02}",
        ]
        return ", ".join(parts)
