"""The library's format version, and the steps from each older one to the next."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from types import ModuleType
from typing import TYPE_CHECKING

from sqlalchemy import Connection, MetaData, inspect, select
from sqlalchemy.schema import CreateColumn, CreateIndex

from newsspider import library
from newsspider.errors import LibraryError, NoLibrary
from newsspider.library import time_zone, traces
from newsspider.library.schema import metadata, properties, stories
from newsspider.library.stories import search_index

if TYPE_CHECKING:
    from newsspider.library.database import Database


def _modules_called(name: str) -> list[ModuleType]:
    """Each subject's folder may have its tables in `schema`, and its share of a step in `upgrade`."""
    subjects = [found.name for found in iter_modules(library.__path__) if found.ispkg]
    paths = (f"{library.__name__}.{subject}.{name}" for subject in sorted(subjects))
    return [import_module(path) for path in paths if find_spec(path)]


def all_tables() -> MetaData:
    _modules_called("schema")
    return metadata


def _add_what_is_declared(connection: Connection) -> None:
    """Tables, columns and indexes. Each subject then fills in its own."""
    all_tables().create_all(connection)
    found = inspect(connection)
    for table in metadata.sorted_tables:
        columns = {column["name"] for column in found.get_columns(table.name)}
        for column in table.columns:
            if column.name not in columns:
                declared = CreateColumn(column).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {declared}")
        for index in table.indexes:
            connection.execute(CreateIndex(index, if_not_exists=True))


def _step(connection: Connection, name: str) -> None:
    for module in _modules_called("upgrade"):
        if share := getattr(module, name, None):
            share(connection)


def _to_format_2(connection: Connection) -> None:
    _step(connection, "from_format_1")


def _to_format_3(connection: Connection) -> None:
    _step(connection, "from_format_2")
    traces.drop_logins(connection, metadata)


# STEPS[0] takes format 1 to format 2, and so on. Steps are only ever appended.
STEPS: list[Callable[[Connection], None]] = [_to_format_2, _to_format_3]


def current_format() -> int:
    return len(STEPS) + 1


def stored_format(connection: Connection) -> int | None:
    if not inspect(connection).has_table(properties.name):
        return None
    return int(connection.scalar(select(properties.c.value).where(properties.c.name == "format")) or 0)


def needs_upgrade(database: Database) -> bool:
    with database.reading() as connection:
        return _is_behind(connection, _usable_format(connection, database))


def prepare(database: Database, *, create: bool) -> None:
    """Bring the database to today's format, in one transaction. A newer one is left untouched."""
    with database.reading() as connection:
        found = _usable_format(connection, database)
        if found is not None and not _is_behind(connection, found):
            return
    if found is None and not create:
        raise NoLibrary("{name} holds no library", name=database.name)
    database.allow_readers_while_writing()
    with database.writing() as connection:
        found = _usable_format(connection, database)  # Another run may have been quicker.
        if found is None:
            all_tables().create_all(connection, checkfirst=False)
            search_index.create(connection)
        else:
            _add_what_is_declared(connection)
            for step in STEPS[found - 1 :]:
                step(connection)
        time_zone.start(connection)
        connection.execute(properties.delete().where(properties.c.name == "format"))
        connection.execute(properties.insert().values(name="format", value=str(current_format())))


def _is_behind(connection: Connection, found: int | None) -> bool:
    """A new field of a story needs only its column, and no new format."""
    if found != current_format():
        return found is not None
    with connection.exec_driver_sql("SELECT * FROM stories LIMIT 0") as stored:
        return not set(stories.c.keys()).issubset(stored.keys())


def _usable_format(connection: Connection, database: Database) -> int | None:
    found = stored_format(connection)
    if found == 0:
        raise LibraryError("{name} belongs to another program", name=database.name)
    if found is not None and found > current_format():
        raise LibraryError(
            "{name} was written by a newer newsspider (format {found}; this one reads up to {current})."
            " Upgrade newsspider; the library was not changed",
            name=database.name,
            found=found,
            current=current_format(),
        )
    return found
