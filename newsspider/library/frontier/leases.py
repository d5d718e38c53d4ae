"""Queued pages, leased to a run until it acknowledges them, gives them back or dies."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import Connection, Double, and_, bindparam, case, exists, func, select

from newsspider.frontier.answers import UNREACHED, Fate
from newsspider.frontier.budget import LANES, NEW_STORIES, RECHECK, RECHECKS, TURNS, Lane
from newsspider.frontier.entries import Entry, History, Kind, State
from newsspider.frontier.schedule import NEVER
from newsspider.library.database import chunks
from newsspider.library.frontier import patterns, rows
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import frontier, pages
from newsspider.parsing.capture import Place
from newsspider.text.reasons import Reason
from newsspider.urls import host_of
from newsspider.urls.sites import server_of

# Every page in hand is blamed for a crash, so the first ones prove nothing. The last three happen alone.
SUSPECT_AT, ASIDE_AT = 2, 5
MOST_COUNTED = 100_000

_NOT_FOUND = Reason.HTTP.of(404)
_row = frontier.c
_parent = frontier.alias()
# Not a join, for which PostgreSQL would read the whole of a crawl that it has no statistics of.
_IS_PARENT = and_(_parent.c.crawl == _row.crawl, _parent.c.key == _row.parent)
_LEADS = (
    select(
        frontier,
        select(_parent.c.url).where(_IS_PARENT).limit(1).label("referer"),
        select(_parent.c.kind).where(_IS_PARENT).limit(1).label("parent_kind"),
        *(pages.c.is_story, pages.c.story_id, pages.c.archive_path, pages.c.archive_offset),
        pages.c.outcome.label("last_outcome"),
    )
    .outerjoin(pages, pages.c.key == _row.key)
    .where(_row.crawl == bindparam("crawl"))
    .with_for_update(skip_locked=True, of=frontier)
)
_OF_HOST = _row.crawl == bindparam("crawl"), _row.state == State.QUEUED, _row.host == bindparam("host")
_BEST_FIRST = _row.priority.desc(), _row.number
_NEXT_OF_HOST = _LEADS.where(*_OF_HOST).order_by(*_BEST_FIRST).limit(bindparam("count"))
_IN_HAND = exists().where(
    _row.crawl == bindparam("crawl"),
    _row.state == State.LEASED,
    _row.host == bindparam("host"),
    _row.priority == RECHECK,
)
# The newest story first. One at a time, so that no other page waits behind more than one.
_NEXT_RECHECK = (
    _LEADS.where(*_OF_HOST, _row.priority == RECHECK, ~_IN_HAND.correlate(None))
    .order_by(_row.number.desc())
    .limit(1)
)
_WAITED = bindparam("now", type_=Double) - _row.visited_at
# The share of the time since its last look that was meant to pass.
_PUNCTUALITY = case(
    ((_row.due_at < NEVER) & (_WAITED > 0), (_row.due_at - _row.visited_at) / _WAITED), else_=0
)
# The least blamed first, so that chance kills spread over the suspects and convict none.
_NEXT_SUSPECT = _LEADS.where(_row.state == State.SUSPECT).order_by(_row.crashes, _row.number).limit(1)
_UPDATE = frontier.update().where(
    _row.crawl == bindparam("of_crawl"), _row.key.in_(bindparam("keys", expanding=True))
)


@dataclass(slots=True)
class Leased:
    entries: list[Entry] = field(default_factory=list)
    exhausted: set[str] = field(default_factory=set)
    # Pages were parked instead, so those behind them have yet to be asked for.
    parked: bool = False
    # The URLs of list pages that are past `since`.
    too_old: list[str] = field(default_factory=list)


def lease(
    connection: Connection,
    crawl: Crawl,
    run_id: int,
    wanted: Mapping[str, int],
    turns: Counter[str] | None = None,
    now: float = 0,
) -> Leased:
    """Up to so many of each host's best pages. With `turns`, which counts each host's, lanes take turns."""
    result, entries = Leased(), []
    for host, asked in wanted.items():
        values = {"crawl": crawl.id, "host": host, "count": asked, "now": now}
        found = (
            connection.execute(_NEXT_OF_HOST, values).all()
            if turns is None
            else _in_turn(connection, values, turns)
        )
        entries += [_entry(crawl, row) for row in found]
        if len(found) < asked:
            result.exhausted.add(host)
    if paused := [entry.key for entry in entries if _is_paused(crawl, entry)]:
        _set(connection, crawl, paused, state=State.PAUSED)
        entries, result.parked = [entry for entry in entries if not _is_paused(crawl, entry)], True
    entries = _park_hopeless(connection, crawl, run_id, entries, result)
    later = [entry for entry in entries if crawl.has_since and entry.kind == Kind.MORE and entry.first_visit]
    later_keys = {entry.key for entry in later}
    _set(connection, crawl, {entry.key for entry in entries} - later_keys, state=State.LEASED, run_id=run_id)
    for entry in later:
        if _should_turn_page(connection, crawl, entry, result):
            _set(connection, crawl, [entry.key], state=State.LEASED, run_id=run_id)
            later_keys.remove(entry.key)
    result.entries = [entry for entry in entries if entry.key not in later_keys]
    return result


def _in_turn(connection: Connection, values: dict[str, Any], turns: Counter[str]) -> list[Any]:
    host, found = values["host"], list[Any]()
    waiting: dict[Lane, list[Any]] = {}
    while len(found) < values["count"] and any(waiting.get(lane, True) for lane in LANES):
        lane = TURNS[turns[host] % len(TURNS)]
        turns[host] += 1
        if lane not in waiting:
            waiting[lane] = list(connection.execute(_next_in(lane), values))
        if waiting[lane]:
            found.append(waiting[lane].pop(0))
    return found or list(connection.execute(_NEXT_RECHECK, values))


@cache
def _next_in(lane: Lane) -> Any:
    if lane == RECHECKS:
        return _NEXT_RECHECK
    queued = *_OF_HOST, _row.priority.between(lane.lowest, lane.highest)
    if not lane.stretches:
        return _NEXT_OF_HOST.where(*queued)
    latest = select(_row.number).where(*queued).order_by(_PUNCTUALITY, _row.number).limit(bindparam("count"))
    return _LEADS.where(_row.number.in_(latest.correlate(None))).order_by(_PUNCTUALITY, _row.number)


def lease_suspect(connection: Connection, crawl: Crawl, run_id: int) -> list[Entry]:
    entries = [_entry(crawl, row) for row in connection.execute(_NEXT_SUSPECT, {"crawl": crawl.id}).all()]
    if paused := [entry.key for entry in entries if _is_paused(crawl, entry)]:
        _set(connection, crawl, paused, state=State.PAUSED)
        return []
    _set(connection, crawl, [entry.key for entry in entries], state=State.LEASED, run_id=run_id)
    return entries


def holds_suspect(connection: Connection, crawl: Crawl, run_id: int) -> bool:
    held = exists().where(*_held_by(crawl.id, run_id), _row.crashes >= SUSPECT_AT)
    return bool(connection.scalar(select(held)))


def give_back(
    connection: Connection, crawl_id: int, run_id: int, keys: Collection[int] | None = None
) -> None:
    """None gives back all of the run's pages."""
    if keys is not None and not keys:
        return
    state = case((_row.crashes >= SUSPECT_AT, State.SUSPECT), else_=State.QUEUED)
    update = frontier.update().where(*_held_by(crawl_id, run_id)).values(state=state)
    for some in [None] if keys is None else chunks(keys):
        connection.execute(update if some is None else update.where(_row.key.in_(some)))


