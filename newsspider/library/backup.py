"""A whole copy of a library, on SQLite and in one folder, made while runs write to it.

The database is copied first, so every file that it names exists by then. It replaces the earlier one last,
and only then are files removed, so a kill leaves the earlier copy whole.
"""

import os
import shutil
import time
import uuid
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from sqlalchemy import URL, Connection, func, select, text

from newsspider.errors import BadInput, LibraryError
from newsspider.library import migrations
from newsspider.library.cleanup import untidied
from newsspider.library.database import (
    SQLITE_FILE,
    Database,
    DatabaseError,
    damaged,
    insert_missing,
    insert_rows,
)
from newsspider.library.files import archive, attachment_files, picture_files, story_files, warc
from newsspider.library.files.schema import disk_samples, retired_files
from newsspider.library.files.stores import FolderStore, Stat, Store, writing_to
from newsspider.library.frontier import host_leases, leases
from newsspider.library.frontier.schema import pages
from newsspider.library.schema import pictures, properties, runs, stories
from newsspider.library.storage import STORE_SETTINGS, Storage
from newsspider.library.stories import groups, query, search_index

# It holds the library's id, and marks the folder as one whose files may be replaced.
MARK = "backup-of.txt"
_FOLDERS = ("stories", "versions", "attachments", "archive", "images")
_LAST_RUN = select(func.coalesce(func.max(runs.c.id), 0))
_COPIED_AT_RUN = "copied at run"
# FAT keeps times only to this many seconds.
_TIME_SLACK = 2
_ROWS_AT_ONCE = 500


class Backup(NamedTuple):
    stories: int
    files_written: int
    # Files of stories that the library itself no longer has.
    files_missing: int


class _File(NamedTuple):
    store: Store
    path: str
    stat: Stat


def back_up(storage: Storage, folder: str | Path) -> Backup:
    """Waits while the library is being tidied, copied or deleted from."""
    target = Path(folder).expanduser().resolve()
    scratch = target / ".work" / "backup"
    with untidied(storage.database), writing_to(target):
        _claim(storage, target)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        try:
            _copy_database(storage.database, scratch)
            address = URL.create("sqlite", database=str(scratch / SQLITE_FILE))
            with Storage(target, {"NEWS_DATABASE": address}) as copy:
                result, surplus = _copy_files(storage, copy)
            _put_in_place(scratch / SQLITE_FILE, target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        for file in (*(target / path for path in surplus), *scratch.parent.glob("*.partial")):
            file.unlink(missing_ok=True)
    return result


def _claim(storage: Storage, target: Path) -> None:
    for own in (str(storage.folder), storage.files.location, storage.images.location):
        if target.is_relative_to(own) or Path(own).is_relative_to(target):
            raise BadInput("{folder} and the library lie one within the other", folder=target)
    mark, library = target / MARK, _id_of(storage.database)
    if target.is_file() or (not mark.exists() and {file.name for file in target.glob("[!.]*")}):
        raise BadInput("{folder} is neither empty nor an earlier backup", folder=target)
    if not mark.exists():
        FolderStore(target, target / ".work").write(MARK, library.encode())
    elif mark.read_bytes().strip() != library.encode():
        raise BadInput("{folder} is a backup of another library", folder=target)
    elif (target / SQLITE_FILE).exists():
        with suppress(DatabaseError), closing(Database(target)) as earlier, earlier.reading() as connection:
            if _property(connection, _COPIED_AT_RUN) != str(connection.scalar(_LAST_RUN)):
                raise BadInput("{folder} has been collected into since it was a backup", folder=target)


def _id_of(database: Database) -> str:
    if not database.read_only:
        with database.writing(alone=False) as connection:
            insert_missing(connection, properties, [{"name": "id", "value": uuid.uuid4().hex}], "name")
    with database.reading() as connection:
        return _property(connection, "id") or database.name


def _property(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(properties.c.value).filter_by(name=name))


def _copy_database(database: Database, folder: Path) -> None:
    """As it was at one instant, with no run alive in it and no store elsewhere."""
    with closing(database.copy_to(folder) if database.file else Database(folder)) as copy:
        if not database.file:
            migrations.prepare(copy, create=True)
            with database.reading() as source, copy.writing() as connection:
                _copy_from_postgres(source, connection)
        copy.allow_readers_while_writing()
        with copy.writing() as connection:
            if (fault := connection.scalar(text("PRAGMA integrity_check(1)"))) != "ok":
                raise damaged(database.name, fault)
            for run in connection.execute(select(runs).where(runs.c.finished_at.is_(None))).all():
                leases.give_back(connection, run.crawl_id, run.id)
                host_leases.release_all(connection, run.id, time.time())
                ended = {"finished_at": min(time.time(), run.lease_until), "outcome": "stopped"}
                connection.execute(runs.update().filter_by(id=run.id), ended)
            connection.execute(
                properties.delete().where(properties.c.name.in_([*STORE_SETTINGS, _COPIED_AT_RUN]))
            )
            connection.execute(disk_samples.delete())
            last_run = str(connection.scalar(_LAST_RUN))
            insert_rows(connection, properties, [{"name": _COPIED_AT_RUN, "value": last_run}])


def _copy_from_postgres(source: Connection, copy: Connection) -> None:
    def parts(statement: Any) -> Any:
        return source.execute(statement.execution_options(yield_per=_ROWS_AT_ONCE)).partitions()

    source.execution_options(isolation_level="REPEATABLE READ")
    for table in migrations.all_tables().sorted_tables:
        copy.execute(table.delete())
        for rows in parts(select(table)):
            copy.execute(table.insert(), [row._asdict() for row in rows])
        if table.kwargs.get("sqlite_autoincrement"):  # Numbers that were used once must not come again.
            sequence = source.scalar(
                select(func.pg_get_serial_sequence(table.name, *table.primary_key.c.keys()))
            )
            last = source.scalar(text(f"SELECT last_value - (NOT is_called)::int FROM {sequence}"))
            copy.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
            copy.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))
    for rows in parts(select(*search_index.story_index.c["story", "tokens"])):
        search_index.add(copy, dict(rows))
    while sketches := groups.claim(copy, {}):
        groups.join(copy, sketches)


