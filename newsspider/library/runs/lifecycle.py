"""Runs: announced, kept alive, counted, and cleared up after when they die."""

import logging
import socket
import uuid
from collections.abc import Collection, Mapping
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout
from sqlalchemy import Connection, select

from newsspider.errors import NewsError
from newsspider.library.database import upsert
from newsspider.library.files.stores import writing_to
from newsspider.library.frontier import host_leases, leases
from newsspider.library.schema import run_counts, runs
from newsspider.library.storage import Storage
from newsspider.text.reasons import Reason, stored_form, words_of

logger = logging.getLogger(__name__)


class RunRecord:
    """Alive while its lease is renewed. On its own machine a file lock shows its death at once."""

    def __init__(self, storage: Storage, lease_seconds: float) -> None:
        self.id = 0
        self.lease_seconds = lease_seconds
        self._storage = storage
        self._place = _place_of(storage)
        self._token = uuid.uuid4().hex
        self._lock = FileLock(self._lock_file(self._token), thread_local=False)

    def announce(
        self,
        connection: Connection,
        command: str,
        arguments: dict[str, Any],
        crawl_id: int | None,
        now: float,
    ) -> None:
        # Within the writer's turn, so that `sweep` never meets a lock that is about to be taken.
        with writing_to(self._storage.work_folder):
            self._storage.work_folder.mkdir(exist_ok=True)
            self._lock.acquire()
        row = {"command": command, "arguments": arguments, "crawl_id": crawl_id, "started_at": now}
        row |= {"machine": socket.gethostname(), "lock": f"{self._token} {self._place}"}
        insert = runs.insert().values(**row, lease_until=now + self.lease_seconds).returning(runs.c.id)
        self.id = connection.execute(insert).scalar_one()

    def renew(self, connection: Connection, now: float, queued: int | None) -> bool:
        """False if others had taken this run for dead, and its leases with it."""
        this = (
            runs.update()
            .where(runs.c.id == self.id)
            .values(lease_until=now + self.lease_seconds, queued=queued)
        )
        if connection.execute(this.where(runs.c.finished_at.is_(None))).rowcount:
            return True
        connection.execute(this.values(finished_at=None, outcome=None))
        return False

    def clear_up_after_others(self, connection: Connection, now: float) -> dict[int, int | None]:
        """Gives the other runs that are alive, each with its crawl."""
        alive = {}
        others = select(runs).where(runs.c.finished_at.is_(None), runs.c.id != self.id)
        for other in connection.execute(others).all():
            if other.lease_until > now and not self._is_unlocked(other.lock):
                alive[other.id] = other.crawl_id
                continue
            if other.outcome:  # It was stopping, so its pages are not to blame.
                leases.give_back(connection, other.crawl_id, other.id)
            for url in leases.blame(connection, other.crawl_id, other.id, now):
                logger.warning("Set aside %s: it %s", url, Reason.CRASHES.words)
            host_leases.release_all(connection, other.id, now)
            ended = {"finished_at": min(now, other.lease_until), "outcome": other.outcome or "killed"}
            connection.execute(runs.update().where(runs.c.id == other.id).values(ended))
        return alive

    def earlier_runs(
        self, connection: Connection, crawl_id: int, alive: Collection[int], before: float
    ) -> list[bool]:
        """For each live run of the crawl that began before then: whether it shares this run's folder."""
        peers = runs.c.id.in_(alive), runs.c.crawl_id == crawl_id, runs.c.started_at < before
        return [
            lock.partition(" ")[2] == self._place
            for lock in connection.scalars(select(runs.c.lock).where(*peers))
        ]

    def count(self, connection: Connection, counts: Mapping[tuple[str, str, str], int]) -> None:
        """Add to the run's counts by site, outcome and reason."""
        if not counts:
            return
        rows = [
            {"run_id": self.id, "site": site, "outcome": outcome, "reason": reason, "count": count}
            for (site, outcome, reason), count in counts.items()
        ]
        connection.execute(_adding_counts(connection.dialect.name), rows)

    def note_stop(self) -> None:
        """As a wanted stop begins, since the process may be ended before it has finished."""
        with self._storage.database.writing(alone=False) as connection:
            connection.execute(runs.update().filter_by(id=self.id, outcome=None).values(outcome="stopped"))

    def finish(self, connection: Connection, outcome: str, error: NewsError | None, now: float) -> None:
        host_leases.release_all(connection, self.id, now)
        ended = {"finished_at": now, "outcome": outcome, "error": error and stored_error(error)}
        connection.execute(runs.update().where(runs.c.id == self.id).values(ended))

    def unlock(self) -> None:
        self._lock.release(force=True)
        with suppress(OSError):
            self._lock_file(self._token).unlink()

    def sweep(self) -> None:
        """Remove what dead runs left behind. Only while no other run is alive."""
        for file in self._storage.work_folder.glob("*.partial"):
            file.unlink(missing_ok=True)
        for file in self._storage.work_folder.glob("*.lock"):
            self._remove_if_free(file)

    def _is_unlocked(self, lock: str) -> bool:
        token, _, place = lock.partition(" ")
        return place == self._place and self._remove_if_free(self._lock_file(token))

    def _remove_if_free(self, file: Path) -> bool:
        with writing_to(file):
            try:
                with FileLock(file, timeout=0):
                    pass
            except Timeout:
                return False
            file.unlink(missing_ok=True)
        return True

    def _lock_file(self, token: str) -> Path:
        return _lock_file(self._storage, token)


def is_alive(storage: Storage, run: Any, now: float) -> bool:
    """Only looks, and clears nothing up. `run` is a row of `runs`."""
    token, _, place = run.lock.partition(" ")
    if run.finished_at or run.lease_until <= now:
        return False
    if not token or place != _place_of(storage):
        return True
    file = _lock_file(storage, token)
    try:
        with FileLock(file, timeout=0) if file.exists() else nullcontext():
            return False
    except (Timeout, OSError):
        return True


def error_of(run: Any) -> NewsError | None:
    return loaded_error(run.error) if run.error else None


def loaded_error(stored: dict[str, Any]) -> NewsError:
    values = {
        name: words_of(value) if name == "reason" else value for name, value in stored["values"].items()
    }
    return NewsError(stored["template"], **values)


def stored_error(error: NewsError) -> dict[str, Any]:
    values = {
        name: value if isinstance(value, int | float) else str(value) for name, value in error.values.items()
    }
    if "reason" in values:
        values["reason"] = stored_form(cast(str, error.values["reason"]))
    return {"template": error.template, "values": values}


def _place_of(storage: Storage) -> str:
    """Those who share an SQLite file share its locks, wherever the folder is moved to."""
    return "" if storage.database.file else f"{socket.gethostname()}:{storage.folder}"


def _lock_file(storage: Storage, token: str) -> Path:
    return storage.work_folder / f"{Path(token).name}.lock"


@cache
def _adding_counts(dialect: str) -> Any:
    insert = upsert(dialect, run_counts)
    total = {"count": run_counts.c.count + insert.excluded.count}
    return insert.on_conflict_do_update(index_elements=list(run_counts.primary_key), set_=total)
