"""Durations as people write them."""

import re
from datetime import UTC, timedelta

from newsspider.errors import BadInput
from newsspider.text.characters import fold

_UNIT_NAMES = {
    timedelta(seconds=1): "s sec secs second seconds 秒 秒钟",
    timedelta(minutes=1): "m min mins minute minutes 分 分钟",
    timedelta(hours=1): "h hr hrs hour hours 小时 个小时",
    timedelta(days=1): "d day days 天",
    timedelta(weeks=1): "w week weeks 周 星期 个星期",
    timedelta(days=30): "mo month months 个月",
    timedelta(days=365): "y year years",
}
_UNITS = {name: unit for unit, names in _UNIT_NAMES.items() for name in names.split()}
_DURATION = re.compile(r"(?:last |最?近|过去)?(\d{1,9}(?:\.\d{1,9})?) ?(\D+?)(?: ago|前|内)?")
_LONGEST = timedelta(days=365_000)


def parse_duration(text: str) -> timedelta:
    duration = find_duration(tidy(text))
    if duration is None:
        raise BadInput("{text!r} is not a duration; write it like 90m, 24h, 2d or 1w", text=text)
    return duration[0]


def duration_text(seconds: float) -> str:
    """As `parse_duration` reads it."""
    units = {"d": 86_400, "h": 3600, "m": 60}
    unit = next((unit for unit in units if seconds % units[unit] == 0), "s")
    return f"{seconds / units.get(unit, 1):g}{unit}"


def retry_after(header: str, now: float) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    from email.utils import parsedate_to_datetime

    if header.strip().isdecimal():
        return float(header)
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now


def tidy(text: str) -> str:
    return " ".join(fold(text).split())


def find_duration(text: str) -> tuple[timedelta, timedelta] | None:
    """Its length, and the unit that it is given in."""
    found = _DURATION.fullmatch(text)
    if not found or found[2] not in _UNITS:
        return None
    unit = _UNITS[found[2]]
    return min(float(found[1]), _LONGEST / unit) * unit, unit
