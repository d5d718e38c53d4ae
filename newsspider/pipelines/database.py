"""Stores each story in the database, once its files exist."""

from __future__ import annotations

from dataclasses import fields
from typing import Any

from scrapy.exceptions import DropItem

from newsspider.frontier.outcomes import Outcome
from newsspider.items import NewsItem
from newsspider.library.stories.story_writer import Draft
from newsspider.parsing.story import Story
from newsspider.runtime.component import JobComponent

# These differ between two readings of one story without its having changed.
INCIDENTAL = ("fetched_at", "group", "original", "topics", "score", "image_failures", "gone_at")


class DatabasePipeline(JobComponent):
    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, NewsItem):
            return item
        job, case = self._job, item.case
        if case.earlier and _is_same(case.earlier, item):
            job.note_still_there(case.earlier, item.topics)
            case.visit.end(Outcome.KNOWN)
            raise DropItem("unchanged")
        is_new = await job.ledger.save(Draft(item, case.whole.page.images, case.whole.digest))
        case.visit.end(Outcome.SAVED if is_new else Outcome.UPDATED if case.earlier else Outcome.KNOWN)
        if gained := max(0, len(item.images) - len(case.earlier.images if case.earlier else ())):
            job.count(item.url, Outcome.PICTURE, times=gained)
        job.tally.latest_title = item.title
        return item


def _is_same(earlier: Story, story: Story) -> bool:
    names = (field.name for field in fields(Story) if field.name not in INCIDENTAL)
    return all(getattr(earlier, name) == getattr(story, name) for name in names)
