"""What kinds of URL have given a crawl: the basis for giving up endless spaces, and for `order=best`.

A pattern that is given up is only parked. If one of its pages leads to a story after all, it resumes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from newsspider.crawling.leads import Kind, Lead, State, Visit
from newsspider.hashing import key_of
from newsspider.library.crawl_schema import frontier, patterns
from newsspider.library.database import chunks, replace_rows
from newsspider.library.rounds import Crawl
from newsspider.outcomes import Outcome
from newsspider.urls import family_of, shape_of, site_of

# Doubtful pages in a row without a story, for a shape, a family and a whole site.
PATIENCE = (24, 40, 150)
# A list's page that follows one with new headlines costs a tenth: its stories may all be known.
PAGE_COST, PATIENT_COST = 10, 1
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


def hopeless(connection: Connection, crawl: Crawl, leads: Sequence[Lead]) -> dict[int, tuple[int, str]]:
    """The leads to park, by key, each with the pattern to blame and the reason."""
    untried = [lead for lead in leads if lead.first_visit and lead.kind != Kind.SEED]
    records = _load(connection, crawl, (key for lead in untried for key in _keys(lead.url)))
    found = {}
    for lead in untried:
        keys = _keys(lead.url)
        sample = records[keys.sample]
        allowed = SITE_SAMPLE * (2 if lead.trail.get("promising") or lead.kind == Kind.FEED else 1)
        if not sample.stories and sample.barren >= allowed * PAGE_COST:
            found[lead.key] = (keys.sample, NO_NEWS)
        elif lead.trail.get("doubtful"):
            for key, patience in zip(keys, PATIENCE, strict=False):
                if records[key].barren >= patience * PAGE_COST:
                    found[lead.key] = (key, ENDLESS)
    return found


def give_up(connection: Connection, crawl: Crawl, keys: Iterable[int]) -> None:
    update = patterns.update().where(patterns.c.crawl == crawl.id, patterns.c.key.in_(set(keys)))
    connection.execute(update.values(given_up=True))


def learn(connection: Connection, crawl: Crawl, visits: Sequence[Visit]) -> bool:
    """True if parked pages were queued again."""
    read = [visit for visit in visits if visit.outcome not in (Outcome.DEAD, Outcome.FAILED, Outcome.SKIPPED)]
    read = [visit for visit in read if visit.lead.first_visit or visit.wanted]
    urls = {url for visit in read for url in (visit.lead.url, visit.lead.referer) if url}
    records = _load(connection, crawl, (key for url in urls for key in _keys(url)))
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
                record.barren, record.given_up = 0, False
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
