"""What kinds of URL have given a crawl: the basis for giving up endless spaces, and for `order=best`.

A pattern that is given up is only parked. Before a crawl ends, a few of its pages are tried all the same,
and if one leads to a story the pattern resumes.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from newsspider.frontier.answers import UNREACHED, Fate
from newsspider.frontier.entries import Entry, Kind
from newsspider.frontier.outcomes import Outcome
from newsspider.text.ids import key_of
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
    is_new_story = entry.lead.fed or (entry.lead.news and entry.lead.promising)
    return entry.first_visit and entry.kind != Kind.SEED and not (entry.doubt.probe or is_new_story)


def spent(entry: Entry, patterns: Patterns, seed_hosts: Collection[str]) -> list[tuple[Pattern, Reason]]:
    """The entry's patterns that have used up their patience."""
    *levels, site, host = (patterns[key] for key in keys_of(entry.url))
    is_promising = entry.lead.promising or entry.kind == Kind.FEED
    sample = SAMPLE * (2 if is_promising else 1) * PAGE_COST
    found = []
    if not site.stories and site.barren >= sample:
        found.append((site, Reason.NO_NEWS))
    if host.barren >= sample * (2 if host.stories else 1) and host_of(entry.url) not in seed_hosts:
        found.append((host, Reason.ENDLESS))
    if entry.doubt.doubtful:
        patience = zip(levels, PATIENCE_FOR_PROMISING if is_promising else PATIENCE, strict=True)
        found += [(level, Reason.ENDLESS) for level, pages in patience if level.barren >= pages * PAGE_COST]
    return found


def teaches(outcome: Outcome) -> bool:
    is_new = outcome.entry.first_visit or outcome.wanted or (outcome.fruitful and outcome.entry.failures > 0)
    return is_new and (was_read(outcome) or _is_broken_promise(outcome))


def was_read(outcome: Outcome) -> bool:
    return outcome.fate not in UNREACHED


def learn(outcomes: Sequence[Outcome], patterns: Patterns) -> bool:
    """Changes the patterns. True if one that was given up has led to a story."""
    for outcome in outcomes:
        if _is_broken_promise(outcome) and outcome.entry.referer:
            patterns[keys_of(outcome.entry.referer).shape].barren += BROKEN_PROMISE_COST
    revived = False
    for outcome in filter(was_read, outcomes):
        own = [patterns[key] for key in keys_of(outcome.entry.url)]
        for pattern in own:
            pattern.pages += 1
            pattern.stories += outcome.fruitful
            pattern.wanted += outcome.wanted
        if outcome.fruitful or outcome.is_section:  # Its stories may wait for hours in the back catalogue.
            leading = [patterns[key] for key in keys_of(outcome.entry.referer or outcome.entry.url)]
            for pattern in own + leading:
                revived |= pattern.given_up
                pattern.barren, pattern.probes, pattern.given_up = 0, 0, False
        else:
            _count_barren(outcome.entry, own)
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


def _is_broken_promise(outcome: Outcome) -> bool:
    is_lost = outcome.fate not in (Fate.FAILED, Fate.SKIPPED) and outcome.reason != Reason.REDIRECT
    is_promise = outcome.entry.from_pager and outcome.entry.lead.promising
    return is_promise and is_lost and not outcome.fruitful


def _count_barren(entry: Entry, own: list[Pattern]) -> None:
    *levels, site, host = own
    cost = PATIENT_COST if entry.doubt.patient else PAGE_COST
    site.barren += PAGE_COST
    host.barren += cost
    if entry.doubt.doubtful:
        for level in levels:
            level.barren += cost
