"""The frontier's share of each migration."""

from typing import Any

from sqlalchemy import Boolean, Connection, Double, Text, bindparam, cast, column, func, or_, select

from newsspider.frontier.answers import Fate
from newsspider.frontier.entries import Entry, History, Kind, State
from newsspider.frontier.schedule import NEVER, NEXT_RUN
from newsspider.library.frontier import rows
from newsspider.library.frontier.schema import frontier, hosts, pages
from newsspider.library.old_words import store_codes_in
from newsspider.library.schema import run_counts
from newsspider.text.reasons import Reason

ROWS_AT_ONCE = 5000
# Format 1 took one notice at this many more URLs for copies of a story.
COPIES_OF_A_NOTICE = 2

_row = frontier.c
_DROPPED = (Fate.DEAD, Fate.SKIPPED)


def from_format_1(connection: Connection) -> None:
    for table in (frontier, pages, run_counts):
        store_codes_in(connection, table.c.reason)
    connection.execute(hosts.update().values(rest=86_400))
    connection.execute(frontier.update().where(_row.kind.in_([Kind.MORE, Kind.SEED])).values(due_at=NEVER))
    _set_due_times(connection)
    for name in ("revisit", "fruitful_at"):
        connection.exec_driver_sql(f"ALTER TABLE frontier DROP COLUMN {name}")
    if connection.dialect.name == "postgresql":  # Two of them have gained a condition there.
        for index in frontier.indexes:
            index.drop(connection)
            index.create(connection)


def from_format_2(connection: Connection) -> None:
    """What an entry's answers said of it moves from its trail to its history."""
    names, trail_text = {"recheck": "is_unconfirmed", "was_bad": "was_bad"}, cast(_row.trail, Text)
    marked = select(*_row["number", "trail", "history"]).where(
        or_(*(trail_text.contains(f'"{n}"') for n in names))
    )
    for number, trail, history in connection.execute(marked).all():
        history = (history or {}) | {new: True for old, new in names.items() if trail.pop(old, None)}
        moved = {"trail": trail or None, "history": history or None}
        connection.execute(frontier.update().where(_row.number == number).values(moved))


def _set_due_times(connection: Connection) -> None:
    """What format 1 would have fetched again is due, and so is what it dropped after one bad answer."""
    copies = select(pages.c.story_id).where(pages.c.reason == Reason.SAME_STORY).group_by(pages.c.story_id)
    notices = set(connection.scalars(copies.having(func.count() >= COPIES_OF_A_NOTICE)))
    old = column("revisit", Boolean), column("fruitful_at", Double)
    visited = select(frontier, *old, pages.c.is_story, pages.c.story_id, pages.c.verdict)
    visited = visited.outerjoin(pages, pages.c.key == _row.key).where(_row.visited_at.is_not(None))
    update, last = frontier.update().where(_row.number == bindparam("of_number")), 0
    while found := connection.execute(
        visited.where(_row.number > last).order_by(_row.number).limit(ROWS_AT_ONCE)
    ).all():
        if changes := [change for row in found if (change := _changes(row, row.story_id in notices))]:
            connection.execute(update, changes)
        last = found[-1].number


def _changes(row: Any, is_notice: bool) -> dict[str, Any] | None:
    history = History(is_unconfirmed=is_notice)
    if row.verdict and not row.is_story:
        history = history._replace(headlines=1, news_at=row.fruitful_at or row.visited_at)
    way = rows.from_trail(row.trail)
    entry = Entry(row.url, Kind(row.kind), depth=row.depth, history=history, story_id=row.story_id, **way)
    was_dropped = row.outcome in _DROPPED or (row.reason == Reason.REDIRECT and not row.revisit)
    was_dropped = was_dropped and row.state == State.DONE and entry.may_hold_stories
    # A list's further page may have been a notice, which hid the pages behind it.
    is_due = row.revisit or row.kind in (Kind.SEED, Kind.MORE) or was_dropped or is_notice
    if not is_due:
        return None
    return {
        "of_number": row.number,
        "state": State.QUEUED if row.state == State.DONE and (was_dropped or is_notice) else row.state,
        "due_at": NEXT_RUN,
        "failures": int(was_dropped or row.outcome == Fate.FAILED),
        "history": rows.stored(history) or None,
    }
