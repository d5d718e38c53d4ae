"""A story's pictures, saved as their original bytes. A failure is recorded, and never costs the story."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.pipelines.images import ImagesPipeline

from newsspider.crawl.failures import Refused, Stopped, cause_of
from newsspider.crawl.run import run_of
from newsspider.crawl.stories import Offer
from newsspider.frontier.answers import Fate
from newsspider.items import is_story, story_of
from newsspider.library.files import picture_files
from newsspider.page.model import Picture
from newsspider.parsing.story import Story
from newsspider.pipelines.media import StoryMedia, require_whole
from newsspider.text.reasons import Reason, words_of
from newsspider.urls import host_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.http import Response

MAX_BYTES = 20 * 2**20
ACCEPT = "image/jpeg,image/png,image/gif,image/*;q=0.8,*/*;q=0.5"
FORBIDDEN = 403
MOST_HOSTS_REMEMBERED = 1000
# Asking again would give the same.
_FINAL = (Reason.SMALL_PICTURE, Reason.TOO_MANY_PIXELS, Reason.TOO_LARGE, Reason.BY_RULE)


class StoryImagesPipeline(StoryMedia, ImagesPipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._store, self._tagger = self._storage.images, run_of(crawler).tagger
        # Decided once for each story, since the stored topics can change meanwhile.
        self._is_wanted: WeakKeyDictionary[Offer, bool] = WeakKeyDictionary()
        self._refuse_referer: set[str] = set()

    async def process_item(self, item: Any) -> Any:  # type: ignore[override]
        return (
            await super().process_item(item)
            if is_story(item) and self.get_media_requests(item, None)
            else item
        )

    def get_media_requests(self, item: Any, info: Any) -> list[Request]:
        if not is_story(item):
            return []
        story = story_of(item)
        known, is_wanted = self._saved_before(story), self.wants_pictures(story)
        return [self._request(story, url) for url in story.image_urls if is_wanted or url in known]

    def wants_pictures(self, story: Story) -> bool:
        """Under `watch`, if there are stored topics, only for a story that fits one."""
        offer = self._stories.get(story)
        if self._plan.arguments.images and offer not in self._is_wanted:
            self._is_wanted[offer] = self._tagger.is_wanted(story.title, offer.with_captions(story.text))
        return self._is_wanted.get(offer, False)

    def file_path(
        self, request: Request, response: Response | None = None, info: Any = None, *, item: Any = None
    ) -> str:
        """Named after its URL. The ending is that of the picture's real format, once there is a response."""
        return picture_files.path_for(
            request.meta.get("picture", request.url), response.body if response else None
        )

    async def media_to_download(self, request: Request, info: Any, *, item: Any = None) -> Any:  # type: ignore[override]
        url = request.meta.get("picture", request.url)
        path = self.file_path(request, info=info, item=item) if self._has_own_names else None
        return await self._already_had(
            self._saved_before(story_of(item)).get(url, {}),
            partial(picture_files.find, self._store, url, path),
            self._plan.rereads or not self._plan.arguments.images,
        )

    async def media_downloaded(
        self, response: Response, request: Request, info: Any, *, item: Any = None
    ) -> Any:
        if response.status == FORBIDDEN and "Referer" in request.headers:
            response = await self._without_referer(request)
        require_whole(response)
        path, least = self.file_path(request, response, info, item=item), (self.min_width, self.min_height)
        try:
            return await self._supervisor.on_files(
                picture_files.save, self._store, path, response.body, least
            )
        except picture_files.BadPicture as problem:
            raise Refused(Fate.SKIPPED, problem.reason) from None

    def item_completed(self, results: list[Any], item: Any, info: Any) -> Any:
        if not is_story(item):
            return item
        story, images, failures = story_of(item), [], []
        offer = self._stories.get(story)
        places = {picture.url: picture for picture in offer.joined.page.images} if offer.joined else {}
        # A result may have been fetched for another spelling of the URL.
        for request, (succeeded, result) in zip(self.get_media_requests(item, info), results, strict=True):
            url = request.meta.get("picture", request.url)
            result = result if succeeded else {"cause": cause_of(result.value)}
            if result.get("stopped"):
                raise Stopped
            if "path" in result:
                place = places.get(url) or Picture(url)
                images.append(
                    {"url": url} | result | {"url": url, "caption": place.caption, "line": place.line}
                )
            elif cause := result.get("cause"):
                failures.append({"url": url, "error": words_of(cause.reason)})
                self._counts.add(story.url, Fate.PICTURE_FAILED, cause.reason)
                if cause.reason not in _FINAL:
                    self._lacks(story, Reason.PICTURE_MISSING, cause)
        ItemAdapter(item).update(images=images, image_failures=failures)
        if failures and story.complete and not (images or story.text or story.videos or story.attachments):
            ItemAdapter(item).update(complete=False, incomplete_reason=words_of(Reason.EMPTY))
        return item

    @property
    def _has_own_names(self) -> bool:
        return type(self).file_path is not StoryImagesPipeline.file_path

    def _request(self, story: Story, url: str) -> Request:
        headers = {"Accept": ACCEPT}
        if host_of(url) not in self._refuse_referer and (
            referer := self._requests.referer(story.url, url, True)
        ):
            headers["Referer"] = referer
        meta = {"download_maxsize": MAX_BYTES, "picture": url, "allow_offsite": True}
        return Request(url, NO_CALLBACK, headers=headers, meta=meta)

    async def _without_referer(self, request: Request) -> Response:
        """Some hosts serve a picture only to a page that withholds its address."""
        meta = {"download_maxsize": MAX_BYTES, "allow_offsite": True}
        bare = Request(request.url, NO_CALLBACK, headers={"Accept": ACCEPT}, meta=meta)
        response = await self.crawler.engine.download_async(bare)
        if response.status == 200 and len(self._refuse_referer) < MOST_HOSTS_REMEMBERED:
            self._refuse_referer.add(host_of(request.url))
        return response

    def _saved_before(self, story: Story) -> dict[str, dict[str, Any]]:
        earlier = self._stories.get(story).earlier
        return {image["url"]: image for image in earlier.images} if earlier else {}
