"""A simulated week of 200 sites: the mean delay of three ways to time the looks, for the same requests.

python benchmarks/watch_week.py [--seed N]
"""

import argparse
import math
import random
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from statistics import fmean

from newsspider.frontier.rates import after_look, seconds_to_next_look_at_a_source
from newsspider.frontier.schedule import Pace

HOUR, DAY, WEEK = 3600, 86_400, 604_800
SITES, FEWEST_A_DAY, MOST_A_DAY = 200, 1 / 7, 500
# A newsroom's day, hour by hour. Each site's is shifted by up to two hours.
RHYTHM = [2, 1, 1, 1, 1, 2, 4, 8, 14, 18, 18, 16, 10, 10, 14, 18, 18, 16, 12, 9, 8, 7, 5, 3]
PACE = Pace(120, 21_600)
MINIFLUX_LEAST, MINIFLUX_MOST = 300, DAY

Times = list[float]


def make_site(a_day: float, chance: random.Random) -> Times:
    """Its stories' times. The week before is there for Miniflux, which reads it from a feed's entries."""
    shift, peak = chance.uniform(-2, 2), max(RHYTHM)
    times, at = [], float(-WEEK)
    while (at := at + chance.expovariate(a_day / DAY * peak / fmean(RHYTHM))) < WEEK:
        if chance.random() * peak < RHYTHM[int(at / HOUR + shift) % 24]:
            times.append(at)
    return times


def learned(stories: Times) -> Times:
    """It starts the week knowing nothing."""
    looks, rate = [0.0], None
    while (before := looks[-1]) < WEEK:
        looks.append(now := before + seconds_to_next_look_at_a_source(rate, before, PACE))
        rate = after_look(rate, now, before, bisect_right(stories, now) - bisect_right(stories, before), PACE)
    return looks


def fixed(interval: float) -> Callable[[Times], Times]:
    return lambda _: [interval * number for number in range(math.ceil(WEEK / interval) + 1)]


def miniflux(factor: float, least: float) -> Callable[[Times], Times]:
    """Its `entry_frequency` rule: a week, divided by the last week's entries and by a factor."""

    def looks_at(stories: Times) -> Times:
        looks = [0.0]
        while (now := looks[-1]) < WEEK:
            entries = bisect_right(stories, now) - bisect_right(stories, now - WEEK)
            interval = WEEK / (entries * factor) if entries else MINIFLUX_MOST
            looks.append(now + min(max(interval, least), MINIFLUX_MOST))
        return looks

    return looks_at


def measure(rule: Callable[[Times], Times], sites: list[Times]) -> tuple[int, float]:
    """Requests, and the stories' mean delay."""
    requests, delays = 0, []
    for stories in sites:
        looks = rule(stories)
        requests += len(looks) - 1
        delays += [looks[bisect_left(looks, story)] - story for story in stories if story > 0]
    return requests, fmean(delays)


def miniflux_with(requests: int, sites: list[Times], least: float) -> tuple[int, float]:
    factor = 1.0
    for _ in range(20):
        result = measure(miniflux(factor, least), sites)
        if abs(result[0] / requests - 1) < 0.01:
            break
        factor *= (requests / result[0]) ** 1.5
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    chance = random.Random(parser.parse_args().seed)
    spread = MOST_A_DAY / FEWEST_A_DAY
    sites = [make_site(FEWEST_A_DAY * spread ** (n / (SITES - 1)), chance) for n in range(SITES)]

    requests, _ = ours = measure(learned, sites)
    results = {
        "fixed interval": measure(fixed(SITES * WEEK / requests), sites),
        "Miniflux, in proportion to the rate": miniflux_with(requests, sites, least=1),
        "Miniflux, at most every 5 minutes": miniflux_with(requests, sites, least=MINIFLUX_LEAST),
        "newsspider": ours,
    }
    print(f"{'':38}{'requests':>9}{'mean delay':>12}{'of fixed':>10}")
    for name, (count, delay) in results.items():
        print(f"{name:38}{count:9,}{delay:10.0f} s{delay / results['fixed interval'][1]:10.2f}")


if __name__ == "__main__":
    main()
