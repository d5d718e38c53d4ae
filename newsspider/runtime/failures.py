"""Why a URL gave no page, in the few words that are counted and shown."""

from typing import NamedTuple

from scrapy import exceptions
from scrapy.exceptions import DropItem, IgnoreRequest

from newsspider.frontier.outcomes import Outcome

BAD_CERTIFICATE = "certificate not trusted (DOWNLOAD_VERIFY_CERTIFICATES=False accepts it)"
# Blocks and rate limits come and go, so they are tried again.
PASSING_STATUSES = (401, 403, 407, 408, 412, 425, 429)
_BY_TYPE = (
    (exceptions.CannotResolveHostError, "host name not found"),
    (exceptions.DownloadConnectionRefusedError, "connection refused"),
    (exceptions.DownloadTimeoutError, "timed out"),
    (exceptions.ResponseDataLossError, "cut off"),
)


class Cause(NamedTuple):
    outcome: Outcome
    reason: str
    detail: str | None = None


class Refused(IgnoreRequest):
    """The request is not made, or its answer not used."""

    def __init__(self, outcome: Outcome, reason: str, detail: str | None = None) -> None:
        super().__init__(reason)
        self.cause = Cause(outcome, reason, detail)


class Stopped(IgnoreRequest, DropItem):
    """The run is ending. The page stays in the frontier."""

    def __init__(self) -> None:
        super().__init__("the run is ending")


def cause_of_status(status: int) -> Cause:
    is_passing = status >= 500 or status in PASSING_STATUSES
    return Cause(Outcome.FAILED if is_passing else Outcome.DEAD, f"HTTP {status}")


def cause_of(error: BaseException) -> Cause:
    if isinstance(error, Refused):
        return error.cause
    text = str(error)[:500]
    if (
        "max size" in text
        or "DOWNLOAD_MAXSIZE" in text
        or isinstance(error, exceptions.DownloadCancelledError)
    ):
        return Cause(Outcome.SKIPPED, "too large", text or None)
    if "max redirections" in text:
        return Cause(Outcome.DEAD, "too many redirects")
    if is_certificate_error(error):
        return Cause(Outcome.FAILED, BAD_CERTIFICATE, text)
    if isinstance(error, IgnoreRequest):
        return Cause(Outcome.SKIPPED, "ignored by a middleware", text)
    reason = next((reason for kind, reason in _BY_TYPE if isinstance(error, kind)), "download failed")
    return Cause(Outcome.FAILED, reason, text)


def is_certificate_error(error: BaseException) -> bool:
    nested = getattr(error.__cause__, "reasons", ())
    text = " ".join([repr(error), *(repr(failure.value) for failure in nested)]).lower()
    return "certificate verify" in text or "verificationerror" in text or "certificateerror" in text
