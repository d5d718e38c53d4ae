"""When an entry is due again, from its history and its latest answer. One answer is never final."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from newsspider.frontier import rates
from newsspider.frontier.entries import Entry, History, Kind, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.text.reasons import Reason, code_of

HOUR, DAY = 3600, 86_400
NEXT_RUN = 0.0
# Not due by any clock, but still looked at by reports, and woken when its site recovers.
NEVER = 1e18

# How many runs later each bad answer in a row is tried again. What a site calls gone gets fewer tries.
RUNS_AFTER = {Outcome.FAILED: (1, 1, 1, 1, 1, 2), Outcome.DEAD: (1, 1, 2, 2)}
# Then, in seconds. A list stays at the longest gap for a list; anything else is given up after the last.
GAPS = (6 * HOUR, DAY, 4 * DAY, 16 * DAY, 64 * DAY)
LONGEST_GAP_FOR_A_LIST = DAY
GAPS_FOR_OTHER_LINKS = (2 * DAY, 30 * DAY)
# Under `watch`, gaps double from the least interval. These bound them, in least and in most intervals.
LONGEST_GAP_FOR_A_SEED_IN_LEAST = 15
LONGEST_GAP_IN_MOST = 64
IDLE_PAGE_GAP_IN_MOST = 4
# A page with a query that has never listed a headline, such as /login?t=…, is then no longer looked at.
IDLE_PAGE_LIFE_IN_MOST = 4
# A story whose host is being left alone waits as if it had failed so often.
TRIES_WHILE_LEFT_ALONE = 6
# A deep page with nothing new for this long is looked at once a day, however often the crawl runs.
QUIET_AFTER = 7 * DAY
DEEPEST_MENU = 2
TRIES_FOR_A_GUESS = 2
# The list of a day that is over is looked at again each time its age has doubled.
DAY_IS_OVER_AFTER = 3 * DAY

_SECTION = re.compile(r"(?:/|/(?:index|list|node|channel|default)[\w.-]*|/[a-z]{2,16})(?:\?.*)?$", re.I)
# The site did not answer these, so it cannot answer otherwise next time.
_OUR_CHOICE = (Reason.PAST_SINCE,)


class Due(NamedTuple):
    """Due once both have come. Without a time, the entry is settled."""

    at: float | None
    round: int = 0


@dataclass(frozen=True, slots=True)
class Moment:
    now: float
    round: int
    # Only under `watch`, which counts in seconds where other crawls count in runs.
    pace: rates.Pace | None = None


class Next(NamedTuple):
    due: Due
    failures: int
    history: History


def after(visit: Visit, new_links: int, moment: Moment) -> Next:
    """`new_links` counts those that the page did not have at its last look."""
    entry = visit.entry
    if not visit.was_asked:
        tries = 1 if is_list(entry) or not moment.pace else TRIES_WHILE_LEFT_ALONE
        return Next(_after_failure(entry, tries, Outcome.FAILED, moment), entry.failures, entry.history)
    if setback := setback_of(visit):
        history = entry.history | History(doubted=visit.doubted) if visit.doubted else entry.history
        failures = entry.failures + 1
        return Next(_after_failure(entry, failures, setback, moment), failures, history)
    if not (visit.revisit or entry.kind == Kind.SEED):
        return Next(Due(None), 0, History())
    history = _after_look(visit, new_links, moment)
    return Next(_next_look(entry, history, moment), 0, history)


def setback_of(visit: Visit) -> Outcome | None:
    """FAILED or DEAD if the visit did not give all that the entry may hold."""
    if visit.outcome in (Outcome.FAILED, Outcome.DEAD):
        return visit.outcome
    if visit.outcome == Outcome.SKIPPED and code_of(visit.reason) not in _OUR_CHOICE:
        return Outcome.FAILED if visit.reason == Reason.FORBIDDEN and is_list(visit.entry) else Outcome.DEAD
    if visit.redirect and _is_unsettled_redirect(visit):
        return Outcome.DEAD
    if visit.view and visit.entry.trail.get("leaf") and not visit.wanted:
        return Outcome.DEAD  # Its links are not followed, so it has nothing to offer but a story.
    return visit.lacks[0] if visit.lacks else Outcome.DEAD if visit.doubted else None


def is_list(entry: Entry) -> bool:
    return entry.kind != Kind.PAGE or entry.history.get("headlines", 0) > 0


def may_hold_stories(entry: Entry) -> bool:
    if is_list(entry) or entry.was_list or entry.story_id or entry.trail.get("promising") or entry.request:
        return True
    return entry.depth <= DEEPEST_MENU and bool(_SECTION.search(entry.url.partition("://")[2]))


def _is_unsettled_redirect(visit: Visit) -> bool:
    """It may lead to a notice. The frontier settles it once its target turns out to be a story or a list."""
    entry = visit.entry
    if entry.kind == Kind.MORE:
        return True
    is_looked_at_anyway = visit.revisit and not entry.trail.get("promising")
    return entry.kind != Kind.SEED and may_hold_stories(entry) and not (entry.was_list or is_looked_at_anyway)


def _after_failure(entry: Entry, failures: int, setback: Outcome, moment: Moment) -> Due:
    if entry.is_guess and setback == Outcome.DEAD:
        return _after_wrong_guess(entry, failures, moment)
    if entry.kind == Kind.SEED and entry.trail.get("via"):
        return Due(NEVER)  # It is asked again if its seed leads there again.
    if setback == Outcome.DEAD and not may_hold_stories(entry):
        return _after_gap(GAPS_FOR_OTHER_LINKS, failures, moment)
    if moment.pace:
        return _after_doubling_gap(entry, failures, moment.now, moment.pace)
    runs = RUNS_AFTER[setback]
    if entry.kind == Kind.SEED or failures <= len(runs):
        return Due(NEXT_RUN, moment.round + (1 if entry.kind == Kind.SEED else runs[failures - 1]))
    later = _after_gap(GAPS, failures - len(runs), moment)
    return min(later, Due(moment.now + LONGEST_GAP_FOR_A_LIST)) if is_list(entry) else later


def _after_wrong_guess(entry: Entry, failures: int, moment: Moment) -> Due:
    """Today's issue may be yet to come. Any other gets the next two runs, in case the site was ill."""
    age = _age(entry, moment.now)
    if failures > TRIES_FOR_A_GUESS and (age is None or age > DAY_IS_OVER_AFTER):
        return _after_gap(GAPS_FOR_OTHER_LINKS, failures - TRIES_FOR_A_GUESS, moment)
    if moment.pace:
        return _after_doubling_gap(entry, failures, moment.now, moment.pace)
    return Due(NEXT_RUN, moment.round + 1)


