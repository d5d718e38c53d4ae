"""Each site's and each board's health, kept from run to run. The policy is in `frontier.health`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import Connection, select

from newsspider.frontier import health as policy
from newsspider.frontier.answers import Fate
from newsspider.frontier.health import ADVICE, HEALTHY, Evidence, Period, State, Trouble
from newsspider.frontier.outcomes import Outcome
from newsspider.library.database import among, chunks, clock, replace_rows
from newsspider.library.sites.schema import site_health

_OF_SITES = select(site_health).where(among(site_health.c.site, "sites"))


@dataclass(frozen=True, slots=True)
class Health:
    site: str
    is_board: bool
    state: str
    reason: str
    example: str | None
    since: float
    last_story_at: float | None
    checked_at: float

    @property
    def healthy(self) -> bool:
        return self.state in HEALTHY

    @property
    def advice(self) -> str:
        return ADVICE.get(State(self.state), "")


def all_health(connection: Connection) -> list[Health]:
    found = map(_health, connection.execute(select(site_health)))
    return sorted(found, key=lambda one: (one.healthy, one.is_board, one.site))


def health_of(connection: Connection, site: str) -> Health | None:
    row = connection.execute(_OF_SITES, {"sites": [site]}).first()
    return _health(row) if row else None


def ailing_sites(connection: Connection) -> Sequence[str]:
    ailing = site_health.c.state.not_in(HEALTHY), ~site_health.c.is_board
    return connection.scalars(select(site_health.c.site).where(*ailing)).all()


def note_outcomes(
    connection: Connection, outcomes: Mapping[str, list[Outcome]], period: Period, now: float
) -> dict[str, float]:
    """`outcomes` are by site. Gives the sites that have recovered, each with the start of its trouble."""
    rows, recovered = _rows(connection, outcomes, now), {}
    for site, row in rows.items():
        was_healthy, since = row["state"] in HEALTHY, row["since"]
        row["evidence"] = policy.weigh(row["evidence"], outcomes[site], period, now)
        if any(outcome.fate == Fate.SAVED for outcome in outcomes[site]):
            row["last_story_at"] = now
        _conclude(row, policy.trouble_in(row["evidence"]), period.start, now)
        if row["state"] in HEALTHY and not was_healthy:
            recovered[site] = since
    replace_rows(connection, site_health, list(rows.values()))
    return recovered


def note_explored(connection: Connection, seeds: Mapping[str, str], period: Period, now: float) -> None:
    """A crawl has been through these sites, each given with its seed. By now they should have had a story."""
    rows = _rows(connection, seeds, now, add_missing=False)
    changed = [row for row in rows.values() if not row["evidence"].keys() & {"has_stories", "explored"}]
    for row in changed:
        row["evidence"] = row["evidence"] | Evidence(explored=seeds[row["site"]])
        _conclude(row, policy.trouble_in(row["evidence"]), period.start, now)
    replace_rows(connection, site_health, changed)


def forget(connection: Connection, sites: Collection[str]) -> None:
    connection.execute(site_health.delete().where(site_health.c.site.in_(sites)))


@dataclass(frozen=True, slots=True)
class NoteBoard:
    """`reason` is empty if a snapshot was taken."""

    name: str
    url: str
    reason: str = ""

    def apply(self, connection: Connection) -> None:
        now = clock(connection)
        row = _rows(connection, [self.name], now)[self.name] | {"is_board": True}
        if not self.reason:
            row["last_story_at"] = now
        trouble = Trouble(policy.state_for(self.reason), self.reason, self.url) if self.reason else None
        _conclude(row, trouble, now, now)
        replace_rows(connection, site_health, [row])


def _rows(
    connection: Connection, sites: Collection[str], now: float, add_missing: bool = True
) -> dict[str, dict[str, Any]]:
    blank = dict.fromkeys(site_health.c.keys()) | {"is_board": False, "state": State.QUIET, "since": now}
    rows = {site: blank | {"site": site, "evidence": Evidence()} for site in sites if add_missing}
    for some in chunks(sites):
        rows |= {row.site: row._asdict() for row in connection.execute(_OF_SITES, {"sites": some})}
    return rows


def _conclude(row: dict[str, Any], trouble: Trouble | None, quiet_since: float, now: float) -> None:
    if (row["state"] in HEALTHY) != (trouble is None):
        row["since"] = now
    is_quiet = (row["last_story_at"] or 0) < quiet_since
    row["state"], row["reason"], row["example"] = trouble or (State.QUIET if is_quiet else State.OK, "", None)
    row["checked_at"] = now


def _health(row: Any) -> Health:
    return Health(**{field.name: getattr(row, field.name) for field in fields(Health)})
