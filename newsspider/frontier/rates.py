"""How fast a list gets new stories, and so when to look at it again.

For a given number of requests, the mean delay is least when each list is asked in proportion to the square
root of its rate. The rate is a long-run mean, times the list's rhythm over the day, times its recent mood.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from newsspider.frontier.schedule import Pace

_DAY = 86_400
_SLOTS = 12
_SLOT_SECONDS = _DAY // _SLOTS

# Half-lives: a week and an hour at the default pace.
_LONG_MEMORY_IN_MOST = 28
_SHORT_MEMORY_IN_LEAST = 30
# A list that nothing is known of is taken to have given this much of a story in this many least intervals.
_PRIOR_STORIES = 0.3
_PRIOR_WATCHED_IN_LEAST = 5
# It takes about this many stories for a slot of the day, or for the recent past, to depart from the mean.
_STORIES_TO_CONVINCE = 3
# More than this in one look is a redesign or an unlocked archive, and no rate.
_MOST_STORIES_A_LOOK = 50


class Rate(TypedDict):
    """Fading sums. Libraries store them."""

    # For each slot of the day, in UTC: new stories, and seconds watched.
    stories: list[float]
    watched: list[float]
    # Lately: new stories, and how many the long run led us to expect.
    seen: float
    expected: float


def after_look(rate: Rate | None, now: float, previous: float | None, new_stories: int, pace: Pace) -> Rate:
    """A first look says nothing: what a list shows then is its past, of unknown length."""
    rate = rate or _unknown()
    if previous is None or now <= previous:
        return rate
    elapsed = now - previous
    # After a long absence, stories have dropped off the list unseen, so such a look weighs less.
    weight = min(1, pace.most / elapsed)
    found = weight * min(new_stories, _MOST_STORIES_A_LOOK)
    watched = [weight * seconds for seconds in _seconds_by_slot(previous, now)]
    expected = [seconds * usual for seconds, usual in zip(watched, _usual_rates(rate, pace), strict=True)]
    total = sum(expected)
    long_fade = 0.5 ** (weight * elapsed / (_LONG_MEMORY_IN_MOST * pace.most))
    short_fade = 0.5 ** (elapsed / (_SHORT_MEMORY_IN_LEAST * pace.least))

    def faded(sums: list[float], added: list[float]) -> list[float]:
        return [_brief(old * long_fade + new) for old, new in zip(sums, added, strict=True)]

    return Rate(
        stories=faded(rate["stories"], [found * share / total for share in expected]),
        watched=faded(rate["watched"], watched),
        seen=_brief(rate["seen"] * short_fade + found),
        expected=_brief(rate["expected"] * short_fade + total),
    )


def seconds_to_next_look(rate: Rate | None, now: float, pace: Pace) -> float:
    """`sqrt(least × mean gap between stories)`, taken slot by slot, so that a night's wait ends at dawn."""
    rate = rate or _unknown()
    mood = _ratio(rate["seen"], rate["expected"])
    usual = _usual_rates(rate, pace)
    waited, share_left = 0.0, 1.0
    while waited < min(pace.most, _DAY):
        slot, into_slot = divmod(now + waited, _SLOT_SECONDS)
        interval = math.sqrt(pace.least / (usual[int(slot) % _SLOTS] * mood))
        rest_of_slot = max(_SLOT_SECONDS - into_slot, 1)
        if share_left * interval <= rest_of_slot:
            return min(max(waited + share_left * interval, pace.least), pace.most)
        waited += rest_of_slot
        share_left -= rest_of_slot / interval
    return min(max(waited / (1 - share_left), pace.least), pace.most)


def seconds_to_next_look_at_a_source(rate: Rate | None, now: float, pace: Pace) -> float:
    """A new source may be a busy one, so it waits for no more than half the time that it has been watched."""
    return min(
        seconds_to_next_look(rate, now, pace), max(pace.least, sum((rate or _unknown())["watched"]) / 2)
    )


def _unknown() -> Rate:
    return Rate(stories=[0] * _SLOTS, watched=[0] * _SLOTS, seen=0, expected=0)


def _usual_rates(rate: Rate, pace: Pace) -> list[float]:
    """Stories a second, in each slot of the day."""
    watched = sum(rate["watched"]) + _PRIOR_WATCHED_IN_LEAST * pace.least
    mean = (sum(rate["stories"]) + _PRIOR_STORIES) / watched
    slots = zip(rate["stories"], rate["watched"], strict=True)
    return [mean * _ratio(stories, seconds * mean) for stories, seconds in slots]


def _ratio(seen: float, expected: float) -> float:
    return (seen + _STORIES_TO_CONVINCE) / (expected + _STORIES_TO_CONVINCE)


def _seconds_by_slot(start: float, end: float) -> list[float]:
    def since_1970(moment: float, slot: int) -> float:
        days, into_day = divmod(moment, _DAY)
        return days * _SLOT_SECONDS + min(max(into_day - slot * _SLOT_SECONDS, 0), _SLOT_SECONDS)

    seconds = [since_1970(end, slot) - since_1970(start, slot) for slot in range(_SLOTS)]
    return seconds if any(seconds) else [(end - start) / _SLOTS] * _SLOTS


def _brief(number: float) -> float:
    """Enough digits that a look's fading is not rounded away."""
    return float(f"{number:.6g}") if number > 1e-9 else 0
