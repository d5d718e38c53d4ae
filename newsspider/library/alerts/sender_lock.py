"""One sender at a time for each address, among all the processes and machines of a library."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import func, select

from newsspider.errors import LibraryError
from newsspider.library.database import Database
from newsspider.text.hashing import id_of, key_of

# Longer than any sending. It frees the lock of a machine that vanished or froze.
_MOST_SECONDS = 180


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
