"""What kinds of URL have given a crawl: the basis for giving up endless spaces, and for `order=best`.

A pattern that is given up is only parked. Before a crawl ends, a few of its pages are tried all the same,
and if one leads to a story the pattern resumes.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from newsspider.frontier.entries import Entry, Kind, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.text.hashing import key_of
from newsspider.text.reasons import Reason
from newsspider.urls import family_of, host_of, shape_of, site_of

# Doubtful pages in a row without a story, for a shape, a family and a whole site.
PATIENCE = (24, 36, 80)
# Links that look like stories get more: the pages before them may only have been the way there.
PATIENCE_FOR_PROMISING = (24, 100, 200)
PROBES_A_FAMILY, PROBES_A_SITE = 8, 40
# A list's page that follows one with new headlines costs a tenth: its stories may all be known.
# It pays again for each headline that leads nowhere.
PAGE_COST, PATIENT_COST, BROKEN_PROMISE_COST = 10, 1, 3
# Pages in a row of a site or a host that has given no story; twice as many of those that look like stories.
SAMPLE = 80
# `best` starts a shape at one wanted story in five, and moves its priority in steps.
PRIOR_WANTED, PRIOR_PAGES = 1, 5
BONUS_STEP, BONUS_STEPS = 25, 24


@dataclass(slots=True)
class Pattern:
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
    site_sample: int
    host_sample: int


Patterns = Mapping[int, Pattern]


@lru_cache(maxsize=4096)
def keys_of(url: str) -> Keys:
    site = site_of(url)
    samples = _key("sample", site), _key("host", host_of(url))
    return Keys(shape_key(url), _key("family", family_of(url)), _key("site", site), *samples)


def shape_key(url: str) -> int:
    return _key("shape", shape_of(url))


def may_be_given_up(entry: Entry) -> bool:
    trail = entry.trail
    return (
        entry.first_visit
        and entry.kind != Kind.SEED
        and not (trail.get("probe") or (trail.get("news") and trail.get("promising")))
    )


def spent(entry: Entry, patterns: Patterns, seed_hosts: Collection[str]) -> list[tuple[Pattern, Reason]]:
    """The entry's patterns that have used up their patience."""
    *levels, site, host = (patterns[key] for key in keys_of(entry.url))
    is_promising = entry.trail.get("promising") or entry.kind == Kind.FEED
    sample = SAMPLE * (2 if is_promising else 1) * PAGE_COST
    found = []
    if not site.stories and site.barren >= sample:
        found.append((site, Reason.NO_NEWS))
    if host.barren >= sample * (2 if host.stories else 1) and host_of(entry.url) not in seed_hosts:
        found.append((host, Reason.ENDLESS))
    if entry.trail.get("doubtful"):
        patience = zip(levels, PATIENCE_FOR_PROMISING if is_promising else PATIENCE, strict=True)
        found += [(level, Reason.ENDLESS) for level, pages in patience if level.barren >= pages * PAGE_COST]
    return found


def teaches(visit: Visit) -> bool:
    is_new = visit.entry.first_visit or visit.wanted or (visit.fruitful and visit.entry.failures > 0)
    return is_new and (was_read(visit) or _is_broken_promise(visit))


def was_read(visit: Visit) -> bool:
    return visit.outcome not in (Outcome.DEAD, Outcome.FAILED, Outcome.SKIPPED)


def learn(visits: Sequence[Visit], patterns: Patterns) -> bool:
    """Changes the patterns. True if one that was given up has led to a story."""
    for visit in visits:
        if _is_broken_promise(visit) and visit.entry.referer:
            patterns[keys_of(visit.entry.referer).shape].barren += BROKEN_PROMISE_COST
    revived = False
    for visit in filter(was_read, visits):
        own = [patterns[key] for key in keys_of(visit.entry.url)]
        for pattern in own:
            pattern.pages += 1
            pattern.stories += visit.fruitful
            pattern.wanted += visit.wanted
        if visit.fruitful:
            leading = [patterns[key] for key in keys_of(visit.entry.referer or visit.entry.url)]
            for pattern in own + leading:
                revived |= pattern.given_up
                pattern.barren, pattern.probes, pattern.given_up = 0, 0, False
        else:
            _count_barren(visit.entry, own)
    return revived


def bonus(pattern: Pattern) -> int:
    """Zero for a shape not yet tried, which therefore comes before those that disappointed."""
    if pattern.pages and not pattern.stories:
        return 0  # A list is worth what it leads to, which its links' text already shows.
    gain = (pattern.wanted + PRIOR_WANTED) / (pattern.pages + PRIOR_PAGES) - PRIOR_WANTED / PRIOR_PAGES
    return BONUS_STEP * round(gain * BONUS_STEPS)


@lru_cache(maxsize=4096)
def _key(level: str, pattern: str) -> int:
    return key_of(f"{level} {pattern}")


def _is_broken_promise(visit: Visit) -> bool:
    is_lost = visit.outcome not in (Outcome.FAILED, Outcome.SKIPPED) and visit.reason != Reason.REDIRECT
    is_promise = visit.entry.from_pager and visit.entry.trail.get("promising", False)
    return is_promise and is_lost and not visit.fruitful


def _count_barren(entry: Entry, own: list[Pattern]) -> None:
    *levels, site, host = own
    cost = PATIENT_COST if entry.trail.get("patient") else PAGE_COST
    site.barren += PAGE_COST
    host.barren += cost
    if entry.trail.get("doubtful"):
        for level in levels:
            level.barren += cost
