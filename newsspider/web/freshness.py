"""Keeping topics and events up to date for the screens that show them, and what counts as recent."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from flask import current_app

from newsspider.errors import LibraryError
from newsspider.library.analysis import analyser, trends
from newsspider.library.database import Database
from newsspider.library.runs import pulse, run_reports
from newsspider.library.sources.sources import Source
from newsspider.library.stories import query
from newsspider.web import searches
from newsspider.web.context import EmptyLibrary, argument, storage, today

logger = logging.getLogger(__name__)

SPANS = {"24h": 1, "3d": 3, "7d": 7}  # in days
_SECONDS_WAITED = 3
_MOST_STORIES_AWAITED = 1000
_SECONDS_BETWEEN_LOOKS = 0.05


def catch_up() -> int:
    """Waits briefly for the analysis, and gives the number of stories that it has still to come to."""
    opened, deadline = storage(), time.monotonic() + _SECONDS_WAITED
    left = _backlog(opened.database)
    if not left:
        return 0
    turn = current_app.extensions.setdefault("catching_up", threading.Lock())
    is_ours = not (opened.database.read_only or run_reports.is_watching(opened))
    if is_ours and turn.acquire(blocking=False):
        threading.Thread(target=_work, args=[opened.database, turn], daemon=True).start()
    while not opened.database.read_only and 0 < left <= _MOST_STORIES_AWAITED and time.monotonic() < deadline:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        left = _backlog(opened.database)
    with opened.database.reading() as connection:
        return analyser.waiting_stories(connection)


def recent_dates(default: str = "24h") -> dict[str, str]:
    """`since` and `until` as asked. A span in which nothing was published ends with the newest story."""
    since, until = argument("since") or default, argument("until")
    if since in SPANS and not until:
        earlier_days = timedelta(days=SPANS[since] - 1)  # Three days are today and the two before it.
        since = str(today() - earlier_days) if earlier_days else since
        recent = searches.selection({"since": since, "hours": "exact"})
        with storage().database.reading() as connection:
            last = None if query.count(connection, recent) else trends.last_day(connection)
        if last:
            since, until = str(last - earlier_days), str(last)
    return {"since": since, "until": until, "hours": "exact"}


def is_idle(followed: Sequence[Source]) -> bool:
    """There are sources to follow, and nothing follows them."""
    return any(not source.paused for source in followed) and not run_reports.is_watching(storage())


def watch_troubles() -> list[pulse.Trouble]:
    with suppress(EmptyLibrary), storage().database.reading() as connection:
        return pulse.troubles(connection)
    return []


def _backlog(database: Database) -> int:
    with database.reading() as connection:
        return analyser.backlog(connection)


def _work(database: Database, turn: threading.Lock) -> None:
    try:
        analyser.catch_up(database)
    except LibraryError as error:
        logger.warning("Cannot analyse the stories: %s", error)
    finally:
        turn.release()
