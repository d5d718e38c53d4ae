"""Channels: where alerts go. A function that changes them runs inside `Database.writing`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Row, func, select

from newsspider.errors import BadInput, LibraryError
from newsspider.library.alerts.schema import alert_channels, alert_follow_ups, alert_messages, alert_outbox
from newsspider.library.database import Database, clock
from newsspider.library.time_zone import zone_of
from newsspider.library.vault import seal, unseal
from newsspider.text.ids import id_of, key_of

TELLS = ("stories", "spread", "changes", "health")
# A robot's address, also behind a relay.
_ROBOTS = {
    "wecom": r"//qyapi\.weixin\.qq\.com/|/cgi-bin/webhook/send\?",
    "dingtalk": r"//oapi\.dingtalk\.com/|/robot/send\?access_token=",
    "feishu": r"/open-apis/bot/v2/hook/",
}
# Longer than any sending. It frees the lock of a machine that vanished or froze.
_MOST_SECONDS = 180


@dataclass(frozen=True, slots=True)
class Channel:
    name: str
    kind: str
    # Whoever knows a robot's address can write to its group: never show these two.
    # The address is empty without the key that sealed it.
    url: str = field(repr=False)
    secret: str | None = field(repr=False)
    topics: list[str]
    tell: list[str]
    sites: int
    within: float
    quiet: str | None
    daily: str | None
    weekly: str | None
    timezone: str  # the library's, unless it was given its own
    language: str
    number: int = 0
    added_at: float = 0
    holds: bool = False
    digest_day: str | None = None
    digest_at: float | None = None
    weekly_day: str | None = None
    weekly_at: float | None = None
    troubled: list[str] = field(default_factory=list)
    gaps_told_at: float | None = None
    tried_at: list[float] = field(default_factory=list)
    wait_until: float = 0
    aside_until: float = 0


def robot_at(url: str) -> str | None:
    """The kind that this address can only be."""
    return next((kind for kind, form in _ROBOTS.items() if re.match(f"https?:.*(?:{form})", url, re.I)), None)


def all_channels(connection: Connection) -> list[Channel]:
    rows = connection.execute(select(alert_channels).order_by(alert_channels.c.number))
    return [_opened(connection, row) for row in rows]


def health_listeners(connection: Connection) -> list[Channel]:
    """Those that ask for it, or else all that get stories. Of those that share an address, the first."""
    every = all_channels(connection)
    asking = [c for c in every if "health" in c.tell] or [c for c in every if "stories" in c.tell]
    return list({channel.url: channel for channel in reversed(asking) if channel.url}.values())


def find(connection: Connection, name: str) -> Channel:
    for channel in all_channels(connection):
        if channel.name == name:
            return channel
    raise BadInput("no alert is called {name}", name=name)


def current(connection: Connection, channel: Channel) -> Channel | None:
    """As it is now; None if it was removed."""
    row = connection.execute(select(alert_channels).filter_by(number=channel.number)).first()
    return _opened(connection, row) if row else None


def sealed(connection: Connection, url: str, secret: str | None) -> dict[str, str | None]:
    return {"url": seal(connection, url), "secret": secret and seal(connection, secret)}


def _opened(connection: Connection, row: Row[Any]) -> Channel:
    url, secret = unseal(connection, row.url) or "", row.secret and unseal(connection, row.secret)
    zone = row.timezone or zone_of(connection).key
    return replace(Channel(**row._asdict()), url=url, secret=secret, timezone=zone)


def save(connection: Connection, name: str, was: str | None = None, **values: Any) -> bool:
    """True if it is new. `was` is its name until now.

    One that is changed keeps its waiting messages, and tries them at once.
    """
    values |= {"wait_until": 0, "aside_until": 0, **sealed(connection, values["url"], values["secret"])}
    known = next((channel for channel in all_channels(connection) if channel.name == (was or name)), None)
    if known is None:
        fresh = {"name": name, "added_at": clock(connection), "troubled": [], "tried_at": []}
        connection.execute(alert_channels.insert(), values | fresh)
        return True
    if known.daily and values["daily"]:
        del values["digest_day"]
    # On another weekday it starts afresh, but none is sent twice in a day.
    if known.weekly == values["weekly"] or (known.weekly_day or "") > values["weekly_day"]:
        del values["weekly_day"]
    update(connection, known, name=name, **values)
    return False


def update(connection: Connection, channel: Channel, **values: Any) -> None:
    connection.execute(alert_channels.update().filter_by(number=channel.number).values(**values))


def remove(connection: Connection, name: str) -> None:
    number = find(connection, name).number
    connection.execute(alert_channels.delete().filter_by(number=number))
    for table in (alert_outbox, alert_follow_ups, alert_messages):
        connection.execute(table.delete().filter_by(channel=number))


@contextmanager
def sender_lock(database: Database, address: str) -> Iterator[bool]:
    """Says whether it was free. It ends with its process, so a restart after a kill need not wait."""
    if database.file:
        with _file_lock(database.file.parent / ".work" / "senders" / id_of(address)) as was_free:
            yield was_free
        return
    with database.writing(alone=False) as connection:
        timeout = func.set_config("idle_in_transaction_session_timeout", f"{_MOST_SECONDS}s", True)
        yield connection.execute(select(func.pg_try_advisory_xact_lock(key_of(address)), timeout)).one()[0]


@contextmanager
def _file_lock(path: Path) -> Iterator[bool]:
    lock = FileLock(path, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        pass
    except OSError as error:
        raise LibraryError(f"cannot lock {path}: {error.strerror}") from None
    try:
        yield lock.is_locked
    finally:
        lock.release()
