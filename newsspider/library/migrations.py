"""The library's format version, and the steps from each older one to the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, select

from newsspider.errors import LibraryError
from newsspider.library.frontier import schema as crawl_schema
from newsspider.library.schema import properties
from newsspider.library.stories import search_index

if TYPE_CHECKING:
    from alembic.operations import Operations

    from newsspider.library.database import Database

# STEPS[0] takes format 1 to format 2, and so on. Steps are only ever appended.
STEPS: list[Callable[[Operations], None]] = []


def current_format() -> int:
    return len(STEPS) + 1


def stored_format(connection: Connection) -> int | None:
    if not inspect(connection).has_table(properties.name):
        return None
    return int(connection.scalar(select(properties.c.value).where(properties.c.name == "format")) or 0)


def prepare(database: Database, *, create: bool) -> None:
    """Bring the database to today's format, in one transaction. A newer one is left untouched."""
    with database.reading() as connection:
        found = _usable_format(connection, database)
    if found == current_format():
        return
    if found is None and not create:
        raise LibraryError(f"{database.name} holds no library")
    database.allow_readers_while_writing()
    with database.writing() as connection:
        found = _usable_format(connection, database)  # Another run may have been quicker.
        if found is None:
            crawl_schema.metadata.create_all(connection, checkfirst=False)
            search_index.create(connection)
        else:
            _upgrade(connection, found)
        connection.execute(properties.delete().where(properties.c.name == "format"))
        connection.execute(properties.insert().values(name="format", value=str(current_format())))


def _usable_format(connection: Connection, database: Database) -> int | None:
    found = stored_format(connection)
    if found == 0:
        raise LibraryError(f"{database.name} belongs to another program")
    if found is not None and found > current_format():
        raise LibraryError(
            f"{database.name} was written by a newer newsspider (format {found}; this one reads up to "
            f"{current_format()}). Upgrade newsspider; the library was not changed"
        )
    return found


def _upgrade(connection: Connection, found: int) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    operations = Operations(MigrationContext.configure(connection))
    for step in STEPS[found - 1 :]:
        step(operations)
