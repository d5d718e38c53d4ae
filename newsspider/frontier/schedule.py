"""When an entry is due again. One answer is never final."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum, auto
from typing import ClassVar, NamedTuple

from newsspider.frontier import rates
from newsspider.frontier.entries import Entry, History, Kind

HOUR, DAY = 3600, 86_400
NEXT_RUN = 0.0
# Not due by any clock, but still looked at by reports, and woken when its site recovers.
NEVER = 1e18

GAPS_FOR_OTHER_LINKS = (2 * DAY, 30 * DAY)
TRIES_FOR_A_GUESS = 2
# The list of a day that is over is looked at again each time its age has doubled.
DAY_IS_OVER_AFTER = 3 * DAY
# After a story was stored. One that seems gone has its next recheck early.
RECHECKS_IN_LEAST, CONFIRM_IN_LEAST = (10, 90, 720, 5040), 5


class Look(Enum):
    """How the latest look at an entry went."""

    SETTLED = auto()  # it gave all that it ever will, as a story does
    OPEN = auto()  # it may say something else next time, as a list does
    DEAD = auto()  # the site says that all or some of it is not there
    FAILED = auto()
    NOT_ASKED = auto()  # its host was being left alone


class Due(NamedTuple):
    """Due once the time has come and so many runs have begun. Without a time, the entry is settled."""

    at: float | None
    runs: int = 0


def next_due(entry: Entry, look: Look, schedule: Schedule, now: float) -> Due:
    """The entry's failures and history already count this look."""
    if entry.is_recheck and isinstance(schedule, Pace):
        return (
            Due(now + schedule.period)
            if look == Look.NOT_ASKED
            else schedule.next_recheck(entry.history, now)
        )
    if look == Look.SETTLED:
        return Due(None)
    if look == Look.OPEN:
        return _next_look(entry, schedule, now)
    tries = entry.failures
    if look == Look.NOT_ASKED:
        tries = 1 if entry.is_list else schedule.tries_while_left_alone
    if look == Look.DEAD and entry.is_guess:
        # Today's issue may be yet to come. Any other gets two more tries, in case the site was ill.
        if tries > TRIES_FOR_A_GUESS and not _lists_a_recent_day(entry, now):
            return _after_gap(GAPS_FOR_OTHER_LINKS, tries - TRIES_FOR_A_GUESS, now)
        return schedule.after_wrong_guess(entry, tries, now)
    if entry.kind == Kind.SEED and entry.via:
        return Due(NEVER)  # It is asked again if its seed leads there again.
    if look == Look.DEAD and not entry.may_hold_stories:
        return _after_gap(GAPS_FOR_OTHER_LINKS, tries, now)
    return schedule.after_failure(entry, tries, look, now)


def first_due(kind: Kind) -> float | None:
    """Of an entry that has no answer of its own yet. Reports look at lists even then."""
    return NEVER if kind in (Kind.MORE, Kind.SEED) else None


def _next_look(entry: Entry, schedule: Schedule, now: float) -> Due:
    if entry.kind == Kind.MORE or entry.is_unfiltered or entry.guess.stands_in:
        return Due(NEVER)  # The page before it says when.
    if entry.guess.dated and not _lists_a_recent_day(entry, now):
        return Due(now + _age(entry, now))
    return schedule.after_look(entry, now)


