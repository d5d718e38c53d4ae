"""Template filters."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from jinja2 import pass_context

from newsspider.config.periods import Period
from newsspider.errors import NewsError
from newsspider.frontier.health import State
from newsspider.library.analysis.events import Report
from newsspider.text import display
from newsspider.text.display import file_size
from newsspider.text.translation import Phrase, Remark
from newsspider.urls import without_login
from newsspider.web.context import names, stories_zone, zone
from newsspider.web.language import t, translator

# A run's command, state and outcomes. The last are words already, but a board counts its rows.
_RUN_WORDS = {
    "news": Phrase("crawl"),
    "watch": Phrase("watch"),
    "boards": Phrase("boards"),
    "reparse": Phrase("reparse"),
    "running": Phrase("running"),
    "finished": Phrase("finished"),
    "limit": Phrase("reached its limit"),
    "stopped": Phrase("stopped"),
    "killed": Phrase("killed"),
    "board": Phrase("board rows"),
}
_HEALTH_WORDS = {
    State.NEW: Phrase("no answer yet"),
    State.OK: Phrase("healthy"),
    State.SILENT: Phrase("has fallen silent"),
    State.BEHIND: Phrase("falling behind"),
    State.QUIET: Phrase("quiet"),
    State.BLOCKED: Phrase("blocks us"),
    State.CAPTCHA: Phrase("asks for a captcha"),
    State.SHELL: Phrase("needs a browser"),
    State.MAINTENANCE: Phrase("under maintenance"),
    State.UNREACHABLE: Phrase("unreachable"),
    State.BROKEN: Phrase("gives bad pages"),
    State.FORBIDDEN: Phrase("forbids collecting"),
    State.NO_STORIES: Phrase("no stories found"),
    State.NO_ROWS: Phrase("no rows found"),
}


def wall_clock(published: str | None) -> str:
    return display.wall_clock(published, stories_zone(), zone()) or t("undated")


def span(period: Period) -> str:
    ends = (period.exact_since, period.since), (period.exact_until, period.until)
    return " – ".join(dict.fromkeys(f"{at:%Y-%m-%d %H:%M}" if at else str(day or "…") for at, day in ends))


def local_time(instant: float | str) -> str:
    seconds = datetime.fromisoformat(instant).timestamp() if isinstance(instant, str) else instant
    return display.minute(seconds, zone())


def duration(seconds: float) -> str:
    if seconds < 100:
        return t("{n} s", n=round(seconds))
    if seconds < 100 * 60:
        return t("{n} min", n=round(seconds / 60))
    if seconds < 48 * 3600:
        return t("{n:g} h", n=round(seconds / 3600, 1))
    return t("{n} days", n=round(seconds / 86_400))


def ago(instant: float) -> str:
    return t("{time} ago", time=duration(max(0, time.time() - instant)))


def from_now(instant: float) -> str:
    seconds = instant - time.time()
    return t("in {time}", time=duration(seconds)) if seconds >= 1 else t("now")


def reason(stored: str | None) -> str:
    return translator().reason(stored or "")


def run_word(stored: str) -> str:
    return t(_RUN_WORDS.get(stored, stored))


def health_word(state: str) -> str:
    return t(_HEALTH_WORDS[State(state)])


def site_name(site: str) -> str:
    return names()(site)


def byline(report: Report) -> str:
    return names().byline(report.site, report.credit)


def source_name(url: str) -> str:
    return names().of_source(url)


def is_web_address(url: str | None) -> bool:
    """Only these become links: a page may offer `javascript:` too."""
    return (url or "").lower().startswith(("http://", "https://"))


def explained(error: NewsError) -> str:
    return translator().error(error)


def said(remark: Remark) -> str:
    return t(remark.template, **remark.values)


def _for_each_request(function: Callable[[Any], str]) -> Callable[..., str]:
    """Jinja would otherwise filter a constant once, in the language of the first request."""
    return pass_context(lambda _, value: function(value))


_WORDED = (
    wall_clock,
    local_time,
    duration,
    ago,
    from_now,
    reason,
    run_word,
    health_word,
    explained,
    said,
    site_name,
    byline,
    source_name,
)
FILTERS: dict[str, Callable[..., object]] = {
    **{function.__name__: _for_each_request(function) for function in _WORDED},
    **{function.__name__: function for function in (span, file_size, without_login, is_web_address)},
    "number": "{:,}".format,
    "percent": "{:.1%}".format,
}
