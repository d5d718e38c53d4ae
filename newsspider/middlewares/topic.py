"""The topic filter: keeps the stories that fit `since`, `until` and `topic`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from newsspider.config.plan import Plan
from newsspider.frontier.entries import OFF_TOPIC, TOO_NEW, TOO_OLD, UNDATED
from newsspider.frontier.outcomes import Outcome
from newsspider.items import NewsItem
from newsspider.runtime.job import Job
from newsspider.text.topics import match_topics

if TYPE_CHECKING:
    from scrapy.http import Response


class TopicFilter(BaseSpiderMiddleware):
    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if not isinstance(item, NewsItem):
            return item
        plan, visit = Job.of(self.crawler).plan, item.case.visit
        objection = _objection_to_date(plan, item)
        if plan.topics and objection is None:
            item.topics = match_topics(plan.topics, item.title, item.text)
            objection = None if item.topics else OFF_TOPIC
        if objection is None:
            return item
        visit.end(Outcome.REJECTED, objection)
        visit.revisit |= objection == TOO_NEW and plan.until_moves
        return None


def _objection_to_date(plan: Plan, item: NewsItem) -> str | None:
    published = item.case.whole.page.published
    if not plan.period:
        return None
    if published is None:
        return None if plan.arguments.undated else UNDATED
    return {-1: TOO_OLD, 0: None, 1: TOO_NEW}[plan.period.place(published)]
