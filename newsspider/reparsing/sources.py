"""Where pages to re-parse come from: WARC files and saved HTML, indexed by URL."""

import gzip
import logging
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote

from newsspider.errors import BadInput
from newsspider.frontier.entries import Place
from newsspider.library.files import archive
from newsspider.library.storage import Storage
from newsspider.page.document import parse
from newsspider.page.links import read_links
from newsspider.parsing.capture import Capture
from newsspider.urls import address_of
from newsspider.urls.sites import has_public_suffix

logger = logging.getLogger(__name__)

WARC_NAME = re.compile(r"\.w?arc(\.gz)?(\.open)?$", re.IGNORECASE)
HTML_NAME = re.compile(r"\.([sx]?html?|aspx?|php|jsp)(\.gz)?$", re.IGNORECASE)
# As browsers, SingleFile and HTTrack note it.
SAVED_FROM = re.compile(rb"<!--[^>]{0,200}?(?:saved from url=\(\d+\)|\surl: )(https?://\S{1,2000})")
NO_SITE = "http://saved.invalid/"


@dataclass(frozen=True, slots=True)
class Source:
    """A file in the library's archive, or else on the disk."""

    path: str
    in_library: bool = False
    # For saved HTML: its path within the folder that was given.
    relative: str | None = None


class Entry(NamedTuple):
    url: str
    source: int
    offset: int


def find_sources(storage: Storage, paths: Sequence[str]) -> list[Source]:
    if not paths:
        return [Source(path, in_library=True) for path in archive.files_of(storage)]
    return [source for path in paths for source in sources_in(Path(path).expanduser())]


def sources_in(path: Path) -> list[Source]:
    if not path.exists():
        raise BadInput(f"{path} does not exist")
    found = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if WARC_NAME.search(file.name) and file.is_file():
            found.append(Source(str(file)))
        elif HTML_NAME.search(file.name) and file.is_file():
            found.append(
                Source(str(file), relative=file.relative_to(path).as_posix() if path.is_dir() else file.name)
            )
    if not found:
        raise BadInput(f"{path} holds no WARC or HTML file")
    return found


def saved_page(file: Path, url: str | None = None) -> Capture:
    """Without `url`, the page is asked where it came from; its URL is empty if it does not say."""
    with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
        body = stream.read(archive.MAX_RECORD_BYTES)
    return Capture(url or _own_url(body), body, file.stat().st_mtime, headers=[("Content-Type", "text/html")])


class Index:
    """The newest good capture of each URL, in a temporary database so that memory stays flat."""

    def __init__(self, storage: Storage, sources: Sequence[Source], tracking: tuple[str, ...]) -> None:
        self._storage, self._sources, self._tracking = storage, sources, tracking
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE pages (url TEXT PRIMARY KEY, source, offset, fetched_at)")
        self._database.execute("CREATE TABLE notes (note TEXT PRIMARY KEY, url, source, offset)")

    def scan(self, number: int, should_stop: Callable[[], object]) -> None:
        source = self._sources[number]
        try:
            for offset, capture in self._captures(source):
                if should_stop():
                    return
                url = address_of("", capture.url, extra_parameters=self._tracking)
                if url and capture.status == 200 and _may_be_a_page(capture):
                    self._add(Entry(url, number, offset), capture)
        except (OSError, EOFError) as error:
            logger.warning("Cannot read %s: %s", source.path, error)

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM pages").fetchone()[0]

    def after(self, url: str, count: int) -> list[Entry]:
        query = "SELECT url, source, offset FROM pages WHERE url > ? ORDER BY url LIMIT ?"
        return [Entry(*row) for row in self._database.execute(query, (url, count))]

    def find(self, url: str) -> Entry | None:
        row = self._database.execute("SELECT url, source, offset FROM pages WHERE url = ?", (url,)).fetchone()
        return row and Entry(*row)

    def notes(self) -> list[str]:
        return [note for (note,) in self._database.execute("SELECT note FROM notes ORDER BY rowid")]

    def find_noted(self, note: str) -> Entry | None:
        row = self._database.execute(
            "SELECT url, source, offset FROM notes WHERE note = ?", (note,)
        ).fetchone()
        return row and Entry(*row)

    def load(self, entry: Entry) -> Capture | None:
        source = self._sources[entry.source]
        try:
            if source.relative:
                return saved_page(Path(source.path), entry.url)
            with closing(self._open(source, entry.offset)) as stream:
                capture = archive.first_capture(stream, source.path)
        except (OSError, EOFError):
            return None
        if capture:
            capture.url = entry.url
        return capture

    def place_of(self, entry: Entry) -> Place | None:
        source = self._sources[entry.source]
        return Place(source.path, entry.offset) if source.in_library else None

    def close(self) -> None:
        self._database.close()

    def _add(self, entry: Entry, capture: Capture) -> None:
        if capture.note:
            self._database.execute("REPLACE INTO notes VALUES (?, ?, ?, ?)", (capture.note, *entry))
            return
        self._database.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?) ON CONFLICT (url) DO UPDATE"
            " SET source = excluded.source, offset = excluded.offset, fetched_at = excluded.fetched_at"
            " WHERE excluded.fetched_at >= fetched_at",
            (*entry, capture.fetched_at),
        )

    def _captures(self, source: Source) -> Iterator[tuple[int, Capture]]:
        if source.relative:
            capture = saved_page(Path(source.path))
            if not capture.url or self.find(capture.url):  # Some sites give every page one canonical URL.
                capture.url = _url_from_path(source.relative)
            yield 0, capture
        else:
            with closing(self._open(source, 0)) as stream:
                yield from archive.read_captures(stream, source.path)

    def _open(self, source: Source, offset: int) -> IO[bytes]:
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
