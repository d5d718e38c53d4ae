"""How `watch` itself is: when it was last really collecting, and which of its parts keep failing."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, select

from newsspider.errors import NewsError
from newsspider.library.database import clock
from newsspider.library.files import disk
from newsspider.library.runs.lifecycle import loaded_error, stored_error
from newsspider.library.runs.schema import pulses
from newsspider.library.schema import runs
from newsspider.library.sources.sources import all_sources
from newsspider.text.translation import Phrase

LONGEST_PULSE = 10
DEAD_AFTER_IN_LEAST = 10


class Part(StrEnum):
    WATCH = "watch"
    STORAGE = "storage"
    NETWORK = "network"
    BATCHES = "batches"
    PARSERS = "parsers"
    SOURCES = "sources"
    BOARDS = "boards"
    ANALYSIS = "analysis"
    ALERTS = "alerts"
    CORRECTIONS = "corrections"
    TIDYING = "tidying"
    DISK = "disk"
    READER = "reader"

    @property
    def words(self) -> Phrase:
        return _WORDS[self]


_WORDS = {
    Part.WATCH: Phrase("Nothing is being collected"),
    Part.STORAGE: Phrase("The library cannot be written"),
    Part.NETWORK: Phrase("This machine's network seems to be down"),
    Part.BATCHES: Phrase("The crawl's queue has failed"),
    Part.PARSERS: Phrase("Reading pages has failed"),
    Part.SOURCES: Phrase("Following the sources has failed"),
    Part.BOARDS: Phrase("Taking a board has failed"),
    Part.ANALYSIS: Phrase("Sorting stories into topics and events has failed"),
    Part.ALERTS: Phrase("Sending alerts has failed"),
    Part.CORRECTIONS: Phrase("Learning layouts or correcting stories has failed"),
    Part.TIDYING: Phrase("Tidying the library has failed"),
    Part.DISK: Phrase("The disk is filling up"),
    Part.READER: Phrase("Serving the reader has failed"),
}


@dataclass(frozen=True, slots=True)
class Trouble:
    part: Part
    since: float
    error: NewsError

    @property
    def advice(self) -> Phrase:
        if self.part == Part.DISK:
            return Phrase("Free some room, `delete` old stories, or set NEWS_ARCHIVE_DAYS.")
        if self.part == Part.WATCH:
            return Phrase("Start it again; its log may say what happened.")
        return Phrase("It keeps trying, and catches up once the cause is gone.")


def record(
    connection: Connection,
    run_id: int,
    least: float,
    now: float,
    troubles: Sequence[Trouble] = (),
    is_collecting: bool = True,
) -> None:
    """Call it at least every `LONGEST_PULSE` seconds."""
    values: dict[str, object] = {
        "noted_at": now,
        "troubles": [[one.part, one.since, stored_error(one.error)] for one in troubles],
    }
    values |= {"alive_at": now} if is_collecting else {}
    if not connection.execute(pulses.update().filter_by(run_id=run_id), values).rowcount:
        connection.execute(pulses.insert(), values | {"run_id": run_id, "alive_at": now, "least": least})


def troubles(connection: Connection) -> list[Trouble]:
    return [*_of_watch(connection), *filter(None, [disk_trouble(connection)])]


def disk_trouble(connection: Connection) -> Trouble | None:
    if not (use := disk.lowest(connection)):
        return None
    return Trouble(Part.DISK, use.low_since or use.at, NewsError(use.words.template, **use.words.values))


def _of_watch(connection: Connection) -> list[Trouble]:
    """Those of each `watch` that runs; or that the last one died or got stuck, and did not just stop."""
    watches = select(pulses, *runs.c["outcome", "error"]).where(runs.c.id == pulses.c.run_id)
    rows = connection.execute(watches.order_by(runs.c.id)).all()
    now = clock(connection)
    running = [row for row in rows if not row.outcome and abs(now - row.noted_at) < 3 * LONGEST_PULSE]
    found = [
        Trouble(Part(part), since, loaded_error(error))
        for row in running
        for part, since, error in row.troubles
    ]
    if found or not rows or (last := rows[-1]).outcome not in (None, "killed", "failed"):
        return found
    # A pulse that lies ahead was timed by a wrong clock.
    is_recent = any(abs(now - row.alive_at) < DEAD_AFTER_IN_LEAST * row.least for row in (*running, last))
    if is_recent or all(source.paused for source in all_sources(connection)):
        return []
    error = loaded_error(last.error) if last.error else NewsError(Phrase("watch has died or is stuck"))
    return [Trouble(Part.WATCH, last.alive_at, error)]
