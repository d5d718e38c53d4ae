"""Writes each story as a .txt file."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from itemadapter import ItemAdapter

from newsspider.crawl.run import run_of
from newsspider.crawl.stories import Offer
from newsspider.items import is_story, story_of
from newsspider.library.files import story_files
from newsspider.parsing.story import Story

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class TextFilePipeline:
    def __init__(self, crawler: Crawler) -> None:
        run = run_of(crawler)
        self._storage, self._supervisor, self._stories = run.storage, run.supervisor, run.stories
        self._counts, self._keeps_versions = run.counts, run.plan.refresh is not None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if is_story(item):
            ItemAdapter(item)["text_path"] = story_files.path_for(story_of(item))
            story = story_of(item)
            if await self._supervisor.on_files(self._write, story, self._stories.get(story)):
                self._counts.note("text_files_rebuilt")
        return item

    def _write(self, story: Story, offer: Offer) -> bool:
        """True if the story was stored before and its file had gone."""
        storage, earlier = self._storage, offer.earlier
        was_missing = earlier is not None and not storage.files.exists(earlier.text_path)
        is_changed = earlier and (earlier.title, earlier.text) != (story.title, story.text)
        if earlier and is_changed and (self._keeps_versions or offer.is_edit) and not offer.corrects:
            story_files.write(storage, earlier, story_files.version_path_for(earlier))
        story_files.write(storage, story, story.text_path)
        return was_missing