def blame(connection: Connection, crawl_id: int, run_id: int, now: float) -> list[str]:
    """Take back the pages of a run that died. Gives the URLs that are set aside."""
    held = frontier.update().where(*_held_by(crawl_id, run_id))
    connection.execute(held.values(crashes=_row.crashes + 1))
    aside = held.where(_row.crashes >= ASIDE_AT).returning(_row.url)
    aside = aside.values(state=State.ASIDE, outcome=Fate.SKIPPED, reason=Reason.CRASHES, visited_at=now)
    urls = list(connection.scalars(aside))
    give_back(connection, crawl_id, run_id)
    return urls


def waiting_hosts(connection: Connection, crawl: Crawl) -> list[str]:
    return [host for host in connection.scalars(_waiting_hosts(crawl.id)) if host is not None]


@lru_cache(maxsize=1)
def _waiting_hosts(crawl_id: int) -> Any:
    """Skips through the index from host to host, so its cost does not grow with the queue."""
    least = select(func.min(_row.host).label("host")).where(
        _row.crawl == crawl_id, _row.state == State.QUEUED
    )
    found = least.cte(recursive=True)
    following = least.where(_row.host > found.c.host).scalar_subquery()
    return select(found.union_all(select(following).where(found.c.host.is_not(None))).c.host)


def waiting_news(
    connection: Connection, crawl: Crawl, hosts: Iterable[str], found_by: int
) -> tuple[list[tuple[int, str]], int]:
    """For each host, how many new stories up to that row wait, and one of them. Also the last row by now."""
    waits = _row.priority >= NEW_STORIES.lowest, _row.visited_at.is_(None), _row.number <= found_by
    query = select(func.count(), func.min(_row.url)).where(*_OF_HOST, *waits)
    found = (connection.execute(query, {"crawl": crawl.id, "host": host}).one() for host in hosts)
    return [(count, url) for count, url in found if count], connection.scalar(
        select(func.max(_row.number))
    ) or 0


def hosts_in_hand(connection: Connection, crawl: Crawl) -> list[str]:
    in_hand = _row.crawl == crawl.id, _row.state.in_([State.LEASED, State.SUSPECT])
    return list(connection.scalars(select(_row.host).where(*in_hand).distinct()))


