"""The raw archive: WARC files with one gzip member a record, so that each can be read alone."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import IO

from sqlalchemy import select

from newsspider.library.files import warc
from newsspider.library.files.schema import retired_files
from newsspider.library.files.stores import FolderStore, writing_to
from newsspider.library.files.warc import split
from newsspider.library.storage import Storage
from newsspider.parsing.capture import Capture, Place

ROTATE_BYTES = 64 * 2**20
STAMP = "%Y%m%d-%H%M%S"
_DAY = 86_400


class ArchiveWriter:
    """One run's files; for one thread at a time. A marker in the work folder names the open file."""

    def __init__(self, storage: Storage, run_id: int, rotate_bytes: int = ROTATE_BYTES) -> None:
        self._storage = storage
        self._run_id = run_id
        self._rotate_bytes = rotate_bytes
        self._file: IO[bytes] | None = None
        self._path = ""
        self._day = 0.0
        self._serial = 0
        self._size = 0

    def write(self, capture: Capture, earlier: Place | None = None) -> Place:
        """A page that is still as it was at `earlier` is not written again. A failure can be repeated."""
        if earlier and _is_same(capture, read_at(self._storage, earlier)):
            return earlier
        record = warc.pack(capture)
        is_over = self._size >= self._rotate_bytes or capture.fetched_at // _DAY > self._day
        if self._file and (is_over or self._file.closed):
            self.close()
        if self._file is None:
            self._start_file(capture.fetched_at)
        if not self._size:
            self._append(warc.opening(Path(self._path).name))
        return Place(self._path, self._append(record))

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            _seal(self._storage, self._path)
            self._file = None

    def _start_file(self, now: float) -> None:
        name = f"{stamp(now)}-run{self._run_id}-{self._serial + 1:04}.warc.gz"
        self._day, self._path, self._size = now // _DAY, f"archive/{name}", 0
        file = _local_file(self._storage, self._path)
        with writing_to(file):
            self._storage.work_folder.mkdir(exist_ok=True)
            _marker(self._storage, self._path).touch()
            file.parent.mkdir(parents=True, exist_ok=True)
            self._file = file.open("xb", buffering=0)
        self._serial += 1

    def _append(self, record: bytes) -> int:
        assert self._file is not None
        offset, rest = self._size, memoryview(record)
        with writing_to(_local_file(self._storage, self._path)):
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError:
                self._file.truncate(offset)
                self._file.seek(offset)
                raise
        self._size += len(record)
        return offset


def stamp(instant: float) -> str:
    """What a file's name begins with."""
    return datetime.fromtimestamp(instant, UTC).strftime(STAMP)


def left_open(storage: Storage, live_runs: Collection[int]) -> list[str]:
    """The files that dead runs were writing."""
    owners = {m.stem: re.search(r"-run(\d+)-", m.name) for m in storage.work_folder.glob("*.warc.gz.open")}
    return [f"archive/{name}" for name, owner in owners.items() if owner and int(owner[1]) not in live_runs]


def mend(storage: Storage, path: str) -> None:
    """Cut off a torn last record."""
    file = _local_file(storage, path)
    with writing_to(file), suppress(FileNotFoundError):
        with file.open("r+b") as stream:
            size = stream.truncate(warc.whole_length(stream, path))
        if size == 0:
            file.unlink()
    _seal(storage, path)


def read_at(storage: Storage, place: Place) -> Capture | None:
    """None if the file is gone or damaged there. A page that has just been moved is followed."""
    try:
        with closing(open_file(storage, *place)) as stream:
            return first_capture(stream, place.path)
    except OSError:
        with storage.database.reading() as connection:
            moves = connection.scalar(select(retired_files.c.moves).filter_by(path=place.path)) or {}
        moved = moves.get(str(place.offset))
        return moved and read_at(storage, Place(*moved))


def open_file(storage: Storage, path: str, offset: int = 0) -> IO[bytes]:
    try:
        return FolderStore(storage.folder, storage.work_folder).open(path, offset)
    except FileNotFoundError:
        return storage.files.open(path, offset)


def every_file(storage: Storage) -> list[str]:
    """Oldest first, with those that are still on their way to the store."""
    stores = (FolderStore(storage.folder, storage.work_folder), storage.files)
    return sorted({path for store in stores for path in store.listing("archive") if ".warc" in path})


def files_of(storage: Storage) -> list[str]:
    """Those that are to be read."""
    paths = every_file(storage)
    with storage.database.reading() as connection:
        return sorted(set(paths) - set(connection.scalars(select(retired_files.c.path))))


def blank(storage: Storage, path: str, records: Sequence[warc.Record]) -> None:
    """Writes over them. No other record moves, so a run may be adding to the file."""

    def fill(stream: IO[bytes]) -> None:
        for record in records:
            stream.seek(record.offset)
            stream.write(warc.filler(record))

    file = _local_file(storage, path)
    with writing_to(file), suppress(FileNotFoundError), file.open("r+b", buffering=0) as local:
        fill(local)
        os.fsync(local.fileno())
    if not isinstance(storage.files, FolderStore) and storage.files.exists(path):
        with closing(storage.files.open(path)) as stream:
            fill(content := BytesIO(stream.read()))
        storage.files.write(path, content.getvalue())


def first_capture(stream: IO[bytes], name: str) -> Capture | None:
    """None unless the stream begins with a whole response."""
    record = next(split(stream, name), None)
    found = record and warc.unpack(record)
    return found.capture if found and not (found.fault or found.repeats) else None


def _is_same(capture: Capture, earlier: Capture | None) -> bool:
    def essence(one: Capture) -> tuple[object, ...]:
        return one.body, one.url, one.status, one.note, one.header("content-type")

    return earlier is not None and essence(capture) == essence(earlier)


def _local_file(storage: Storage, path: str) -> Path:
    """A bucket cannot be appended to, so its files grow in the library folder first."""
    return (storage.files.root if isinstance(storage.files, FolderStore) else storage.folder) / path


def _marker(storage: Storage, path: str) -> Path:
    return storage.work_folder / f"{Path(path).name}.open"


def _seal(storage: Storage, path: str) -> None:
    file = _local_file(storage, path)
    if not isinstance(storage.files, FolderStore) and file.exists():
        storage.files.write(path, file.read_bytes())
        file.unlink()
    _marker(storage, path).unlink(missing_ok=True)
