"""Ranking boards: all of them, one at a period, and one entry over time."""

from dataclasses import dataclass

from flask import Blueprint, abort, render_template
from sqlalchemy import Connection, Row

from newsspider.library.boards import board_history
from newsspider.library.boards.board_history import Board, stored_story
from newsspider.web.charts import rank_chart
from newsspider.web.context import argument, storage

pages = Blueprint("boards", __name__)

_PREVIEWED_ROWS = 5


@dataclass(frozen=True)
class BoardLine:
    row: Row
    story_id: str | None
    earlier: Row | None


@pages.get("/boards")
def index() -> str:
    with storage().database.reading() as connection:
        previews = [(found, _top_rows(connection, found)) for found in board_history.boards(connection)]
    return render_template("boards.html", previews=previews)


@pages.get("/board")
def show() -> str:
    with storage().database.reading() as connection:
        board = Board(connection, argument("portal"), argument("name"))
        snapshot = board.at(argument("day"), argument("period")) or abort(404)
        before, rows = board.before(snapshot), board.rows(snapshot)
        earlier = {board.entry(row): row for row in reversed(board.rows(before))} if before else {}
        entries = [
            BoardLine(row, stored_story(connection, row), earlier.get(board.entry(row))) for row in rows
        ]
        still_there = set(map(board.entry, rows))
        asked = f"{argument('day')} {argument('period')}".strip()
        return render_template(
            "board.html",
            names=_names(),
            snapshot=snapshot,
            before=before,
            after=board.after(snapshot),
            periods=board.periods_of(snapshot.day),
            entries=entries,
            left=[row for key, row in reversed(earlier.items()) if key not in still_there],
            missed=asked
            if argument("day") and not f"{snapshot.day} {snapshot.period}".startswith(asked)
            else "",
            columns=list({name: None for row in rows for name in row.fields}),
        )


@pages.get("/board/entry")
def entry() -> str:
    url = argument("url")
    with storage().database.reading() as connection:
        board = Board(connection, argument("portal"), argument("name"))
        chart = rank_chart(board.history(url, argument("title")) or abort(404))
        latest = chart.points[-1].row
        story_id, gone = stored_story(connection, latest), board.after(latest)
    columns = list({name: None for point in chart.points for name in point.row.fields})
    return render_template(
        "entry.html", names=_names(), chart=chart, story_id=story_id, gone=gone, columns=columns
    )


def _names() -> dict[str, str]:
    return {"portal": argument("portal"), "name": argument("name")}


def _top_rows(connection: Connection, found: Row) -> list[Row]:
    board = Board(connection, found.portal, found.board)
    latest = board.at()
    return list(board.rows(latest)[:_PREVIEWED_ROWS]) if latest else []
