"""The title filter: decides whether a page is a story."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from newsspider.config.plan import Plan
from newsspider.frontier.outcomes import Outcome
from newsspider.parsing.parser import Parser
from newsspider.runtime.failures import Cause
from newsspider.runtime.parts import part
from newsspider.runtime.stories import StoriesInHand
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import Reason, words_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response


class TitleFilter(BaseSpiderMiddleware):
    """Requests pass untouched, so the links of a refused page are followed too."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._judge = Parser.of(part(crawler, Plan)).judge
        self._stories, self._visits = part(crawler, StoriesInHand), part(crawler, Visits)

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        pending = self._stories.offered(item, response.meta["visit"] if response else None)
        if pending is None or pending.joined is None:
            return item
        objection = self._judge.objection(pending.joined.page, pending.ruled)
        self.crawler.stats.inc_value(
            f"title_filter/{f'rejected/{words_of(objection)}' if objection else 'accepted'}"
        )
        if objection is None:
            return item
        if objection == Reason.EMPTY and pending.visit.is_story:
            self._visits.lacks(pending.visit, Cause(Outcome.DEAD, objection))
        self._visits.end(pending.visit, Outcome.REJECTED, objection)
        return None
