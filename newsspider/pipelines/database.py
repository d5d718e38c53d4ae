"""Stores each story in the database, once its files exist."""

from __future__ import annotations

from dataclasses import fields
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from newsspider.crawl.run import run_of
from newsspider.crawl.stories import Offer
from newsspider.frontier.answers import Fate
from newsspider.frontier.entries import Entry
from newsspider.items import is_story, story_of
from newsspider.library.stories.corrections import Settle
from newsspider.library.stories.story_writer import Draft, moment_of
from newsspider.parsing.story import Story, reasons_of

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
        run = run_of(crawler)
        self._plan, self._batches, self._counts, self._stories = (
            run.plan,
            run.batches,
            run.counts,
            run.stories,
        )
        self._files, self._supervisor = run.storage.files, run.supervisor

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not is_story(item):
            return item
        story = story_of(item)
        offer = self._stories.get(story)
        earlier, joined = offer.earlier, offer.joined
        if earlier:
            self._stories.met_again(offer, earlier, story.topics)
        if earlier and _is_same(earlier, story):
            self._settle(story, offer)
            self._stories.conclude(offer, Fate.KNOWN)
            raise DropItem("unchanged")
        draft = Draft(story, joined.page.images, joined.digest) if joined else Draft(story)
        draft.announce = self._is_news(story, offer.lease.entry)
        draft.corrects, draft.is_edit = offer.corrects, bool(offer.is_edit)
        is_new = await self._batches.save(draft)
        self._settle(story, offer)
        if earlier and earlier.text_path.casefold() != story.text_path.casefold():
            await self._supervisor.on_files(self._files.delete, earlier.text_path)
        ItemAdapter(item).update(reasons_of(story, str), group=story.group, original=story.original)
        self._stories.conclude(offer, Fate.SAVED if is_new else Fate.UPDATED if earlier else Fate.KNOWN)
        if gained := max(0, len(story.images) - len(earlier.images if earlier else ())):
            self._counts.add(story.url, Fate.PICTURE, times=gained)
        if not story.complete:
            self._counts.note("incomplete")
        return item

    def _settle(self, story: Story, offer: Offer) -> None:
        if offer.replaces and offer.replaces.is_stale:
            self._batches.write(Settle(story.id))

    def _is_news(self, story: Story, entry: Entry) -> bool:
        """Under `watch`: it turned up on a known list, or was published since its source was added."""
        source = self._plan.sources.get(entry.source or 0)
        is_new_on_a_list = entry.lead.news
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
