"""A story's pictures, saved as their original bytes. A failure is recorded, and never costs the story."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.pipelines.images import ImagesPipeline

from newsspider.frontier.outcomes import Outcome
from newsspider.items import NewsItem
from newsspider.library.files import picture_files
from newsspider.library.files.stores import FolderStore
from newsspider.page.model import Picture
from newsspider.runtime.failures import Cause, Refused, Stopped, cause_of, cause_of_status
from newsspider.runtime.job import Job

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

MAX_BYTES = 20 * 2**20
ACCEPT = "image/jpeg,image/png,image/gif,image/*;q=0.8,*/*;q=0.5"


class _Forgetful(dict[bytes, Any]):
    """In place of the stock cache of results, which grows for as long as the crawl runs."""

    def __setitem__(self, key: bytes, value: Any) -> None:
        pass


class StoryImagesPipeline(ImagesPipeline):
    """Every hook gives a record of the picture, or of why there is none: the stock pipeline logs a
    traceback for each exception, and keeps it in memory with the picture's pixels."""

    def __init__(self, crawler: Crawler) -> None:
        self._job = Job.of(crawler)
        # The library's own store does the writing, since the stock ones can leave a torn file.
        super().__init__(self._job.storage.folder, crawler=crawler)
        self._store = self._job.storage.images

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:  # type: ignore[override]
        super().open_spider()
        self.spiderinfo.downloaded = _Forgetful()

    def get_media_requests(self, item: Any, info: Any) -> list[Request]:
        if not isinstance(item, NewsItem):
            return []
        headers = {"Referer": item.url, "Accept": ACCEPT}
        return [
            Request(url, NO_CALLBACK, headers=headers, meta={"download_maxsize": MAX_BYTES, "picture": url})
            for url in self._wanted(item)
        ]

    async def media_to_download(self, request: Request, info: Any, *, item: Any = None) -> Any:  # type: ignore[override]
        """None has it downloaded."""
        url, known = request.meta["picture"], _saved_before(item)
        offline = self._job.plan.rereads or not self._job.plan.arguments.images
        try:
            if url in known and await self._job.off_reactor(self._store.exists, known[url]["path"]):
                return known[url]
            if offline or isinstance(self._store, FolderStore):
                found = await self._job.off_reactor(picture_files.find, self._store, url)
                return found or ({"left_out": True} if offline else None)
        except Stopped:
            return {"stopped": True}
        return None

    async def media_downloaded(
        self, response: Response, request: Request, info: Any, *, item: Any = None
    ) -> Any:
        if response.status != 200:
            raise Refused(*cause_of_status(response.status))
        least = self.min_width, self.min_height
        url = request.meta["picture"]
        try:
            return await self._job.off_reactor(picture_files.save, self._store, url, response.body, least)
        except picture_files.BadPicture as problem:
            raise Refused(Outcome.SKIPPED, str(problem)) from None

    async def _check_media_to_download(self, request: Request, info: Any, item: Any) -> Any:
        try:
            response = await self.crawler.engine.download_async(request)
            return await self.media_downloaded(response, request, info, item=item)
        except Stopped:
            return {"stopped": True}
        except Exception as error:
            return {"cause": cause_of(error)}

    def item_completed(self, results: list[Any], item: Any, info: Any) -> Any:
        if not isinstance(item, NewsItem):
            return item
        places = {picture.url: picture for picture in item.case.whole.page.images}
        # A result may have been fetched for another spelling of the URL.
        for url, (succeeded, result) in zip(self._wanted(item), results, strict=True):
            result = result if succeeded else {"cause": cause_of(result.value)}
            if result.get("stopped"):
                raise Stopped
            if "path" in result:
                place = places.get(url) or Picture(url)
                item.images.append(result | {"url": url, "caption": place.caption, "line": place.line})
            elif "cause" in result:
                self._note_failure(item, url, result["cause"])
        return item

    def _wanted(self, item: NewsItem) -> list[str]:
        known = _saved_before(item)
        return [url for url in item.image_urls if self._job.plan.arguments.images or url in known]

    def _note_failure(self, item: NewsItem, url: str, cause: Cause) -> None:
        item.image_failures.append({"url": url, "error": cause.reason})
        item.case.visit.revisit |= cause.outcome == Outcome.FAILED
        self._job.count(item.url, Outcome.PICTURE_FAILED, cause.reason)


def _saved_before(item: NewsItem) -> dict[str, dict[str, Any]]:
    return {image["url"]: image for image in item.case.earlier.images} if item.case.earlier else {}
