"""When alerts are due. The waits scale with the settings of `watch`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple, Self
from zoneinfo import ZoneInfo

from newsspider.errors import BadInput
from newsspider.library.alerts.channels import Channel
from newsspider.text.times import WEEKDAYS

# No wait is longer, so one that seems to be comes from a clock that was set back.
LONGEST_WAIT = 3600


@dataclass(frozen=True, slots=True)
class Timing:
    """The figures in the comments are those of the default settings."""

    batch_seconds: float
    least: float
    most: float

    @classmethod
    def from_settings(cls, settings: Mapping[Any, Any]) -> Self:
        names = ("NEWS_ALERT_SECONDS", "NEWS_WATCH_MIN", "NEWS_WATCH_MAX")
        return cls(*(_seconds(name, settings[name]) for name in names))

    @property
    def tick(self) -> float:
        return min(max(min(self.batch_seconds, self.least) / 4, 0.25), 1)

    @property
    def gathering(self) -> float:
        """In which other sites fail too, or the stories come that a recovery frees: seven minutes."""
        return 3 * self.least + self.batch_seconds

    @property
    def memory(self) -> float:
        """Of what was told: a week."""
        return 28 * self.most

    @property
    def throttled(self) -> float:
        """A minute."""
        return self.least / 2

    @property
    def patience(self) -> float:
        """With a model's answer: nine minutes, so that with its batch an alert waits ten."""
        whole = min(max(5 * self.least, 30), 600)
        return max(whole - self.batch_seconds, whole / 2)

    def retry(self, failures: int) -> float:
        """Ten seconds, doubling up to ten minutes."""
        first = max(self.least / 12, 0.25)
        return min(first * 2 ** min(failures - 1, 20), max(5 * self.least, first))


def is_ahead(moment: float, now: float) -> bool:
    return now < moment <= now + LONGEST_WAIT


def _seconds(name: str, value: Any) -> float:
    try:
        if 0 <= (seconds := float(value)) < math.inf:
            return seconds
    except (TypeError, ValueError):
        pass
    raise BadInput(f"{name} must be a number of seconds, not {value!r}")


def local_time(instant: float, timezone: str) -> datetime:
    return datetime.fromtimestamp(instant, ZoneInfo(timezone))


def is_quiet(channel: Channel, now: float) -> bool:
    if not channel.quiet:
        return False
    (start, end), time = channel.quiet.split("-"), f"{local_time(now, channel.timezone):%H:%M}"
    return start <= time < end if start < end else not end <= time < start


class Round(NamedTuple):
    """A digest that comes again and again, by the names of a channel's fields."""

    time: str
    made_for: str
    made_at: str
    days: int
    most_days: int  # that a late one reaches back

    def day_due(self, channel: Channel, now: float) -> date | None:
        """The latest day whose hour has come, if its digest was not made. Missed ones share it."""
        if not (time := getattr(channel, self.time)):
            return None
        (weekday, _, hour), local = time.rpartition(" "), local_time(now, channel.timezone)
        latest = local.date() - timedelta(days=f"{local:%H:%M}" < hour)
        day = latest - timedelta(days=(latest.weekday() - WEEKDAYS.index(weekday)) % 7 if weekday else 0)
        # A later day than any time zone has was noted by a wrong clock.
        is_made = str(day) <= (getattr(channel, self.made_for) or "") <= str(latest + timedelta(days=2))
        return None if is_made else day


DAILY = Round("daily", "digest_day", "digest_at", days=1, most_days=7)
WEEKLY = Round("weekly", "weekly_day", "weekly_at", days=7, most_days=34)
