"""Links, entered into a crawl's frontier. A URL is entered once, at the least depth it was found at."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, case, select

from newsspider.frontier.budget import RECHECK
from newsspider.frontier.dead_ends import shape_key
from newsspider.frontier.entries import Entry, Kind, State
from newsspider.frontier.schedule import first_due
from newsspider.library.database import among, chunks, insert_rows
from newsspider.library.deletion.tombstones import buried
from newsspider.library.frontier import patterns
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.rows import trail_of
from newsspider.library.frontier.schema import frontier
from newsspider.urls import host_of

# As `seen`: whatever the crawl knows has been seen.
ALL = 2**63

_row = frontier.c
_OF_KEYS = _row.crawl == bindparam("crawl"), among(_row.key, "keys")
_DEPTHS = select(_row.key, _row.depth).where(*_OF_KEYS)
_NUMBERS = select(_row.key, _row.number, _row.found_round).where(*_OF_KEYS)
_PLACES = select(_row.key, _row.depth, _row.priority, _row.state).where(*_OF_KEYS)
UPDATE_ONE = frontier.update().where(_row.crawl == bindparam("of_crawl"), _row.key == bindparam("of_key"))


class Added(NamedTuple):
    hosts: set[str]  # those that gained queued pages
    known: int


def add(connection: Connection, crawl: Crawl, entries: Iterable[Entry]) -> Added:
    best = _best_of_each(entries)
    known = depths(connection, crawl, best)
    deleted = buried(connection, (key for key in best.keys() - known.keys() if best[key].kind == Kind.PAGE))
    new = [_new_row(crawl, entry) for key, entry in best.items() if key not in known and key not in deleted]
    if crawl.learns:
        patterns.add_bonuses(connection, crawl, new)
    insert_rows(connection, frontier, new)
    hosts = {row["host"] for row in new if row["state"] == State.QUEUED}
    again = [best[key] for key, depth in known.items() if _may_improve(crawl, best[key], depth)]
    return Added(hosts | _improve(connection, crawl, again), len(known))


def unseen(
    connection: Connection, crawl: Crawl, keys: Sequence[int], seen: int | None, in_this_round: bool = False
) -> tuple[int, ...]:
    """The keys that were first met after row number `seen`, or not at all.

    Rows are numbered as they are found, so this needs no clock, and a crash in between changes nothing.
    """
    old = {
        row.key
        for row in _look_up(connection, crawl, _NUMBERS, keys)
        if row.number <= (seen or 0) or ((in_this_round or seen is None) and row.found_round < crawl.round)
    }
    old |= buried(connection, set(keys) - old)
    return tuple(key for key in dict.fromkeys(keys) if key not in old)


def depths(connection: Connection, crawl: Crawl, keys: Iterable[int]) -> dict[int, int]:
    """Of those keys that the crawl knows."""
    return dict(_look_up(connection, crawl, _DEPTHS, keys))


def _look_up(connection: Connection, crawl: Crawl, query: Any, keys: Iterable[int]) -> Iterator[Any]:
    for some in chunks(sorted(keys)):
        yield from connection.execute(query, {"crawl": crawl.id, "keys": some}).all()


def _new_row(crawl: Crawl, entry: Entry) -> dict[str, Any]:
    return {
        "crawl": crawl.id,
        "key": entry.key,
        "url": entry.url,
        "host": host_of(entry.url),
        "state": State.DEEP if _too_deep(crawl, entry.depth) else State.QUEUED,
        "kind": entry.kind,
        "depth": entry.depth,
        "hop": entry.hop,
        "priority": entry.priority,
        "shape": shape_key(entry.url),
        "parent": entry.parent,
        "found_round": crawl.round,
        "trail": trail_of(entry),
        "request": entry.request,
        "source": entry.source,
        "due_at": first_due(entry.kind),
    }


def _may_improve(crawl: Crawl, entry: Entry, depth: int) -> bool:
    return crawl.learns or entry.depth < depth or entry.is_unfiltered or _is_start(entry)


def _is_start(entry: Entry) -> bool:
    return entry.kind == Kind.SEED and entry.parent is None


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


def _best_of_each(entries: Iterable[Entry]) -> dict[int, Entry]:
    best: dict[int, Entry] = {}
    for entry in entries:
        earlier = best.setdefault(entry.key, entry)
        if earlier is not entry:
            nearest = min(earlier, entry, key=lambda one: one.depth)
            best[entry.key] = replace(nearest, priority=max(earlier.priority, entry.priority))
    return best


def _improve(connection: Connection, crawl: Crawl, found_again: Sequence[Entry]) -> set[str]:
    hosts, nearer = set(), []
    entries = {entry.key: entry for entry in found_again}
    for row in _look_up(connection, crawl, _PLACES, entries):
        entry = entries[row.key]
        changes: dict[str, Any] = {}
        if entry.depth < row.depth:
            changes = {"depth": entry.depth, "hop": entry.hop, "parent": entry.parent}
            nearer.append(entry.key)
            if entry.kind == Kind.SEED:
                changes["kind"] = Kind.SEED
            if row.state in (State.DEEP, State.PARKED) and not _too_deep(crawl, entry.depth):
                changes |= {"state": State.QUEUED, "trail": trail_of(entry)}
                hosts.add(host_of(entry.url))
            if row.state == State.QUEUED and entry.lead.news:
                changes["trail"] = trail_of(entry)
        if _is_start(entry):
            changes |= {"request": entry.request, "source": entry.source, "trail": trail_of(entry)}
        is_new_seed = entry.kind == Kind.SEED and entry.depth < row.depth
        if row.state in (State.DONE, State.PAUSED) and (entry.is_unfiltered or is_new_seed):
            changes |= {"request": entry.request, "state": State.QUEUED, "etag": None, "modified": None}
            hosts.add(host_of(entry.url))
        if entry.priority > row.priority > RECHECK and (
            changes or (crawl.learns and row.state == State.QUEUED)
        ):
            changes["priority"] = entry.priority
        if changes:
            connection.execute(UPDATE_ONE, changes | {"of_crawl": crawl.id, "of_key": entry.key})
    return hosts | pass_depth_down(connection, crawl, nearer)
