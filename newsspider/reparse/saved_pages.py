"""Where pages to re-parse come from: WARC files and saved HTML, indexed by URL."""

import gzip
import logging
import re
import sqlite3
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote

from newsspider.errors import BadInput
from newsspider.library.files import archive, warc
from newsspider.library.files.warc import MAX_RECORD_BYTES, is_one_gzip, split
from newsspider.library.storage import Storage
from newsspider.page.document import parse
from newsspider.page.links import read_links
from newsspider.parsing.capture import Capture, Place
from newsspider.text.reasons import Reason
from newsspider.urls import address_of, host_of
from newsspider.urls.sites import has_public_suffix

logger = logging.getLogger(__name__)

WARC_NAME = re.compile(r"\.w?arc(\.gz)?(\.open)?$", re.IGNORECASE)
WACZ_NAME = re.compile(r"\.wacz$", re.IGNORECASE)
HTML_NAME = re.compile(r"\.([sx]?html?|aspx?|php|jsp)(\.gz)?$", re.IGNORECASE)
# As browsers, SingleFile and HTTrack note it.
SAVED_FROM = re.compile(rb"<!--[^>]{0,200}?(?:saved from url=\(\d+\)|\surl: )(https?://\S{1,2000})")
NO_SITE = "http://saved.invalid/"

_TABLES = """
    CREATE TABLE captures (url, source, offset, fetched_at, digest);
    CREATE INDEX captures_by_url ON captures (url, fetched_at);
    CREATE INDEX captures_by_digest ON captures (digest);
    CREATE TABLE notes (note TEXT PRIMARY KEY, url, source, offset, fetched_at);
    CREATE TABLE revisits (url, fetched_at, digest, repeats, is_page);
"""
_CAPTURES = "SELECT url, source, offset, fetched_at FROM captures"
_NEWEST = "ORDER BY fetched_at DESC, source DESC, offset DESC LIMIT 1"


@dataclass(frozen=True, slots=True)
class SavedFile:
    """A file in the library's archive, or else on the disk."""

    path: str
    in_library: bool = False
    # For saved HTML: its path within the folder that was given.
    relative: str | None = None


class SavedPage(NamedTuple):
    url: str
    source: int
    offset: int
    fetched_at: float


def find_sources(storage: Storage, paths: Sequence[str]) -> list[SavedFile]:
    if not paths:
        return [SavedFile(path, in_library=True) for path in archive.files_of(storage)]
    return [source for path in paths for source in sources_in(Path(path).expanduser())]


def sources_in(path: Path) -> list[SavedFile]:
    if not path.exists():
        raise BadInput(f"{path} does not exist")
    found = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if (WARC_NAME.search(file.name) or WACZ_NAME.search(file.name)) and file.is_file():
            found.append(SavedFile(str(file)))
        elif HTML_NAME.search(file.name) and file.is_file():
            found.append(
                SavedFile(
                    str(file), relative=file.relative_to(path).as_posix() if path.is_dir() else file.name
                )
            )
    if not found:
        raise BadInput(f"{path} holds no WARC or HTML file")
    return found


def saved_page(file: Path, url: str | None = None) -> Capture:
    """Without `url`, the page is asked where it came from; its URL is empty if it does not say."""
    with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
        body = stream.read(MAX_RECORD_BYTES)
    return Capture(url or _own_url(body), body, file.stat().st_mtime, headers=[("Content-Type", "text/html")])


