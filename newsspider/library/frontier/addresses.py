"""Entries that get another address, and keep all that is known of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from newsspider.frontier.answers import STORED
from newsspider.frontier.budget import RECHECK
from newsspider.frontier.dead_ends import shape_key
from newsspider.frontier.entries import Kind, State
from newsspider.frontier.keys import url_key
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import crawls, frontier, of_site
from newsspider.page.links import Link
from newsspider.urls import host_of
from newsspider.urls.aliases import IdleParameters

MOST_EARLIER_LINKS = 1000

_row = frontier.c
_IN_CRAWL = _row.crawl == bindparam("of_crawl")
_AT_KEY = select(_row.number, _row.history).where(_IN_CRAWL, _row.key == bindparam("of_key"))
_UPDATE = frontier.update().where(_row.number == bindparam("of_number"))
_DELETE = frontier.delete().where(_row.number == bindparam("of_number"))
_ADOPT = frontier.update().where(_IN_CRAWL, _row.parent == bindparam("of_key"))


def with_queries(connection: Connection, crawl: Crawl, parent: int) -> list[Link]:
    """The latest links that were first found on a page."""
    found = (
        select(_row.url, _row.trail).filter_by(crawl=crawl.id, parent=parent).where(_row.url.contains("?"))
    )
    rows = connection.execute(found.order_by(_row.number.desc()).limit(MOST_EARLIER_LINKS))
    return [Link(url, (trail or {}).get("label", "")) for url, trail in rows]


@dataclass(frozen=True, slots=True)
class DropParameters:
    site: str
    idle: IdleParameters

    def apply(self, connection: Connection) -> None:
        """A stored story keeps the address that its id is made of."""

        def bare(row: Row[Any]) -> str:
            is_fixed = row.kind == Kind.SEED or row.priority == RECHECK or row.outcome in STORED
            return row.url if is_fixed else self.idle.dropped_from(row.url)

        change(connection, bare, of_site(self.site), _row.url.contains("?"))


def change(connection: Connection, address_of: Callable[[Row[Any]], str | None], *conditions: Any) -> None:
    """In every crawl. An entry without an address goes. Of two at one, that with a history stays."""
    columns = _row[
        "number", "crawl", "key", "url", "kind", "state", "priority", "outcome", "source", "history"
    ]
    for row in connection.execute(
        select(*columns).where(_row.crawl.in_(select(crawls.c.id)), *conditions)
    ).all():
        if (url := address_of(row)) == row.url or row.key != url_key(row.url):
            continue
        key = url_key(url) if url else None
        there = connection.execute(_AT_KEY, {"of_crawl": row.crawl, "of_key": key}).first()
        is_kept = url and (there is None or (row.history and not there.history))
        if lost := there if is_kept else row:
            connection.execute(_DELETE, {"of_number": lost.number})
        if url and is_kept:
            # Whoever has it in hand will acknowledge it under its old key.
            state = State.QUEUED if row.state == State.LEASED else row.state
            values = {"url": url, "key": key, "host": host_of(url), "shape": shape_key(url), "state": state}
            connection.execute(_UPDATE, values | {"of_number": row.number})
        connection.execute(_ADOPT, {"of_crawl": row.crawl, "of_key": row.key, "parent": key})
