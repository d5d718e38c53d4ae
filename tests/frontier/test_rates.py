import json
import random
from bisect import bisect_left, bisect_right
from statistics import median

import pytest

from newsspider.frontier.rates import after_look, seconds_to_next_look
from newsspider.frontier.schedule import Pace

USUAL, QUICK = Pace(120, 21600), Pace(1, 30)
HOUR, DAY = 3600, 86_400
MIDNIGHT = 20_000 * DAY


def follow(stories, seconds, pace):
    """The times of the looks, and the rate at the end. Times count from a midnight."""
    looks, rate = [0], after_look(None, MIDNIGHT, None, 20, pace)
    while looks[-1] < seconds:
        before = looks[-1]
        looks.append(before + seconds_to_next_look(rate, MIDNIGHT + before, pace))
        new = bisect_right(stories, looks[-1]) - bisect_right(stories, before)
        rate = after_look(rate, MIDNIGHT + looks[-1], MIDNIGHT + before, new, pace)
    return looks, rate


def delays(stories, looks):
    return [looks[bisect_left(looks, story)] - story for story in stories]


def test_a_first_look_teaches_nothing():
    waits = {seconds_to_next_look(after_look(None, 9, None, new, USUAL), 9, USUAL) for new in (0, 40)}
    assert waits == {seconds_to_next_look(None, 9, USUAL)}


@pytest.mark.parametrize("gap", [300, HOUR, 6 * HOUR])
def test_the_wait_is_the_root_of_the_gap(gap):
    looks, _ = follow(range(gap, 15 * DAY, gap), 14 * DAY, USUAL)
    last_week = len(looks) - bisect_left(looks, 7 * DAY)
    assert 7 * DAY / last_week == pytest.approx((120 * gap) ** 0.5, rel=0.15)


def test_a_busy_section_among_quiet_ones_in_seconds():
    stories = range(2, 91, 2)
    busy, quiet = follow(stories, 90, QUICK)[0], follow([], 90, QUICK)[0]
    assert median(delays(stories[15:], busy)) < 1.5
    assert sum(30 <= at < 90 for at in 2 * busy + 19 * quiet) < 200


def test_a_quiet_list_that_wakes_is_soon_followed():
    stories = range(1000, 1100, 2)
    assert median(delays(stories[30:], follow(stories, 1100, QUICK)[0])) < 2


def test_nights_are_learned_and_a_wait_ends_at_dawn():
    office_hours = [at for at in range(0, 14 * DAY, 600) if 8 * HOUR <= at % DAY < 18 * HOUR]
    _, rate = follow(office_hours, 14 * DAY, USUAL)
    night, dawn, noon = (seconds_to_next_look(rate, MIDNIGHT + at * HOUR, USUAL) for at in (2, 7.95, 12))
    assert night > 4 * noon
    assert dawn < 2 * noon


def test_a_long_absence_does_not_make_a_list_look_quiet():
    looks, rate = follow(range(300, 3 * DAY, 300), 3 * DAY, USUAL)
    left = MIDNIGHT + looks[-1]
    back = left + 60 * DAY
    rate = after_look(rate, back, left, 20, USUAL)
    rate = after_look(rate, back + HOUR * 3, back, 36, USUAL)
    assert seconds_to_next_look(rate, back + HOUR * 3, USUAL) < 600


def test_any_history_gives_a_small_value_and_a_wait_within_bounds():
    chance = random.Random(1)
    for _ in range(100):
        least = 10 ** chance.uniform(-2, 4)
        pace, rate, now = Pace(least, least * chance.choice([1, 30, 1e5])), None, float(MIDNIGHT)
        for _ in range(20):
            before, now = now, now + chance.choice([-HOUR, 0, 1e-6, 1, HOUR, 400 * DAY])
            rate = json.loads(json.dumps(after_look(rate, now, before, chance.choice([0, 1, 10**6]), pace)))
            assert pace.least <= seconds_to_next_look(rate, now, pace) <= pace.most
        assert len(json.dumps(rate)) < 500
