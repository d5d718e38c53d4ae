"""A simulated year of 200 sites that break while they answer: how soon that is told, and how often in vain.

python benchmarks/silence.py [--steady] [--seed N ...] [--sites N]

Stories, dead ends and looks go to `frontier.yields`, as they do under `watch`. Its constants were chosen on
seeds 1, 2 and 101. With `--steady`, stories come one by one at their usual rate: no bursts, and no slow days.
"""

import argparse
import math
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from multiprocessing import Pool
from typing import NamedTuple

import numpy as np

from newsspider.frontier.yields import SPELLS_A_STRETCH, Yields, spell_of

HOUR, DAY, DAYS, STEP = 3600, 86_400, 365, 600
YEAR, LEAST = DAYS * DAY, 120
FIRST_DAY = datetime(2025, 11, 1, tzinfo=timezone(timedelta(hours=8)))
FEWEST_A_DAY, MOST_A_DAY, BUSY = 1 / 7, 500, 20
# The first day and the length. The third is the Spring Festival. One site in ten is abroad, and has others.
HOLIDAYS = {"2026-01-01": 3, "2026-04-04": 3, "2026-02-15": 9, "2026-05-01": 5, "2026-06-19": 3}
HOLIDAYS |= {"2026-09-25": 3, "2026-10-01": 7}
HOLIDAYS_ABROAD = {"2025-12-24": 3, "2026-01-01": 1}
# Slow and busy fortnights, days and hours: the spread of each one's factor, on a log scale.
MOODS = {14 * DAY: 0.15, DAY: 0.25, HOUR: 0.35}
BREAKAGES_A_YEAR, WORKING_HOURS = 8, 6
FREEZE, LIST_FREEZE, LIST_GONE, FORM = BREAKAGES = (
    "all lists freeze",
    "a busy list freezes",
    "a busy list turns 404",
    "stories turn into a form",
)


class Kind(NamedTuple):
    share: float
    hours: list[float]
    # The least and the most of a weekday's stories, for a day of the weekend and for a holiday.
    weekend: tuple[float, float]
    holiday: tuple[float, float]


NEWSROOM = [2, 1, 1, 1, 1, 2, 4, 8, 14, 18, 18, 16, 10, 10, 14, 18, 18, 16, 12, 9, 8, 7, 5, 3]
OFFICE = [0] * 8 + [6, 16, 18, 12, 2, 3, 12, 18, 18, 12, 3, 1] + [0] * 4
WIRE = [6, 5, 4, 4, 4, 5, 7, 9] + [12] * 12 + [10, 9, 8, 7]
PAPER = [0, 0, 0, 2, 12, 18, 6, 1] + [0] * 16
KINDS = [
    Kind(0.55, NEWSROOM, (0.3, 0.9), (0.1, 0.6)),
    Kind(0.3, OFFICE, (0, 0.08), (0, 0.03)),
    Kind(0.1, WIRE, (0.7, 1), (0.5, 0.9)),
    Kind(0.05, PAPER, (0, 1), (0, 0.3)),
]


class Site(NamedTuple):
    a_day: float
    usual: np.ndarray  # what it publishes in each step of the year, with no chance in it
    busiest_share: float
    # Of each link: when it appears, on which list (0 is the busiest), and whether it is no video or vote.
    times: np.ndarray
    lists: np.ndarray
    is_story: np.ndarray


class Breakage(NamedTuple):
    kind: str
    start: float
    deadline: float  # six hours of working time later
    end: float


