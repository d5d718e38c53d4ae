"""Deletes stories everywhere that they stand, also while runs write to the library.

The stories are noted first. Then their rows go, then their files, then what the database's files hold of
them. The notes go last, so the next deletion finishes one that was killed.
"""

from dataclasses import replace

from sqlalchemy import Connection, exists, select

from newsspider.config.periods import Period
from newsspider.errors import BadInput, LibraryError
from newsspider.library import traces
from newsspider.library.cleanup import untidied
from newsspider.library.database import chunks, insert_missing, replace_rows
from newsspider.library.deletion import files, rows
from newsspider.library.deletion.schema import deletions
from newsspider.library.files import disk
from newsspider.library.migrations import all_tables
from newsspider.library.schema import stories
from newsspider.library.sites.wholeness import note_deleted
from newsspider.library.storage import Storage
from newsspider.library.stories import query, search_index
from newsspider.library.stories.query import Selection
from newsspider.text.ids import key_of

_STORIES_AT_ONCE = 200
_STORED = select(deletions.c.number, deletions.c.choice).join(stories, stories.c.number == deletions.c.number)


def count(connection: Connection, selection: Selection) -> int:
    if selection == Selection(to_the_hour=selection.to_the_hour):
        raise BadInput("say which stories to delete, by their site, topic or dates")
    return query.count(connection, selection)


def is_unfinished(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().select_from(deletions))))


def delete(storage: Storage, selection: Selection) -> int:
    """Gives how many went. It reads the whole archive and rewrites the database, so it can take minutes."""
    database = storage.database
    with untidied(database):
        with database.writing() as connection:
            _note(connection, selection)
            noted, stored = (
                connection.scalars(select(deletions.c.number)).all(),
                connection.execute(_STORED).all(),
            )
        if not noted:
            return 0
        for some in map(dict, chunks(stored, _STORIES_AT_ONCE)):
            with database.writing() as connection:
                note_deleted(connection, list(some))
                erased = rows.erase(connection, list(some)).items()
                notes = [{"number": number, "choice": some[number], "remains": one} for number, one in erased]
                replace_rows(connection, deletions, notes)
        with database.writing() as connection:
            if remains := list(filter(None, connection.scalars(select(deletions.c.remains)))):
                rows.erase_mentions(connection, remains)
        if remains:
            files.erase(storage, remains)
        with database.writing() as connection:
            connection.execute(deletions.update().values(remains=None))
            search_index.forget_removed(connection)
        if not traces.rewrite(database, [*all_tables().tables, search_index.story_index.name]):
            raise LibraryError("another program keeps reading the library: close it, and delete again")
        with database.writing() as connection:
            connection.execute(deletions.delete())
    disk.record(storage, afresh=True)
    return len(noted)


def _note(connection: Connection, selection: Selection) -> None:
    choice = key_of(repr(replace(selection, period=Period(selection.period.since, selection.period.until))))
    is_repeat = connection.scalar(select(exists().where(deletions.c.choice == choice)))
    # What the first attempt deleted has made other stories originals, or changed what a topic is about.
    if count(connection, selection) and not (is_repeat and (selection.originals_only or selection.tags)):
        numbers = connection.scalars(query.selected(connection, selection, stories.c.number)).all()
        insert_missing(
            connection, deletions, [{"number": one, "choice": choice} for one in numbers], "number"
        )
