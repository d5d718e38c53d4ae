"""What kinds of URL have given a crawl, kept and applied to its frontier. The policy is in `dead_ends`."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, bindparam, select

from newsspider.frontier import dead_ends
from newsspider.frontier.dead_ends import Pattern, keys_of
from newsspider.frontier.entries import Entry, State
from newsspider.frontier.outcomes import Outcome
from newsspider.library.database import among, chunks, replace_rows
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import frontier, patterns

# Probes are chosen from so many of the latest parked pages.
PROBE_CHOICE = 5000

_row = frontier.c
_SELECT = select(patterns).where(patterns.c.crawl == bindparam("crawl"), among(patterns.c.key, "keys"))
_COLUMNS = [field.name for field in fields(Pattern)]


def give_up_hopeless(connection: Connection, crawl: Crawl, entries: Sequence[Entry]) -> dict[int, str]:
    """The keys of the entries to park, each with the reason."""
    untried = list(filter(dead_ends.may_be_given_up, entries))
    known = _load(connection, crawl, (key for entry in untried for key in keys_of(entry.url)))
    spent = {entry.key: dead_ends.spent(entry, known, crawl.seed_hosts) for entry in untried}
    if blamed := {pattern.key for found in spent.values() for pattern, _ in found}:
        update = patterns.update().where(patterns.c.crawl == crawl.id, patterns.c.key.in_(blamed))
        connection.execute(update.values(given_up=True))
    return {key: found[0][1] for key, found in spent.items() if found}


def probe(connection: Connection, crawl: Crawl) -> None:
    """Queue one parked page of each family: of its least tried shape, and the deepest, since breadth-first
    order may have used up the patience on the levels above the stories."""
    parked = select(_row.number, _row.url, _row.trail, _row.depth).where(
        _row.crawl == crawl.id, _row.state == State.PARKED
    )
    rows = connection.execute(parked.order_by(_row.number.desc()).limit(PROBE_CHOICE)).all()
    keys = {row.url: keys_of(row.url) for row in rows}
    known = _load(connection, crawl, (key for own in keys.values() for key in own))
    probed: dict[int, Pattern] = {}
    for row in sorted(rows, key=lambda row: (known[keys[row.url].shape].pages, -row.depth)):
        family, site = known[keys[row.url].family], known[keys[row.url].site]
        has_probes = family.probes < dead_ends.PROBES_A_FAMILY and site.probes < dead_ends.PROBES_A_SITE
        if has_probes and family.key not in probed:
            family.probes, site.probes = family.probes + 1, site.probes + 1
            probed |= {family.key: family, site.key: site}
            queued = {"state": State.QUEUED, "trail": (row.trail or {}) | {"probe": True}}
            connection.execute(frontier.update().where(_row.number == row.number).values(queued))
    _save(connection, probed.values())


def learn(connection: Connection, crawl: Crawl, outcomes: Sequence[Outcome]) -> bool:
    """True if parked pages were queued again."""
    outcomes = list(filter(dead_ends.teaches, outcomes))
    urls = {url for outcome in outcomes for url in (outcome.entry.url, outcome.entry.referer) if url}
    known = _load(connection, crawl, (key for url in urls for key in keys_of(url)))
    revived = dead_ends.learn(outcomes, known)
    if crawl.learns:
        for shape in {keys_of(outcome.entry.url).shape for outcome in outcomes}:
            _move_queued(connection, crawl, known[shape])
    _save(connection, known.values())
    if revived:
        parked = frontier.update().where(_row.crawl == crawl.id, _row.state == State.PARKED)
        connection.execute(parked.values(state=State.QUEUED, outcome=None, reason=None))
    return revived


def add_bonuses(connection: Connection, crawl: Crawl, rows: list[dict[str, Any]]) -> None:
    known = _load(connection, crawl, (row["shape"] for row in rows))
    for row in rows:
        row["priority"] += known[row["shape"]].bonus


def _move_queued(connection: Connection, crawl: Crawl, shape: Pattern) -> None:
    if change := dead_ends.bonus(shape) - shape.bonus:
        shape.bonus += change
        queued = frontier.update().where(_row.crawl == crawl.id, _row.state == State.QUEUED)
        connection.execute(queued.where(_row.shape == shape.key).values(priority=_row.priority + change))


def _load(connection: Connection, crawl: Crawl, keys: Iterable[int]) -> dict[int, Pattern]:
    known = {key: Pattern(crawl.id, key) for key in set(keys)}
    for some in chunks(list(known)):
        for row in connection.execute(_SELECT, {"crawl": crawl.id, "keys": some}).all():
            known[row.key] = Pattern(*row)
    return known


def _save(connection: Connection, changed: Iterable[Pattern]) -> None:
    replace_rows(connection, patterns, [{name: getattr(one, name) for name in _COLUMNS} for one in changed])
