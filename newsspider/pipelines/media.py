"""What the pipelines of a story's pictures and attachments share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from newsspider.crawl.failures import Refused, Stopped, cause_of
from newsspider.crawl.run import run_of
from newsspider.crawl.scrapy_internals import RecordingMedia
from newsspider.frontier.answers import Cause, Fate, Receipt, cause_of_status
from newsspider.library.files.stores import FolderStore, Store
from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from collections.abc import Callable

    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response
    from twisted.python.failure import Failure

    from newsspider.parsing.story import Story

Record = dict[str, Any]


class StoryMedia(RecordingMedia):
    """Each hook gives a record of the file, or of why there is none."""

    _store: Store

    def __init__(self, crawler: Crawler) -> None:
        run = run_of(crawler)
        # The library's own store does the writing, since the stock ones can leave a torn file.
        super().__init__(run.storage.folder, crawler=crawler)  # type: ignore[arg-type]
        self._storage, self._plan = run.storage, run.plan
        self._stopper, self._supervisor = run.stopper, run.supervisor
        self._stories, self._requests, self._counts = run.stories, run.requests, run.counts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def media_failed(self, failure: Failure, request: Request, info: Any) -> Any:
        return {"stopped": True} if failure.check(Stopped) else {"cause": cause_of(failure.value)}  # type: ignore[arg-type]

    def _lacks(self, story: Story, what: Reason, cause: Cause) -> None:
        """Its page is tried again."""
        lack = Cause(cause.fate, what.of(cause.reason))
        self._stories.report(self._stories.get(story).lease, Receipt(lack=lack))

    async def _already_had(self, known: Record, find: Callable[[], Any], is_offline: bool) -> Record | None:
        """None has it downloaded. Searching a remote store would take as long as that."""
        try:
            if "path" in known and await self._supervisor.on_files(self._store.exists, known["path"]):
                return known
            if is_offline or isinstance(self._store, FolderStore):
                return await self._supervisor.on_files(find) or ({"left_out": True} if is_offline else None)
        except Stopped:
            return {"stopped": True}
        return None


def require_whole(response: Response) -> None:
    if response.status != 200:
        raise Refused(*cause_of_status(response.status))
    if "cut" in response.flags:
        raise Refused(Fate.FAILED, Reason.CUT_OFF)
