"""Writes each story as a .txt file."""

from __future__ import annotations

from typing import Any

from newsspider.items import NewsItem
from newsspider.library.files import story_files
from newsspider.runtime.component import JobComponent


class TextFilePipeline(JobComponent):
    async def process_item(self, item: Any) -> Any:
        if isinstance(item, NewsItem):
            item.text_path = story_files.path_for(item)
            was_missing = await self._job.off_reactor(self._write, item)
            self._job.tally.rebuilt += was_missing
        return item

    def _write(self, item: NewsItem) -> bool:
        """True if the story was stored before and its file had gone."""
        storage, earlier = self._job.storage, item.case.earlier
        was_missing = earlier is not None and not storage.files.exists(earlier.text_path)
        if earlier and self._job.plan.refresh and (earlier.title, earlier.text) != (item.title, item.text):
            story_files.write(storage, earlier, story_files.version_path_for(earlier))
        story_files.write(storage, item, item.text_path)
        if earlier and earlier.text_path.casefold() != item.text_path.casefold():
            storage.files.delete(earlier.text_path)
        return was_missing