def _age(entry: Entry, now: float) -> float | None:
    """Of a list of one day's stories: the seconds since that day began."""
    day = entry.trail.get("dated")
    return now - datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() if day else None


def _after_gap(gaps: tuple[int, ...], number: int, moment: Moment) -> Due:
    return Due(moment.now + gaps[number - 1] if number <= len(gaps) else NEVER)


def _after_doubling_gap(entry: Entry, failures: int, now: float, pace: rates.Pace) -> Due:
    gap = pace.least * 2 ** min(max(failures - 2, 0), 64)
    if entry.kind == Kind.SEED:
        return Due(now + min(gap, pace.least * LONGEST_GAP_FOR_A_SEED_IN_LEAST, pace.most))
    if is_list(entry):
        return Due(now + min(gap, pace.most))
    return Due(now + gap if gap <= pace.most * LONGEST_GAP_IN_MOST else NEVER)


def _after_look(visit: Visit, new_links: int, moment: Moment) -> History:
    history, now = visit.entry.history.copy(), moment.now
    history.pop("doubted", None)
    if view := visit.view:
        history |= History(headlines=view.headlines, signature=view.signature, ending=view.ending)
    if new_links or "news_at" not in history:
        history["news_at"] = now
    if moment.pace and visit.entry.kind != Kind.MORE:
        before = history.get("rate"), now, history.get("read_at")
        history["rate"] = rates.after_look(*before, new_links, moment.pace)
    history["read_at"] = now
    return history


def _next_look(entry: Entry, history: History, moment: Moment) -> Due:
    if entry.kind == Kind.MORE or entry.is_unfiltered:
        return Due(NEVER)  # The page before it says when.
    age = _age(entry, moment.now)
    if age and age > DAY_IS_OVER_AFTER:
        return Due(moment.now + age)
    is_deep = entry.depth > 1
    if pace := moment.pace:
        is_idle = entry.kind == Kind.PAGE and not history.get("headlines")
        if (
            is_idle
            and "?" in entry.url
            and moment.now - history["news_at"] > IDLE_PAGE_LIFE_IN_MOST * pace.most
        ):
            return Due(None)
        # The news on a video's page, say, is its sidebar's.
        if is_deep and (is_idle or entry.trail.get("promising")):
            return Due(moment.now + IDLE_PAGE_GAP_IN_MOST * pace.most)
        return Due(moment.now + rates.seconds_to_next_look(history["rate"], moment.now, pace))
    is_quiet = is_deep and moment.now - history["news_at"] > QUIET_AFTER
    return Due(moment.now + DAY) if is_quiet else Due(NEXT_RUN, moment.round + 1)
