"""Runs, read back: how far they are, and what became of each site's pages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, Row, func, select

from newsspider.errors import NewsError
from newsspider.frontier.answers import Fate
from newsspider.library.database import clock
from newsspider.library.runs.lifecycle import error_of, is_alive
from newsspider.library.schema import run_counts, runs
from newsspider.library.storage import Storage

_NOT_PAGES = (Fate.PICTURE, Fate.PICTURE_FAILED, Fate.BOARD, Fate.RULE)


class Tally(Counter[str]):
    """Counts by outcome."""

    @property
    def pages(self) -> int:
        return sum(count for outcome, count in self.items() if outcome not in _NOT_PAGES)


@dataclass
class RunReport:
    run: Row
    state: str  # running, or how it ended
    seconds: float
    tally: Tally

    @property
    def error(self) -> NewsError | None:
        return error_of(self.run)


@dataclass
class SiteReport:
    site: str
    tally: Tally = field(default_factory=Tally)
    # Outcome, reason and count, the commonest first.
    reasons: list[tuple[str, str, int]] = field(default_factory=list)


def is_watching(storage: Storage) -> bool:
    with storage.database.reading() as connection:
        unfinished = select(runs).where(runs.c.finished_at.is_(None), runs.c.command == "watch")
        now = clock(connection)
        return any(is_alive(storage, row, now) for row in connection.execute(unfinished).all())


def count_runs(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(runs)).scalar_one()


def recent_runs(storage: Storage, connection: Connection, limit: int, offset: int = 0) -> list[RunReport]:
    rows = connection.execute(select(runs).order_by(runs.c.id.desc()).limit(limit).offset(offset)).all()
    return _reports(storage, connection, rows)


def one_run(storage: Storage, connection: Connection, run_id: int) -> RunReport | None:
    rows = connection.execute(select(runs).where(runs.c.id == run_id)).all()
    return next(iter(_reports(storage, connection, rows)), None)


def site_reports(connection: Connection, run: Row) -> list[SiteReport]:
    """Those with the most new stories first."""
    reports: dict[str, SiteReport] = {}
    counts = select(*run_counts.c["site", "outcome", "reason", "count"]).where(run_counts.c.run_id == run.id)
    for site, outcome, reason, count in connection.execute(counts.order_by(run_counts.c.count.desc())):
        report = reports.setdefault(site, SiteReport(site))
        report.tally[outcome] += count
        if reason:
            report.reasons.append((outcome, reason, count))
    return sorted(reports.values(), key=lambda r: (-r.tally[Fate.SAVED], -r.tally.pages, r.site))


def _reports(storage: Storage, connection: Connection, rows: Sequence[Row]) -> list[RunReport]:
    tallies = {row.id: Tally() for row in rows}
    keys = (run_counts.c.run_id, run_counts.c.outcome)
    totals = select(*keys, func.sum(run_counts.c.count)).where(run_counts.c.run_id.in_(tallies))
    for run_id, outcome, count in connection.execute(totals.group_by(*keys)):
        tallies[run_id][outcome] = count
    now = clock(connection)
    reports = []
    for row in rows:
        state = row.outcome or ("running" if is_alive(storage, row, now) else "killed")
        end = row.finished_at or min(now, row.lease_until)
        reports.append(RunReport(row, state, max(0, end - row.started_at), tallies[row.id]))
    return reports
