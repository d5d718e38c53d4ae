"""Visits, written down: a page leaves the frontier here."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, case, func, or_, select

from newsspider.frontier import revisits
from newsspider.frontier.entries import Entry, Kind, Place, State, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.priorities import LIST_UNDER_WATCH, NEWS_UNDER_WATCH
from newsspider.frontier.revisits import NEVER
from newsspider.library.database import upsert
from newsspider.library.frontier import links
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import frontier, pages
from newsspider.text.reasons import Reason
from newsspider.urls import host_of

_row = frontier.c
_LAST_NUMBER = select(func.max(_row.number))
_ACKNOWLEDGE = links.UPDATE_ONE.values(state=State.DONE, crashes=0)


def record(connection: Connection, visits: Sequence[Visit]) -> None:
    """Remember each URL's last fetch, for every crawl. A failure does not erase a page that was had."""
    everything = [one for visit in visits for one in (*visit.parts, visit) if one.outcome]
    for was_read in (True, False):
        rows = {visit.entry.key: _page_row(visit) for visit in everything if bool(visit.verdict) == was_read}
        if rows:
            connection.execute(_page_upsert(connection.dialect.name, was_read), list(rows.values()))


def acknowledge(connection: Connection, crawl: Crawl, visits: Sequence[Visit], now: float) -> set[str]:
    """Gives the hosts that gained queued pages."""
    if not visits:
        return set()
    parts = [part for visit in visits for part in visit.parts if part.verdict]
    links.add(connection, crawl, [part.entry for part in parts])
    news = {visit: _new_links_on(connection, crawl, visit) for visit in visits if visit.view}
    seen = connection.scalar(_LAST_NUMBER) if news else None
    rows = [_frontier_row(crawl, visit, news.get(visit, 0), seen, now) for visit in (*parts, *visits)]
    connection.execute(_ACKNOWLEDGE, rows)
    hosts = links.pass_depth_down(connection, crawl, _came_nearer(connection, crawl, visits))
    _settle_redirects(connection, crawl, visits)
    for visit in visits:
        if again := _to_follow_again(visit, has_news=bool(news.get(visit))):
            _queue_again(connection, crawl, again, visit)
            hosts.add(host_of(again.url))
    return hosts


def archived(connection: Connection, key: int) -> Place | None:
    row = connection.execute(
        select(pages.c.archive_path, pages.c.archive_offset).where(pages.c.key == key)
    ).first()
    return Place(*row) if row and row.archive_path else None


@cache
def _page_upsert(dialect: str, was_read: bool) -> Any:
    insert = upsert(dialect, pages)
    changes = {
        name: insert.excluded[name] for name in ("fetched_at", "status", "outcome", "reason", "detail")
    }
    if was_read:
        changes |= {name: insert.excluded[name] for name in ("verdict", "is_story")}
        for name in ("story_id", "archive_path", "archive_offset"):
            changes[name] = func.coalesce(insert.excluded[name], pages.c[name])
    return insert.on_conflict_do_update(index_elements=["key"], set_=changes)


def _page_row(visit: Visit) -> dict[str, Any]:
    path, offset = visit.archived or (None, None)
    copied = ("fetched_at", "status", "outcome", "reason", "detail", "verdict", "story_id", "is_story")
    where = {"key": visit.entry.key, "url": visit.entry.url, "archive_path": path, "archive_offset": offset}
    return where | {name: getattr(visit, name) for name in copied}


def _frontier_row(crawl: Crawl, visit: Visit, new_links: int, seen: int | None, now: float) -> dict[str, Any]:
    entry = visit.entry
    due, failures, history = revisits.after(visit, new_links, crawl.at(now))
    if seen is not None and visit.view and history and not failures:
        history["seen"] = seen
    spent = () if failures or not visit.was_asked else ("previous", "behind", "recheck", "was_bad")
    trail = {name: value for name, value in entry.trail.items() if name not in spent}
    if visit.doubted and visit.is_story and not (visit.lacks and visit.lacks[1] == Reason.CUT_OFF):
        trail["recheck"] = True
    is_watched_list = crawl.pace and visit.view and entry.kind != Kind.MORE
    return {
        "of_crawl": crawl.id,
        "of_key": entry.key,
        "visited_at": now,
        "outcome": visit.outcome,
        "reason": visit.lacks[1] if visit.lacks else visit.reason,
        "due_at": due.at,
        "due_round": due.round,
        "failures": failures,
        "history": history or None,
        "etag": visit.etag,
        "modified": visit.modified,
        "priority": LIST_UNDER_WATCH - entry.depth if is_watched_list else entry.priority,
        "trail": trail or None,
    }


