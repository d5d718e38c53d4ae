"""The connection to a library's database, on SQLite or PostgreSQL."""

import math
import os
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import (
    JSON,
    URL,
    ColumnElement,
    Connection,
    Engine,
    NullPool,
    Row,
    Table,
    bindparam,
    create_engine,
    event,
    make_url,
    text,
)
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError, InvalidatePoolError

from newsspider.errors import BadInput, LibraryError
from newsspider.library.values import clean, clean_parameters, json_text
from newsspider.text.ids import key_of

T = TypeVar("T")

DATABASE_SETTINGS = ("NEWS_DATABASE", "NEWS_SECRET_KEY")
SQLITE_FILE = "library.sqlite"
BUSY_SECONDS = 30
# A connection that was used this recently is taken to be alive.
TRUSTED_SECONDS = 0.1
WRITER_LOCK = 0x6E657773
OLDEST_SQLITE = (3, 35)  # for RETURNING
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002")
_POSTGRES_IS_READ_ONLY = """
    SELECT current_setting('transaction_read_only') = 'on'
        OR NOT coalesce(has_table_privilege(to_regclass('properties'), 'INSERT'), true)
"""


class DatabaseError(LibraryError):
    def __init__(self, template: str, passing: bool, **values: object) -> None:
        super().__init__(template, **values)
        self.passing = passing


def damaged(name: str, cause: str) -> DatabaseError:
    return DatabaseError(
        "the database {name} is damaged ({cause}). Restore a backup. Copying a library's files while it is"
        " being written does this; `backup` does not",
        False,
        name=name,
        cause=cause,
    )


class Database:
    """Hands out transactions, and turns the driver's errors into one readable line."""

    def __init__(
        self, folder: Path, url: str | None = None, secret_key: str | None = None, *, read_only: bool = False
    ) -> None:
        address = _parse_url(url) if url else URL.create("sqlite", database=str(folder / SQLITE_FILE))
        self.file = Path(address.database or "") if address.get_backend_name() == "sqlite" else None
        self.name = str(self.file or address.set(query={}).render_as_string(hide_password=True))
        self.engine = (
            _sqlite_engine(address, self.file, read_only) if self.file else _postgres_engine(address)
        )
        self.engine.update_execution_options(secret_key=secret_key)  # For `vault`.
        if read_only:
            self.read_only = True
            self.engine.update_execution_options(postgresql_readonly=True)

    @cached_property
    def read_only(self) -> bool:
        if self.file:
            return _is_read_only(self.file)
        with self.reading() as connection:
            return bool(connection.exec_driver_sql(_POSTGRES_IS_READ_ONLY).scalar())

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Never waits for a writer."""
        with self._errors(), self.engine.connect() as connection:
            yield connection
            connection.commit()  # A rollback would have psycopg forget its prepared statements.

    @contextmanager
    def writing(self, *, alone: bool = True, patience: int | None = None) -> Iterator[Connection]:
        """One transaction. Writers take turns, so that what one has read stays true while it writes.

        Without `alone`, a writer on PostgreSQL takes no turn, and waits only for the rows that it changes.
        With `patience`, it gives up with a passing error after waiting that many seconds.
        """
        if self.read_only:
            raise LibraryError("the library is read-only: {name}", name=self.name)
        with self._errors(), self.engine.begin() as connection:
            if self.file:
                _begin_on_sqlite(connection, patience)
            else:
                # A machine that vanishes while it has locks must not keep them.
                connection.exec_driver_sql(
                    f"SELECT set_config('idle_in_transaction_session_timeout', '{BUSY_SECONDS}s', true)"
                    + f", set_config('lock_timeout', '{patience}s', true)" * bool(patience)
                    + f", pg_advisory_xact_lock({WRITER_LOCK})" * alone
                )
            yield connection

    @contextmanager
    def turn(self, name: str) -> Iterator[bool]:
        """For work of many transactions. Gives False if another has the turn; a death ends it at once."""
        if self.file:
            from filelock import FileLock, Timeout

            file = self.file.parent / ".work" / f"{name}.turn"
            file.parent.mkdir(exist_ok=True)
            try:
                held = FileLock(file).acquire(timeout=0)
            except Timeout:
                yield False
                return
            with held:
                try:
                    yield True
                finally:
                    with suppress(OSError):
                        file.unlink()
            return
        with self.reading() as connection:  # In a transaction, since PgBouncer keeps no session's locks.
            yield connection.exec_driver_sql(
                f"SELECT pg_try_advisory_xact_lock({key_of(f'turn {name}')});"
                " SET LOCAL idle_in_transaction_session_timeout = 0"
            ).scalar_one()

    def copy_to(self, folder: Path) -> "Database":
        """Of an SQLite database. A secret that is sealed in the copy is lost with it."""
        copy = Database(folder, secret_key=secrets.token_hex())
        copy.name = self.name
        with self.reading() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(copy.file),))
        return copy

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
            code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None)
            if str(code).startswith(_DAMAGE):
                raise damaged(self.name, cause) from error
            passing = self._is_passing(error)
            raise DatabaseError("database {name}: {cause}", passing, name=self.name, cause=cause) from error

    def _is_passing(self, error: DBAPIError) -> bool:
        if self.file:
            return getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY")
        # No state: no connection. 08, 57: connection lost or server restarting. 40: deadlock.
        # 55P03: out of patience.
        state = getattr(error.orig, "sqlstate", None)
        return (
            error.connection_invalidated or state in (None, "55P03") or str(state)[:2] in ("08", "40", "57")
        )


def _begin_on_sqlite(connection: Connection, patience: int | None) -> None:
    if patience:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {patience * 1000}")
    try:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    finally:
        if patience:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def is_fault_of_data(error: BaseException) -> bool:
    """Whether the values being written are to blame, rather than the database or its disk."""
    cause = error.__cause__ if isinstance(error, DatabaseError) else error
    if not isinstance(cause, DBAPIError):
        return not isinstance(cause, (LibraryError, MemoryError))
    too_large = str(getattr(cause.orig, "sqlstate", "")).startswith("54")
    return too_large or isinstance(cause, (DataError, IntegrityError))


def lock(connection: Connection, names: Iterable[str], *, shared: bool = False) -> bool:
    """Take these names' locks until the transaction ends. False if none was needed, as on SQLite."""
    keys = [] if connection.dialect.name == "sqlite" else sorted(map(key_of, names))
    if keys:
        statement = (
            f"SELECT pg_advisory_xact_lock{'_shared' * shared}(key) FROM unnest(CAST(%s AS bigint[])) AS key"
        )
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
        raise BadInput("NEWS_DATABASE must be PostgreSQL or SQLite, not {kind}", kind=address.drivername)
    if address.get_backend_name() == "sqlite" and address.database in (None, "", ":memory:"):
        raise BadInput("NEWS_DATABASE names no SQLite file")
    return address


