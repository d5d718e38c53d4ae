"""The topic filter: keeps the stories that fit `since`, `until` and `topic`."""

from datetime import date, datetime
from typing import Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from newsspider.config.periods import Period
from newsspider.crawl.run import run_of
from newsspider.frontier.answers import Cause, Fate, Receipt
from newsspider.items import is_story, story_of
from newsspider.text.display import in_zone
from newsspider.text.reasons import Reason
from newsspider.urls import site_of


class TopicFilter(BaseSpiderMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        run = run_of(crawler)
        self._plan, self._tagger, self._stories = run.plan, run.tagger, run.stories

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if response is None or not is_story(item):
            return item
        plan, story, lease = self._plan, story_of(item), response.meta["lease"]
        objection = self._objection_to_date(plan.period_for(lease.entry.source), story.published)
        if objection == Reason.TOO_OLD and self._fits_another_source(story.site, story.published):
            objection = None
        if plan.topics and objection is None:
            offer = self._stories.offered(item, lease)
            text = offer.with_captions(story.text) if offer else story.text
            topics = ItemAdapter(item)["topics"] = self._tagger.tags(story.title, text)
            objection = None if topics else Reason.OFF_TOPIC
        if objection is None:
            return item
        is_early = objection == Reason.TOO_NEW and plan.until_moves
        self._stories.report(lease, Receipt(Cause(Fate.REJECTED, objection), may_be_wanted_later=is_early))
        return None

    def _fits_another_source(self, site: str, published: str | None) -> bool:
        """A page is asked for once, for whichever of its site's sources lists it first."""
        periods = (source.period for source in self._plan.sources.values() if site_of(source.url) == site)
        return any(self._objection_to_date(period, published) is None for period in periods)

    def _objection_to_date(self, period: Period, published: str | None) -> Reason | None:
        if not period:
            return None
        if published is None:
            return None if self._plan.arguments.undated else Reason.UNDATED
        published = in_zone(published, self._plan.chosen_zone)
        moment = datetime.fromisoformat(published) if "T" in published else date.fromisoformat(published)
        return {-1: Reason.TOO_OLD, 0: None, 1: Reason.TOO_NEW}[period.place(moment)]
