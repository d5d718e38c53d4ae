"""What stood highest on the ranking boards in a period."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from newsspider.config.periods import Period
from newsspider.library.boards.board_history import Board, snapshot_conditions
from newsspider.library.database import chunks
from newsspider.library.schema import board_rows, board_snapshots
from newsspider.library.stories.query import Selection

_NAMES = board_snapshots.c.portal, board_snapshots.c.board


@dataclass(frozen=True)
class Rank:
    board: str
    rank: int


@dataclass(frozen=True)
class Entry:
    rank: int
    title: str
    url: str | None
    earlier_rank: int | None  # in the snapshot before


@dataclass(frozen=True)
class Standing:
    board: str
    when: str
    entries: list[Entry]
    is_first: bool  # no snapshot came before


def standings(connection: Connection, period: Period, rows: int) -> list[Standing]:
    """The top of each board's last snapshot."""
    latest = func.max(board_snapshots.c.day + " " + board_snapshots.c.period)
    statement = select(*_NAMES, latest).where(*snapshot_conditions(Selection(period=period)))
    found = []
    for portal, name, when in connection.execute(statement.group_by(*_NAMES).order_by(*_NAMES)).all():
        board = Board(connection, portal, name)
        snapshot = board.at(*when.split())
        assert snapshot
        before = board.before(snapshot)
        earlier = {row.url or row.title: row.rank for row in (board.rows(before) if before else ())}
        entries = [
            Entry(row.rank, row.title or row.url or "", row.url, earlier.get(row.url or row.title))
            for row in board.rows(snapshot)[:rows]
        ]
        found.append(Standing(f"{portal} {name}", when, entries, before is None))
    return found


def best_ranks(connection: Connection, urls: Sequence[str], period: Period) -> list[Rank]:
    """The highest that any of these addresses reached on each board."""
    statement = select(*_NAMES, func.min(board_rows.c.rank)).join_from(board_snapshots, board_rows)
    statement = statement.where(*snapshot_conditions(Selection(period=period))).group_by(*_NAMES)
    best: dict[str, int] = {}
    for some in chunks(urls):
        for portal, name, rank in connection.execute(statement.where(board_rows.c.url.in_(some))):
            best[f"{portal} {name}"] = min(rank, best.get(f"{portal} {name}", rank))
    return [Rank(board, rank) for board, rank in sorted(best.items())]