def _engine(address: URL, **options: Any) -> Engine:
    engine = create_engine(address, json_serializer=json_text, **options)
    clean_parameters(engine.dialect)
    return engine


def _is_read_only(file: Path) -> bool:
    """SQLite keeps its journal beside the file, so the folder must be writable too."""
    return file.exists() and not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK))


def _connect_to_read(file: Path) -> sqlite3.Connection:
    """SQLite must be told not to make the journal's two files, where they are missing."""
    has_journal, has_its_index = (file.with_name(f"{file.name}-{end}").exists() for end in ("wal", "shm"))
    is_unindexed = has_journal and not has_its_index
    mode = "mode=ro" if has_journal else "immutable=1"
    if is_unindexed:
        mode += "&vfs=win32-none" if os.name == "nt" else "&vfs=unix-none"
    address = f"{file.resolve().as_uri()}?{mode}"
    connection = sqlite3.connect(address, timeout=BUSY_SECONDS, isolation_level=None, uri=True)
    if is_unindexed:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # The index is then made in memory.
    return connection


def _sqlite_engine(address: URL, file: Path, read_only: bool) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise LibraryError(
            "this Python has SQLite {found}, and {needed} or later is needed:"
            " use a newer Python, or set NEWS_DATABASE to a PostgreSQL database",
            found=".".join(map(str, sqlite3.sqlite_version_info)),
            needed=".".join(map(str, OLDEST_SQLITE)),
        )
    if read_only or _is_read_only(file):
        # A new connection each time, since the library's owner may have begun to write.
        return _engine(address, creator=lambda: _connect_to_read(file), poolclass=NullPool)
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
        engine = _engine(address, connect_args=options)
    except ImportError as error:
        raise BadInput('PostgreSQL needs {module}: pip install ".[postgres]"', module=error.name) from None

    @event.listens_for(engine, "connect", insert=True)
    def allow_for_a_pooler(connection: Any, _: object) -> None:
        """PgBouncer names a process of its own, and may give each transaction to another of the server's."""
        if connection.execute("SELECT pg_backend_pid()").fetchone()[0] != connection.info.backend_pid:
            connection.prepare_threshold = None
        connection.commit()

    @event.listens_for(engine, "checkin")
    def note_use(_: object, record: Any) -> None:
        record.info["used_at"] = time.monotonic()

    @event.listens_for(engine, "checkout")
    def replace_if_lost(connection: Any, record: Any, _: object) -> None:
        """Like `pool_pre_ping`, but a busy crawl is spared a round trip for each transaction."""
        if time.monotonic() - record.info.get("used_at", math.inf) > TRUSTED_SECONDS:
            try:
                engine.dialect.do_ping(connection)
            except engine.dialect.loaded_dbapi.Error as error:
                raise InvalidatePoolError from error

    return engine
