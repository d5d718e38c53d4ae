"""Stores each story in the database, once its files exist."""

from __future__ import annotations

from dataclasses import fields
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from newsspider.config.plan import Plan
from newsspider.frontier.entries import Entry
from newsspider.frontier.outcomes import Outcome
from newsspider.items import is_story, story_of
from newsspider.library.stories.corrections import Settle
from newsspider.library.stories.story_writer import Draft, moment_of
from newsspider.parsing.story import Story
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.counts import Counts
from newsspider.runtime.parts import part
from newsspider.runtime.stories import Pending, StoriesInHand
from newsspider.runtime.visits import Visits

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

# These differ between two readings of one story without its having changed.
INCIDENTAL = ("fetched_at", "group", "original", "topics", "score", "image_failures", "gone_at", "event")
# A site's clock may be ahead by this many seconds.
CLOCK_SLACK = 300
# A story may appear this long after the date that it bears.
LATE_POSTING = 3 * 86_400


class DatabasePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._plan, self._batches, self._counts = (
            part(crawler, Plan),
            part(crawler, BatchWriter),
            part(crawler, Counts),
        )
        self._stories, self._visits = part(crawler, StoriesInHand), part(crawler, Visits)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not is_story(item):
            return item
        story = story_of(item)
        pending = self._stories.get(story)
        earlier, joined = pending.earlier, pending.joined
        for change in pending.still_there(earlier, story.topics) if earlier else ():
            self._batches.write(change)
        if earlier and _is_same(earlier, story):
            self._settle(story, pending)
            self._visits.conclude(pending, Outcome.KNOWN)
            raise DropItem("unchanged")
        draft = Draft(story, joined.page.images, joined.digest) if joined else Draft(story)
        draft.announce = self._is_news(story, pending.visit.entry)
        draft.corrects = earlier is not None and pending.corrects(earlier)
        is_new = await self._batches.save(draft)
        self._settle(story, pending)
        ItemAdapter(item).update(group=story.group, original=story.original)
        self._visits.conclude(
            pending, Outcome.SAVED if is_new else Outcome.UPDATED if earlier else Outcome.KNOWN
        )
        if gained := max(0, len(story.images) - len(earlier.images if earlier else ())):
            self._counts.add(story.url, Outcome.PICTURE, times=gained)
        if not story.complete:
            self._counts.note("incomplete")
        return item

    def _settle(self, story: Story, pending: Pending) -> None:
        if pending.was_stale:
            self._batches.write(Settle(story.id))

    def _is_news(self, story: Story, entry: Entry) -> bool:
        """Under `watch`: it turned up on a known list, or was published since its source was added."""
        source = self._plan.sources.get(entry.source or 0)
        is_new_on_a_list = bool(entry.trail.get("news"))
        if source is None or not story.published:
            return source is not None and is_new_on_a_list
        published = moment_of(story.published, story.language)
        if is_new_on_a_list:  # Boxes of recommendations bring old stories up too.
            return published > source.added_at - LATE_POSTING
        return (
            source.added_at < published <= datetime.fromisoformat(story.fetched_at).timestamp() + CLOCK_SLACK
        )


def _is_same(earlier: Story, story: Story) -> bool:
    names = (field.name for field in fields(Story) if field.name not in INCIDENTAL)
    return all(getattr(earlier, name) == getattr(story, name) for name in names)