def _copy_files(storage: Storage, copy: Storage) -> tuple[Backup, set[str]]:
    """Also gives the files that only the earlier copy needs."""
    with copy.database.reading() as connection:
        count = query.count(connection, query.Selection())
        texts: dict[str, int] = dict(connection.execute(select(*stories.c["text_path", "number"])).all())
        saved = select("images/" + pictures.c.path).where(pictures.c.path.is_not(None))
        named = {*texts, *connection.scalars(saved), *attachment_files.in_use(connection)} - {""}
        archived = set(connection.scalars(select(pages.c.archive_path).distinct()))
        retired = set(connection.scalars(select(retired_files.c.path)))
    # A user's pipeline may name other folders.
    folders = {*_FOLDERS, *(path.partition("/")[0] for path in named if "/" in path and _is_plain(path))}
    had = {path: stat for folder in folders for path, stat in copy.files.listing(folder).items()}
    files = {path: file for path, file in _files_of(storage, folders, named).items() if path not in retired}
    # What the earlier copy has is replaced last, just before its database is.
    for_copying = sorted(
        (path for path in files if not _is_same(files[path].stat, had.get(path))), key=had.__contains__
    )
    written = sum(_copy_file(storage, files[path], copy, path) for path in for_copying)
    lacking = {path for path in named if _is_plain(path) and not copy.files.exists(path)}
    # A story that is corrected meanwhile takes its file with it to another name.
    rebuilt = [texts[path] for path in lacking & texts.keys()]
    written += story_files.write_missing(copy, query.load_lazily(copy.database, rebuilt))
    surplus = had.keys() - files.keys() - named - (archived - retired)
    return Backup(count, written, len(lacking) - len(rebuilt)), surplus


def _files_of(storage: Storage, folders: set[str], named: set[str]) -> dict[str, _File]:
    """By their paths in the copy. On its way to a bucket, an archive file is in the library's folder."""
    places = [(FolderStore(storage.folder, storage.work_folder), "archive")]
    files = {
        path: _File(store, path, stat)
        for store, folder in (*places, *((storage.files, folder) for folder in folders - {"images"}))
        for path, stat in store.listing(folder).items()
    }
    for path, stat in storage.images.listing("").items():  # That store may hold other things too.
        if f"images/{path}" in named or path.rpartition(".")[2] in picture_files.EXTENSIONS.values():
            files[f"images/{path}"] = _File(storage.images, path, stat)
    return {path: file for path, file in files.items() if _is_plain(path)}


def _is_plain(path: str) -> bool:
    return not path.startswith((".", "/")) and ".." not in PurePosixPath(path).parts


def _is_same(original: Stat, copy: Stat | None) -> bool:
    return bool(
        copy and original.size == copy.size and abs(original.changed_at - copy.changed_at) <= _TIME_SLACK
    )


def _copy_file(storage: Storage, file: _File, copy: Storage, path: str) -> bool:
    """Whether it had to be written."""
    is_archive, target = path.startswith("archive/"), copy.folder / path
    is_growing = is_archive and path in archive.left_open(storage, live_runs=())
    try:
        with closing(
            archive.open_file(storage, path) if is_archive else file.store.open(file.path)
        ) as stream:
            content = stream.read()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise LibraryError("cannot use {place}: {cause}", place=file.path, cause=error) from error
    if is_growing:
        content = content[: warc.whole_length(BytesIO(content), path)]
    if is_new := not (target.exists() and target.read_bytes() == content):
        copy.files.write(path, content)
    # A file that has only just changed may change again at much the same time, so it is compared once more.
    is_fresh = time.time() - file.stat.changed_at < 3 * _TIME_SLACK
    os.utime(target, (time.time(), file.stat.changed_at - 3 * _TIME_SLACK * is_fresh))
    return is_new


def _put_in_place(file: Path, target: Path) -> None:
    """An earlier database's journal would ruin this one, so that is closed first."""
    try:
        if (target / SQLITE_FILE).exists():
            with closing(Database(target)) as earlier, earlier.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
    except DatabaseError as error:
        if error.passing:
            raise LibraryError("{folder} is open in another program", folder=target) from error
    for ending in ("wal", "shm", "journal"):
        (target / f"{SQLITE_FILE}-{ending}").unlink(missing_ok=True)
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())
    file.replace(target / SQLITE_FILE)
