"""Entries that were done, queued again."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from sqlalchemy import Connection, case, or_, select

from newsspider.frontier.budget import NEWS, RECHECK
from newsspider.frontier.entries import Doubt, Entry, History, Kind, Lead, State
from newsspider.frontier.health import GAVE_NO_STORY
from newsspider.frontier.keys import url_key
from newsspider.frontier.schedule import DAY, NEVER, NEXT_RUN
from newsspider.library.database import chunks, replace_rows
from newsspider.library.files.stores import FolderStore, Store
from newsspider.library.frontier import links, rows
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import frontier, of_site, pages, patterns
from newsspider.library.schema import pictures, properties, stories
from newsspider.urls import site_of

# Of a site in trouble, so many failed entries are tried whenever they are due or not, to see if it is back.
PROBES_A_SITE = 3
MOST_WAYS_IN = 100
# A visit that lies further ahead than this shows that the clock was set back.
CLOCK_SLACK = 60

_row = frontier.c
_IS_OPEN = _row.due_at.is_not(None)
# Pictures looked for in one round, which goes on where the last stopped. A bucket is slow to ask.
IN_A_FOLDER, IN_A_BUCKET = 5000, 25


def due(connection: Connection, crawl: Crawl, now: float) -> bool:
    """A recheck may wait long, so it leaves the index that is searched here."""
    due_at = case((_row.priority != RECHECK, _row.due_at))
    return _queue(connection, crawl, _row.due_at <= now, _row.due_round <= crawl.round, due_at=due_at)


def drop_rechecks(connection: Connection, crawl: Crawl) -> None:
    rechecks = frontier.update().where(_row.crawl == crawl.id, _row.priority == RECHECK)
    for waiting in (_IS_OPEN, _row.state == State.QUEUED):
        connection.execute(rechecks.where(waiting).values(state=State.DONE, due_at=None))


def after_a_rest(
    connection: Connection, crawl: Crawl, now: float, ailing_sites: Iterable[str], aside_for: float
) -> None:
    """What gets another chance in each round."""
    mine = frontier.update().where(_row.crawl == crawl.id)
    rested = _row.state == State.ASIDE, _row.visited_at < now - aside_for
    connection.execute(mine.where(*rested).values(state=State.SUSPECT))
    barren = patterns.update().where(patterns.c.crawl == crawl.id, patterns.c.barren > 0)
    connection.execute(barren.values(barren=0))
    _queue(connection, crawl, _row.due_at < NEVER, _row.visited_at > now + CLOCK_SLACK)
    for site in ailing_sites:
        failed = _done(crawl).where(_IS_OPEN, _row.failures > 0, _row.kind != Kind.SEED, of_site(site))
        likeliest = failed.order_by(_row.due_at, _row.visited_at).limit(PROBES_A_SITE)
        _queue(connection, crawl, _row.number.in_(connection.scalars(likeliest).all()))


def timed_by_a_slower_pace(connection: Connection, crawl: Crawl, latest: float) -> None:
    """Lists whose next look was set under other settings."""
    is_timed_list = _row.due_at < NEVER, _row.failures == 0, _row.priority > 0
    _queue(connection, crawl, *is_timed_list, _row.due_at > latest)


def lists_read_before(connection: Connection, crawl: Crawl, moment: float) -> None:
    """For a run that joins a long one, which will not look at the seeds and their sections again."""
    is_near_list = _row.due_at == NEXT_RUN, _row.depth <= 1, or_(_row.failures == 0, _row.kind == Kind.SEED)
    _queue(connection, crawl, *is_near_list, _row.visited_at < moment)


def after_recovery(
    connection: Connection, crawl: Crawl, site: str | None, since: float, but_run: int | None
) -> bool:
    """No answer that a site gave while it was in trouble counts. Without one, it was our network's."""
    failed = [_IS_OPEN, _row.failures > 0, _row.kind != Kind.SEED, _row.visited_at > since - DAY]
    failed += [of_site(site)] if site else []
    return _queue(connection, crawl, *failed, *((_row.run_id != but_run,) if but_run else ()))


def barren_links(
    connection: Connection, crawl: Crawl, site: str, since: float, most: int | None = None
) -> bool:
    """The latest new links that gave no story. They are fetched afresh, whatever the archive has."""
    is_new_link = (
        _row.trail["news"].as_boolean(),
        _row.trail["promising"].as_boolean(),
        _row.kind == Kind.PAGE,
    )
    barren = select(_row.number).where(_row.crawl == crawl.id, _row.state == State.DONE, of_site(site))
    barren = barren.where(*is_new_link, _row.reason.in_(GAVE_NO_STORY), _row.visited_at > since)
    latest = barren.order_by(_row.number.desc()).limit(most).correlate(None)
    afresh = {
        "history": rows.stored(History(is_unconfirmed=True)),
        "etag": None,
        "modified": None,
        "priority": NEWS,
    }
    return _queue(connection, crawl, _row.number.in_(latest), **afresh)


def sources(connection: Connection, crawl: Crawl, only_failing: bool) -> bool:
    """Without those that have just failed, whose own retries go on."""
    timed = _IS_OPEN, _row.due_at < NEVER, _row.kind == Kind.SEED
    return _queue(connection, crawl, *timed, _row.failures > 0 if only_failing else _row.failures == 0)


def other_ways_in(connection: Connection, crawl: Crawl, site: str, now: float, with_lists: bool) -> bool:
    """The feeds and sitemaps of a site whose list has run over, and its nearest lists, asked outright."""
    is_way = _row.kind == Kind.FEED
    if with_lists:
        is_way |= (
            (_row.kind != Kind.MORE) & (_row.history["headlines"].as_integer() > 0) & (_row.due_at < NEVER)
        )
    ways = _done(crawl).where(_IS_OPEN, of_site(site), is_way, _row.visited_at < now)
    nearest = connection.scalars(ways.order_by(_row.depth, _row.number).limit(MOST_WAYS_IN)).all()
    return _queue(connection, crawl, _row.number.in_(nearest), etag=None, modified=None)


