"""Scrapy's private names, but for those of its HTTP client. They are why it is held to one minor version."""

from collections.abc import Callable
from typing import Any

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.downloadermiddlewares import cookies, redirect
from scrapy.http import Response
from scrapy.pipelines.media import MediaPipeline
from scrapy.utils.defer import ensure_awaitable
from twisted.python.failure import Failure


def wake(engine: ExecutionEngine) -> None:
    """There is no public way to say that a scheduler has work; the engine would look in five seconds."""
    if (slot := engine._slot) and not slot.closing:
        slot.nextcall.schedule()


def follow_requests(
    engine: ExecutionEngine, answered: Callable[[Request, Request | Response | Failure], Callable[[], None]]
) -> None:
    """`answered` gets what the downloader gave for a scheduled request. What it returns is called once the
    callback or errback has ended and their items have left the pipelines, for which no signal is sent."""
    handle = engine._handle_downloader_output

    def handle_and_tell(result: Any, request: Request) -> Any:
        def tell(outcome: Any) -> Any:
            done()
            return outcome

        done = answered(request, result)
        return handle(result, request).addBoth(tell)

    engine._handle_downloader_output = handle_and_tell  # type: ignore[method-assign]


def before_stopping(engine: ExecutionEngine, callback: Callable[[], None]) -> None:
    stop = engine.stop_async

    async def tell_and_stop() -> None:
        callback()
        await stop()

    engine.stop_async = tell_and_stop  # type: ignore[method-assign]


def use_suffix_list(split_domain: Any) -> None:
    cookies._split_domain = split_domain


class UnwarnedRedirects(redirect.RedirectMiddleware):
    """Knows whether there is a Referer middleware, and does not warn where there is none."""

    def _engine_started(self) -> None:
        from scrapy.spidermiddlewares.referer import RefererMiddleware

        self.has_referer_middleware = bool(self.crawler.get_spider_middleware(RefererMiddleware))
        if self.has_referer_middleware:
            super()._engine_started()


class _Forgetful(dict[bytes, Any]):
    def __setitem__(self, key: bytes, value: Any) -> None:
        pass


class RecordingMedia(MediaPipeline):
    """A media pipeline whose `media_failed` gives a record, and which follows redirects. The stock one logs a
    traceback for each failure, and keeps every result, with a failure's pixels, for as long as it runs."""

    def open_spider(self) -> None:  # type: ignore[override]
        super().open_spider()
        self.spiderinfo.downloaded = _Forgetful()

    async def _check_media_to_download(self, request: Request, info: Any, item: Any) -> Any:
        try:
            response = await self.crawler.engine.download_async(request)
            return await ensure_awaitable(self.media_downloaded(response, request, info, item=item))
        except Exception as error:
            return self.media_failed(Failure(error), request, info)
