"""Which run may ask which host. One at a time does, so its politeness is the only one that counts."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from newsspider.library.database import chunks, lock, replace_rows
from newsspider.library.frontier.schema import hosts

LOCK = "hosts"
_FREE = {"run_id": None, "rest": 0}


def claim(
    connection: Connection, run_id: int, if_free: Collection[str], in_any_case: Collection[str], now: float
) -> None:
    """Take the hosts that nobody has, and queue up for the others of `in_any_case`."""
    lock(connection, [LOCK] if if_free or in_any_case else [])
    for names in chunks({*if_free, *in_any_case}):
        known = {row.host: row for row in connection.execute(select(hosts).where(hosts.c.host.in_(names)))}
        rows = []
        for name in names:
            row = known[name]._asdict() if name in known else {"host": name, "ready_at": now} | _FREE
            if row["run_id"] is None:
                rows.append(row | {"run_id": run_id, "wanted_by": None})
            elif row["run_id"] != run_id and row["wanted_by"] is None and name in in_any_case:
                rows.append(row | {"wanted_by": run_id})
        replace_rows(connection, hosts, rows)


def release(connection: Connection, run_id: int, rests: Mapping[str, float], now: float) -> None:
    """Each host goes to the run that wants it, if any, and is left alone for so many seconds."""
    lock(connection, [LOCK] if rests else [])
    for name, rest in rests.items():
        mine = hosts.update().where(hosts.c.host == name, hosts.c.run_id == run_id)
        connection.execute(
            mine.values(run_id=hosts.c.wanted_by, wanted_by=None, ready_at=now + rest, rest=rest)
        )


def release_all(connection: Connection, run_id: int, now: float) -> None:
    lock(connection, [LOCK])
    connection.execute(hosts.update().where(hosts.c.wanted_by == run_id).values(wanted_by=None))
    mine = hosts.update().where(hosts.c.run_id == run_id)
    connection.execute(mine.values(run_id=hosts.c.wanted_by, wanted_by=None))
    connection.execute(hosts.delete().where(hosts.c.run_id.is_(None), hosts.c.ready_at < now))


def held(connection: Connection, run_id: int, now: float) -> dict[str, tuple[float, bool]]:
    """For each of the run's hosts: the seconds until it may be asked, and whether another run wants it."""
    rows = connection.execute(select(hosts).where(hosts.c.run_id == run_id)).all()
    return {row.host: (min(row.ready_at - now, row.rest or 0), row.wanted_by is not None) for row in rows}