def _came_nearer(connection: Connection, crawl: Crawl, visits: Sequence[Visit]) -> list[int]:
    """Pages to which a shorter way was found while they were being fetched."""
    leased_at = {visit.entry.key: visit.entry.depth for visit in visits if visit.entry.depth > 1}
    found = links.depths(connection, crawl, leased_at if crawl.depth_limit else ())
    return [key for key, depth in found.items() if depth < leased_at[key]]


def _new_links_on(connection: Connection, crawl: Crawl, visit: Visit) -> int:
    """Rows are numbered as they are found, so this needs no clock, and a crash in between changes nothing."""
    if visit.has_items:  # They have no rows. Once a stored one turns up, the rest of the list was had.
        return int(visit.outcome != Outcome.KNOWN)
    seen = visit.entry.history.get("seen")
    rows = links.numbers(connection, crawl, visit.view.own_links if visit.view else ())
    new = [
        row.number for row in rows if (row.found_round == crawl.round if seen is None else row.number > seen)
    ]
    if crawl.pace and new and seen is not None:
        _hurry(connection, new)
    return len(new)


def _hurry(connection: Connection, numbers: Sequence[int]) -> None:
    """A new story that was first met in an old one's sidebar must not wait among the back catalogue."""
    waiting = _row.number.in_(numbers), _row.state.concat("") == State.QUEUED, _row.visited_at.is_(None)
    for number, trail in connection.execute(select(_row.number, _row.trail).where(*waiting)).all():
        if not (trail and trail.get("news")):
            news = {"priority": NEWS_UNDER_WATCH, "trail": (trail or {}) | {"news": True}}
            connection.execute(frontier.update().where(_row.number == number).values(news))


def _to_follow_again(visit: Visit, has_news: bool) -> Entry | None:
    if visit.redirect and (visit.entry.kind in (Kind.SEED, Kind.MORE)):
        return visit.redirect
    next_page = visit.view.next_page if visit.view else None
    return next_page if next_page and (has_news or "behind" in next_page.trail) else None


def _queue_again(connection: Connection, crawl: Crawl, entry: Entry, after: Visit) -> None:
    """Only what no clock would queue. Redirects lead only onward, or a circle of them would never end."""
    before = frontier.alias()
    earlier = select(before.c.number).where(before.c.crawl == crawl.id, before.c.key == after.entry.key)
    update = frontier.update().where(
        *(_row.crawl == crawl.id, _row.key == entry.key, _row.state.concat("") == State.DONE),
        or_(_row.due_at.is_(None), _row.due_at >= NEVER),
        _row.number > (earlier.scalar_subquery() if after.redirect else 0),
        func.coalesce(_row.visited_at, 0) < after.fetched_at,
    )
    priority = after.entry.priority if crawl.pace else _row.priority
    connection.execute(update.values(state=State.QUEUED, trail=entry.trail, priority=priority))


def _settle_redirects(connection: Connection, crawl: Crawl, visits: Sequence[Visit]) -> None:
    """A link that redirects to what it promised has given all that it can."""
    arrivals = (visit for visit in visits if visit.entry.trail.get("via") and not visit.doubted)
    sources = {
        visit.entry.parent
        for visit in arrivals
        if _is_as_promised(visit.entry, visit.is_story, visit.view.headlines if visit.view else 0)
    }
    if redirects := [visit for visit in visits if visit.redirect and visit.entry.kind != Kind.MORE]:
        keys = [visit.redirect.key for visit in redirects if visit.redirect]
        query = select(_row.key, _row.history, pages.c.is_story).join(pages, pages.c.key == _row.key)
        known = {
            row.key: row
            for row in connection.execute(
                query.where(_row.crawl == crawl.id, _row.key.in_(keys), _row.failures == 0)
            )
        }
        for visit, target in zip(redirects, map(known.get, keys), strict=True):
            if target and _is_as_promised(
                visit.entry, target.is_story, (target.history or {}).get("headlines")
            ):
                sources.add(visit.entry.key)
    while sources:
        unsettled = (
            _row.crawl == crawl.id,
            _row.key.in_(sources),
            _row.failures > 0,
            _row.reason == Reason.REDIRECT,
        )
        settled = {"due_at": case((_row.kind == Kind.MORE, NEVER), else_=None), "failures": 0}
        sources = set(
            connection.scalars(frontier.update().where(*unsettled).values(settled).returning(_row.parent))
        )


def _is_as_promised(entry: Entry, is_story: bool, headlines: int | None) -> bool:
    return is_story or (bool(headlines) and not entry.trail.get("promising"))
