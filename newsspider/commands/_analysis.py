"""What the commands that rest on topics and events share."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from newsspider.commands._actions import note

if TYPE_CHECKING:
    from newsspider.library.database import Database
    from newsspider.library.stories.query import Selection

_SECONDS_BETWEEN_NOTES = 5


def catch_up(database: Database) -> None:
    """Says how far it is, if it takes long."""
    from newsspider.library.analysis import analyser

    next_note = time.monotonic() + _SECONDS_BETWEEN_NOTES

    def progress(_: int) -> None:
        nonlocal next_note
        if time.monotonic() >= next_note:
            next_note = time.monotonic() + _SECONDS_BETWEEN_NOTES
            with database.reading() as connection:
                note(f"Working out topics and events: {analyser.waiting_stories(connection):,} stories to go")

    if not analyser.catch_up(database, progress=progress):
        note("The library is busy or read-only, so some stories' topics and events are not up to date")


def note_hints(query: str) -> None:
    from newsspider.topics.query import hints

    for hint in hints(query):
        note(f"Hint: {hint}")


def note_hints_for(selection: Selection) -> None:
    for query in filter(None, (one.query for one in (selection, *selection.any_of))):
        note_hints(query.query)
