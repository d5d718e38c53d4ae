"""What the project's spiders share: a `Job`, opened and closed with the spider."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Self

from scrapy import Spider, signals

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import BaseSettings

    from newsspider.frontier.entries import Lead
    from newsspider.runtime.job import Job


class JobSpider(Spider):
    arguments: ClassVar[Any]
    job: Job

    @classmethod
    def make_job(cls, given: dict[str, Any], settings: BaseSettings) -> Job:
        from newsspider.runtime.job import Job

        return Job(cls.name, cls.arguments, given, settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, _prepared: Job | None = None, **given: Any) -> Self:
        """The commands prepare the job first, so that a wrong argument is one line and no traceback."""
        spider = super().from_crawler(
            crawler, **{name: given[name] for name in given if name.startswith("_")}
        )
        spider.job = _prepared or cls.make_job(given, crawler.settings)
        spider.job.crawler = crawler
        crawler.signals.connect(spider.opened, signals.spider_opened)
        return spider

    def seeds(self) -> list[Lead] | None:
        """None for a run without a frontier."""
        return None

    async def opened(self) -> None:
        await self.job.open(self.seeds())

    async def closed(self, reason: str) -> None:
        await self.job.close(reason)
