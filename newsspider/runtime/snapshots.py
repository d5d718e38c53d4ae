"""Takes one snapshot of a board, from the web or from the archive."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from newsspider.frontier.outcomes import Outcome
from newsspider.library.boards import snapshots as boards
from newsspider.page.decoding import decode
from newsspider.parsing.capture import Capture
from newsspider.runtime.failures import Refused
from newsspider.runtime.job import Job

if TYPE_CHECKING:
    from newsspider.rules import BoardRow, BoardRule


class Note(NamedTuple):
    """Kept with a board's pages in the archive, to tell which snapshot they belong to."""

    portal: str
    board: str
    taken_at: float
    page: int

    def __str__(self) -> str:
        return json.dumps(self._asdict())

    @classmethod
    def parse(cls, text: str | None) -> Note | None:
        try:
            return cls(**json.loads(text or ""))
        except (ValueError, TypeError):
            return None


async def take(
    job: Job, board: BoardRule, taken_at: float, fetch: Callable[[str, Note], Awaitable[Capture]]
) -> list[BoardRow]:
    """All or nothing: a ranking with a page missing would replace a good one, and have wrong ranks."""
    name = f"{board.portal} {board.name}"
    try:
        rows = await _read_pages(job, board, taken_at, fetch)
    except Refused as refusal:
        job.count(board.url, Outcome.FAILED, f"board {name}: {refusal.cause.reason}")
        return []
    if not rows:
        job.count(board.url, Outcome.RULE, f"board {name}: no rows")
        return []
    job.ledger.batch.edits.append(
        partial(boards.save, board=board, rows=rows, fetched_at=taken_at, run_id=job.run.id)
    )
    job.count(board.url, Outcome.BOARD, name, len(rows))
    job.tally.reached += 1
    return rows


async def _read_pages(
    job: Job, board: BoardRule, taken_at: float, fetch: Callable[[str, Note], Awaitable[Capture]]
) -> list[BoardRow]:
    rows: list[BoardRow] = []
    urls = [board.url]
    for number, url in enumerate(urls, 1):
        capture = await fetch(url, Note(board.portal, board.name, taken_at, number))
        job.tally.pages += 1
        rule = job.plan.rules.site_for(url)
        text = decode(
            capture.body, capture.header("content-type"), board.encoding or (rule.encoding if rule else None)
        )[0]
        try:
            own, following = board.read(text, capture.url), board.next_page(text, capture.url, number)
        except Exception as error:  # One bad page never stops the other boards.
            raise Refused(Outcome.FAILED, f"unreadable ({type(error).__name__})") from error
        rows += own
        if own and following and following not in urls:
            urls.append(following)
    return rows
