"""The library's one time zone: that of `today`, of schedules and of shown times.

Stories' days and times follow it only once it is chosen, since a server that merely keeps UTC must not move
Chinese mornings to the day before.
"""

from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from newsspider.errors import BadInput
from newsspider.library.database import Database, chunks, insert_missing, lock, replace_rows
from newsspider.library.schema import properties, stories
from newsspider.text.display import story_day
from newsspider.text.durations import tidy

SETTING = "NEWS_TIMEZONE"
# What it started with, which counts until one is chosen.
_FIRST = "first time zone"
_STORED = select(properties).where(properties.c.name.in_((SETTING, _FIRST)))


def zone_of(connection: Connection) -> ZoneInfo:
    """Its `key` is its name. Ask each time: it can change while `watch` runs."""
    stored = {row.name: row.value for row in connection.execute(_STORED)}
    name = connection.get_execution_options().get(SETTING) or stored.get(SETTING) or stored.get(_FIRST)
    return ZoneInfo(name or _machines())


def now_of(connection: Connection) -> datetime:
    return datetime.now(zone_of(connection))


def chosen_zone(connection: Connection) -> ZoneInfo | None:
    """That of the stored days."""
    stored = {row.name: row.value for row in connection.execute(_STORED)}
    return ZoneInfo(stored[SETTING]) if SETTING in stored else None


def hold_zone(connection: Connection) -> ZoneInfo | None:
    """For a writer of stories: no other is chosen until its transaction ends."""
    lock(connection, [SETTING], shared=True)
    return chosen_zone(connection)


def start(connection: Connection, name: str | None = None) -> None:
    """Gives a library that has no zone this one, or else the machine's."""
    insert_missing(connection, properties, [{"name": _FIRST, "value": name or _machines()}], "name")


def choose(database: Database, zone: ZoneInfo) -> None:
    """In a library that cannot be changed, it holds until the library is closed, and moves no story."""
    if database.read_only:
        database.engine.update_execution_options(**{SETTING: zone.key})
        return
    with database.reading() as connection:
        if str(chosen_zone(connection)) == zone.key:
            return
    with database.writing() as connection:
        lock(connection, [SETTING])
        replace_rows(connection, properties, [{"name": SETTING, "value": zone.key}])
        _set_days(connection, zone)


def _set_days(connection: Connection, zone: ZoneInfo) -> None:
    moved = defaultdict(list)
    for number, published, stored in connection.execute(select(*stories.c["number", "published", "day"])):
        if (day := story_day(published, zone)) != stored:
            moved[day].append(number)
    for day, numbers in moved.items():
        for some in chunks(numbers):
            connection.execute(stories.update().where(stories.c.number.in_(some)).values(day=day))


def named(typed: str) -> ZoneInfo:
    if name := names().get(tidy(typed).replace(" ", "_")):
        return ZoneInfo(name)
    raise BadInput("{zone} is not a time zone like Asia/Shanghai", zone=typed[:40])


@cache
def names() -> dict[str, str]:
    """By their lower case. They are those of `tzdata`, so a library's zone is known on every machine."""
    return {name.lower(): name for name in (files("tzdata") / "zones").read_text("ascii").split()}


def _machines() -> str:
    """TZ may be a rule such as CST-8, which has no name. Then it is a zone with the same offset."""
    from tzlocal import reload_localzone

    now, likely = datetime.now().astimezone(), []
    with suppress(LookupError, ValueError, OSError):
        likely.append(str(reload_localzone()).replace("Etc/UTC", "UTC"))
    likely.append(f"Etc/GMT{-round((now.utcoffset() or timedelta()) / timedelta(hours=1)):+}")
    known = (name for name in (*likely, *names().values()) if name.lower() in names())
    return next(
        (name for name in known if now.astimezone(ZoneInfo(name)).utcoffset() == now.utcoffset()), "UTC"
    )
