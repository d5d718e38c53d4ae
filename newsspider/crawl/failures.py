"""Why a URL gave no page."""

from time import time
from typing import Any

from scrapy import exceptions
from scrapy.exceptions import DropItem, IgnoreRequest

from newsspider.frontier.answers import Cause, Fate, NoPage
from newsspider.text.reasons import Reason, words_of

LONGEST_DETAIL = 500
_BY_TYPE = (
    (exceptions.CannotResolveHostError, Reason.NO_SUCH_HOST),
    (exceptions.DownloadConnectionRefusedError, Reason.CONNECTION_REFUSED),
    (exceptions.DownloadTimeoutError, Reason.TIMED_OUT),
    (exceptions.ResponseDataLossError, Reason.CUT_OFF),
)


class Refused(IgnoreRequest):
    """The request is not made, or its answer not used."""

    def __init__(self, fate: Fate, reason: str, detail: str | None = None, **known: Any) -> None:
        """`known` are further fields of its `NoPage`."""
        super().__init__(words_of(reason))
        self.cause, self._known = Cause(fate, reason, detail), known

    def answer(self, status: int | None = None) -> NoPage:
        known: dict[str, Any] = {"status": status} | self._known
        return NoPage(at=time(), cause=self.cause, **known)


class Stopped(IgnoreRequest, DropItem):
    """The run is ending. The page stays in the frontier."""

    def __init__(self) -> None:
        super().__init__("the run is ending")


def cause_of(error: BaseException) -> Cause:
    if isinstance(error, Refused):
        return error.cause
    text = str(error)[:LONGEST_DETAIL]
    if (named := getattr(error, "reason", None)) in list(Reason):
        return Cause(Fate.FAILED, str(named), text)
    # Scrapy's own middlewares give these two as a plain IgnoreRequest.
    is_too_large = "max size" in text or "DOWNLOAD_MAXSIZE" in text
    if is_too_large or isinstance(error, exceptions.DownloadCancelledError):
        return Cause(Fate.SKIPPED, Reason.TOO_LARGE, text or None)
    if "max redirections" in text:
        return Cause(Fate.DEAD, Reason.TOO_MANY_REDIRECTS)
    if isinstance(error, IgnoreRequest):
        return Cause(Fate.SKIPPED, Reason.IGNORED, text)
    reason = next((reason for kind, reason in _BY_TYPE if isinstance(error, kind)), Reason.DOWNLOAD_FAILED)
    return Cause(Fate.FAILED, reason, text)
