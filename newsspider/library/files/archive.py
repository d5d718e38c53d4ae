"""The raw archive: WARC files with one gzip member a record, so that each can be read alone."""

import logging
import re
import time
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from http.client import responses
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from newsspider import __version__
from newsspider.frontier.entries import Place
from newsspider.library.files.stores import FolderStore, writing_to
from newsspider.library.storage import Storage
from newsspider.parsing.capture import Capture

try:
    from isal.isal_zlib import compress
except ImportError:  # It is built for the common processors only.
    from zlib import compress

logger = logging.getLogger(__name__)

ROTATE_BYTES = 64 * 2**20
MAX_RECORD_BYTES = 64 * 2**20
# Files come out a sixth larger than with gzip's default, in a tenth of the time.
COMPRESSION_LEVEL = 2
NOTE_HEADER = "Newsspider-Note"
# The stored body is the decoded one.
STALE_HEADERS = ("content-length", "content-encoding", "transfer-encoding")
GZIP = zlib.MAX_WBITS + 16


class ArchiveWriter:
    """One run's files; for one thread at a time. A marker in the work folder names the open file."""

    def __init__(self, storage: Storage, run_id: int, rotate_bytes: int = ROTATE_BYTES) -> None:
        self._storage = storage
        self._run_id = run_id
        self._rotate_bytes = rotate_bytes
        self._file: IO[bytes] | None = None
        self._path = ""
        self._day = ""
        self._serial = 0
        self._size = 0

    def write(self, capture: Capture) -> Place:
        record = _response_record(capture)
        if self._size >= self._rotate_bytes or self._day != time.strftime("%Y%m%d", time.gmtime()):
            self.close()
        if self._file is None:
            self._start_file()
        return Place(self._path, self._append(record))

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None
            _seal(self._storage, self._path)

    def _start_file(self) -> None:
        self._serial += 1
        stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
        name = f"{stamp}-run{self._run_id}-{self._serial:04}.warc.gz"
        self._day, self._path, self._size = stamp[:8], f"archive/{name}", 0
        file = _local_file(self._storage, self._path)
        with writing_to(file):
            self._storage.work_folder.mkdir(exist_ok=True)
            _marker(self._storage, self._path).touch()
            file.parent.mkdir(parents=True, exist_ok=True)
            self._file = file.open("xb", buffering=0)
        self._append(
            _packed(lambda w: w.create_warcinfo_record(name, {"software": f"newsspider/{__version__}"}))
        )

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


def left_open(storage: Storage, live_runs: Collection[int]) -> list[str]:
    """The files that dead runs were writing."""
    owners = {m.stem: re.search(r"-run(\d+)-", m.name) for m in storage.work_folder.glob("*.warc.gz.open")}
    return [f"archive/{name}" for name, owner in owners.items() if owner and int(owner[1]) not in live_runs]


def mend(storage: Storage, path: str) -> None:
    """Cut off a torn last record."""
    file = _local_file(storage, path)
    with writing_to(file), suppress(FileNotFoundError):
        with file.open("r+b") as stream:
            size = stream.truncate(_whole_length(stream))
        if size == 0:
            file.unlink()
    _seal(storage, path)


def read_at(storage: Storage, place: Place) -> Capture | None:
    """None if the file is gone or damaged there."""
    try:
        with closing(open_file(storage, *place)) as stream:
            return first_capture(stream, place.path)
    except OSError:
        return None


def open_file(storage: Storage, path: str, offset: int = 0) -> IO[bytes]:
    try:
        return FolderStore(storage.folder, storage.work_folder).open(path, offset)
    except FileNotFoundError:
        return storage.files.open(path, offset)


def files_of(storage: Storage) -> list[str]:
    """Oldest first, with those that are still on their way to the store."""
    stores = (storage.files, FolderStore(storage.folder, storage.work_folder))
    return sorted({path for store in stores for path in store.paths_under("archive") if ".warc" in path})


def first_capture(stream: IO[bytes], name: str) -> Capture | None:
    return next((capture for _, capture in read_captures(stream, name, only_first=True)), None)


def read_captures(stream: IO[bytes], name: str, only_first: bool = False) -> Iterator[tuple[int, Capture]]:
    """Each whole response with its offset, up to the end or to the first damage."""
    from warcio.archiveiterator import ArchiveIterator

    records = ArchiveIterator(stream)
    try:
        for record in records:
            capture = _capture(record)
            if capture:
                yield (0 if only_first else records.get_record_offset()), capture
            if only_first:
                return
    except Exception as error:  # warcio lets its decoders' errors through, of many kinds.
        logger.warning("%s is damaged; the rest of it is left out (%s)", name, str(error).strip()[:80])


def _capture(record: Any) -> Capture | None:
    headers = record.rec_headers
    url = headers.get_header("WARC-Target-URI") or ""
    if record.rec_type not in ("response", "resource") or not url.startswith(("http://", "https://")):
        return None
    body = record.content_stream().read(MAX_RECORD_BYTES + 1)
    if len(body) > MAX_RECORD_BYTES or _is_torn(record):
        return None
    fetched_at = datetime.fromisoformat(headers.get_header("WARC-Date"))
    http = record.http_headers
    status = http.get_statuscode() if http else "200"
    return Capture(
        url=url,
        body=body,
        fetched_at=fetched_at.replace(tzinfo=fetched_at.tzinfo or UTC).timestamp(),
        status=int(status) if status.isdecimal() else 0,
        headers=list(http.headers) if http else [("Content-Type", record.content_type or "")],
        note=headers.get_header(NOTE_HEADER),
    )


def _is_torn(record: Any) -> bool:
    while record.raw_stream.read(2**16):
        pass
    return getattr(record.raw_stream, "limit", 0) > 0


def _response_record(capture: Capture) -> bytes:
    from warcio.statusandheaders import StatusAndHeaders

    kept = [(name, value) for name, value in capture.headers if name.lower() not in STALE_HEADERS]
    status = f"{capture.status} {responses.get(capture.status, 'Unknown')}"
    http = StatusAndHeaders(status, [*kept, ("Content-Length", str(len(capture.body)))], protocol="HTTP/1.1")
    date = datetime.fromtimestamp(capture.fetched_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    warc = {"WARC-Date": date} | ({NOTE_HEADER: capture.note} if capture.note else {})
    options = {"length": len(capture.body), "http_headers": http, "warc_headers_dict": warc}
    return _packed(lambda w: w.create_warc_record(capture.url, "response", BytesIO(capture.body), **options))


def _packed(make_record: Any) -> bytes:
    from warcio.warcwriter import WARCWriter

    plain = BytesIO()
    writer = WARCWriter(plain, gzip=False)  # Its own gzip is fixed at the slowest level.
    writer.write_record(make_record(writer))
    return compress(plain.getbuffer(), COMPRESSION_LEVEL, GZIP)


def _whole_length(stream: IO[bytes]) -> int:
    whole, member = 0, zlib.decompressobj(GZIP)
    with suppress(zlib.error):
        while chunk := stream.read(2**16):
            while chunk:
                member.decompress(chunk)
                chunk = member.unused_data
                if member.eof:
                    whole, member = stream.tell() - len(chunk), zlib.decompressobj(GZIP)
    return whole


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
