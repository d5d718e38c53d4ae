"""Runs a spider to its end for a command, and reports."""

import gc
import inspect
import logging
import os
import sys
import threading
from pathlib import Path
from pprint import pformat
from time import time
from typing import Any

from scrapy import Spider, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from newsspider.crawl.run import run_of
from newsspider.crawl.summary import Summary
from newsspider.errors import NewsError
from newsspider.library.files.stores import remove_partial_files
from newsspider.logs import quieten_scrapy, skip_unwanted_debug_lines
from newsspider.text.terminal import printable

logger = logging.getLogger(__name__)

SECONDS_TO_STOP = 2.3
ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def launch(spider: type[Spider], given: dict[str, Any], settings: Settings, **attributes: Any) -> Path | None:
    """Gives the library's folder, unless the user stopped the run.

    Raises `NewsError` if the job could not be done. Under Scrapyd, only the log can say why.
    """
    _spare_inspect_a_search()
    is_quiet = quieten_scrapy(settings)
    process = AsyncCrawlerProcess(settings)
    skip_unwanted_debug_lines(settings)
    crawler = process.create_crawler(spider)
    report = _Report(crawler, with_stats=is_quiet and not sys.stderr.isatty())
    task = process.crawl(crawler, **given, **attributes)
    process.start()
    try:
        if task.done() and not task.cancelled() and (error := task.exception()):
            raise error
        report.finish()
    except NewsError as error:
        if settings["LOG_FILE"]:
            logger.error("%s", error)
        raise
    is_over = crawler.spider and run_of(crawler).stopper.reason != "shutdown"
    return run_of(crawler).storage.folder if is_over else None


def _spare_inspect_a_search() -> None:
    """Scrapy's HTTP client calls `inspect.stack()` as it loads, which would go through all modules for each
    frame of the import machinery."""
    for name in ("importlib._bootstrap", "importlib._bootstrap_external", "runpy"):
        getattr(inspect, "modulesbyfile", {})[f"<frozen {name}>"] = name


class _Report:
    def __init__(self, crawler: Crawler, with_stats: bool) -> None:
        self._crawler, self._with_stats = crawler, with_stats
        self._once = threading.Lock()
        crawler.signals.connect(self._started, signals.engine_started)

    def finish(self) -> None:
        if self._crawler.spider is None:
            return
        error = run_of(self._crawler).ending.error
        if self._with_stats and not error:
            logger.info("Stats:\n%s", pformat(self._crawler.stats.get_stats()))
        if not error or run_of(self._crawler).counts["pages_reached"]:
            self._print()
        if error:
            raise error

    def _started(self) -> None:
        # What is loaded by now stays, and a crawl makes garbage far faster than the default expects.
        gc.freeze()
        gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
        gc.enable()
        run_of(self._crawler).stopper.on_stop(self._exit_soon)

    def _print(self) -> None:
        if not self._once.acquire(blocking=False):
            return
        settings, seconds = self._crawler.settings, time() - (self._crawler.engine.start_time or time())
        lines = list(map(printable, Summary(run_of(self._crawler), seconds).lines()))
        if settings["LOG_FILE"]:
            logger.info("Summary:\n%s", "\n".join(lines))
        feeds_stdout = any(str(uri).startswith("stdout:") for uri in settings.getdict("FEEDS"))
        print(*lines, sep="\n", file=sys.stderr if feeds_stdout else sys.stdout, flush=True)

    def _exit_soon(self) -> None:
        """A hanging name look-up or upload must not outlast Ctrl-C. The library is safe at any moment."""
        if run_of(self._crawler).stopper.reason == "shutdown":
            timer = threading.Timer(SECONDS_TO_STOP, self._exit)
            timer.daemon = True
            timer.start()

    def _exit(self) -> None:
        try:
            self._print()
            remove_partial_files(run_of(self._crawler).storage.work_folder)
        finally:
            os._exit(0)
