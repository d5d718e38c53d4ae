"""A story's PDF and Office files, and their text. A failure is recorded, and never costs the story."""

from __future__ import annotations

import asyncio
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.pipelines.files import FilesPipeline

from newsspider.crawl.failures import Cause, Refused, Stopped, cause_of
from newsspider.frontier.answers import Fate
from newsspider.items import is_story, story_of
from newsspider.library.files import attachment_files
from newsspider.parsing.attachment_text import READERS, TextReading
from newsspider.parsing.story import Story
from newsspider.pipelines.media import StoryMedia, require_whole
from newsspider.text.reasons import Reason, words_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

MAX_BYTES = 30 * 2**20
DOWNLOAD_SECONDS = 120
# These bound the files that are in memory.
STORIES_AT_ONCE, READINGS_AT_ONCE = 16, 2
# Asking again would give the same.
_FINAL = (Reason.TOO_LARGE, Reason.PRIVATE, Reason.BY_RULE)


class AttachmentsPipeline(StoryMedia, FilesPipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._store = self._storage.files
        self._is_wanted, self._is_offline = self._plan.arguments.attachments, self._plan.rereads
        self._fetching, self._reading = (
            asyncio.Semaphore(STORIES_AT_ONCE),
            asyncio.Semaphore(READINGS_AT_ONCE),
        )

    async def process_item(self, item: Any) -> Any:  # type: ignore[override]
        if not is_story(item) or not (story := story_of(item)).attachments:
            return item
        earlier = self._stories.get(story).earlier
        known = {one["url"]: one for one in earlier.attachments} if earlier else {}
        ItemAdapter(item)["attachments"] = [known.get(one["url"], {}) | one for one in story.attachments]
        for one in story_of(item).attachments if self._is_offline else ():  # A reparse reads them again too.
            if "path" in one and await self._supervisor.on_files(self._store.exists, one["path"]):
                one.pop("text_error", None)
                one.update(await self._text_of(one["path"]))
        if not self._is_wanted:
            self._counts.note("attachments_left", sum(one["url"] not in known for one in story.attachments))
            return item
        async with self._fetching:
            item = await super().process_item(item)
        for one in story_of(item).attachments:
            if "path" in one and "text" not in one:
                one.update(await self._text_of(one["path"]))
                self._counts.note("attachments_saved")
        return item

    def get_media_requests(self, item: Any, info: Any) -> list[Request]:
        story = story_of(item)
        return [self._request(story, one) for one in story.attachments[: attachment_files.MOST_SAVED]]

    def file_path(
        self, request: Request, response: Response | None = None, info: Any = None, *, item: Any = None
    ) -> str:
        """Named after its URL. The ending is that of the file's real format, once there is a response."""
        extension = attachment_files.extension_of(response.body) if response else None
        return attachment_files.path_for(request.url, extension)

    async def media_to_download(self, request: Request, info: Any, *, item: Any = None) -> Any:  # type: ignore[override]
        find = partial(attachment_files.find, self._store, request.url)
        return await self._already_had(request.meta.get("attachment", {}), find, self._is_offline)

    async def media_downloaded(
        self, response: Response, request: Request, info: Any, *, item: Any = None
    ) -> Any:
        require_whole(response)
        if not attachment_files.extension_of(response.body):
            raise Refused(Fate.SKIPPED, Reason.NOT_A_DOCUMENT)
        path = self.file_path(request, response, info, item=item)
        return await self._supervisor.on_files(attachment_files.save, self._store, path, response.body)

    def item_completed(self, results: list[Any], item: Any, info: Any) -> Any:
        story = story_of(item)
        entries = list(story.attachments)
        for position, (succeeded, result) in enumerate(results):
            result = result if succeeded else {"cause": cause_of(result.value)}
            link = {"url": entries[position]["url"], "name": entries[position].get("name", "")}
            if result.get("stopped"):
                raise Stopped
            if "path" in result:
                entries[position] = link | result | link
            elif cause := result.get("cause"):
                entries[position] = link | {"error": words_of(cause.reason)}
                self._note_failure(story, cause)
        if rest := len(entries) - len(results):
            self._counts.note(
                f"attachments_failed/past the first {attachment_files.MOST_SAVED} of a story", rest
            )
        ItemAdapter(item)["attachments"] = entries
        return item

    def _request(self, story: Story, attachment: dict[str, Any]) -> Request:
        headers = {"Accept": "*/*"}
        if referer := self._requests.referer(story.url, attachment["url"], True):
            headers["Referer"] = referer
        meta = {"download_maxsize": MAX_BYTES, "download_timeout": DOWNLOAD_SECONDS, "allow_offsite": True}
        return Request(
            attachment["url"], NO_CALLBACK, headers=headers, meta=meta | {"attachment": attachment}
        )

    def _note_failure(self, story: Story, cause: Cause) -> None:
        self._counts.note(f"attachments_failed/{words_of(cause.reason)}")
        if cause.reason not in _FINAL:
            self._lacks(story, Reason.ATTACHMENT_MISSING, cause)

    async def _text_of(self, path: str) -> dict[str, str]:
        async with self._stopper.interruptible(), self._reading:
            content = await self._supervisor.on_files(self._load, path)
            if (extension := attachment_files.extension_of(content) or "") not in READERS:
                return {"text": ""}
            reading = TextReading(extension)
            try:
                return await asyncio.to_thread(reading.fields_of, content)
            finally:
                reading.stop()

    def _load(self, path: str) -> bytes:
        with closing(self._store.open(path)) as file:
            return file.read()
