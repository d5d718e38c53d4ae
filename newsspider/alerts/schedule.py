"""When alerts are due. The waits scale with the settings of `watch`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

from newsspider.errors import BadInput
from newsspider.library.alerts.channels import Channel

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


def day_due(channel: Channel, now: float) -> date | None:
    """The latest day whose hour has come, if its digest was not made. Days that were missed share one."""
    if not channel.daily:
        return None
    local = local_time(now, channel.timezone)
    day = local.date() - timedelta(days=f"{local:%H:%M}" < channel.daily)
    # A later day than any time zone has was noted by a wrong clock.
    is_made = day.isoformat() <= (channel.digest_day or "") <= (day + timedelta(days=2)).isoformat()
    return None if is_made else day
