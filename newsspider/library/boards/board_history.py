"""Ranking boards, read back: their snapshots, what stood highest, and the stories that rows stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, literal, null, or_, select, tuple_

from newsspider.config.periods import Period
from newsspider.library.boards.entries import entry_of, idle_parameters, split_link
from newsspider.library.database import Database, chunks
from newsspider.library.frontier.history import story_id_at
from newsspider.library.schema import board_rows, board_snapshots, stories, story_topics
from newsspider.library.stories.query import Selection
from newsspider.library.stories.story_writer import twin_key
from newsspider.parsing.assembly import story_id
from newsspider.parsing.story import Story
from newsspider.topics.query import match_topics
from newsspider.urls import normalise, site_of

_SNAPSHOTS_AT_ONCE = 20
_SNAPSHOTS_LEARNED_FROM = 5
_MOST_PARAMETERS = 10
_snapshot = board_snapshots.c
_NAMES = (_snapshot.portal, _snapshot.board)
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
    return connection.execute(select(*_NAMES, *summary).group_by(*_NAMES).order_by(*_NAMES)).all()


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

    def entry(self, row: Row) -> str:
        """The same for its rows in every snapshot."""
        return entry_of(row.url, row.title, self._idle)

    def history(self, url: str | None, title: str | None = None) -> list[tuple[Row, Row | None]]:
        """Every snapshot from an entry's first to its last, with its row where it was on the board."""
        alike = [board_rows.c.title == title]
        if url:
            (address, parameters), link = split_link(url), board_rows.c.url
            alike = [link.between(address, f"{address}zzzz")]
            alike += [
                link.contains(one, autoescape=True) for name, one in parameters if name not in self._idle
            ]
        found = self._connection.execute(_ROWS.where(self._own, *alike).order_by(board_rows.c.rank.desc()))
        entry = entry_of(url, title, self._idle)
        rows = {(row.day, row.period): row for row in found if not url or self.entry(row) == entry}
        if not rows:
            return []
        between = self._snapshots.where(tuple_(*_WHEN) >= min(rows), tuple_(*_WHEN) <= max(rows))
        return [(s, rows.get((s.day, s.period))) for s in self._connection.execute(between.order_by(*_WHEN))]

    @cached_property
    def _idle(self) -> set[str]:
        latest = self._connection.execute(self._latest_first.limit(_SNAPSHOTS_LEARNED_FROM)).all()
        return idle_parameters([self.rows(snapshot) for snapshot in latest])

    def _first(self, statement: Any) -> Row | None:
        return self._connection.execute(statement.limit(1)).first()


def boards_with(connection: Connection, urls: Sequence[str]) -> Sequence[Row]:
    """The portal, board and url of each board that has ranked one of these addresses."""
    columns = (*_NAMES, board_rows.c.url)
    statement = (
        select(*columns)
        .join_from(board_snapshots, board_rows)
        .where(or_(*(_links_to(literal(url)) for url in urls)))
    )
    rows = connection.execute(
        statement.add_columns(null().label("title")).distinct().order_by(*columns)
    ).all()
    boards = {row[:2]: Board(connection, row.portal, row.board) for row in rows}
    return list({(*row[:2], boards[row[:2]].entry(row)): row for row in rows}.values())


def _links_to(url: ColumnElement[str]) -> ColumnElement[bool]:
    """Boards add parameters such as `from=rank`. The range lets the index serve, in any collation."""
    link = board_rows.c.url
    start = func.substr(link, 1, func.length(url) + 1)
    return link.between(url, url + "zzzz") & start.in_([url, url + "?", url + "&"])


