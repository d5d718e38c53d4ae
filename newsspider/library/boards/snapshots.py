"""Snapshots of rankings, written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from newsspider.library.database import lock
from newsspider.library.schema import board_rows, board_snapshots

if TYPE_CHECKING:
    from newsspider.rules.boards import BoardRow, BoardRule


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Replaces the period's snapshot, unless that was taken later."""

    board: BoardRule
    rows: Sequence[BoardRow]
    fetched_at: float
    run_id: int

    def apply(self, connection: Connection) -> None:
        lock(connection, ["boards"])
        _save(connection, _place(self.board, self.fetched_at), self.rows, self.fetched_at, self.run_id)


def is_taken(connection: Connection, board: BoardRule, now: float) -> bool:
    """Whether the present period has its snapshot."""
    return connection.scalar(select(board_snapshots.c.number).filter_by(**_place(board, now))) is not None


def _place(board: BoardRule, instant: float) -> dict[str, str]:
    day, period = board.period_at(datetime.fromtimestamp(instant, UTC))
    return {"portal": board.portal, "board": board.name, "day": day, "period": period}


def _save(
    connection: Connection, place: dict[str, str], rows: Sequence[BoardRow], fetched_at: float, run_id: int
) -> None:
    if earlier := connection.execute(select(board_snapshots).filter_by(**place)).first():
        if int(earlier.fetched_at) > fetched_at:  # The archive keeps whole seconds.
            return
        connection.execute(board_rows.delete().where(board_rows.c.snapshot == earlier.number))
        connection.execute(board_snapshots.delete().where(board_snapshots.c.number == earlier.number))
    insert = board_snapshots.insert().values(**place, fetched_at=fetched_at, run_id=run_id)
    number = connection.execute(insert.returning(board_snapshots.c.number)).scalar_one()
    copied = ("title", "url", "fields", "numbers")
    values = [
        {"snapshot": number, "rank": rank} | {name: getattr(row, name) for name in copied}
        for rank, row in enumerate(rows, 1)
    ]
    connection.execute(board_rows.insert(), values)
