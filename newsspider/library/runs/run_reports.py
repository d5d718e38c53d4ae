"""Runs, read back: how far they are, what became of each site's pages, and which sites dried up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_low

from sqlalchemy import Connection, Row, func, select

from newsspider.frontier.outcomes import Outcome
from newsspider.library.database import clock
from newsspider.library.schema import run_counts, runs

_NOT_PAGES = (Outcome.PICTURE, Outcome.PICTURE_FAILED, Outcome.BOARD, Outcome.RULE)
_FRUITLESS = (Outcome.REJECTED, Outcome.FAILED, Outcome.DEAD)
_RUNS_SEARCHED = 200
_RUNS_COMPARED = 5
# With fewer earlier runs, the first one's back catalogue would pass for a usual yield.
_RUNS_FOR_A_HABIT = 3
_FEW = 3
_COLLAPSED_SHARE = 0.2


class Tally(Counter[str]):
    """Counts by outcome."""

    @property
    def pages(self) -> int:
        return sum(count for outcome, count in self.items() if outcome not in _NOT_PAGES)

    @property
    def fruitless(self) -> int:
        return sum(self[outcome] for outcome in _FRUITLESS)


@dataclass
class RunReport:
    run: Row
    state: str  # running, or how it ended
    seconds: float
    tally: Tally


@dataclass
class SiteReport:
    site: str
    tally: Tally = field(default_factory=Tally)
    # Outcome, reason and count, the commonest first.
    reasons: list[tuple[str, str, int]] = field(default_factory=list)
    usual: int | None = None  # new stories in earlier runs like this one
    collapsed: bool = False


def recent_runs(connection: Connection, limit: int, offset: int = 0) -> list[RunReport]:
    rows = connection.execute(select(runs).order_by(runs.c.id.desc()).limit(limit).offset(offset)).all()
    return _reports(connection, rows)


def one_run(connection: Connection, run_id: int) -> RunReport | None:
    rows = connection.execute(select(runs).where(runs.c.id == run_id)).all()
    return next(iter(_reports(connection, rows)), None)


def site_reports(connection: Connection, run: Row) -> list[SiteReport]:
    """Collapsed sites first, then by new stories."""
    earlier = _earlier_tallies(connection, run)
    reports = {site: SiteReport(site) for site in earlier}
    counts = select(*run_counts.c["site", "outcome", "reason", "count"]).where(run_counts.c.run_id == run.id)
    for site, outcome, reason, count in connection.execute(counts.order_by(run_counts.c.count.desc())):
        report = reports.setdefault(site, SiteReport(site))
        report.tally[outcome] += count
        if reason:
            report.reasons.append((outcome, reason, count))
    for site, tallies in earlier.items():
        report = reports[site]
        report.usual = median_low(tally[Outcome.SAVED] for tally in tallies)
        # A run that was cut short, or is not over, may not have come to the site yet.
        report.collapsed = run.outcome == "finished" and _has_collapsed(report.tally, report.usual, tallies)
    shown = (report for report in reports.values() if report.tally or report.collapsed)
    return sorted(shown, key=lambda r: (not r.collapsed, -r.tally[Outcome.SAVED], -r.tally.pages, r.site))


def _has_collapsed(now: Tally, usual: int, earlier: list[Tally]) -> bool:
    if usual < _FEW or now[Outcome.SAVED] > usual * _COLLAPSED_SHARE:
        return False
    mostly_failed = 2 * (now[Outcome.FAILED] + now[Outcome.DEAD]) > now.pages
    more_waste = now.fruitless >= median_low(tally.fruitless for tally in earlier) + _FEW
    return len(earlier) >= _RUNS_FOR_A_HABIT or mostly_failed or more_waste


def _earlier_tallies(connection: Connection, run: Row) -> dict[str, list[Tally]]:
    """By site, for the last few finished runs of the same command and arguments."""
    candidates = select(runs.c.id, runs.c.arguments).where(
        runs.c.id < run.id, runs.c.command == run.command, runs.c.outcome == "finished"
    )
    latest = connection.execute(candidates.order_by(runs.c.id.desc()).limit(_RUNS_SEARCHED))
    alike = [other.id for other in latest if other.arguments == run.arguments][:_RUNS_COMPARED]
    tallies: dict[str, dict[int, Tally]] = defaultdict(lambda: {run_id: Tally() for run_id in alike})
    counts = select(*run_counts.c["run_id", "site", "outcome", "count"]).where(run_counts.c.run_id.in_(alike))
    for run_id, site, outcome, count in connection.execute(counts):
        tallies[site][run_id][outcome] += count
    return {site: list(by_run.values()) for site, by_run in tallies.items()}


def _reports(connection: Connection, rows: Sequence[Row]) -> list[RunReport]:
    tallies = {row.id: Tally() for row in rows}
    keys = (run_counts.c.run_id, run_counts.c.outcome)
    totals = select(*keys, func.sum(run_counts.c.count)).where(run_counts.c.run_id.in_(tallies))
    for run_id, outcome, count in connection.execute(totals.group_by(*keys)):
        tallies[run_id][outcome] = count
    now = clock(connection)
    reports = []
    for row in rows:
        state = row.outcome or ("running" if row.lease_until > now else "killed")
        end = row.finished_at or min(now, row.lease_until)
        reports.append(RunReport(row, state, max(0, end - row.started_at), tallies[row.id]))
    return reports
