"""What goes into the log: never a story's body, and by default little of Scrapy's own account."""

import logging
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.settings import BaseSettings


class BriefLogFormatter(LogFormatter):
    def scraped(self, item: Any, response: Any, spider: Spider) -> LogFormatterResult:
        return {"level": logging.DEBUG, "msg": "Saved %(url)s", "args": {"url": _url(item)}}

    def dropped(
        self, item: Any, exception: BaseException, response: Any, spider: Spider
    ) -> LogFormatterResult:
        return super().dropped(_url(item), exception, response, spider)

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> Any:
        return super().item_error(_url(item), exception, response, spider)


def _url(item: Any) -> str:
    url = ItemAdapter(item).get("url") if ItemAdapter.is_item(item) else None
    return str(url or type(item).__name__)


def skip_unwanted_debug_lines(settings: BaseSettings) -> None:
    """Scrapy makes a record for every request, even when no handler wants it."""
    if settings["LOG_LEVEL"] not in ("DEBUG", logging.DEBUG):
        logging.getLogger("scrapy").setLevel(logging.INFO)
        logging.getLogger("newsspider").setLevel(logging.INFO)


def quieten_scrapy(settings: BaseSettings) -> bool:
    """A log level or a log file of the user's own brings Scrapy's usual lines back."""
    if settings["LOG_FILE"] or (settings.getpriority("LOG_LEVEL") or 0) > 20:
        return False
    names = (
        "utils.log",
        "addons",
        "middleware",
        "crawler",
        "core.engine",
        "extensions.memusage",
        "statscollectors",
    )
    for name in names:
        logging.getLogger(f"scrapy.{name}").addFilter(lambda record: record.levelno > logging.INFO)
    return True
