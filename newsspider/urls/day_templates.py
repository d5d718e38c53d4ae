"""Addresses with a gap for the day, such as `/html/{date:%Y-%m/%d}/`."""

import re
from collections.abc import Callable
from datetime import date

from newsspider.errors import BadInput

DATE = re.compile(r"\{date(?::([^{}]*))?\}")
MOST_DAYS = 10_000

_FIELDS: dict[str, Callable[[date], str]] = {
    "%Y": lambda day: f"{day.year}",
    "%y": lambda day: f"{day.year % 100:02}",
    "%m": lambda day: f"{day.month:02}",
    "%d": lambda day: f"{day.day:02}",
    "%-m": lambda day: f"{day.month}",
    "%-d": lambda day: f"{day.day}",
}
_FIELD = re.compile("|".join(_FIELDS))
_FORMAT = re.compile(rf"(?:[/_.-]|[^\W_a-zA-Z])*+(?:(?:{_FIELD.pattern})(?:[/_.-]|[^\W_a-zA-Z])*+)++")
# Letters that no step in making an address changes.
_STAND_IN = "x9day{}yad9x"


def has_date(template: str) -> bool:
    return "{date" in template


def check_dates(template: str) -> None:
    formats = DATE.findall(template)
    if len(formats) != template.count("{date") or not all(map(_FORMAT.fullmatch, filter(None, formats))):
        raise BadInput(
            "{text} must write its date like {example}, with %Y, %y, %m, %d, %-m or %-d",
            text=repr(template[:200]),
            example="{date:%Y-%m/%d}",
        )


def on_day(template: str, day: date) -> str:
    def written(gap: re.Match[str]) -> str:
        return _FIELD.sub(lambda field: _FIELDS[field[0]](day), gap[1] or "%Y-%m-%d")

    return DATE.sub(written, template)


def days_of(since: date | None, until: date | None, today: date) -> list[date]:
    """Newest first, and none in the future. Without `since`, only the newest."""
    last = min(until or today, today)
    first = min(since or last, last)
    return [date.fromordinal(day) for day in range(last.toordinal(), first.toordinal() - 1, -1)[:MOST_DAYS]]


def keeping_dates(change: Callable[[str], str | None], template: str) -> str | None:
    """What `change` makes of an address, with its gaps left as they are."""
    gaps = [gap[0] for gap in DATE.finditer(template)]
    for number, gap in enumerate(gaps):
        template = template.replace(gap, _STAND_IN.format(number), 1)
    changed = change(template)
    for number, gap in enumerate(gaps):
        changed = changed and changed.replace(_STAND_IN.format(number), gap)
    return changed
