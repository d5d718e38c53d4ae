"""Keeps the archive small: merges small files, and drops old pages that no story rests on.

A kill at any step loses nothing. New files are listed as retired while they are written. One transaction then
retires the old files instead. Where their pages went is remembered while a run may hold a place in them.
"""

import logging
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, select

from newsspider.library.database import chunks, clock, insert_rows
from newsspider.library.files import archive, warc
from newsspider.library.files.schema import retired_files
from newsspider.library.files.stores import FolderStore
from newsspider.library.files.warc import split
from newsspider.library.frontier.schema import pages
from newsspider.library.schema import runs, stories
from newsspider.library.storage import Storage
from newsspider.urls import address_of

logger = logging.getLogger(__name__)

SMALL_BYTES = 16 * 2**20
MERGED_AT_ONCE = 8
MOST_FILES_AT_ONCE = 500
HOUR, DAY = 3600, 86_400
# A page that a run has read is in the database by then.
SETTLING_SECONDS = HOUR
# Pages may outstay their days by this much, so that a file is not rewritten for a few of them at every run.
SLACK_SHARE, MOST_SLACK = 0.1, DAY / 2

_NAME = re.compile(r"archive/(\d{8}-\d{6})-(?:run(\d+)-(\d+)|(merged|stories)-\w+)\.warc\.gz")
_REPOINT = pages.update().where(
    pages.c.key == bindparam("page"),
    pages.c.archive_path == bindparam("old_path"),
    pages.c.archive_offset == bindparam("old_offset"),
)


@dataclass(frozen=True, slots=True)
class _File:
    path: str
    size: int
    begun_at: float
    run: int | None
    serial: int
    # It holds only old pages that stories rest on.
    is_sifted: bool


class _Page(NamedTuple):
    path: str
    offset: int
    url: str
    fetched_at: float
    packed: bytes
    is_sifted: bool


def compact(storage: Storage, days: float | None, should_stop: Callable[[], object]) -> None:
    """For one caller at a time. Runs may be writing and reading meanwhile."""
    while True:
        _delete_retired(storage)
        with storage.database.reading() as connection:
            now = clock(connection)
        cutoff = None if days is None else now - days * DAY
        due = None if days is None else now - days * DAY - min(days * DAY * SLACK_SHARE, MOST_SLACK)
        if should_stop() or not (files := _next_files(_closed_files(storage, now), due)):
            return
        _rewrite(storage, files, cutoff)


def shrink(storage: Storage, paths: Collection[str]) -> None:
    """Frees the room of blanked records, where no run needs the file any more. For the same one caller."""
    with storage.database.reading() as connection:
        now = clock(connection)
    for file in _closed_files(storage, now):
        if file.path in paths:
            _rewrite(storage, [file], cutoff=None)
            _delete_retired(storage)


def _next_files(files: list[_File], due: float | None) -> list[_File]:
    unsifted = [file for file in files if not file.is_sifted]
    chosen = [file for file in unsifted if due is not None and file.begun_at < due]
    for kind in (unsifted, [file for file in files if file.is_sifted]):
        small = [file for file in kind if file.size < SMALL_BYTES]
        if not chosen and len(small) >= MERGED_AT_ONCE:
            chosen = small
    size = 0
    for count, file in enumerate(chosen):
        if (count and size + file.size > archive.ROTATE_BYTES) or count == MOST_FILES_AT_ONCE:
            return chosen[:count]
        size += file.size
    return chosen


def _closed_files(storage: Storage, now: float) -> list[_File]:
    """Oldest first: our own files that nobody will write to, or put a new place in, any more."""
    stats = storage.files.listing("archive")
    files = [_file(named, stats[path].size) for path in sorted(stats) if (named := _NAME.fullmatch(path))]
    with storage.database.reading() as connection:
        retired = connection.execute(select(retired_files)).all()
        unended: ColumnElement[bool] = runs.c.finished_at.is_(None)
        # A run that was taken for dead may only have been asleep, with its file still open.
        if isinstance(storage.files, FolderStore):
            unended |= (runs.c.outcome == "killed") & (runs.c.finished_at > now - DAY)
        writers = set(connection.scalars(select(runs.c.id).where(unended)))
    busy = {row.path for row in retired} | {to for row in retired for to, _ in (row.moves or {}).values()}
    busy.update(archive.left_open(storage, live_runs=()))
    settled = {file.run: file.serial for file in files if file.begun_at < now - SETTLING_SECONDS}
    return [
        file
        for file in files
        if file.path not in busy and (file.run not in writers or file.serial < settled.get(file.run, 0))
    ]


def _file(name: re.Match[str], size: int) -> _File:
    begun_at = datetime.strptime(name[1], archive.STAMP).replace(tzinfo=UTC).timestamp()
    run = int(name[2]) if name[2] else None
    return _File(name[0], size, begun_at, run, int(name[3] or 0), name[4] == "stories")


