"""A story's traces in the files. All of it can be repeated."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection, select

from newsspider.frontier.keys import url_key
from newsspider.library.database import chunks, clock
from newsspider.library.deletion.rows import Names, Remains
from newsspider.library.files import archive, attachment_files, compaction, warc
from newsspider.library.files.stores import FolderStore, Store
from newsspider.library.frontier.schema import pages
from newsspider.library.runs.lifecycle import is_alive
from newsspider.library.schema import pictures, runs, stories
from newsspider.library.storage import Storage
from newsspider.page.document import decode
from newsspider.parsing.assembly import story_id
from newsspider.urls import address_of

_ID_IN_NAME = re.compile(r"-([0-9a-f]+)(?:-\d{14})?\.txt$")
_LONGEST_WRITE_SECONDS = 60


def erase(storage: Storage, remains: Sequence[Remains]) -> None:
    _erase_texts_and_media(storage, remains)
    keys, names = {key for one in remains for key in one["keys"]}, Names(remains)
    ids = {one["id"] for one in remains}
    blanked = set()
    for path in archive.every_file(storage):
        with suppress(FileNotFoundError):
            if records := list(_records_of(storage, path, keys, ids, names)):
                archive.blank(storage, path, records)
                blanked.add(path)
    compaction.shrink(storage, blanked)
    with storage.database.reading() as connection:
        unended = connection.execute(select(runs).where(runs.c.finished_at.is_(None))).all()
        is_busy = any(is_alive(storage, run, clock(connection)) for run in unended)
    for file in storage.work_folder.glob("*.partial"):
        with suppress(FileNotFoundError):
            if not is_busy or file.stat().st_mtime < time.time() - _LONGEST_WRITE_SECONDS:
                file.unlink()


def _erase_texts_and_media(storage: Storage, remains: Sequence[Remains]) -> None:
    """Only an earlier version's text names the pictures that it had, so texts go last."""
    ids, versions = {one["id"] for one in remains}, storage.files.listing("versions")
    named = ((path, _ID_IN_NAME.search(path)) for path in (*storage.files.listing("stories"), *versions))
    texts = {path for path, found in named if found and found[1] in ids}
    texts.update(one["text_path"] for one in remains if one["text_path"])
    media = {f"images/{path}" for one in remains for path in one["pictures"]}
    media.update(path for one in remains for path in one["attachments"])
    media.update(one for path in texts & versions.keys() for one in _media_in(storage, path))
    if media:
        media -= {one for path in versions.keys() - texts for one in _media_in(storage, path)}
        with storage.database.reading() as connection:
            media.difference_update(connection.scalars(select("images/" + pictures.c.path)))
            media -= attachment_files.in_use(connection)
    for path in (*media, *texts):
        _remove(storage.images if path.startswith("images/") else storage.files, path.removeprefix("images/"))


def _media_in(storage: Storage, path: str) -> Iterator[str]:
    with suppress(FileNotFoundError), closing(storage.files.open(path)) as file:
        header = file.read().decode(errors="replace").partition("\n\n")[0]
        for kind, name in re.findall(r"^(Image|Attachment): .*/(\w\w/\w+\.\w+)$", header, re.MULTILINE):
            yield f"{kind.lower()}s/{name}"


def _remove(store: Store, path: str) -> None:
    store.delete(path)
    with suppress(OSError):  # Unless something is left in them.
        for folder in Path(path).parents[:-2] if isinstance(store, FolderStore) else ():
            Path(store.location, folder).rmdir()


def _records_of(
    storage: Storage, path: str, keys: set[int], ids: set[str], names: Names
) -> Iterator[warc.Record]:
    """Their own pages, and the lists and feeds that name them. Another story's own page stays."""
    with closing(archive.open_file(storage, path)) as stream:
        for records in chunks(warc.split(stream, path), 50):
            found = [
                (one, page.capture) for one in records if (page := warc.unpack(one)) and page.capture.url
            ]
            urls = [address_of("", capture.url) or capture.url for _, capture in found]
            with storage.database.reading() as connection:
                others = _stories_at(connection, urls)
            for (record, capture), url in zip(found, urls, strict=True):
                is_own = url_key(url) in keys or story_id(url) in ids
                if is_own or (url not in others and names.are_in(decode(capture.body)[0])):
                    yield record._replace(content=b"")


def _stories_at(connection: Connection, urls: list[str]) -> set[str]:
    by_key, by_id = {url_key(url): url for url in urls}, {story_id(url): url for url in urls}
    read = select(pages.c.key).where(
        pages.c.key.in_(by_key), pages.c.is_story | pages.c.story_id.is_not(None)
    )
    stored = select(stories.c.id).where(stories.c.id.in_(by_id))
    return {
        *map(by_key.__getitem__, connection.scalars(read)),
        *map(by_id.__getitem__, connection.scalars(stored)),
    }
