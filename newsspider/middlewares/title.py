"""The title filter: decides whether a page is a story."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from newsspider.crawl.run import run_of
from newsspider.frontier.answers import Fate
from newsspider.parsing.parser import Parser
from newsspider.text.reasons import words_of


class TitleFilter(BaseSpiderMiddleware):
    """Requests pass untouched, so the links of a refused page are followed too."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._judge, self._stories = Parser.of(run_of(crawler).plan).judge, run_of(crawler).stories

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        offer = self._stories.offered(item, response.meta["lease"] if response else None)
        if offer is None or offer.joined is None:
            return item
        objection = self._judge.objection(offer.joined.page, offer.ruled)
        self.crawler.stats.inc_value(
            f"title_filter/{f'rejected/{words_of(objection)}' if objection else 'accepted'}"
        )
        if objection is None:
            return item
        self._stories.conclude(offer, Fate.REJECTED, objection)
        return None
