"""An open library: its folder, its database and its file stores."""

from __future__ import annotations

import errno
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import select

from newsspider.errors import BadInput, LibraryError, NoLibrary
from newsspider.library import migrations, time_zone, traces
from newsspider.library.database import DATABASE_SETTINGS, Database, replace_rows
from newsspider.library.files.stores import Store, open_store
from newsspider.library.schema import properties
from newsspider.text.translation import Phrase

STORE_SETTINGS = ("FILES_STORE", "IMAGES_STORE")
_UNWRITABLE = Phrase("cannot write to the library {folder}: {cause}")


class Storage:
    """`settings` is Scrapy's settings, or any mapping with NEWS_DATABASE, the stores and AWS_* in it."""

    def __init__(
        self,
        folder: str | Path,
        settings: Mapping[Any, Any] | None = None,
        *,
        create: bool = False,
        read_only: bool = False,
    ) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.work_folder = self.folder / ".work"
        self._settings = {} if settings is None else settings
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        zone = (name := self._settings.get(time_zone.SETTING)) and time_zone.named(str(name))
        self.database = Database(
            self.folder, *map(self._settings.get, DATABASE_SETTINGS), read_only=read_only
        )
        try:
            if create:
                self._check_writable()
            elif self.database.file and not self.database.file.is_file():
                raise NoLibrary("no library at {folder}; `scrapy crawl news` makes one", folder=self.folder)
            if not create and self.database.read_only and migrations.needs_upgrade(self.database):
                self._use_upgraded_copy()
            migrations.prepare(self.database, create=create)
            traces.wipe(self.database)
            if zone:
                time_zone.choose(self.database, zone)
            self._locations = self._find_stores(remember=create)
        except BaseException:
            self.close()
            raise

    @cached_property
    def files(self) -> Store:
        """Holds stories/ and archive/."""
        return self._store(self._locations.get("FILES_STORE") or str(self.folder), self._acl("FILES_STORE"))

    @cached_property
    def images(self) -> Store:
        if location := self._locations.get("IMAGES_STORE"):
            return self._store(location, self._acl("IMAGES_STORE"))
        return self._store(
            f"{self.files.location}/images", self._acl("IMAGES_STORE") or self._acl("FILES_STORE")
        )

    def close(self) -> None:
        self.database.close()
        if self._scratch:
            self._scratch.cleanup()

    def __enter__(self) -> Storage:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _store(self, location: str, acl: str | None = None) -> Store:
        return open_store(location, self.work_folder, self._settings, acl)

    def _acl(self, store: str) -> str | None:
        """Private is what an object is anyway, and some servers refuse any ACL."""
        acl = self._settings.get(f"{store}_S3_ACL")
        return None if acl == "private" else acl

    def _use_upgraded_copy(self) -> None:
        """For an older library that cannot be changed."""
        if not self.database.file:
            raise LibraryError(
                "{name} has an older format: open it once as a user who may change it",
                name=self.database.name,
            )
        self._scratch = tempfile.TemporaryDirectory(prefix="newsspider-")
        copy = self.database.copy_to(Path(self._scratch.name))
        self.database.close()
        self.database = copy
        migrations.prepare(copy, create=False)
        copy.read_only = True

    def _check_writable(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()
        except OSError as error:
            cause = Phrase("it is a file") if self.folder.is_file() else error.strerror
            kind = LibraryError if error.errno in (errno.ENOSPC, errno.EDQUOT) else BadInput
            raise kind(_UNWRITABLE, folder=self.folder, cause=cause) from None

    def _find_stores(self, remember: bool) -> dict[str, str]:
        """Stores elsewhere are remembered, so that later commands need not be told again."""
        given = {
            name: self._store(str(value)).location
            for name in STORE_SETTINGS
            if (value := self._settings.get(name))
        }
        with self.database.reading() as connection:
            query = select(properties).where(properties.c.name.in_(STORE_SETTINGS))
            stored = {row.name: row.value for row in connection.execute(query)}
        if remember and given:
            with self.database.writing() as connection:
                rows = [{"name": name, "value": self._relative(value)} for name, value in given.items()]
                replace_rows(connection, properties, rows)
        return {name: self._absolute(value) for name, value in stored.items()} | given

    def _relative(self, location: str) -> str:
        inside = Path(location).is_relative_to(self.folder)
        return Path(location).relative_to(self.folder).as_posix() if inside else location

    def _absolute(self, location: str) -> str:
        return location if "://" in location else str(self.folder / location)
