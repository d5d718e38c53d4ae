"""What the commands that rest on topics and events share."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from newsspider.commands._actions import note
from newsspider.text.display import counted
from newsspider.text.terminal import typed_program

if TYPE_CHECKING:
    from newsspider.library.database import Database
    from newsspider.library.stories.query import Selection

_SECONDS_BETWEEN_NOTES = 5


def catch_up(database: Database, *, quiet: bool = False) -> None:
    """Says how far it is, if it takes long; and unless `quiet`, what still waits for a model."""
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
    if not quiet:
        note_pending(database)


def note_pending(database: Database) -> None:
    from newsspider.library.analysis import answers
    from newsspider.text.reasons import words_of

    with database.reading() as connection:
        standing = answers.standing(connection)
    for name, count in standing.counts.items():
        note(f"{name}: {counted(count, 'story is', 'stories are')} pending, without the model's answer")
    if standing.counts:
        cause = f"Cause: {words_of(standing.reason)}. " if standing.reason else ""
        note(f"{cause}To ask now: {typed_program()} topics judge")


def note_hints(query: str) -> None:
    from newsspider.topics.query import hints

    for hint in hints(query):
        note(f"Hint: {hint}")


def note_hints_for(selection: Selection) -> None:
    for query in filter(None, (one.query for one in (selection, *selection.any_of))):
        note_hints(query.query)