class Index:
    """The whole captures of each URL, in a temporary database so that memory stays flat."""

    def __init__(self, storage: Storage, sources: Sequence[SavedFile], tracking: tuple[str, ...]) -> None:
        self._storage, self._sources, self._tracking = storage, list(sources), tracking
        self._last_given = len(sources) - 1
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_TABLES)
        self._unpacked = tempfile.TemporaryDirectory(prefix="newsspider-")
        # Pages that could not be used, by the address of their host and the reason.
        self.left_out: Counter[tuple[str, str]] = Counter()

    def scan(self, number: int, should_stop: Callable[[], object]) -> None:
        """Call it for each source in turn."""
        try:
            for source, offset, found in self._records(number):
                if should_stop():
                    return
                self._add(source, offset, found)
        except (OSError, EOFError, zipfile.BadZipFile) as error:
            logger.warning("Cannot read %s: %s", self._sources[number].path, error)
            self._leave_out("", Reason.UNREADABLE)
        if number == self._last_given:
            self._resolve_revisits()

    def __len__(self) -> int:
        return self._database.execute("SELECT count(DISTINCT url) FROM captures").fetchone()[0]

    def after(self, url: str, count: int) -> list[SavedPage]:
        query = "SELECT DISTINCT url FROM captures WHERE url > ? ORDER BY url LIMIT ?"
        urls = self._database.execute(query, (url, count)).fetchall()
        return [entry for (url,) in urls if (entry := self.find(url))]

    def find(self, url: str) -> SavedPage | None:
        return self._one(f"{_CAPTURES} WHERE url = ? {_NEWEST}", url)

    def before(self, entry: SavedPage) -> SavedPage | None:
        """The next older capture of its URL."""
        query = f"{_CAPTURES} WHERE url = ? AND (fetched_at, source, offset) < (?, ?, ?) {_NEWEST}"
        return self._one(query, entry.url, entry.fetched_at, entry.source, entry.offset)

    def notes(self) -> list[str]:
        return [note for (note,) in self._database.execute("SELECT note FROM notes ORDER BY rowid")]

    def find_noted(self, note: str) -> SavedPage | None:
        return self._one("SELECT url, source, offset, fetched_at FROM notes WHERE note = ?", note)

    def load(self, entry: SavedPage) -> Capture | None:
        source = self._sources[entry.source]
        try:
            if source.relative:
                return saved_page(Path(source.path), entry.url)
            with closing(self._open(source, entry.offset)) as stream:
                capture = archive.first_capture(stream, source.path)
        except (OSError, EOFError):
            return None
        if capture:
            capture.url, capture.fetched_at = entry.url, entry.fetched_at
            capture.place = Place(source.path, entry.offset) if source.in_library else None
        return capture

    def close(self) -> None:
        self._database.close()
        self._unpacked.cleanup()

    def _one(self, query: str, *values: object) -> SavedPage | None:
        row = self._database.execute(query, values).fetchone()
        return row and SavedPage(*row)

    def _address(self, url: str) -> str | None:
        return address_of("", url, extra_parameters=self._tracking)

    def _leave_out(self, url: str | None, reason: Reason) -> None:
        self.left_out[f"http://{host_of(url)}/" if url else NO_SITE, reason] += 1

    def _add(self, source: int, offset: int, found: warc.Archived) -> None:
        capture, run = found.capture, self._database.execute
        url = self._address(capture.url)
        is_answer = capture.status == 200 or (found.repeats and capture.status == 304)
        if not is_answer or not _may_be_a_page(capture):
            return
        if found.fault:
            self._leave_out(url, found.fault)
        elif url and found.repeats:
            is_page = bool(capture.header("content-type"))
            revisit = (url, capture.fetched_at, found.digest, self._address(found.repeats), is_page)
            run("INSERT INTO revisits VALUES (?, ?, ?, ?, ?)", revisit)
        elif url:
            entry = SavedPage(url, source, offset, capture.fetched_at)
            if capture.note:
                run("REPLACE INTO notes VALUES (?, ?, ?, ?, ?)", (capture.note, *entry))
            else:
                run("INSERT INTO captures VALUES (?, ?, ?, ?, ?)", (*entry, found.digest))

    def _resolve_revisits(self) -> None:
        """A revisit is a later capture, with the body of one that may be in another file."""
        for url, fetched_at, digest, repeats, is_page in self._database.execute("SELECT * FROM revisits"):
            original = self._one(f"{_CAPTURES} WHERE digest = ? LIMIT 1", digest) or self._one(
                f"{_CAPTURES} WHERE url = ? AND fetched_at <= ? AND (digest IS NULL OR ? IS NULL) {_NEWEST}",
                *(repeats, fetched_at, digest),
            )
            if original:
                row = (url, original.source, original.offset, fetched_at, digest)
                self._database.execute("INSERT INTO captures VALUES (?, ?, ?, ?, ?)", row)
            elif is_page or not self.find(url):
                self._leave_out(url, Reason.NO_ORIGINAL)

    def _records(self, number: int) -> Iterator[tuple[int, int, warc.Archived]]:
        """Each with its source and offset."""
        source = self._sources[number]
        if source.relative:
            capture = saved_page(Path(source.path))
            if not capture.url or self.find(capture.url):  # Some sites give every page one canonical URL.
                capture.url = _url_from_path(source.relative)
            yield number, 0, warc.Archived(capture)
        elif WACZ_NAME.search(source.path):
            with zipfile.ZipFile(source.path) as package:
                for name in filter(WARC_NAME.search, package.namelist()):
                    with package.open(name) as stream:
                        yield from self._records(self._unpack(stream, Path(name).name))
        else:
            with closing(self._open(source, 0)) as stream:
                for record in split(stream, source.path):
                    if record.offset == 0 and is_one_gzip(record):
                        with closing(self._open(source, 0)) as again, gzip.open(again) as plain:
                            yield from self._records(self._unpack(plain, "whole.warc"))
                        return
                    if found := warc.unpack(record):
                        if not found.capture.url:
                            logger.warning("%s is damaged at byte %d", source.path, record.offset)
                        yield number, record.offset, found

    def _unpack(self, stream: IO[bytes] | gzip.GzipFile, name: str) -> int:
        """Make a source of what can only be read from its start, and give its number."""
        file = Path(self._unpacked.name, f"{len(self._sources)}-{name}")
        # Whatever comes before a failed checksum is still worth reading.
        with file.open("wb") as copy, suppress(EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile):
            while chunk := stream.read1(2**16):  # type: ignore[union-attr]
                copy.write(chunk)
        self._sources.append(SavedFile(str(file)))
        return len(self._sources) - 1

    def _open(self, source: SavedFile, offset: int) -> IO[bytes]:
        if source.in_library:
            return archive.open_file(self._storage, source.path, offset)
        stream = Path(source.path).open("rb")  # noqa: SIM115
        stream.seek(offset)
        return stream


def _may_be_a_page(capture: Capture) -> bool:
    return bool(capture.note) or any(
        word in (capture.header("content-type") or "html").lower() for word in ("html", "plain")
    )


def _own_url(body: bytes) -> str:
    if noted := SAVED_FROM.search(body, 0, 4000):
        return address_of("", noted[1].decode("ascii", "ignore").removesuffix("-->")) or ""
    document = parse(body, NO_SITE)
    shared = document.tree.css_first('meta[property="og:url"]')
    url = read_links(document).canonical or address_of(
        "", (shared and shared.attributes.get("content")) or ""
    )
    return url if url and not url.startswith(NO_SITE) else ""


def _url_from_path(relative: str) -> str:
    """A mirror's top folder is named after its host."""
    host, slash, _ = relative.partition("/")
    is_mirror = slash and host.isascii() and "." in host and has_public_suffix(host)
    return ("http://" if is_mirror else NO_SITE) + quote(relative.removesuffix(".gz"), errors="replace")
