"""What the project's spiders share: their arguments, and a run that is opened and closed with them."""

from datetime import datetime
from typing import Any, ClassVar, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from newsspider.config.arguments import StoryArguments
from newsspider.config.plan import DEFAULT_DEPTH, Plan, make_plan
from newsspider.crawl.run import Run
from newsspider.errors import BadInput

# Other spiders in the project keep these. Ours count depth themselves, since a story's or a list's further
# pages add none; set the Referer as a request leaves the frontier; and find a meta refresh in their parse.
_REPLACED = {
    "SPIDER_MIDDLEWARES_BASE": (
        "scrapy.spidermiddlewares.depth.DepthMiddleware",
        "scrapy.spidermiddlewares.referer.RefererMiddleware",
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware",
    ),
    "DOWNLOADER_MIDDLEWARES_BASE": ("scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware",),
    "EXTENSIONS_BASE": ("scrapy.extensions.logstats.LogStats",),
}
_OFFSITE = "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware"


class CollectingSpider(Spider):
    collects_news = True
    arguments: ClassVar[type[StoryArguments]]
    news_run: Run

    @classmethod
    def from_crawler(cls, crawler: Crawler, *unnamed: Any, **given: Any) -> Self:
        """Raises `NewsError` for a wrong argument or setting, before any request."""
        spider = super().from_crawler(crawler, *unnamed, **given)
        _check_scheduler(crawler.settings)
        spider._leave_out_what_is_replaced(crawler.settings)
        spider.news_run = Run(crawler, spider.make_plan(given))
        crawler.signals.connect(spider.open_run, signals.spider_opened)
        crawler.signals.connect(spider._close_run, signals.spider_closed)
        return spider

    def make_plan(self, given: dict[str, Any]) -> Plan:
        """A subclass may set an argument as an attribute, and take arguments of its own."""
        names = self.arguments.model_fields.keys()
        own = {name: getattr(self, name) for name in names if getattr(self, name, None) is not None}
        is_shipped = "arguments" in vars(type(self))
        arguments = self.arguments.parse(own | given if is_shipped else own, self.settings)
        return make_plan(arguments, self.settings, datetime.now().astimezone())

    def has_frontier(self) -> bool:
        return True

    def _leave_out_what_is_replaced(self, settings: BaseSettings) -> None:
        if not settings.getpriority("DEPTH_LIMIT"):
            settings.set("DEPTH_LIMIT", DEFAULT_DEPTH)
        for name, replaced in _REPLACED.items():
            settings.set(name, settings.getdict(name) | dict.fromkeys(replaced), "spider")
        if not getattr(self, "allowed_domains", None):
            settings["DOWNLOADER_MIDDLEWARES_BASE"][_OFFSITE] = None

    async def open_run(self) -> None:
        await self.news_run.open(self.name, self.has_frontier())

    async def _close_run(self, reason: str) -> None:
        await self.news_run.close(reason)


def _check_scheduler(settings: BaseSettings) -> None:
    if not getattr(load_object(settings["SCHEDULER"]), "uses_frontier", False):
        raise BadInput(
            "SCHEDULER must be newsspider.scheduler.FrontierScheduler or a subclass of it: this spider"
            " keeps its requests in the library, which is how it resumes and loses no story"
        )
