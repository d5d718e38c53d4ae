"""The spans in which a list's stories may have been missed for good. The policy is in `frontier.gaps`."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from newsspider.frontier.entries import Kind
from newsspider.frontier.gaps import Overrun, left_of, shown_in
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.schedule import DAY
from newsspider.library.sites.schema import gaps
from newsspider.library.stories.story_reader import utc_text

# No list or feed reaches back further, and a sitemap has been renewed by then.
OPEN_FOR = 7 * DAY

_gap = gaps.c


class Gap(NamedTuple):
    site: str
    url: str
    start: float
    end: float
    found_at: float

    def record(self) -> dict[str, str]:
        return {"from": utc_text(self.start), "to": utc_text(self.end), "url": self.url}


def all_gaps(connection: Connection, site: str | None = None, found_after: float = 0) -> list[Gap]:
    """The latest first."""
    query = select(*_gap[Gap._fields]).where(_gap.found_at > found_after).order_by(_gap.number.desc())
    return [Gap(*row) for row in connection.execute(query.filter_by(site=site) if site else query)]


def open_gaps(connection: Connection, site: str, now: float) -> dict[int, tuple[Gap, Overrun]]:
    rows = connection.execute(select(gaps).where(_gap.site == site, _gap.end > now - OPEN_FOR))
    return {row.number: (Gap(*row[1:-1]), Overrun(*row.marks)) for row in rows}


def note_lists(connection: Connection, outcomes: Mapping[str, list[Outcome]], now: float) -> list[Outcome]:
    """`outcomes` are by site. Gives those whose list has begun to run over."""
    begun = []
    for site, outcome in ((site, one) for site, own in outcomes.items() for one in own if one.rows):
        entry, known, goes_on = outcome.entry, open_gaps(connection, site, now), False
        shown = shown_in(outcome.rows if known else ())
        for number, (gap, marks) in known.items():
            this = gaps.update().filter_by(number=number)
            if gap.url == entry.url:
                if outcome.overrun and gap.end == entry.history.read_at:
                    goes_on, marks = True, marks._replace(after=outcome.overrun.after)
                    connection.execute(this.values(end=outcome.after.history.read_at, marks=marks))
            elif (left := left_of(marks, shown, entry.kind == Kind.MORE)) != marks:
                connection.execute(
                    this.values(marks=left) if left else gaps.delete().filter_by(number=number)
                )
        if outcome.overrun and not goes_on:
            gap = Gap(
                site, entry.url, entry.history.read_at or now, outcome.after.history.read_at or now, now
            )
            connection.execute(gaps.insert(), gap._asdict() | {"marks": outcome.overrun})
            begun.append(outcome)
    return begun