def _rewrite(storage: Storage, files: list[_File], cutoff: float | None) -> None:
    found = [page for file in files for page in _pages_in(storage, file)]
    is_old = {page: page.is_sifted or (cutoff is not None and page.fetched_at < cutoff) for page in found}
    needed = _needed(storage, [page for page in found if is_old[page] and not page.is_sifted])
    kinds = {
        "merged": [page for page in found if not is_old[page]],
        "stories": [page for page in found if page.is_sifted or page in needed],
    }
    targets = {_new_path(kind, its_pages): its_pages for kind, its_pages in kinds.items() if its_pages}
    with storage.database.writing(alone=False) as connection:
        insert_rows(connection, retired_files, [{"path": path, "retired_at": 0} for path in targets])
    moves: dict[str, dict[int, tuple[str, int]]] = {file.path: {} for file in files}
    for path, its_pages in targets.items():
        content = bytearray(warc.opening(PurePosixPath(path).name))
        for page in its_pages:
            moves[page.path][page.offset] = path, len(content)
            content += page.packed
        storage.files.write(path, bytes(content))
    with storage.database.writing(alone=False) as connection:
        finished = retired_files.delete().where(retired_files.c.path.in_(targets))
        if connection.execute(finished).rowcount != len(targets):  # Another took this work for abandoned.
            connection.rollback()
            return
        now = clock(connection)
        rows = [{"path": path, "retired_at": now, "moves": moved} for path, moved in moves.items()]
        insert_rows(connection, retired_files, rows)
    logger.debug("Archive: kept %d of %d pages", sum(map(len, targets.values())), len(found))


def _new_path(kind: str, its_pages: list[_Page]) -> str:
    stamp = archive.stamp(min(page.fetched_at for page in its_pages))
    return f"archive/{stamp}-{kind}-{uuid.uuid4().hex[:12]}.warc.gz"


def _pages_in(storage: Storage, file: _File) -> Iterator[_Page]:
    with closing(storage.files.open(file.path)) as stream:
        for record in split(stream, file.path):
            if record.fault:
                logger.warning("%s is damaged at byte %d; that record is lost", file.path, record.offset)
            elif found := warc.unpack(record):
                url, fetched_at = found.capture.url, found.capture.fetched_at
                yield _Page(file.path, record.offset, url, fetched_at, record.packed, file.is_sifted)


def _needed(storage: Storage, old: list[_Page]) -> set[_Page]:
    """Every capture of a story's pages, since its earlier versions rest on the earlier ones."""
    by_url = defaultdict(list)
    for page in old:
        for url in {page.url, address_of("", page.url)}:
            by_url[url].append(page)
    if not by_url:
        return set()
    needed: set[_Page] = set()
    with storage.database.reading() as connection:
        every_story = select(stories.c.url, stories.c.page_urls).execution_options(yield_per=2000)
        for story in connection.execute(every_story):
            for url in (story.url, *story.page_urls):
                needed.update(by_url.pop(url.partition("#")[0], ()))
        # A story's own URL may not be the one that it was read from.
        read_from = select(pages.c.archive_path, pages.c.archive_offset).where(
            pages.c.archive_path.in_({page.path for page in old}), pages.c.story_id == stories.c.id
        )
        places = set(map(tuple, connection.execute(read_from)))
    return needed | {page for page in old if (page.path, page.offset) in places}


def _delete_retired(storage: Storage) -> None:
    with storage.database.reading() as connection:
        retired = connection.execute(select(retired_files)).all()
        live = connection.execute(select(runs).where(runs.c.finished_at.is_(None))).all()
        now = clock(connection)
    # After looking at the runs, so that the last places which the ended ones wrote down are seen.
    _repoint(storage, {row.path: row.moves for row in retired if row.moves is not None})
    for row in retired:
        earlier = [run for run in live if run.started_at <= row.retired_at]
        if any(run.command == "reparse" for run in earlier):  # It lists its files once, at its start.
            continue
        if earlier and now < row.retired_at + SETTLING_SECONDS:
            storage.files.delete(row.path)
            continue
        with storage.database.writing(alone=False) as connection:
            if connection.execute(retired_files.delete().filter_by(path=row.path)).rowcount:
                storage.files.delete(row.path)


def _repoint(storage: Storage, moves: dict[str, dict[str, list[Any]]]) -> None:
    for paths in chunks(moves):
        with storage.database.reading() as connection:
            query = select(*pages.c["key", "archive_path", "archive_offset"])
            stale = connection.execute(query.where(pages.c.archive_path.in_(paths))).all()
        for some in chunks(stale):
            rows = []
            for key, path, offset in some:
                new_path, new_offset = moves[path].get(str(offset), (None, None))
                old = {"page": key, "old_path": path, "old_offset": offset}
                rows.append(old | {"archive_path": new_path, "archive_offset": new_offset})
            with storage.database.writing(alone=False) as connection:
                connection.execute(_REPOINT, rows)