@dataclass(frozen=True, slots=True)
class Rounds:
    """The schedule of `crawl`, which counts in runs and ends when nothing is due."""

    ends: ClassVar[bool] = True
    rechecks: ClassVar[bool] = False
    # Whatever else scales with the least or the most seconds between two looks keeps its own bound.
    least: ClassVar[float] = math.inf
    most: ClassVar[float] = math.inf
    tries_while_left_alone: ClassVar[int] = 1

    # How many runs later each bad answer in a row is tried again, and then after how many seconds.
    RUNS_AFTER: ClassVar = {Look.FAILED: (1, 1, 1, 1, 1, 2), Look.DEAD: (1, 1, 2, 2)}
    GAPS: ClassVar = (6 * HOUR, DAY, 4 * DAY, 16 * DAY, 64 * DAY)
    # A deep page with nothing new for this long is looked at once a day, however often the crawl runs.
    QUIET_AFTER: ClassVar = 7 * DAY

    def after_look(self, entry: Entry, now: float) -> Due:
        is_quiet = entry.depth > 1 and _quiet_for(entry, now) > self.QUIET_AFTER
        return Due(now + DAY) if is_quiet else Due(NEXT_RUN, 1)

    def after_failure(self, entry: Entry, tries: int, look: Look, now: float) -> Due:
        runs = self.RUNS_AFTER.get(look, (1,))
        if entry.kind == Kind.SEED:
            return Due(NEXT_RUN, 1)
        if tries <= len(runs):
            return Due(NEXT_RUN, runs[tries - 1])
        later = _after_gap(self.GAPS, tries - len(runs), now)
        return min(later, Due(now + DAY)) if entry.is_list else later

    def after_wrong_guess(self, entry: Entry, tries: int, now: float) -> Due:
        return Due(NEXT_RUN, 1)

    def rate_after(self, history: History, new_links: int, now: float) -> rates.Rate | None:
        return history.rate


@dataclass(frozen=True, slots=True)
class Pace:
    """The schedule of `watch`, which counts in seconds: the least and the most between two looks."""

    least: float
    most: float
    rechecks: bool = True

    ends: ClassVar[bool] = False
    tries_while_left_alone: ClassVar[int] = 6

    @property
    def idle_gap(self) -> float:
        """Between the looks at a page that lists nothing: the longest that a good answer gives."""
        return 4 * self.most

    @property
    def period(self) -> float:
        """What stands for a run: answers are weighed together for so long, and failures are probed once."""
        return 15 * self.least

    def after_look(self, entry: Entry, now: float) -> Due:
        is_idle = entry.kind == Kind.PAGE and not entry.history.headlines
        if is_idle and "?" in entry.url and _quiet_for(entry, now) > self.idle_gap:
            return Due(None)  # Such as /login?t=…
        if entry.depth > 1 and (is_idle or entry.lead.promising):  # A video's news is its sidebar's.
            return Due(now + self.idle_gap)
        wait = (
            rates.seconds_to_next_look_at_a_source if entry.kind == Kind.SEED else rates.seconds_to_next_look
        )
        return Due(now + wait(entry.history.rate, now, self))

    def after_failure(self, entry: Entry, tries: int, look: Look, now: float) -> Due:
        gap = self.least * 2 ** min(max(tries - 2, 0), 64)
        if entry.is_list:
            return Due(now + min(gap, self.most, self.period if entry.kind == Kind.SEED else math.inf))
        return Due(now + gap if gap <= 64 * self.most else NEVER)

    def next_recheck(self, history: History, now: float) -> Due:
        """Those that were missed are not made up for."""
        times = [(history.stored_at or 0) + self.least * step for step in RECHECKS_IN_LEAST]
        if history.rechecks >= len(times):
            return Due(None)
        if history.seemed_gone:
            return Due(now + CONFIRM_IN_LEAST * self.least)
        return Due(next((at for at in times if at > now), None))

    def after_wrong_guess(self, entry: Entry, tries: int, now: float) -> Due:
        return self.after_failure(entry, tries, Look.DEAD, now)

    def rate_after(self, history: History, new_links: int, now: float) -> rates.Rate | None:
        return rates.after_look(history.rate, now, history.read_at, new_links, self)


Schedule = Rounds | Pace


def set_aside_for(schedule: Schedule) -> float:
    """A page that crashed the process even alone."""
    return min(7 * DAY, schedule.most)


def schedule_of(pace: tuple[float, float, bool] | None) -> Schedule:
    return Pace(*pace) if pace else Rounds()


def _after_gap(gaps: tuple[int, ...], number: int, now: float) -> Due:
    return Due(now + gaps[number - 1] if number <= len(gaps) else NEVER)


def _quiet_for(entry: Entry, now: float) -> float:
    return 0 if entry.history.news_at is None else now - entry.history.news_at


def _lists_a_recent_day(entry: Entry, now: float) -> bool:
    return bool(entry.guess.dated) and _age(entry, now) <= DAY_IS_OVER_AFTER


def _age(entry: Entry, now: float) -> float:
    return now - datetime.fromisoformat(entry.guess.dated).replace(tzinfo=UTC).timestamp()
