"""When a daily channel's digest is due."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from newsspider.library.alerts.channels import Channel


def local_time(instant: float, timezone: str | None) -> datetime:
    return datetime.fromtimestamp(instant).astimezone(ZoneInfo(timezone) if timezone else None)


def day_due(channel: Channel, now: float) -> date | None:
    """The latest day whose hour has come, if its digest was not made. Days that were missed share one."""
    if not channel.daily:
        return None
    local = local_time(now, channel.timezone)
    day = local.date() - timedelta(days=f"{local:%H:%M}" < channel.daily)
    return day if day.isoformat() > (channel.digest_day or "") else None
