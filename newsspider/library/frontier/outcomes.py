"""Outcomes, written down: a page leaves the frontier here."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import Connection, case, func, or_, select

from newsspider.frontier import budget
from newsspider.frontier.entries import Entry, Kind, State
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.schedule import NEVER, first_due
from newsspider.library.database import upsert
from newsspider.library.frontier import links, rows
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import frontier, pages
from newsspider.library.stories.story_writer import MarkGone
from newsspider.parsing.capture import Place
from newsspider.text.reasons import Reason
from newsspider.urls import host_of

_row = frontier.c
_LAST_NUMBER = select(func.max(_row.number))
_ACKNOWLEDGE = links.UPDATE_ONE.values(state=State.DONE, crashes=0)


def record(connection: Connection, outcomes: Sequence[Outcome], now: float) -> None:
    """Remember each URL's last fetch, for every crawl. A failure does not erase a page that was had."""
    everything = [one for outcome in outcomes for one in (*outcome.parts, outcome)]
    for was_read in (True, False):
        if found := {one.entry.key: _page_row(one) for one in everything if bool(one.verdict) == was_read}:
            connection.execute(_page_upsert(connection.dialect.name, was_read), list(found.values()))
    for outcome in outcomes:
        if outcome.is_gone is not None:
            MarkGone(outcome.entry.story_id or "", now if outcome.is_gone else None).apply(connection)


def acknowledge(connection: Connection, crawl: Crawl, outcomes: Sequence[Outcome], now: float) -> set[str]:
    """Gives the hosts that gained queued pages."""
    if not outcomes:
        return set()
    parts = [part for outcome in outcomes for part in outcome.parts if part.verdict]
    links.add(connection, crawl, [part.entry for part in parts])
    seen = connection.scalar(_LAST_NUMBER) if any(one.headlines is not None for one in outcomes) else None
    connection.execute(_ACKNOWLEDGE, [_frontier_row(crawl, one, seen, now) for one in (*parts, *outcomes)])
    hosts = links.pass_depth_down(connection, crawl, _came_nearer(connection, crawl, outcomes))
    _settle_redirects(connection, crawl, outcomes)
    for outcome in outcomes:
        if outcome.news:
            _hurry(connection, crawl, outcome.news)
        if outcome.again:
            _queue_again(connection, crawl, outcome.again, outcome)
            hosts.add(host_of(outcome.again.url))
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


def _page_row(outcome: Outcome) -> dict[str, Any]:
    entry, (path, offset) = outcome.entry, outcome.archived or (None, None)
    copied = ("fetched_at", "status", "reason", "detail", "verdict", "story_id", "is_story")
    row = {"key": entry.key, "url": entry.url, "archive_path": path, "archive_offset": offset}
    return row | {"outcome": outcome.fate} | {name: getattr(outcome, name) for name in copied}


def _frontier_row(crawl: Crawl, outcome: Outcome, seen: int | None, now: float) -> dict[str, Any]:
    entry, history = outcome.after, outcome.after.history
    if outcome.headlines is not None and not entry.failures:
        history = history._replace(seen=seen)
    return {name: getattr(entry, name) for name in ("failures", "etag", "modified", "priority")} | {
        "of_crawl": crawl.id,
        "of_key": entry.key,
        "visited_at": now,
        "outcome": outcome.fate,
        "reason": (outcome.lack or outcome).reason,
        "due_at": outcome.due.at,
        "due_round": outcome.due.runs and crawl.round + outcome.due.runs,
        "history": rows.stored(history) or None,
        "trail": rows.trail_of(entry),
    }


def _came_nearer(connection: Connection, crawl: Crawl, outcomes: Sequence[Outcome]) -> list[int]:
    """Pages to which a shorter way was found while they were being fetched."""
    leased_at = {outcome.entry.key: outcome.entry.depth for outcome in outcomes if outcome.entry.depth > 1}
    found = links.depths(connection, crawl, leased_at if crawl.depth_limit else ())
    return [key for key, depth in found.items() if depth < leased_at[key]]


def _hurry(connection: Connection, crawl: Crawl, keys: Sequence[int]) -> None:
    """A new story that was first met in an old one's sidebar must not wait among the back catalogue."""
    waiting = (
        _row.crawl == crawl.id,
        _row.key.in_(keys),
        _row.state.concat("") == State.QUEUED,
        _row.visited_at.is_(None),
    )
    for number, trail in connection.execute(select(_row.number, _row.trail).where(*waiting)).all():
        if not (trail and trail.get("news")):
            news = {"priority": budget.NEWS, "trail": (trail or {}) | {"news": True}}
            connection.execute(frontier.update().where(_row.number == number).values(news))


def _queue_again(connection: Connection, crawl: Crawl, entry: Entry, after: Outcome) -> None:
    """Only what no clock would queue. Redirects lead only onward, or a circle of them would never end."""
    before = frontier.alias()
    earlier = select(before.c.number).where(before.c.crawl == crawl.id, before.c.key == after.entry.key)
    update = frontier.update().where(
        *(_row.crawl == crawl.id, _row.key == entry.key, _row.state.concat("") == State.DONE),
        or_(_row.due_at.is_(None), _row.due_at >= NEVER),
        _row.number > (earlier.scalar_subquery() if after.redirect else 0),
        func.coalesce(_row.visited_at, 0) < after.fetched_at,
    )
    connection.execute(update.values(state=State.QUEUED, trail=rows.trail_of(entry), priority=entry.priority))


def _settle_redirects(connection: Connection, crawl: Crawl, outcomes: Sequence[Outcome]) -> None:
    """A link that redirects to what it promised has given all that it can."""
    arrivals = (one for one in outcomes if one.entry.via and not one.after.history.doubted)
    sources = {
        one.entry.parent for one in arrivals if _is_as_promised(one.entry, one.is_story, one.headlines)
    }
    if redirects := [outcome for outcome in outcomes if outcome.redirect and outcome.entry.kind != Kind.MORE]:
        keys = [outcome.redirect.key for outcome in redirects if outcome.redirect]
        query = select(_row.key, _row.history, pages.c.is_story).join(pages, pages.c.key == _row.key)
        known = {
            row.key: row
            for row in connection.execute(
                query.where(_row.crawl == crawl.id, _row.key.in_(keys), _row.failures == 0)
            )
        }
        for outcome, target in zip(redirects, map(known.get, keys), strict=True):
            if target and _is_as_promised(
                outcome.entry, target.is_story, (target.history or {}).get("headlines")
            ):
                sources.add(outcome.entry.key)
    while sources:
        unsettled = (
            _row.crawl == crawl.id,
            _row.key.in_(sources),
            _row.failures > 0,
            _row.reason == Reason.REDIRECT,
        )
        settled = {
            "due_at": case({kind: first_due(kind) for kind in Kind if first_due(kind)}, value=_row.kind),
            "failures": 0,
        }
        sources = set(
            connection.scalars(frontier.update().where(*unsettled).values(settled).returning(_row.parent))
        )


def _is_as_promised(entry: Entry, is_story: bool, headlines: int | None) -> bool:
    return is_story or (bool(headlines) and not entry.lead.promising)
