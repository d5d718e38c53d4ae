"""Channels: where alerts go. A function that changes them runs inside `Database.writing`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Row, func, select

from newsspider.errors import BadInput, LibraryError
from newsspider.library.alerts.schema import alert_channels, alert_messages, alert_outbox
from newsspider.library.database import Database, clock
from newsspider.library.vault import seal, unseal
from newsspider.text.ids import id_of, key_of

# Longer than any sending. It frees the lock of a machine that vanished or froze.
_MOST_SECONDS = 180


@dataclass(frozen=True, slots=True)
class Channel:
    number: int
    name: str
    kind: str
    # Whoever knows a robot's address can write to its group: never show these two.
    # The address is empty without the key that sealed it.
    url: str = field(repr=False)
    secret: str | None = field(repr=False)
    topic: str | None
    daily: str | None
    timezone: str | None
    language: str
    added_at: float
    digest_day: str | None
    digest_at: float | None
    troubled: list[str]
    tried_at: list[float]
    wait_until: float
    aside_until: float


def all_channels(connection: Connection) -> list[Channel]:
    rows = connection.execute(select(alert_channels).order_by(alert_channels.c.number))
    return [_opened(connection, row) for row in rows]


def health_listeners(connection: Connection) -> list[Channel]:
    """Of the channels that share an address, the first tells it. A digest has its own part on health."""
    return list({c.url: c for c in reversed(all_channels(connection)) if not c.daily}.values())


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
    return replace(Channel(**row._asdict()), url=url, secret=secret)


def save(connection: Connection, name: str, **values: Any) -> bool:
    """True if it is new. One that is changed keeps its waiting messages, and tries them at once."""
    values |= {"wait_until": 0, "aside_until": 0, **sealed(connection, values["url"], values["secret"])}
    known = next((channel for channel in all_channels(connection) if channel.name == name), None)
    if known is None:
        fresh = {"name": name, "added_at": clock(connection), "troubled": [], "tried_at": []}
        connection.execute(alert_channels.insert(), values | fresh)
        return True
    if known.daily and values["daily"]:
        del values["digest_day"]
    update(connection, known, **values)
    return False


def update(connection: Connection, channel: Channel, **values: Any) -> None:
    connection.execute(alert_channels.update().filter_by(number=channel.number).values(**values))


def remove(connection: Connection, name: str) -> None:
    number = find(connection, name).number
    connection.execute(alert_channels.delete().filter_by(number=number))
    for table in (alert_outbox, alert_messages):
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
