"""The connection to a library's database, on SQLite or PostgreSQL."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import (
    JSON,
    URL,
    ColumnElement,
    Connection,
    Engine,
    Row,
    Table,
    bindparam,
    create_engine,
    event,
    make_url,
    text,
)
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError

from newsspider.errors import BadInput, LibraryError
from newsspider.library.values import clean, clean_parameters, json_text
from newsspider.text.hashing import key_of

T = TypeVar("T")

SQLITE_FILE = "library.sqlite"
BUSY_SECONDS = 30
WRITER_LOCK = 0x6E657773


class DatabaseError(LibraryError):
    """`passing` says that the same work may succeed if it is tried again soon."""

    def __init__(self, message: str, passing: bool) -> None:
        super().__init__(message)
        self.passing = passing


class Database:
    """Hands out transactions, and turns the driver's errors into one readable line."""

    def __init__(self, folder: Path, url: str | None = None) -> None:
        address = _parse_url(url) if url else URL.create("sqlite", database=str(folder / SQLITE_FILE))
        self.file = Path(address.database or "") if address.get_backend_name() == "sqlite" else None
        self.name = str(self.file or address.set(query={}).render_as_string(hide_password=True))
        self.engine = _sqlite_engine(address) if self.file else _postgres_engine(address)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Never waits for a writer."""
        with self._errors(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, *, alone: bool = True) -> Iterator[Connection]:
        """One transaction. Writers take turns, so that what one has read stays true while it writes.

        Without `alone`, a writer on PostgreSQL takes no turn, and waits only for the rows that it changes.
        """
        with self._errors(), self.engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A machine that vanishes while it has locks must not keep them.
                connection.exec_driver_sql(
                    f"SELECT set_config('idle_in_transaction_session_timeout', '{BUSY_SECONDS}s', true)"
                    + f", pg_advisory_xact_lock({WRITER_LOCK})" * alone
                )
            yield connection

    def allow_readers_while_writing(self) -> None:
        if self.file:
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise DatabaseError(f"database {self.name}: {cause}", self._is_passing(error)) from error

    def _is_passing(self, error: DBAPIError) -> bool:
        if self.file:
            return getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
        # No state: no connection. 08, 57: connection lost or server restarting. 40: deadlock.
        state = getattr(error.orig, "sqlstate", None)
        return error.connection_invalidated or state is None or state[:2] in ("08", "40", "57")


def is_fault_of_data(error: BaseException) -> bool:
    """Whether the values being written are to blame, rather than the database or its disk."""
    cause = error.__cause__ if isinstance(error, DatabaseError) else error
    if not isinstance(cause, DBAPIError):
        return not isinstance(cause, (LibraryError, MemoryError))
    too_large = str(getattr(cause.orig, "sqlstate", "")).startswith("54")
    return too_large or isinstance(cause, (DataError, IntegrityError))


def lock(connection: Connection, names: Iterable[str]) -> bool:
    """Take these names' locks until the transaction ends. False if none was needed, as on SQLite."""
    keys = [] if connection.dialect.name == "sqlite" else sorted(map(key_of, names))
    if keys:
        statement = "SELECT pg_advisory_xact_lock(key) FROM unnest(CAST(%s AS bigint[])) AS key"
        connection.exec_driver_sql(statement, (keys,))
    return bool(keys)


def among(column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    return column.in_(bindparam(parameter, expanding=True))


def insert_rows(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """Much cheaper than `table.insert()`. The rows have the same keys, and hold no bytes."""
    if rows:
        _insert(connection, table, rows)


def insert_missing(
    connection: Connection, table: Table, rows: Sequence[dict[str, Any]], *returning: str
) -> list[Row[Any]]:
    """Like `insert_rows`, but rows that clash are left out. Gives these columns of the others."""
    ending = f"ON CONFLICT DO NOTHING RETURNING {', '.join(returning)}"
    return [row for some in chunks(rows) for row in _insert(connection, table, some, ending).all()]


def _insert(connection: Connection, table: Table, rows: Sequence[dict[str, Any]], ending: str = "") -> Any:
    names = ", ".join(f'"{name}"' for name in rows[0])
    start = f"INSERT INTO {table.name} ({names})"
    if connection.dialect.name != "sqlite":
        source = f"SELECT {names} FROM json_populate_recordset(NULL::{table.name}, CAST(%s AS json))"
        return connection.exec_driver_sql(f"{start} {source} {ending}", (json_text(rows),))
    writers = [(name, _json_or_null if isinstance(table.c[name].type, JSON) else clean) for name in rows[0]]
    values = [tuple([write(row[name]) for name, write in writers]) for row in rows]
    marks = f"({', '.join('?' * len(writers))})"
    if not ending:
        return connection.exec_driver_sql(f"{start} VALUES {marks}", values)
    statement = f"{start} VALUES {', '.join([marks] * len(rows))} {ending}"
    return connection.exec_driver_sql(statement, tuple(chain.from_iterable(values)))


def _json_or_null(value: Any) -> str | None:
    return None if value is None else json_text(value)


def replace_rows(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    """Insert whole rows, overwriting those with the same primary key."""
    if rows:
        connection.execute(_replacing(connection.dialect.name, table), rows)


@cache
def _replacing(dialect: str, table: Table) -> Any:
    insert = upsert(dialect, table)
    others = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=others)


def upsert(dialect: str, table: Table) -> Any:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if dialect == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def chunks(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Few enough for one statement's parameters."""
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk


def clock(connection: Connection) -> float:
    """The database's time, which is the same for every machine that uses it."""
    if connection.dialect.name == "sqlite":
        return time.time()
    return float(connection.scalar(text("SELECT extract(epoch FROM clock_timestamp())")))


def _parse_url(url: str) -> URL:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        raise BadInput("NEWS_DATABASE is not a URL such as postgresql://user:password@host/name") from None
    if address.drivername in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() not in ("postgresql", "sqlite"):
        raise BadInput(f"NEWS_DATABASE must be PostgreSQL or SQLite, not {address.drivername}")
    if address.get_backend_name() == "sqlite" and address.database in (None, "", ":memory:"):
        raise BadInput("NEWS_DATABASE names no SQLite file")
    return address


def _engine(address: URL, **options: Any) -> Engine:
    engine = create_engine(address, json_serializer=json_text, **options)
    clean_parameters(engine.dialect)
    return engine


def _sqlite_engine(address: URL) -> Engine:
    engine = _engine(address, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def tune(connection: Any, _: object) -> None:
        # With WAL, a power cut can undo the last commits but not damage the file; their pages are redone.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA cache_size = -32000")
        connection.execute("PRAGMA journal_size_limit = 67108864")

    return engine


def _postgres_engine(address: URL) -> Engine:
    options = {"connect_timeout": 10, "tcp_user_timeout": 20_000, "keepalives_idle": 10}
    try:
        return _engine(address, connect_args=options, pool_pre_ping=True)
    except ImportError as error:
        raise BadInput(f'PostgreSQL needs {error.name}: pip install ".[postgres]"') from None
