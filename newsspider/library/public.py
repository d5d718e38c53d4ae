"""What `newsspider.open_library` returns. All of it is a promise; see docs/python.md."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from newsspider.library.analysis.analyser import catch_up
from newsspider.library.storage import Storage
from newsspider.library.stories import query
from newsspider.library.stories.story_reader import load_story
from newsspider.parsing.story import Story


class Library:
    """A library, open for reading. A crawl may write to it meanwhile."""

    def __init__(self, path: str | Path, database: str | None = None) -> None:
        self._storage = Storage(path, {"NEWS_DATABASE": database or os.environ.get("NEWS_DATABASE")})
        self._database = self._storage.database

    def stories(
        self,
        topic: str | None = None,
        site: str | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        originals_only: bool = False,
        section: str | None = None,
    ) -> Iterator[Story]:
        """In the order they were stored. `topic` is the name of a stored topic, or else a query."""
        selection = query.choose(
            self._database,
            topic=topic,
            site=site,
            since=since,
            until=until,
            originals_only=originals_only,
            section=section,
        )
        catch_up(self._database)
        return query.stream(self._database, selection)

    def get(self, id: str) -> Story | None:
        catch_up(self._database)
        with self._database.reading() as connection:
            return load_story(connection, query.storable(id))

    def close(self) -> None:
        self._storage.close()

    def __iter__(self) -> Iterator[Story]:
        return self.stories()

    def __len__(self) -> int:
        with self._database.reading() as connection:
            return query.count(connection, query.Selection())

    def __enter__(self) -> Library:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
