from collections.abc import Collection

from sqlalchemy import Connection, select

from newsspider.library.database import clock, replace_rows
from newsspider.library.stars.schema import stars


def set_star(connection: Connection, story_id: str, starred: bool) -> None:
    if starred:
        replace_rows(connection, stars, [{"story_id": story_id, "starred_at": clock(connection)}])
    else:
        connection.execute(stars.delete().where(stars.c.story_id == story_id))


def starred_among(connection: Connection, story_ids: Collection[str]) -> set[str]:
    return set(connection.scalars(select(stars.c.story_id).where(stars.c.story_id.in_(story_ids))))
