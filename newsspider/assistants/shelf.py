"""A library that is only read, and never changed."""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import func, select

from newsspider.library.analysis import analyser, versions
from newsspider.library.database import Database
from newsspider.library.runs.run_reports import is_watching
from newsspider.library.schema import story_changes
from newsspider.library.storage import Storage

_LARGEST_COPY = 500 * 2**20
_SECONDS_OF_ANALYSIS = 15


class Shelf:
    def __init__(self, storage: Storage) -> None:
        self._storage, self.database = storage, storage.database
        self._copies = ExitStack()
        self._copy: tuple[object, Database] | None = None

    def analysed(self) -> Database:
        """A plain crawl leaves topics and events to whoever needs them. Here that is done in a copy."""
        with self.database.reading() as connection:
            is_behind = analyser.backlog(connection)
            state = versions.version(connection), connection.scalar(select(func.max(story_changes.c.number)))
        file = self.database.file
        if not (is_behind and file) or file.stat().st_size > _LARGEST_COPY or is_watching(self._storage):
            return self.database
        if not self._copy or self._copy[0] != state:
            self.close()
            folder = Path(self._copies.enter_context(tempfile.TemporaryDirectory(prefix="newsspider-")))
            self._copy = state, self._copies.enter_context(closing(self.database.copy_to(folder)))
        analyser.catch_up(self._copy[1], seconds=_SECONDS_OF_ANALYSIS)
        return self._copy[1]

    def close(self) -> None:
        self._copy = None
        self._copies.close()
