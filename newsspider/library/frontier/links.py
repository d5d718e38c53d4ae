"""Links, entered into a crawl's frontier. A URL is entered once, at the least depth it was found at."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, case, select

from newsspider.frontier.entries import Kind, Lead, State
from newsspider.library.database import chunks
from newsspider.library.frontier import patterns
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import frontier
from newsspider.urls import host_of

_row = frontier.c
_OF_KEYS = _row.crawl == bindparam("crawl"), _row.key.in_(bindparam("keys", expanding=True))
_DEPTHS = select(_row.key, _row.depth).where(*_OF_KEYS)
_PLACES = select(_row.key, _row.depth, _row.priority, _row.state).where(*_OF_KEYS)
_INSERT = frontier.insert()
UPDATE_ONE = frontier.update().where(_row.crawl == bindparam("of_crawl"), _row.key == bindparam("of_key"))
_NOTE_FRUIT = frontier.update().where(
    _row.crawl == bindparam("of_crawl"), _row.key.in_(bindparam("keys", expanding=True))
)


def add(connection: Connection, crawl: Crawl, leads: Iterable[Lead], now: float) -> set[str]:
    """Gives the hosts that gained queued pages."""
    best = _best_of_each(leads)
    known = depths(connection, crawl, best)
    new = [_new_row(crawl, lead) for key, lead in best.items() if key not in known]
    if crawl.learns:
        patterns.add_bonuses(connection, crawl, new)
    if new:
        connection.execute(_INSERT, new)
    if crawl.round > 1:
        for parents in chunks({row["parent"] for row in new} - {None}):
            connection.execute(_NOTE_FRUIT, {"of_crawl": crawl.id, "keys": parents, "fruitful_at": now})
    hosts = {row["host"] for row in new if row["state"] == State.QUEUED}
    hopeful = [best[key] for key, depth in known.items() if crawl.learns or best[key].depth < depth]
    return hosts | _improve(connection, crawl, hopeful)


def depths(connection: Connection, crawl: Crawl, keys: Iterable[int]) -> dict[int, int]:
    """Of those keys that the crawl knows."""
    return dict(_look_up(connection, crawl, _DEPTHS, keys))


def _look_up(connection: Connection, crawl: Crawl, query: Any, keys: Iterable[int]) -> Iterator[Any]:
    for some in chunks(sorted(keys)):
        yield from connection.execute(query, {"crawl": crawl.id, "keys": some}).all()


def _new_row(crawl: Crawl, lead: Lead) -> dict[str, Any]:
    return {
        "crawl": crawl.id,
        "key": lead.key,
        "url": lead.url,
        "host": host_of(lead.url),
        "state": State.DEEP if _too_deep(crawl, lead.depth) else State.QUEUED,
        "kind": lead.kind,
        "depth": lead.depth,
        "hop": lead.hop,
        "priority": lead.priority,
        "shape": patterns.shape_key(lead.url),
        "parent": lead.parent,
        "found_round": crawl.round,
        "trail": lead.trail or None,
    }


def pass_depth_down(connection: Connection, crawl: Crawl, keys: Collection[int]) -> set[str]:
    """These pages turned out nearer to a seed, so their descendants are too. Nothing is fetched again."""
    if not (keys and crawl.depth_limit):
        return set()
    parent = frontier.alias()
    parent_depth = select(parent.c.depth).where(parent.c.crawl == crawl.id, parent.c.key == _row.parent)
    depth = parent_depth.scalar_subquery() + _row.hop
    freed = (_row.state == State.DEEP) & (depth <= crawl.depth_limit)
    update = frontier.update().where(_row.crawl == crawl.id, _row.depth > depth)
    update = update.values(depth=depth, state=case((freed, State.QUEUED), else_=_row.state))
    hosts: set[str] = set()
    while keys:
        returning = update.returning(_row.key, _row.host, _row.state)
        rows = [
            row for some in chunks(keys) for row in connection.execute(returning.where(_row.parent.in_(some)))
        ]
        hosts.update(row.host for row in rows if row.state == State.QUEUED)
        keys = [row.key for row in rows if row.state != State.DEEP]
    return hosts


def _too_deep(crawl: Crawl, depth: int) -> bool:
    return 0 < crawl.depth_limit < depth


def _best_of_each(leads: Iterable[Lead]) -> dict[int, Lead]:
    best: dict[int, Lead] = {}
    for lead in leads:
        earlier = best.setdefault(lead.key, lead)
        if earlier is not lead:
            best[lead.key] = min(earlier, lead, key=lambda one: one.depth)
            best[lead.key].priority = max(earlier.priority, lead.priority)
    return best


def _improve(connection: Connection, crawl: Crawl, found_again: Sequence[Lead]) -> set[str]:
    hosts, nearer = set(), []
    leads = {lead.key: lead for lead in found_again}
    for row in _look_up(connection, crawl, _PLACES, leads):
        lead = leads[row.key]
        changes: dict[str, Any] = {}
        if lead.depth < row.depth:
            changes = {"depth": lead.depth, "hop": lead.hop, "parent": lead.parent}
            nearer.append(lead.key)
            if lead.kind == Kind.SEED:
                changes["kind"] = Kind.SEED
            if row.state in (State.DEEP, State.PARKED) and not _too_deep(crawl, lead.depth):
                changes |= {"state": State.QUEUED, "trail": lead.trail or None}
                hosts.add(host_of(lead.url))
        if lead.priority > row.priority and (changes or (crawl.learns and row.state == State.QUEUED)):
            changes["priority"] = lead.priority
        if changes:
            connection.execute(UPDATE_ONE, changes | {"of_crawl": crawl.id, "of_key": lead.key})
    return hosts | pass_depth_down(connection, crawl, nearer)
