"""Visits, written down: a page leaves the frontier here."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, bindparam, exists, func, select

from newsspider.frontier.entries import Kind, Lead, Place, State, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.library.database import upsert
from newsspider.library.frontier import links
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import crawls, frontier, pages
from newsspider.urls import host_of

_row = frontier.c
_ACKNOWLEDGE = links.UPDATE_ONE.values(
    state=State.DONE,
    crashes=0,
    fruitful_at=func.coalesce(_row.fruitful_at, bindparam("now")),
)


def record(connection: Connection, visits: Sequence[Visit]) -> None:
    """Remember each URL's last fetch, for every crawl. A failure does not erase a page that was had."""
    everything = [one for visit in visits for one in (*visit.parts, visit) if one.outcome]
    for was_read in (True, False):
        rows = {visit.lead.key: _page_row(visit) for visit in everything if bool(visit.verdict) == was_read}
        if rows:
            connection.execute(_page_upsert(connection.dialect.name, was_read), list(rows.values()))


def acknowledge(connection: Connection, crawl: Crawl, visits: Sequence[Visit], now: float) -> set[str]:
    """Gives the hosts that gained queued pages."""
    if not visits:
        return set()
    parts = [part for visit in visits for part in visit.parts if part.verdict]
    links.add(connection, crawl, [part.lead for part in parts], now)
    connection.execute(_ACKNOWLEDGE, [_frontier_row(crawl, visit, now) for visit in (*parts, *visits)])
    hosts = links.pass_depth_down(connection, crawl, _came_nearer(connection, crawl, visits))
    for visit in visits:
        if visit.next_page and _has_news(connection, crawl, visit):
            _queue_again(connection, crawl, visit.next_page)
            hosts.add(host_of(visit.next_page.url))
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
    where = {"key": visit.lead.key, "url": visit.lead.url, "archive_path": path, "archive_offset": offset}
    return where | {name: getattr(visit, name) for name in copied}


def _frontier_row(crawl: Crawl, visit: Visit, now: float) -> dict[str, Any]:
    lead, failed = visit.lead, visit.outcome == Outcome.FAILED
    return {
        "of_crawl": crawl.id,
        "of_key": lead.key,
        "now": now,
        "visited_at": now,
        "outcome": visit.outcome,
        "reason": visit.reason,
        # A list's further pages are revisited only while the one before has news.
        "revisit": failed or (visit.revisit and lead.kind != Kind.MORE),
        "etag": visit.etag,
        "modified": visit.modified,
        "trail": {name: value for name, value in lead.trail.items() if name != "previous"} or None,
    }


def _came_nearer(connection: Connection, crawl: Crawl, visits: Sequence[Visit]) -> list[int]:
    """Pages to which a shorter way was found while they were being fetched."""
    leased_at = {visit.lead.key: visit.lead.depth for visit in visits if visit.lead.depth > 1}
    found = links.depths(connection, crawl, leased_at if crawl.depth_limit else ())
    return [key for key, depth in found.items() if depth < leased_at[key]]


def _has_news(connection: Connection, crawl: Crawl, visit: Visit) -> bool:
    new = _row.crawl == crawl.id, _row.found_round == crawl.round, _row.key.in_(visit.own_links)
    return bool(connection.scalar(select(exists().where(*new))))


def _queue_again(connection: Connection, crawl: Crawl, lead: Lead) -> None:
    started = select(crawls.c.round_started_at).where(crawls.c.id == crawl.id).scalar_subquery()
    stale = _row.state == State.DONE, func.coalesce(_row.visited_at, 0) < started
    update = frontier.update().where(_row.crawl == crawl.id, _row.key == lead.key, *stale)
    connection.execute(update.values(state=State.QUEUED, trail=lead.trail))
