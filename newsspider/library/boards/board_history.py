"""Ranking boards, read back: their snapshots, and where a story stood in each."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, or_, select, tuple_

from newsspider.library.database import Database
from newsspider.library.schema import board_rows, board_snapshots, stories, story_topics
from newsspider.library.stories.query import Selection
from newsspider.text.topics import match_topics

_SNAPSHOTS_AT_ONCE = 20
_snapshot = board_snapshots.c
_WHEN = (_snapshot.day, _snapshot.period)
_ROWS = select(
    *board_snapshots.c["portal", "board", "day", "period", "fetched_at"],
    *board_rows.c["rank", "title", "url", "fields", "numbers"],
).join_from(board_snapshots, board_rows)


def boards(connection: Connection) -> Sequence[Row]:
    """Each has portal, board, snapshots (a count), first_day and last_day."""
    summary = (
        func.count().label("snapshots"),
        func.min(_snapshot.day).label("first_day"),
        func.max(_snapshot.day).label("last_day"),
    )
    names = (_snapshot.portal, _snapshot.board)
    return connection.execute(select(*names, *summary).group_by(*names).order_by(*names)).all()


class Board:
    """One board's snapshots, each with number, day and period."""

    def __init__(self, connection: Connection, portal: str, name: str) -> None:
        self._connection = connection
        self._own = (_snapshot.portal == portal) & (_snapshot.board == name)
        self._snapshots = select(_snapshot.number, *_WHEN).where(self._own)
        self._latest_first = self._snapshots.order_by(*(column.desc() for column in _WHEN))

    def at(self, day: str | None = None, period: str | None = None) -> Row | None:
        """The last snapshot up to that time, or else the first of all."""
        reached = tuple_(*_WHEN) <= (day or "9999", period or "99")
        return self._first(self._latest_first.where(reached)) or self._first(self._snapshots.order_by(*_WHEN))

    def before(self, snapshot: Row) -> Row | None:
        return self._first(self._latest_first.where(tuple_(*_WHEN) < (snapshot.day, snapshot.period)))

    def after(self, snapshot: Row) -> Row | None:
        later = tuple_(*_WHEN) > (snapshot.day, snapshot.period)
        return self._first(self._snapshots.where(later).order_by(*_WHEN))

    def periods_of(self, day: str) -> Sequence[str]:
        statement = select(_snapshot.period).where(self._own, _snapshot.day == day).order_by(_snapshot.period)
        return self._connection.scalars(statement).all()

    def rows(self, snapshot: Row) -> Sequence[Row]:
        statement = _ROWS.where(_snapshot.number == snapshot.number).order_by(board_rows.c.rank)
        return self._connection.execute(statement).all()

    def history(self, url: str | None, title: str | None = None) -> list[tuple[Row, Row | None]]:
        """Every snapshot from an entry's first to its last, with its row where it was on the board."""
        same = board_rows.c.url == url if url else board_rows.c.title == title
        statement = _ROWS.where(self._own, same).order_by(board_rows.c.rank.desc())
        rows = {(row.day, row.period): row for row in self._connection.execute(statement)}
        if not rows:
            return []
        between = self._snapshots.where(tuple_(*_WHEN) >= min(rows), tuple_(*_WHEN) <= max(rows))
        return [(s, rows.get((s.day, s.period))) for s in self._connection.execute(between.order_by(*_WHEN))]

    def _first(self, statement: Any) -> Row | None:
        return self._connection.execute(statement.limit(1)).first()


def boards_with(connection: Connection, urls: Sequence[str]) -> Sequence[Row]:
    """The portal, board and url of each board that has ranked one of these addresses."""
    columns = (_snapshot.portal, _snapshot.board, board_rows.c.url)
    statement = select(*columns).join_from(board_snapshots, board_rows).where(or_(*map(_links_to, urls)))
    return connection.execute(statement.distinct().order_by(*columns)).all()


def _links_to(url: str) -> ColumnElement[bool]:
    """Boards add parameters such as `from=rank`. The range lets the index serve, in any collation."""
    link = board_rows.c.url
    with_more = link.startswith(url + ("&" if "?" in url else "?"), autoescape=True)
    return link.between(url, f"{url}zzzz") & ((link == url) | with_more)


def stream_rows(database: Database, selection: Selection) -> Iterator[Row]:
    """A query looks at a row's title, a stored topic at its story, and a site at its portal."""
    chosen = select(_snapshot.number).where(*snapshot_conditions(selection))
    rows = _ROWS.order_by(_snapshot.number, board_rows.c.rank)
    if selection.tag:
        tagged = select(stories.c.url).join(story_topics).where(story_topics.c.topic == selection.tag)
        rows = rows.where(board_rows.c.url.in_(tagged))
    last = 0
    while True:
        with database.reading() as connection:
            following = chosen.where(_snapshot.number > last).order_by(_snapshot.number)
            numbers = connection.scalars(following.limit(_SNAPSHOTS_AT_ONCE)).all()
            batch = connection.execute(rows.where(_snapshot.number.in_(numbers))).all()
        if not numbers:
            return
        last = numbers[-1]
        for row in batch:
            if not selection.query or match_topics([selection.query], row.title or "", ""):
                yield row


def snapshot_conditions(selection: Selection) -> Iterator[ColumnElement[bool]]:
    if selection.site:
        portal = func.lower(_snapshot.portal, type_=_snapshot.portal.type)
        yield (portal == selection.site) | portal.endswith(f".{selection.site}", autoescape=True)
    period = selection.period
    if period.exact_since:
        yield _snapshot.fetched_at >= period.exact_since.timestamp()
    elif period.since:
        yield _snapshot.day >= period.since.isoformat()
    if period.exact_until:
        yield _snapshot.fetched_at <= period.exact_until.timestamp()
    elif period.until:
        yield _snapshot.day <= period.until.isoformat()
