"""A crawl is one set of arguments. It goes out from its seeds again and again, in rounds."""

from dataclasses import dataclass

from sqlalchemy import Connection, exists, select

from newsspider.frontier.schedule import DAY
from newsspider.library.database import clock
from newsspider.library.frontier.schema import crawls, frontier, patterns
from newsspider.library.schema import runs

# A round that never gets to finish, under a time limit say, must not keep new stories waiting.
RESUME_SECONDS = 1800
FORGET_AFTER = 90 * DAY


@dataclass(frozen=True, slots=True)
class Crawl:
    id: int
    round: int
    resumed: bool = False
    depth_limit: int = 0
    learns: bool = False  # priorities follow what each URL shape has given
    has_since: bool = False
    replays: bool = True  # stories seen before are read from the archive
    seed_hosts: frozenset[str] = frozenset()
    # Under `watch`, the sources that are not paused.
    sources: frozenset[int] = frozenset()
    # Each source with the servers that it has moved from. A run that had not heard may enter it there.
    left: frozenset[tuple[int, str]] = frozenset()


def begin(connection: Connection, digest: str, seeds: list[str]) -> Crawl:
    """Join the crawl's open round or start the next."""
    now = clock(connection)
    known = connection.execute(select(crawls).where(crawls.c.digest == digest)).first()
    fresh = {"open": True, "used_at": now, "round_started_at": now}
    if known is None:
        _forget_unused(connection, now)
        insert = crawls.insert().values(digest=digest, seeds=seeds, round=1, **fresh).returning(crawls.c.id)
        return Crawl(connection.execute(insert).scalar_one(), 1)
    this = crawls.update().where(crawls.c.id == known.id)
    under_way = connection.scalar(
        select(exists().where(runs.c.crawl_id == known.id, runs.c.finished_at.is_(None)))
    )
    if known.open and (under_way or 0 <= now - known.round_started_at < RESUME_SECONDS):
        connection.execute(this.values(used_at=now))
        return Crawl(known.id, known.round, resumed=True)
    connection.execute(this.values(round=known.round + 1, **fresh))
    return Crawl(known.id, known.round + 1)


def close(connection: Connection, crawl: Crawl) -> None:
    """The next run starts from the seeds, and then goes on with whatever is still queued."""
    this_round = crawls.update().where(crawls.c.id == crawl.id, crawls.c.round == crawl.round)
    connection.execute(this_round.values(open=False, used_at=clock(connection)))


def _forget_unused(connection: Connection, now: float) -> None:
    """Stories, pages and the archive stay, so a forgotten crawl loses nothing if it comes back."""
    ran_lately = runs.c.finished_at.is_(None) | (runs.c.finished_at > now - FORGET_AFTER)
    unused = (
        crawls.c.used_at < now - FORGET_AFTER,
        ~exists().where(runs.c.crawl_id == crawls.c.id, ran_lately),
    )
    for crawl_id in connection.scalars(select(crawls.c.id).where(*unused)).all():
        for table in (frontier, patterns):
            connection.execute(table.delete().where(table.c.crawl == crawl_id))
        connection.execute(crawls.delete().where(crawls.c.id == crawl_id))
