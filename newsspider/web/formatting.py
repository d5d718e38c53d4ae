"""Template filters."""

from collections.abc import Callable
from datetime import datetime

from newsspider.web.language import t


def wall_clock(published: str | None) -> str:
    """As the page gave it."""
    return published[:16].replace("T", " ") if published else t("undated")


def local_time(instant: float | str) -> str:
    moment = datetime.fromisoformat(instant) if isinstance(instant, str) else datetime.fromtimestamp(instant)
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return t("{n} s", n=round(seconds))
    if seconds < 100 * 60:
        return t("{n} min", n=round(seconds / 60))
    if seconds < 48 * 3600:
        return t("{n:g} h", n=round(seconds / 3600, 1))
    return t("{n} days", n=round(seconds / 86_400))


def is_web_address(url: str | None) -> bool:
    """Only these become links: a page may offer `javascript:` too."""
    return (url or "").lower().startswith(("http://", "https://"))


FILTERS: dict[str, Callable[..., object]] = {
    "wall_clock": wall_clock,
    "local_time": local_time,
    "duration": duration,
    "is_web_address": is_web_address,
    "number": "{:,}".format,
}
