"""A crawl is one set of arguments. It goes out from its seeds again and again, in rounds."""

from dataclasses import dataclass

from sqlalchemy import Connection, and_, exists, func, or_, select

from newsspider.frontier.entries import Kind, State
from newsspider.library.database import clock
from newsspider.library.frontier.schema import crawls, frontier, pages, patterns
from newsspider.library.schema import runs, stories

DAY = 86400
# A round that never gets to finish, under a time limit say, must not keep new stories waiting.
RESUME_SECONDS = 1800
QUIET_AFTER = 7 * DAY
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
    if known.open and (under_way or now - known.round_started_at < RESUME_SECONDS):
        connection.execute(this.values(used_at=now))
        return Crawl(known.id, known.round, resumed=True)
    connection.execute(this.values(round=known.round + 1, **fresh))
    _queue_revisits(connection, known.id, now)
    return Crawl(known.id, known.round + 1)


def close(connection: Connection, crawl: Crawl) -> None:
    """The next run starts from the seeds, and then goes on with whatever is still queued."""
    this_round = crawls.update().where(crawls.c.id == crawl.id, crawls.c.round == crawl.round)
    connection.execute(this_round.values(open=False, used_at=clock(connection)))


def queue_recent_stories(connection: Connection, crawl: Crawl, since: float) -> None:
    recent = select(stories.c.id).where(or_(stories.c.fetched_at >= since, stories.c.moment >= since))
    their_pages = select(pages.c.key).where(pages.c.story_id.in_(recent), pages.c.is_story)
    connection.execute(
        frontier.update()
        .where(frontier.c.crawl == crawl.id, frontier.c.state == State.DONE, frontier.c.key.in_(their_pages))
        .values(state=State.QUEUED)
    )


def _queue_revisits(connection: Connection, crawl_id: int, now: float) -> None:
    mine = frontier.update().where(frontier.c.crawl == crawl_id)
    # A page that has had nothing new for a week is looked at once a day, however often the crawl runs.
    due = or_(
        frontier.c.depth <= 1,
        func.coalesce(frontier.c.fruitful_at, now) > now - QUIET_AFTER,
        frontier.c.visited_at < now - DAY,
    )
    again = or_(and_(frontier.c.revisit, due), frontier.c.kind == Kind.SEED)
    connection.execute(mine.where(frontier.c.state == State.DONE, again).values(state=State.QUEUED))
    rested = frontier.c.visited_at < now - QUIET_AFTER
    connection.execute(mine.where(frontier.c.state == State.ASIDE, rested).values(state=State.SUSPECT))
    connection.execute(
        patterns.update().where(patterns.c.crawl == crawl_id, patterns.c.barren > 0).values(barren=0)
    )


def _forget_unused(connection: Connection, now: float) -> None:
    """Stories, pages and the archive stay, so a forgotten crawl loses nothing if it comes back."""
    running = exists().where(runs.c.crawl_id == crawls.c.id, runs.c.finished_at.is_(None))
    for crawl_id in connection.scalars(
        select(crawls.c.id).where(crawls.c.used_at < now - FORGET_AFTER, ~running)
    ).all():
        for table in (frontier, patterns):
            connection.execute(table.delete().where(table.c.crawl == crawl_id))
        connection.execute(crawls.delete().where(crawls.c.id == crawl_id))
