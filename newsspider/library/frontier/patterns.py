"""What kinds of URL have given a crawl: the basis for giving up endless spaces, and for `order=best`.

A pattern that is given up is only parked. Before a crawl ends, a few of its pages are tried all the same,
and if one leads to a story the pattern resumes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from newsspider.frontier.entries import REDIRECT, Kind, Lead, State, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.library.database import chunks, replace_rows
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.frontier.schema import frontier, patterns
from newsspider.text.hashing import key_of
from newsspider.urls import family_of, shape_of, site_of

# Doubtful pages in a row without a story, for a shape, a family and a whole site.
PATIENCE = (24, 36, 80)
# Links that look like stories get more: the pages before them may only have been the way there.
PATIENCE_FOR_PROMISING = (24, 100, 200)
PROBES_A_FAMILY, PROBES_A_SITE, PROBE_CHOICE = 8, 40, 5000
# A list's page that follows one with new headlines costs a tenth: its stories may all be known.
# It pays again for each headline that leads nowhere.
PAGE_COST, PATIENT_COST, BROKEN_PROMISE_COST = 10, 1, 3
# Pages of a site that has never given a story; then as many again of those that look like stories.
SITE_SAMPLE = 80
ENDLESS = "URL pattern that gives no stories"
NO_NEWS = "site given up: no news in a fair sample"

_SELECT = select(patterns).where(
    patterns.c.crawl == bindparam("crawl"), patterns.c.key.in_(bindparam("keys", expanding=True))
)


@dataclass(slots=True)
class Record:
    crawl: int
    key: int
    pages: int = 0
    stories: int = 0
    wanted: int = 0
    barren: int = 0
    probes: int = 0
    given_up: bool = False
    bonus: int = 0


class Keys(NamedTuple):
    shape: int
    family: int
    site: int
    sample: int


@lru_cache(maxsize=4096)
def _keys(url: str) -> Keys:
    site = site_of(url)
    return Keys(shape_key(url), _key("family", family_of(url)), _key("site", site), _key("sample", site))


def shape_key(url: str) -> int:
    return _key("shape", shape_of(url))


@lru_cache(maxsize=4096)
def _key(level: str, pattern: str) -> int:
    return key_of(f"{level} {pattern}")


def give_up_hopeless(connection: Connection, crawl: Crawl, leads: Sequence[Lead]) -> dict[int, str]:
    """The keys of the leads to park, each with the reason."""
    untried = [
        lead for lead in leads if lead.first_visit and lead.kind != Kind.SEED and not lead.trail.get("probe")
    ]
    records = _load(connection, crawl, (key for lead in untried for key in _keys(lead.url)))
    spent = {lead.key: _spent([records[key] for key in _keys(lead.url)], lead) for lead in untried}
    if blamed := {record.key for found in spent.values() for record, _ in found}:
        update = patterns.update().where(patterns.c.crawl == crawl.id, patterns.c.key.in_(blamed))
        connection.execute(update.values(given_up=True))
    return {key: found[0][1] for key, found in spent.items() if found}


def _spent(records: list[Record], lead: Lead) -> list[tuple[Record, str]]:
    *levels, sample = records
    is_promising = lead.trail.get("promising") or lead.kind == Kind.FEED
    found = []
    if not sample.stories and sample.barren >= SITE_SAMPLE * (2 if is_promising else 1) * PAGE_COST:
        found.append((sample, NO_NEWS))
    if lead.trail.get("doubtful"):
        patience = zip(levels, PATIENCE_FOR_PROMISING if is_promising else PATIENCE, strict=True)
        found += [(record, ENDLESS) for record, pages in patience if record.barren >= pages * PAGE_COST]
    return found


def probe(connection: Connection, crawl: Crawl) -> None:
    """Queue one parked page of each family: of its least tried shape, and the deepest, since breadth-first
    order may have used up the patience on the levels above the stories."""
    row = frontier.c
    parked = select(row.number, row.url, row.trail, row.depth).where(
        row.crawl == crawl.id, row.state == State.PARKED
    )
    rows = connection.execute(parked.order_by(row.number.desc()).limit(PROBE_CHOICE)).all()
    records = _load(connection, crawl, (key for one in rows for key in _keys(one.url)))
    probed: dict[int, Record] = {}
    for one in sorted(rows, key=lambda one: (records[_keys(one.url).shape].pages, -one.depth)):
        family, site = (records[key] for key in _keys(one.url)[1:3])
        if family.key not in probed and family.probes < PROBES_A_FAMILY and site.probes < PROBES_A_SITE:
            family.probes, site.probes = family.probes + 1, site.probes + 1
            probed |= {family.key: family, site.key: site}
            queued = {"state": State.QUEUED, "trail": (one.trail or {}) | {"probe": True}}
            connection.execute(frontier.update().where(row.number == one.number).values(queued))
    replace_rows(connection, patterns, [asdict(record) for record in probed.values()])


def learn(connection: Connection, crawl: Crawl, visits: Sequence[Visit]) -> bool:
    """True if parked pages were queued again."""
    visits = [visit for visit in visits if visit.lead.first_visit or visit.wanted]
    read = [visit for visit in visits if visit.outcome not in (Outcome.DEAD, Outcome.FAILED, Outcome.SKIPPED)]
    broken = [visit.lead.referer for visit in visits if _is_broken_promise(visit) and visit.lead.referer]
    urls = {url for visit in read for url in (visit.lead.url, visit.lead.referer) if url}.union(broken)
    records = _load(connection, crawl, (key for url in urls for key in _keys(url)))
    for url in broken:
        records[_keys(url).shape].barren += BROKEN_PROMISE_COST
    revived = False
    for visit in read:
        own = [records[key] for key in _keys(visit.lead.url)]
        for record in own:
            record.pages += 1
            record.stories += visit.fruitful
            record.wanted += visit.wanted
        if visit.fruitful:
            leading = [records[key] for key in _keys(visit.lead.referer or visit.lead.url)]
            for record in own + leading:
                revived |= record.given_up
                record.barren, record.probes, record.given_up = 0, 0, False
        else:
            _count_barren(visit.lead, own)
    if crawl.learns:
        _move_queued(connection, crawl, {_keys(visit.lead.url).shape for visit in read}, records)
    replace_rows(connection, patterns, [asdict(record) for record in records.values()])
    if revived:
        parked = frontier.update().where(frontier.c.crawl == crawl.id, frontier.c.state == State.PARKED)
        connection.execute(parked.values(state=State.QUEUED, outcome=None, reason=None))
    return revived


def add_bonuses(connection: Connection, crawl: Crawl, rows: list[dict[str, Any]]) -> None:
    records = _load(connection, crawl, (row["shape"] for row in rows))
    for row in rows:
        row["priority"] += records[row["shape"]].bonus


def _is_broken_promise(visit: Visit) -> bool:
    lead, is_lost = (
        visit.lead,
        visit.outcome not in (Outcome.FAILED, Outcome.SKIPPED) and visit.reason != REDIRECT,
    )
    return lead.from_pager and lead.trail.get("promising", False) and is_lost and not visit.fruitful


def _count_barren(lead: Lead, own: list[Record]) -> None:
    *levels, sample = own
    sample.barren += PAGE_COST
    if lead.trail.get("doubtful"):
        for record in levels:
            record.barren += PATIENT_COST if lead.trail.get("patient") else PAGE_COST


def _bonus(record: Record) -> int:
    """Zero for a shape not yet tried, which therefore comes before those that disappointed."""
    rate = (record.wanted + 1) / (record.pages + 5) - 1 / 5
    # A list is worth what it leads to, which its links' text already shows.
    return 0 if record.pages and not record.stories else 25 * round(rate * 24)


def _move_queued(connection: Connection, crawl: Crawl, shapes: set[int], records: dict[int, Record]) -> None:
    for shape in shapes:
        record = records[shape]
        if change := _bonus(record) - record.bonus:
            record.bonus += change
            queued = frontier.update().where(frontier.c.crawl == crawl.id, frontier.c.state == State.QUEUED)
            connection.execute(
                queued.where(frontier.c.shape == shape).values(priority=frontier.c.priority + change)
            )


def _load(connection: Connection, crawl: Crawl, keys: Iterable[int]) -> dict[int, Record]:
    records = {key: Record(crawl.id, key) for key in set(keys)}
    for some in chunks(list(records)):
        for row in connection.execute(_SELECT, {"crawl": crawl.id, "keys": some}).all():
            records[row.key] = Record(*row)
    return records
