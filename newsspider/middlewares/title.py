"""The title filter: decides whether a page is a story."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from newsspider.frontier.outcomes import Outcome
from newsspider.items import NewsItem
from newsspider.parsing.parser import Parser
from newsspider.runtime.job import Job

if TYPE_CHECKING:
    from scrapy.http import Response


class TitleFilter(BaseSpiderMiddleware):
    """Requests pass untouched, so the links of a refused page are followed too."""

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if not isinstance(item, NewsItem):
            return item
        job, case = Job.of(self.crawler), item.case
        objection = Parser.of(job.plan).judge.objection(case.whole.page, case.ruled)
        self.crawler.stats.inc_value(f"title_filter/{f'rejected/{objection}' if objection else 'accepted'}")
        if objection is None:
            return item
        case.visit.end(Outcome.REJECTED, objection)
        lead = case.visit.lead
        if job.plan.refresh and lead.story_id and not case.visit.is_story:  # A notice stands in its place.
            job.note_gone(lead.story_id)
        return None
