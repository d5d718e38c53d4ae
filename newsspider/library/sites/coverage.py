"""How whole a site's collection is: its stories by month, what is still missing, and why each list ended."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from newsspider.frontier.answers import Fate
from newsspider.frontier.budget import RECHECK
from newsspider.frontier.entries import Kind, State
from newsspider.frontier.health import NO_STORY
from newsspider.frontier.schedule import NEVER
from newsspider.library.database import chunks
from newsspider.library.frontier.schema import crawls, frontier, of_site, pages
from newsspider.library.schema import stories
from newsspider.text.reasons import Reason
from newsspider.urls import day_range_in, looks_like_story, site_of
from newsspider.urls.sites import site_of_host

# Of each state, so that a report on a huge frontier is still quick.
MOST_ROWS = 20_000
EXAMPLES_A_REASON = 3

_row = frontier.c
_NOT_FETCHED = {
    **dict.fromkeys((State.QUEUED, State.LEASED, State.SUSPECT, State.PAUSED), Reason.WAITING),
    State.DEEP: Reason.TOO_DEEP,
    State.PARKED: Reason.ENDLESS,
    State.ASIDE: Reason.CRASHES,
}
_ROWS = select(
    *_row[
        "crawl", "key", "parent", "url", "state", "kind", "outcome", "reason", "failures", "trail", "history"
    ]
).where(_row.priority != RECHECK)


class Missing(NamedTuple):
    total: int
    by_reason: list[tuple[str, int, str]]  # with a count and an example
    urls: list[tuple[str, str, str]]  # with the reason and the link's text
    by_month: Counter[str]  # YYYY-MM, or empty where neither its list nor its address tells


class ListEnd(NamedTuple):
    url: str
    pages: int
    reason: str


def by_month(connection: Connection, site: str) -> list[tuple[str | None, int]]:
    """The undated come last."""
    months: Counter[str | None] = Counter()
    days = select(stories.c.day, func.count()).where(stories.c.site == site).group_by(stories.c.day)
    for day, count in connection.execute(days):
        months[day and day[:7]] += count
    return sorted(months.items(), key=lambda month: (month[0] is None, month[0]))


def missing(connection: Connection, site: str, limit: int | None = 20) -> Missing:
    """Links that look like stories, and have given none or only part of one."""
    found: dict[int, tuple[str, str, str]] = {}
    months: dict[int, str] = {}
    for row in _unsettled(connection, site):
        trail = row.trail or {}
        is_listed = (
            row.kind == Kind.PAGE and trail.get("promising") and not (row.history or {}).get("headlines")
        )
        if (is_listed and (row.failures or row.outcome in (None, Fate.SKIPPED))) or _gave_no_story(
            row, is_listed
        ):
            found.setdefault(row.key, (row.url, _reason_of(row), trail.get("label", "")))
            months.setdefault(row.key, trail.get("day", "")[:7] or _month_in(row.url))
    for key in _had(connection, list(found)):
        del found[key]
    by_reason = defaultdict(list)
    for url, reason, _ in found.values():
        by_reason[reason].append(url)
    counted = sorted(
        ((reason, len(urls), urls[0]) for reason, urls in by_reason.items()), key=lambda one: -one[1]
    )
    return Missing(len(found), counted, list(found.values())[:limit], Counter(months[key] for key in found))


def _month_in(url: str) -> str:
    months = {f"{day:%Y-%m}" for day in day_range_in(url) or ()}
    return months.pop() if len(months) == 1 else ""


def _gave_no_story(row: Any, is_listed: object) -> bool:
    """A new link did, whatever its page has around it. Of the others, a footer's may read like a headline."""
    trail = row.trail or {}
    if row.reason not in NO_STORY or row.kind != Kind.PAGE or not trail.get("promising") or "via" in trail:
        return False
    return bool(trail.get("news") or (is_listed and trail.get("label") and looks_like_story(row.url)))


