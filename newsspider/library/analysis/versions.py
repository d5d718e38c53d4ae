"""Many may analyse one library. Each works without a lock, and commits only if no other has since."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select

from newsspider.library.database import Database, replace_rows
from newsspider.library.schema import properties

_NAME = "analysis"
# Whoever only wants to read is not held up for long by a writer.
_PATIENCE_SECONDS = 2


class Overtaken(Exception):
    """What the work rests on has changed."""


def version(connection: Connection) -> str | None:
    """Read it before anything that the work rests on."""
    return connection.scalar(select(properties.c.value).where(properties.c.name == _NAME))


def renew(connection: Connection) -> None:
    """In a writer's turn: work that others have begun will not be committed."""
    replace_rows(connection, properties, [{"name": _NAME, "value": uuid.uuid4().hex}])


@contextmanager
def committing(database: Database, begun_at: str | None) -> Iterator[Connection]:
    with database.writing(patience=_PATIENCE_SECONDS) as connection:
        if version(connection) != begun_at:
            raise Overtaken
        renew(connection)
        yield connection
