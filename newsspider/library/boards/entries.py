"""Which rows of a board's snapshots are one entry, though their links tell the rank or the time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

Rows = Sequence[Any]  # of one snapshot, each with rank, title and url


def entry_of(url: str | None, title: str | None, idle: Collection[str]) -> str:
    if not url:
        return title or ""
    address, parameters = split_link(url)
    return f"{address}?{'&'.join(whole for name, whole in parameters if name not in idle)}"


def split_link(url: str) -> tuple[str, list[tuple[str, str]]]:
    """What comes before its query, and each parameter with its name."""
    address, _, query = url.partition("?")
    return address, [(whole.partition("=")[0], whole) for whole in query.split("&") if whole]


def idle_parameters(snapshots: Sequence[Rows]) -> set[str]:
    """Those that follow the rank or change under one headline, and that no two entries differ by alone."""
    values, offsets = defaultdict(set), defaultdict(list)
    for row in (row for rows in snapshots for row in rows if row.url):
        address, parameters = split_link(row.url)
        for name, whole in parameters:
            values[name, address, row.title or row.url].add(whole)
            offsets[name].append(whole in (f"{name}={row.rank}", f"{name}={row.rank - 1}"))
    changing = Counter(name for (name, _, _), seen in values.items() if len(seen) > 1)
    ranks = [name for name, is_rank in offsets.items() if len(is_rank) > 1 and all(is_rank)]
    idle: set[str] = set()
    for name in (*ranks, *(name for name, _ in changing.most_common())):
        if all(_stay_apart(rows, idle | {name}) for rows in snapshots):
            idle.add(name)
    return idle


def _stay_apart(rows: Rows, idle: Collection[str]) -> bool:
    named = {(entry_of(row.url, row.title, idle), row.title or row.url) for row in rows}
    twice = len({(row.url, row.title) for row in rows}) - len({row.url or row.title for row in rows})
    return len(named) - len({entry for entry, _ in named}) <= twice