def recent_stories(
    connection: Connection, crawl: Crawl, since: float, seeds: Iterable[str], allows: Callable[[str], bool]
) -> None:
    """Also those in scope that another crawl stored, since no list links to one that was taken down."""
    recent = select(stories.c.id).where(or_(stories.c.fetched_at >= since, stories.c.moment >= since))
    _queue(connection, crawl, _row.key.in_(_pages_of(recent)))
    theirs = _pages_of(recent).join(stories, stories.c.url == pages.c.url).add_columns(pages.c.url)
    found = {
        key: url
        for key, url in connection.execute(theirs.where(stories.c.id == pages.c.story_id))
        if allows(url)
    }
    parents, depth = {site_of(seed): url_key(seed) for seed in seeds}, crawl.depth_limit or 1
    way: dict[str, Any] = {"depth": depth, "hop": depth, "priority": -depth}
    way |= {"lead": Lead(promising=True), "doubt": Doubt(probe=True)}
    unknown = found.keys() - links.depths(connection, crawl, found)
    links.add(
        connection,
        crawl,
        (Entry(found[k], key=k, parent=parents.get(site_of(found[k])), **way) for k in unknown),
    )


def these_pages(connection: Connection, crawl: Crawl, keys: Collection[int]) -> None:
    _queue(connection, crawl, _row.key.in_(keys))


def these_stories(connection: Connection, crawl: Crawl, story_ids: Collection[str]) -> None:
    for some in chunks(story_ids):
        _fetch_afresh(connection, crawl, connection.scalars(_pages_of(some)).all())


def this_story(connection: Connection, crawl: Crawl, story_id: str, url: str) -> bool:
    """False if a run has its page in hand, which will then be done whatever is asked now."""
    _fetch_afresh(connection, crawl, keys := {url_key(url), *connection.scalars(_pages_of([story_id]))})
    missed = _row.key.in_(keys), _row.state.concat("").in_([State.LEASED, State.DONE])
    return not connection.execute(select(_row.number).where(_row.crawl == crawl.id, *missed)).first()


def _fetch_afresh(connection: Connection, crawl: Crawl, keys: Collection[int]) -> None:
    """Not as a recheck, which would find nothing changed, even where one is waiting already."""
    these_pages(connection, crawl, keys)
    waiting = _row.crawl == crawl.id, _row.key.in_(keys), _row.state.concat("") == State.QUEUED
    rechecks = frontier.update().where(*waiting, _row.priority + 0 == RECHECK)
    connection.execute(rechecks.values(priority=-_row.depth))


def follow_sources(connection: Connection, crawl: Crawl, known: Collection[int]) -> set[str]:
    """Go on with the sources that were paused, and forget what removed ones led to. Gives their hosts."""
    mine, gone = _row.crawl == crawl.id, set[str]()
    sources = set(connection.scalars(select(_row.source).where(mine, _row.depth == 0, _IS_OPEN).distinct()))
    # Another machine may have added links of a source after that was removed.
    sources.update(connection.scalars(select(_row.source).where(mine, _row.state == State.PAUSED).distinct()))
    for source in sources - {None, *known}:
        hosts = connection.scalars(select(_row.host).where(mine, _row.source == source).distinct()).all()
        gone.update(hosts)
        connection.execute(frontier.delete().where(mine, _row.source == source))
        # Another source's lists may lead to some of the same pages.
        others = frontier.update().where(
            mine, _row.due_at < NEVER, _row.host.in_(hosts), _row.priority != RECHECK
        )
        connection.execute(others.values(due_at=NEXT_RUN, etag=None, modified=None))
    paused = frontier.update().where(mine, _row.state == State.PAUSED)
    for some in chunks(crawl.sources):
        connection.execute(paused.where(_row.source.in_(some)).values(state=State.QUEUED))
    return gone


def _pages_of(story_ids: Any) -> Any:
    return select(pages.c.key).where(pages.c.story_id.in_(story_ids), pages.c.is_story)


def _done(crawl: Crawl) -> Any:
    """The state is hidden from the planner, which would walk through all that is done by its index."""
    return select(_row.number).where(_row.crawl == crawl.id, _row.state.concat("") == State.DONE)


def _queue(connection: Connection, crawl: Crawl, *conditions: Any, **changes: Any) -> bool:
    """Rows that another run is changing are left to it."""
    found = _done(crawl).where(*conditions).with_for_update(skip_locked=True)
    update = frontier.update().where(_row.number.in_(found)).values(state=State.QUEUED, **changes)
    return connection.execute(update).rowcount > 0


def queue_stories_without_files(connection: Connection, crawl: Crawl, store: Store) -> None:
    """Stories whose pictures have gone from the store are visited again, which fetches the pictures."""
    name = f"pictures checked {crawl.id}"
    most = IN_A_FOLDER if isinstance(store, FolderStore) else IN_A_BUCKET
    after = int(connection.scalar(select(properties.c.value).filter_by(name=name)) or 0)
    saved = select(pictures.c.story, pictures.c.path, stories.c.id).join(stories)
    saved = saved.where(pictures.c.story > after, pictures.c.path.is_not(None)).order_by(pictures.c.story)
    rows = connection.execute(saved.limit(most)).all()
    these_stories(connection, crawl, {row.id for row in rows if not store.exists(row.path)})
    replace_rows(
        connection, properties, [{"name": name, "value": str(rows[-1].story if len(rows) == most else 0)}]
    )
