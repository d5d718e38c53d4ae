"""Each site's and each board's health, kept from run to run. The policy is in `frontier.health`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from sqlalchemy import Connection, select

from newsspider.frontier import health as policy
from newsspider.frontier.answers import UNREACHED, Fate
from newsspider.frontier.health import ADVICE, HEALTHY, Evidence, Period, State, Trouble
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.schedule import DAY
from newsspider.frontier.yields import Yields
from newsspider.library.database import among, chunks, clock, replace_rows
from newsspider.library.sites.schema import site_health
from newsspider.urls import site_of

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
    troubles: Sequence[Any] | None  # of `Trouble`; the first is the one above

    def of_source(self, url: str) -> Self:
        """A trouble that names no source is that of all."""
        for state, reason, example, sources in self.troubles or ():
            if not sources or url in sources:
                return replace(self, state=state, reason=reason, example=example)
        return replace(self, state=State.OK, reason="", example=None) if self.troubles else self

    @property
    def healthy(self) -> bool:
        return self.state in HEALTHY

    @property
    def advice(self) -> str:
        return ADVICE.get(State(self.state), "")


def all_health(connection: Connection) -> list[Health]:
    found = map(_health, connection.execute(select(*(site_health.c[one.name] for one in fields(Health)))))
    return sorted(found, key=lambda one: (one.healthy, one.is_board, one.site))


def health_of(connection: Connection, site: str) -> Health | None:
    row = connection.execute(_OF_SITES, {"sites": [site]}).first()
    return _health(row) if row else None


def ailing_sites(connection: Connection) -> dict[str, str]:
    """With their states."""
    ailing = site_health.c.state.not_in(HEALTHY), ~site_health.c.is_board
    return dict(connection.execute(select(*site_health.c["site", "state"]).where(*ailing)).all())


def note_outcomes(
    connection: Connection, outcomes: Mapping[str, list[Outcome]], period: Period, now: float
) -> dict[str, tuple[float, bool]]:
    """`outcomes` are by site. Gives the sites that are rid of a trouble, each with its start, and with
    whether its links gave no stories.
    """
    rows, recovered = _rows(connection, outcomes, now), {}
    for site, row in rows.items():
        own, since, barren_since = outcomes[site], row["since"], None
        before = [trouble[0] for trouble in row["troubles"] or ()] or {row["state"]} - {*HEALTHY}
        row["evidence"] = policy.weigh(row["evidence"], own, period, now)
        if period.spell:
            yields = Yields.from_json(period.spell, row["evidence"].get("yields"))
            barren_since = policy.expect(yields, own, period, now)
            row["evidence"]["yields"] = yields.to_json()
        if any(outcome.fate == Fate.SAVED for outcome in own):
            row["last_story_at"] = now
        if row["state"] == State.NEW and any(one.fate not in UNREACHED and not one.redirect for one in own):
            row["state"] = State.QUIET
        row["checked_at"] = now
        _conclude(row, period.start, now)
        if barren_since or len(row["troubles"]) < len(before):
            recovered[site] = barren_since or since, bool(barren_since) or State.SILENT in before
    replace_rows(connection, site_health, list(rows.values()))
    return recovered


def note_backlogs(
    connection: Connection, backlogs: Mapping[str, tuple[int, str]], period: Period, now: float
) -> None:
    """All other sites have none."""
    rows = _rows(connection, {*backlogs, *ailing_sites(connection)}, now, add_missing=False)
    changed = [row for site, row in rows.items() if row["evidence"].pop("backlog", None) or site in backlogs]
    for row in changed:
        row["evidence"] |= {"backlog": backlogs[row["site"]]} if row["site"] in backlogs else {}
        _conclude(row, period.start, now)
    replace_rows(connection, site_health, changed)


def note_explored(connection: Connection, seeds: Mapping[str, str], period: Period, now: float) -> None:
    """A crawl has been through these sites, each given with its seed. By now they should have had a story."""
    rows = _rows(connection, seeds, now, add_missing=False)
    changed = [row for row in rows.values() if not row["evidence"].keys() & {"has_stories", "explored"}]
    for row in changed:
        row["evidence"] = row["evidence"] | Evidence(explored=seeds[row["site"]])
        _conclude(row, period.start, now)
    replace_rows(connection, site_health, changed)


def forget(connection: Connection, sites: Collection[str]) -> None:
    connection.execute(site_health.delete().where(site_health.c.site.in_(sites)))


def forget_sources(connection: Connection, urls: Collection[str]) -> None:
    """They were removed or paused."""
    now = clock(connection)
    rows = list(_rows(connection, set(map(site_of, urls)), now, add_missing=False).values())
    for row in rows:
        row["evidence"] = policy.without(row["evidence"], urls)
        _conclude(row, now - DAY, now)
    replace_rows(connection, site_health, rows)


@dataclass(frozen=True, slots=True)
class NoteBoard:
    """`reason` is empty if a snapshot was taken."""

    name: str
    url: str
    reason: str = ""

    def apply(self, connection: Connection) -> None:
        now = clock(connection)
        row = _rows(connection, [self.name], now)[self.name] | {"is_board": True, "checked_at": now}
        if not self.reason:
            row["last_story_at"] = now
        troubles = [Trouble(policy.state_for(self.reason), self.reason, self.url)] if self.reason else []
        _conclude(row, now, now, troubles)
        replace_rows(connection, site_health, [row])


def _rows(
    connection: Connection, sites: Collection[str], now: float, add_missing: bool = True
) -> dict[str, dict[str, Any]]:
    blank = dict.fromkeys(site_health.c.keys()) | {"is_board": False, "state": State.NEW, "since": now}
    rows = {site: blank | {"site": site, "evidence": Evidence()} for site in sites if add_missing}
    for some in chunks(sites):
        rows |= {row.site: row._asdict() for row in connection.execute(_OF_SITES, {"sites": some})}
    return rows


def _conclude(
    row: dict[str, Any], quiet_since: float, now: float, troubles: Sequence[Trouble] | None = None
) -> None:
    row["troubles"] = troubles = list(policy.troubles_in(row["evidence"])) if troubles is None else troubles
    if (row["state"] in HEALTHY) == bool(troubles):
        row["since"] = now
    well = State.NEW if row["state"] == State.NEW else State.QUIET
    well = well if (row["last_story_at"] or -1) < quiet_since else State.OK
    row["state"], row["reason"], row["example"], *_ = troubles[0] if troubles else (well, "", None)


def _health(row: Any) -> Health:
    return Health(**{field.name: getattr(row, field.name) for field in fields(Health)})
