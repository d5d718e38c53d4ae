"""Readies the process for a terminal. `cli` imports this first, since loading Scrapy takes a while."""

import atexit
import codecs
import gc
import io
import json
import sys
from types import TracebackType

_ESCAPING = "newsspider.escape"


def _escape(error: UnicodeError) -> tuple[str, int]:
    """What the terminal's charset lacks is written as JSON would escape it."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return json.dumps(error.object[error.start : error.end])[1:-1], error.end


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Ctrl-C is no fault, even where an import that it broke reports it as one."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, KeyboardInterrupt):
        cause = cause.__cause__ or cause.__context__
    if cause is None:
        _report_fault(kind, error, trace)


# Loading makes many objects and no garbage. Searching them, as they come and again at the exit, is wasted.
gc.set_threshold(20_000)
atexit.register(gc.freeze)
codecs.register_error(_ESCAPING, _escape)
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors=_ESCAPING)
_report_fault, sys.excepthook = sys.excepthook, _report
