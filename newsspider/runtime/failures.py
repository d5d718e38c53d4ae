"""Why a URL gave no page."""

from typing import NamedTuple

from scrapy import exceptions
from scrapy.exceptions import DropItem, IgnoreRequest

from newsspider.frontier.outcomes import Outcome
from newsspider.text.reasons import Reason, words_of

# Blocks and rate limits come and go, so they are no word on whether the page exists.
PASSING_STATUSES = (401, 403, 405, 406, 407, 408, 412, 418, 425, 429)
LONGEST_DETAIL = 500
_BY_TYPE = (
    (exceptions.CannotResolveHostError, Reason.NO_SUCH_HOST),
    (exceptions.DownloadConnectionRefusedError, Reason.CONNECTION_REFUSED),
    (exceptions.DownloadTimeoutError, Reason.TIMED_OUT),
    (exceptions.ResponseDataLossError, Reason.CUT_OFF),
)


class Cause(NamedTuple):
    outcome: Outcome
    reason: str
    detail: str | None = None


class Refused(IgnoreRequest):
    """The request is not made, or its answer not used."""

    def __init__(self, outcome: Outcome, reason: str, detail: str | None = None) -> None:
        super().__init__(words_of(reason))
        self.cause = Cause(outcome, reason, detail)


class Stopped(IgnoreRequest, DropItem):
    """The run is ending. The page stays in the frontier."""

    def __init__(self) -> None:
        super().__init__("the run is ending")


def cause_of_status(status: int) -> Cause:
    is_passing = status >= 500 or status in PASSING_STATUSES
    return Cause(Outcome.FAILED if is_passing else Outcome.DEAD, Reason.HTTP.of(status))


def cause_of(error: BaseException) -> Cause:
    if isinstance(error, Refused):
        return error.cause
    text = str(error)[:LONGEST_DETAIL]
    if (named := getattr(error, "reason", None)) in list(Reason):
        return Cause(Outcome.FAILED, str(named), text)
    # Scrapy's own middlewares give these two as a plain IgnoreRequest.
    is_too_large = "max size" in text or "DOWNLOAD_MAXSIZE" in text
    if is_too_large or isinstance(error, exceptions.DownloadCancelledError):
        return Cause(Outcome.SKIPPED, Reason.TOO_LARGE, text or None)
    if "max redirections" in text:
        return Cause(Outcome.DEAD, Reason.TOO_MANY_REDIRECTS)
    if isinstance(error, IgnoreRequest):
        return Cause(Outcome.SKIPPED, Reason.IGNORED, text)
    reason = next((reason for kind, reason in _BY_TYPE if isinstance(error, kind)), Reason.DOWNLOAD_FAILED)
    return Cause(Outcome.FAILED, reason, text)
