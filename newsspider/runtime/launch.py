"""Runs a spider to its end for a command, and reports."""

from __future__ import annotations

import gc
import logging
import os
import sys
import threading
from pprint import pformat
from typing import TYPE_CHECKING, Any

from scrapy.crawler import AsyncCrawlerProcess

from newsspider.logs import quieten_scrapy, skip_unwanted_debug_lines
from newsspider.runtime.summary import summarise
from newsspider.text.terminal import printable

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from newsspider.runtime.job import Job
    from newsspider.spiders.base import JobSpider

logger = logging.getLogger(__name__)

SECONDS_TO_STOP = 2.3


def launch(spider: type[JobSpider], given: dict[str, Any], settings: Settings, **attributes: Any) -> Job:
    """Raises `NewsError` if the job could not be done."""
    job = spider.make_job(given, settings)
    job.on_shutdown = _exit_soon
    is_quiet = quieten_scrapy(settings)
    process = AsyncCrawlerProcess(settings)
    skip_unwanted_debug_lines(settings)
    crawler = process.create_crawler(spider)
    task = process.crawl(crawler, _prepared=job, **given, **attributes)
    # What is loaded by now stays, and a crawl makes garbage far faster than the default expects.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    process.start()
    if task.done() and not task.cancelled() and (error := task.exception()):
        raise error
    if job.error and settings["LOG_FILE"]:
        logger.error("%s", job.error)
    if job.error and not job.tally.reached:
        raise job.error
    if is_quiet and not sys.stderr.isatty() and not job.error:
        logger.info("Stats:\n%s", pformat(crawler.stats.get_stats()))
    _report(job, settings)
    if job.error:
        raise job.error
    return job


def _report(job: Job, settings: Settings) -> None:
    lines = [printable(line) for line in summarise(job)]
    if settings["LOG_FILE"]:
        logger.info("Summary:\n%s", "\n".join(lines))
    feeds_stdout = any(str(uri).startswith("stdout:") for uri in settings.getdict("FEEDS"))
    print(*lines, sep="\n", file=sys.stderr if feeds_stdout else sys.stdout, flush=True)


def _exit_soon() -> None:
    """A hanging name look-up or upload must not outlast Ctrl-C. The library is safe at any moment."""
    timer = threading.Timer(SECONDS_TO_STOP, os._exit, [0])
    timer.daemon = True
    timer.start()
