"""Snapshots of rankings, written."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from newsspider.library.schema import board_rows, board_snapshots

if TYPE_CHECKING:
    from newsspider.rules import BoardRow, BoardRule


def save(
    connection: Connection, board: BoardRule, rows: Sequence[BoardRow], fetched_at: float, run_id: int
) -> None:
    """Replaces the period's snapshot, unless that was taken later."""
    day, period = board.period_at(datetime.fromtimestamp(fetched_at, UTC))
    place = {"portal": board.portal, "board": board.name, "day": day, "period": period}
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