def usual_rate(a_day: float, chance: np.random.Generator) -> np.ndarray:
    kind = KINDS[chance.choice(len(KINDS), p=[kind.share for kind in KINDS])]
    is_weekday = np.array([(FIRST_DAY + timedelta(n)).weekday() < 5 for n in range(DAYS)])
    days = np.where(is_weekday, 1, chance.uniform(*kind.weekend)) * np.resize(
        chance.lognormal(0, 0.1, 7), DAYS
    )
    is_abroad = chance.random() < 0.1
    for first, length in (HOLIDAYS_ABROAD if is_abroad else HOLIDAYS).items():
        day = (datetime.fromisoformat(first).date() - FIRST_DAY.date()).days
        days[day : day + length] = chance.uniform(*kind.holiday)
        if length > 7:  # People leave early, and come back late.
            days[[day - 2, day - 1, day + length, day + length + 1]] *= 0.7
    shift = chance.choice([7, 13]) if is_abroad else chance.uniform(-1.5, 1.5)
    usual = np.roll(np.outer(days, np.repeat(kind.hours, HOUR // STEP)).ravel(), round(shift * HOUR / STEP))
    return usual * a_day * DAYS / usual.sum()


def make_site(a_day: float, chance: np.random.Generator, is_steady: bool) -> Site:
    rate = usual = usual_rate(a_day, chance)
    for seconds, spread in () if is_steady else MOODS.items():
        moods = chance.lognormal(-(spread**2) / 2, spread, YEAR // seconds + 1)
        rate = rate * np.repeat(moods, seconds // STEP)[: len(rate)]
    burst = 1 if is_steady else chance.uniform(1.1, 2.5)
    starts = np.repeat(np.arange(len(rate)) * STEP, chance.poisson(rate / burst)).astype(float)
    early_or_late = chance.normal(0, 1200, DAYS)[(starts // DAY).astype(int)]
    starts += chance.uniform(0, STEP, len(starts)) + early_or_late
    sizes = chance.geometric(1 / burst, len(starts))
    shares = np.sort(chance.dirichlet(np.ones(chance.integers(1, 9))))[::-1]
    lists = np.repeat(chance.choice(len(shares), len(starts), p=shares), sizes)
    times = np.repeat(starts, sizes) + chance.exponential(240, sizes.sum())
    # For up to one burst of stories in five there is a pair of links that give none.
    dead_ends = chance.choice(starts, round(len(starts) * chance.uniform(0, 0.2)))
    dead_ends = np.repeat(dead_ends + chance.normal(0, HOUR, len(dead_ends)), 2)
    dead_ends += chance.exponential(240, len(dead_ends))
    lists = np.append(lists, chance.choice(len(shares), len(dead_ends), p=shares))
    order = np.argsort(everything := np.append(times, dead_ends))
    return Site(a_day, usual, shares[0], everything[order], lists[order], order < len(times))


def make_breakages(site: Site, chance: np.random.Generator) -> list[Breakage]:
    """At any moment after its first week. Its working time is when its usual rate is its mean or more."""
    worked = np.cumsum(site.usual >= site.usual.mean()) * STEP
    kinds = BREAKAGES if site.a_day * site.busiest_share >= BUSY else (FREEZE, FORM)
    found: list[Breakage] = []
    for start in sorted(chance.uniform(7 * DAY, YEAR - 14 * DAY, chance.poisson(BREAKAGES_A_YEAR)).tolist()):
        deadline = int(np.searchsorted(worked, worked[int(start // STEP)] + WORKING_HOURS * HOUR) + 1) * STEP
        if not found or start > found[-1].end + 3 * DAY:
            end = deadline + chance.uniform(0.5, 2) * DAY
            found.append(Breakage(str(chance.choice(kinds)), start, deadline, end))
    return found


def events_of(site: Site, breakages: list[Breakage], wait: float, chance: np.random.Generator) -> list[tuple]:
    """A link is seen within a wait, and a list that fails is asked at gaps that double."""
    is_shown, is_story = np.ones(len(site.times), bool), site.is_story.copy()
    for kind, start, _, end in breakages:
        meanwhile = (site.times >= start) & (site.times < end)
        if kind == FORM:
            is_story &= ~meanwhile
        else:
            is_shown &= ~(meanwhile & ((site.lists == 0) | (kind == FREEZE)))
    seen_at = site.times + chance.uniform(0, wait, len(site.times))
    links = (column[is_shown].tolist() for column in (seen_at, site.lists.astype(str), is_story))
    events = [(at, "story" if gives else "miss", name) for at, name, gives in zip(*links, strict=True)]
    backoff = wait + np.cumsum(np.minimum(LEAST * 2.0 ** np.arange(40), 6 * HOUR))
    for _, start, _, end in (one for one in breakages if one.kind == LIST_GONE):
        events += [(at, "failure", n) for n, at in enumerate((start + backoff).tolist(), 1) if at < end]
        events.append((end, "mended", 0))
    return sorted(events)


def alarms_of(
    site: Site, breakages: list[Breakage], chance: np.random.Generator
) -> list[tuple[float, float]]:
    """From and to. The wait between looks is the one that `watch` takes at the site's mean rate.

    Only the looks that end a stretch are made: no other changes a thing.
    """
    wait, start = (LEAST * DAY / site.a_day) ** 0.5, FIRST_DAY.timestamp()
    yields, changes, look_at, gone = Yields(spell_of(LEAST)), [], 0.0, ""

    def note_change(at: float) -> None:
        if len(changes) % 2 != any(one.is_silent or one.is_failing for one in yields.of.values()):
            changes.append(at)

    for at, what, which in events_of(site, breakages, wait, chance):
        while look_at < at:
            now = start + look_at
            for url in [url for url in yields.of if url and url != gone] or [""]:
                yields.look(url, now, now + wait + SPELLS_A_STRETCH * STEP)
            note_change(look_at)
            is_in_doubt = any(one.is_in_doubt for one in yields.of.values())
            look_at += wait * math.ceil(STEP * (1 if is_in_doubt else SPELLS_A_STRETCH) / wait + 0.01)
        if what == "story":
            yields.story(which, "its source", start + at)
        elif what == "miss":
            yields.miss(which, "not_a_story", "", start + at)
        elif gone := "0" * (what == "failure"):
            yields.failure(gone, "http[404]", which, start + at)
        if gone or len(changes) % 2:
            note_change(at)
    return list(zip(changes[::2], [*changes[1::2], YEAR], strict=False))


def is_plain_in_hindsight(site: Site, breakage: Breakage) -> bool:
    """To one who knows the true rhythm, and sets the limit afterwards so that chance passes it once."""
    times = site.times[site.is_story & ((site.lists == 0) | (breakage.kind == FREEZE))]
    steps, usual = np.arange(len(site.usual) + 1) * STEP, np.append(0, np.cumsum(site.usual))
    last, by_deadline = np.interp([times[times < breakage.start][-1], breakage.deadline], steps, usual)
    return bool(by_deadline - last > np.sort(np.diff(np.interp(times, steps, usual)))[-2])


def measure(seed: int, number: int, of_sites: int, is_steady: bool) -> dict[tuple[str, str], list[float]]:
    chance, table = np.random.default_rng([seed, number]), defaultdict(list)
    a_day = FEWEST_A_DAY * (MOST_A_DAY / FEWEST_A_DAY) ** ((number + 0.5) / of_sites)
    site = make_site(a_day, chance, is_steady)
    band = "under 20" if site.a_day < BUSY else "20 to 50" if site.a_day < 50 else "50 or more"
    breakages = make_breakages(site, chance) if site.a_day >= BUSY else []
    alarms, spans = alarms_of(site, breakages, chance), []
    for one in breakages:
        told_at = min((since for since, until in alarms if until > one.start), default=np.inf)
        for row in ("all", one.kind, band):
            table[row, "in 6 hours"].append(told_at <= one.deadline)
            table[row, "at all"].append(told_at <= one.end)
        if one.kind in (FREEZE, LIST_FREEZE):
            table[one.kind, "in hindsight"].append(is_plain_in_hindsight(site, one))
        # Until the next story, an alarm still speaks of it.
        later = site.times[
            site.is_story & (site.times > one.end) & ((site.lists == 0) | ("list " not in one.kind))
        ]
        spans.append((one.start, later[0] if len(later) else YEAR))
    for row in ("all", band):
        table[row, "false alarms"].append(sum(not any(a <= at <= b for a, b in spans) for at, _ in alarms))
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, nargs="+", default=[102])
    parser.add_argument("--sites", type=int, default=200)
    parser.add_argument("--steady", action="store_true")
    given, table = parser.parse_args(), defaultdict(list)
    sites = [
        (seed, number, given.sites, given.steady) for seed in given.seed for number in range(given.sites)
    ]
    with Pool() as pool:
        for own in pool.starmap(measure, sites, chunksize=1):
            for cell, values in own.items():
                table[cell] += values
    shares = ("in 6 hours", "at all", "in hindsight")
    print(
        f"{'':26}{'breakages':>10}",
        *(f"{name:>13}" for name in shares),
        "  false alarms a site, and the most",
    )
    for row in ("all", *BREAKAGES, "50 or more", "20 to 50", "under 20"):
        told = (f"{np.mean(own):13.1%}" if (own := table[row, name]) else f"{'':13}" for name in shares)
        in_vain = f"{np.mean(own):21.2f}{max(own):6}" if (own := table[row, "false alarms"]) else ""
        print(f"{row:26}{len(table[row, 'at all']) or '':>10}", *told, in_vain)


if __name__ == "__main__":
    main()
