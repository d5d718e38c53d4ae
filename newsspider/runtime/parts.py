"""How a Scrapy component gets the parts of the run that it needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from scrapy.exceptions import NotConfigured

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

T = TypeVar("T")


def part(crawler: Crawler, kind: type[T]) -> T:
    """Any other spider in the project runs without the components that ask for one."""
    if not has_parts(crawler):
        raise NotConfigured
    return crawler.spider.parts[kind]  # type: ignore[union-attr]


def has_parts(crawler: Crawler) -> bool:
    return getattr(crawler.spider, "collects_news", False)