def list_ends(connection: Connection, site: str, limit: int | None = 50) -> list[ListEnd]:
    """Those that were cut short come first, then the longest."""
    rows = {(row.crawl, row.key): row for row in _open(connection, site)}
    lists: dict[str, dict[int, Any]] = defaultdict(dict)
    for row in rows.values():
        first = row
        for _ in rows:  # Bounded, since a page's parent can change.
            if first.kind != Kind.MORE or (first.crawl, first.parent) not in rows:
                break
            first = rows[first.crawl, first.parent]
        if first is not row or (row.history or {}).get("headlines"):
            lists[first.url].setdefault(row.key, row)
    ends = [_end_of(url, list(own.values())) for url, own in lists.items()]
    return sorted(ends, key=lambda end: (end.reason == Reason.LAST_PAGE, -end.pages, end.url))[:limit]


def unread_sections(connection: Connection, site: str) -> int:
    """The pages that its sources link to, other than stories, which `watch` has yet to read."""
    waiting = select(_row.trail).filter_by(state=State.QUEUED, depth=1, visited_at=None)
    waiting = waiting.where(_row.crawl.in_(_crawls(connection)), _row.source.is_not(None), of_site(site))
    return sum(not (trail or {}).get("promising") for trail in connection.scalars(waiting.limit(MOST_ROWS)))


def examples(connection: Connection, site: str) -> list[tuple[str, str, int, list[str]]]:
    """Outcome, reason, count and a few URLs, for the pages that gave no story or not a whole one."""
    urls: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for row in _unsettled(connection, site, _row.outcome != "", _row.reason != ""):
        urls[row.outcome, row.reason][row.url] = None
    found = [(*why, len(own), list(own)[:EXAMPLES_A_REASON]) for why, own in urls.items()]
    return sorted(found, key=lambda one: -one[2])


def next_looks(connection: Connection) -> dict[str, float]:
    """When `watch` next asks each site."""
    due = _row.crawl.in_(select(crawls.c.id)), _row.due_at < NEVER, _row.source.is_not(None)
    by_host = select(_row.host, func.min(_row.due_at)).where(*due, _row.state.concat("") != State.PAUSED)
    rows = connection.execute(by_host.group_by(_row.host))
    return {site_of_host(host): at for host, at in sorted(rows, key=lambda row: -row[1])}


def _end_of(url: str, own: list[Any]) -> ListEnd:
    read = [row for row in own if "ending" in (row.history or {})]
    stuck = [row for row in own if row.failures or (row.kind == Kind.MORE and not row.history)]
    endings = (row.history["ending"] for row in reversed(read))
    return ListEnd(
        url, len(read), _reason_of(stuck[0]) if stuck else next(filter(None, endings), Reason.LAST_PAGE)
    )


def _reason_of(row: Any) -> str:
    return row.reason if row.state == State.DONE or row.failures else row.reason or _NOT_FETCHED[row.state]


def _crawls(connection: Connection) -> list[int]:
    return list(connection.scalars(select(crawls.c.id).order_by(crawls.c.used_at.desc())))


def _open(connection: Connection, site: str, *only: ColumnElement[bool]) -> Iterator[Any]:
    """Lists, and whatever failed; the latest crawl's first."""
    for crawl in _crawls(connection):
        query = _ROWS.add_columns(_row.number).where(
            _row.crawl == crawl, _row.due_at.is_not(None), of_site(site), *only
        )
        rows = connection.execute(query.limit(MOST_ROWS)).all()
        yield from sorted((row for row in rows if site_of(row.url) == site), key=lambda row: row.number)


def _unsettled(connection: Connection, site: str, *only: ColumnElement[bool]) -> Iterator[Any]:
    yield from _open(connection, site, *only)
    for crawl in _crawls(connection):
        for state in _NOT_FETCHED:
            query = _ROWS.where(_row.crawl == crawl, _row.state == state, of_site(site), *only)
            yield from connection.execute(query.limit(MOST_ROWS))


def _had(connection: Connection, keys: list[int]) -> Iterator[int]:
    """Another crawl may have read them."""
    whole = select(pages.c.key).outerjoin(stories, stories.c.id == pages.c.story_id)
    whole = whole.where(pages.c.verdict.is_not(None), pages.c.is_story | (pages.c.outcome == Fate.REJECTED))
    whole = whole.where(pages.c.reason.not_in(NO_STORY))
    for some in chunks(keys):
        yield from connection.scalars(
            whole.where(pages.c.key.in_(some), stories.c.complete.is_not(False))
        ).all()