def is_finished(connection: Connection, crawl: Crawl) -> bool:
    unfinished = _row.state.in_([State.QUEUED, State.LEASED, State.SUSPECT])
    return not connection.scalar(select(exists().where(_row.crawl == crawl.id, unfinished)))


def count(connection: Connection, crawl: Crawl, state: State) -> int:
    """Up to MOST_COUNTED, so that it is always quick. Rechecks are no backlog."""
    some = select(_row.state).where(_row.crawl == crawl.id, _row.state == state, _row.priority != RECHECK)
    some = some.limit(MOST_COUNTED)
    return connection.scalar(select(func.count()).select_from(some.subquery())) or 0


def parked_by(connection: Connection, crawl: Crawl, run_id: int) -> list[tuple[str, str, int]]:
    """Host, reason and count."""
    mine = _row.crawl == crawl.id, _row.state == State.PARKED, _row.run_id == run_id
    query = select(_row.host, _row.reason, func.count()).where(*mine).group_by(_row.host, _row.reason)
    return [(host, reason, pages) for host, reason, pages in connection.execute(query)]


def _held_by(crawl_id: int, run_id: int) -> tuple[Any, ...]:
    return _row.crawl == crawl_id, _row.state == State.LEASED, _row.run_id == run_id


def _set(connection: Connection, crawl: Crawl, keys: Iterable[int], **values: Any) -> None:
    for some in chunks(keys):
        connection.execute(_UPDATE, values | {"of_crawl": crawl.id, "keys": some})


def _is_paused(crawl: Crawl, entry: Entry) -> bool:
    has_left = (
        entry.kind == Kind.SEED and not entry.parent and (entry.source, server_of(entry.url)) in crawl.left
    )
    return entry.source is not None and (entry.source not in crawl.sources or has_left)


def _entry(crawl: Crawl, row: Any) -> Entry:
    trail = row.trail or {}
    history = rows.loaded(History, row.history)
    if row.failures or (row.visited_at is None and row.found_round < crawl.round):
        trail.pop("previous", None)  # The list has moved on, so those links may be this page's own by now.
    if row.visited_at is None and row.last_outcome in UNREACHED:
        history = history._replace(was_bad=True)
    is_fetched_anyway = (
        row.kind == Kind.SEED or history.is_unconfirmed or (row.request or {}).get("dont_filter")
    )
    is_fetched_anyway = is_fetched_anyway or row.priority == RECHECK
    # The archive's copy of a story that lacks a picture or a page is good; nothing else that failed is.
    has_failed = row.outcome in UNREACHED and row.failures
    replay = crawl.replays and row.is_story and row.archive_path and not (is_fetched_anyway or has_failed)
    last_place = Place(row.archive_path, row.archive_offset) if row.archive_path else None
    return Entry(
        *(row.url, Kind(row.kind), row.key, row.depth, row.hop, row.priority, row.parent),
        **rows.from_trail(trail),
        request=row.request,
        source=row.source,
        referer=row.referer,
        from_pager=row.parent_kind == Kind.MORE,
        first_visit=row.visited_at is None,
        failures=row.failures,
        was_cut_off=row.crashes > 0,
        history=history,
        etag=row.etag,
        modified=row.modified,
        story_id=row.story_id,
        archived=last_place if replay else None,
        last_place=last_place,
    )


def _park_hopeless(
    connection: Connection, crawl: Crawl, run_id: int, entries: list[Entry], result: Leased
) -> list[Entry]:
    hopeless = patterns.give_up_hopeless(connection, crawl, entries)
    result.parked |= bool(hopeless)
    for reason in set(hopeless.values()):
        keys = [key for key in hopeless if hopeless[key] == reason]
        _set(connection, crawl, keys, state=State.PARKED, outcome=Fate.SKIPPED, reason=reason, run_id=run_id)
    return [entry for entry in entries if entry.key not in hopeless]


def _should_turn_page(connection: Connection, crawl: Crawl, entry: Entry, result: Leased) -> bool:
    """For lists that show no dates: go on unless the stories of the page before were all too old."""
    query = select(*_row["state", "reason", "failures"], pages.c.is_story).outerjoin(
        pages, pages.c.key == _row.key
    )
    query = query.where(_row.crawl == crawl.id, _row.parent == entry.parent, _row.kind == Kind.PAGE)
    siblings = connection.execute(query).all()
    if any(row.state == State.LEASED for row in siblings):
        result.exhausted.add(host_of(entry.url))  # Until they are read.
        return False
    stories = [row.reason for row in siblings if row.is_story or (row.failures and row.reason != _NOT_FOUND)]
    if len(stories) < 2 or any(reason != Reason.TOO_OLD for reason in stories):
        return True
    _set(connection, crawl, [entry.key], state=State.DONE, outcome=Fate.SKIPPED, reason=Reason.PAST_SINCE)
    result.too_old.append(entry.url)
    return False
