"""Snapshots of rankings, written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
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
        place = _place(self.board, self.fetched_at)
        if earlier := connection.execute(select(board_snapshots).filter_by(**place)).first():
            if int(earlier.fetched_at) > self.fetched_at:  # The archive keeps whole seconds.
                return
            connection.execute(board_rows.delete().filter_by(snapshot=earlier.number))
            connection.execute(board_snapshots.delete().filter_by(number=earlier.number))
        insert = board_snapshots.insert().values(**place, fetched_at=self.fetched_at, run_id=self.run_id)
        number = connection.execute(insert.returning(board_snapshots.c.number)).scalar_one()
        rows = [asdict(row) | {"snapshot": number, "rank": rank} for rank, row in enumerate(self.rows, 1)]
        connection.execute(board_rows.insert(), rows)


def is_taken(connection: Connection, board: BoardRule, now: float) -> bool:
    """Whether the present period has its snapshot."""
    return connection.scalar(select(board_snapshots.c.number).filter_by(**_place(board, now))) is not None


def _place(board: BoardRule, instant: float) -> dict[str, str]:
    day, period = board.period_at(datetime.fromtimestamp(instant, UTC))
    return {"portal": board.portal, "board": board.name, "day": day, "period": period}