def stream_rows(database: Database, selection: Selection) -> Iterator[Row]:
    """A query looks at a row's title, a stored topic at its story, and a site at its portal."""
    chosen = select(_snapshot.number).where(*snapshot_conditions(selection))
    rows = _ROWS.order_by(_snapshot.number, board_rows.c.rank)
    urls = select(stories.c.url).join(story_topics).where(story_topics.c.topic.in_(selection.tags))
    with database.reading() as connection:
        tagged = set(connection.scalars(urls))
    queries = [topic.query for topic in selection.any_of if topic.query]

    def fits(row: Row) -> bool:
        if selection.query and not match_topics([selection.query], row.title or "", ""):
            return False
        if not (selection.tags or queries) or match_topics(queries, row.title or "", ""):
            return True
        return bool(row.url) and (row.url in tagged or not tagged.isdisjoint(_spellings(normalise(row.url))))

    last = 0
    while True:
        with database.reading() as connection:
            following = chosen.where(_snapshot.number > last).order_by(_snapshot.number)
            numbers = connection.scalars(following.limit(_SNAPSHOTS_AT_ONCE)).all()
            batch = connection.execute(rows.where(_snapshot.number.in_(numbers))).all()
        if not numbers:
            return
        last = numbers[-1]
        yield from filter(fits, batch)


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


@dataclass(frozen=True)
class Rank:
    board: str
    rank: int


@dataclass(frozen=True)
class RankedHeadline:
    rank: int
    title: str
    url: str | None
    earlier_rank: int | None  # in the snapshot before


@dataclass(frozen=True)
class BoardTop:
    board: str
    when: str
    entries: list[RankedHeadline]
    is_first: bool  # no snapshot came before


def standings(connection: Connection, period: Period, rows: int) -> list[BoardTop]:
    """The top of each board's last snapshot."""
    latest = func.max(board_snapshots.c.day + " " + board_snapshots.c.period)
    statement = select(*_NAMES, latest).where(*snapshot_conditions(Selection(period=period)))
    found = []
    for portal, name, when in connection.execute(statement.group_by(*_NAMES).order_by(*_NAMES)).all():
        board = Board(connection, portal, name)
        snapshot = board.at(*when.split())
        assert snapshot
        before = board.before(snapshot)
        earlier = {board.entry(row): row.rank for row in (board.rows(before) if before else ())}
        entries = [
            RankedHeadline(row.rank, row.title or row.url or "", row.url, earlier.get(board.entry(row)))
            for row in board.rows(snapshot)[:rows]
        ]
        found.append(BoardTop(f"{portal} {name}", when, entries, before is None))
    return found


def best_ranks(connection: Connection, numbers: Sequence[int], period: Period) -> list[Rank]:
    """The highest that any of these stories reached on each board."""
    statement = select(*_NAMES, func.min(board_rows.c.rank))
    statement = statement.join_from(stories, board_rows, _links_to(stories.c.url)).join(board_snapshots)
    statement = statement.where(*snapshot_conditions(Selection(period=period))).group_by(*_NAMES)
    best: dict[str, int] = {}
    for some in chunks(numbers):
        for portal, name, rank in connection.execute(statement.where(stories.c.number.in_(some))):
            best[f"{portal} {name}"] = min(rank, best.get(f"{portal} {name}", rank))
    return [Rank(board, rank) for board, rank in sorted(best.items())]


def stored_story(connection: Connection, row: Row) -> str | None:
    """Its id."""
    if not row.url:
        return None
    ids = [story_id(url) for url in _spellings(normalise(row.url))]
    stored = set(connection.scalars(select(stories.c.id).where(stories.c.id.in_(ids))))
    spelled = next((found for found in ids if found in stored), None)
    return spelled or story_id_at(connection, row.url) or _by_headline(connection, row)


def _spellings(url: str) -> Iterator[str]:
    """As it is, without any one of its parameters, and without ever more of the last."""
    yield url
    address, _, query = url.partition("?")
    parameters = query.split("&")
    for left_out in range(min(len(parameters), _MOST_PARAMETERS)):
        yield f"{address}?{'&'.join(parameters[:left_out] + parameters[left_out + 1 :])}".removesuffix("?")
    for kept in reversed(range(min(len(parameters) - 1, _MOST_PARAMETERS))):
        yield f"{address}?{'&'.join(parameters[:kept])}".removesuffix("?")


def _by_headline(connection: Connection, row: Row) -> str | None:
    """Only if the site has one story of that name: a daily column has many."""
    if not row.title:
        return None
    sought = Story(id="", url=row.url, site=site_of(row.url) or "", title=row.title, text="", fetched_at="")
    ids = connection.scalars(
        select(stories.c.id).where(stories.c.twin_key == twin_key(sought)).limit(2)
    ).all()
    return ids[0] if len(ids) == 1 else None
