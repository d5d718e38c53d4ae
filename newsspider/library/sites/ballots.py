"""The ballots of each site's latest pages, and the layouts that they elect."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from time import time
from typing import NamedTuple

from sqlalchemy import Connection, select

from newsspider.layouts.election import is_misplaced, is_stale, learn
from newsspider.layouts.model import SUBJECT, Ballot, Layout, Layouts
from newsspider.library.database import Database, chunks, insert_missing, replace_rows
from newsspider.library.frontier.schema import pages
from newsspider.library.schema import stale_stories, stories
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.sites.schema import ballots

# So many of a site's counted ballots are kept.
WINDOW = 240


@dataclass(frozen=True, slots=True)
class Cast:
    site: str
    key: int
    ballot: Ballot

    def apply(self, connection: Connection) -> None:
        row = {"key": self.key, "site": self.site, "cast_at": time(), "counted": False, "value": self.ballot}
        replace_rows(connection, ballots, [row])

    def write(self, database: Database) -> None:
        with database.writing(alone=False) as connection:
            self.apply(connection)


class Count(NamedTuple):
    has_changed: bool
    ballots: int
    # The keys of pages that gave no stored story, and may with these layouts.
    doubted: list[int]


def sites_to_count(connection: Connection) -> list[str]:
    return list(connection.scalars(select(ballots.c.site).where(~ballots.c.counted).distinct()))


def count(database: Database, site: str, may_change: bool = True) -> Count:
    """Stories that the layouts read otherwise turn stale in the transaction that stores the layouts."""
    with database.reading() as connection:
        known = Layouts.from_json(recall(connection, site, SUBJECT))
        latest = select(ballots).filter_by(site=site).order_by(ballots.c.cast_at.desc(), ballots.c.key)
        rows = connection.execute(latest).all()
    cast = {row.key: Ballot.from_json(row.value) for row in rows}
    layouts = Layouts(tuple(learn(list(cast.values()), known.all))) if may_change else known
    is_new = layouts.edition != known.edition
    unchecked = [row.key for row in rows if is_new or not row.counted]
    stale = [
        key for key in unchecked if cast[key].edition != layouts.edition and is_stale(cast[key], layouts.all)
    ]
    with database.writing(alone=False) as connection:
        if layouts.all != known.all:
            Remember(site, SUBJECT, [layout.as_rule(site) for layout in layouts.all]).apply(connection)
        stored = _mark_stale(connection, stale)
        if rows:
            read = ballots.c.site == site, ballots.c.cast_at <= rows[0].cast_at
            connection.execute(ballots.update().where(*read, ~ballots.c.counted).values(counted=True))
        for some in chunks(row.key for row in rows[WINDOW:]):
            connection.execute(ballots.delete().where(ballots.c.key.in_(some)))
    return Count(is_new, min(len(rows), WINDOW), _doubted(cast, set(stale) - stored, layouts.all))


def _mark_stale(connection: Connection, keys: Collection[int]) -> set[int]:
    """Gives the keys that have a stored story."""
    of_pages = select(pages.c.key, stories.c.id, stories.c.text_path).join_from(
        pages, stories, stories.c.id == pages.c.story_id
    )
    found = [
        row for some in chunks(keys) for row in connection.execute(of_pages.where(pages.c.key.in_(some)))
    ]
    rows = {row.id: {"id": row.id, "text_path": row.text_path} for row in found}
    insert_missing(connection, stale_stories, list(rows.values()), "id")
    return {row.key for row in found}


def _doubted(cast: dict[int, Ballot], keys: set[int], layouts: Sequence[Layout]) -> list[int]:
    return sorted(key for key in keys if is_misplaced(cast[key], layouts))
