"""The day of a timestamp that a program wrote, as feeds, sitemaps and JSON have them."""

import re
from datetime import date, timedelta
from email.utils import parsedate_tz

_YEAR_FIRST = re.compile(
    r"\s*((?:19|20)\d\d)(?:[-/.年](\d\d?)[-/.月](\d\d?)|(\d\d)(\d\d)(?:\d{4}|\d{6})?$)", re.ASCII
)
_EPOCH = re.compile(r"(?:/Date\()?(1\d{9})(?:\d{3})?(?!\d)", re.ASCII)
# Lists that count in seconds are mostly Chinese; elsewhere the day may be one off, which callers allow for.
_BEIJING = timedelta(hours=8)
_EARLIEST = date(1971, 1, 1)  # Earlier ones stand for "not set".


def stamped_day(stamp: object) -> date | None:
    """The day on the writer's own clock, from ISO 8601, RFC 822, or seconds or milliseconds since 1970."""
    text = str(stamp)[:64] if isinstance(stamp, str | int | float) else ""
    if not text:
        return None
    if found := _EPOCH.match(text):
        return date(1970, 1, 1) + (timedelta(seconds=int(found[1])) + _BEIJING)
    try:
        if found := _YEAR_FIRST.match(text):
            day = date(*map(int, filter(None, found.groups())))
        elif fields := parsedate_tz(text):
            day = date(*fields[:3])
        else:
            return None
    except (ValueError, OverflowError, IndexError):
        return None
    return day if day >= _EARLIEST else None
