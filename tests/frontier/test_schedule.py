from dataclasses import replace

import pytest

from newsspider.frontier.answers import Fate
from newsspider.frontier.entries import Entry, History, Kind, Lead
from newsspider.frontier.schedule import DAY, HOUR, NEVER, NEXT_RUN, Pace, Rounds
from tests.support.answers import listed, missed, stored

PACE = Pace(120, 21_600)
STORY = {"url": "http://a.example/2026/1.html", "depth": 2, "lead": Lead(promising=True)}
LIST = {"url": "http://a.example/a.html", "depth": 3, "history": History(headlines=3)}


def hours_asked(fate, hours, schedule, **fields):
    """With a run each hour, while the entry keeps giving this answer."""
    entry, asked, due = Entry(**fields), [], None
    for hour in range(hours):
        if due is None or (due.at <= hour * HOUR and asked[-1] + due.runs <= hour):
            asked.append(hour)
            outcome = missed(entry, fate, "timed_out", schedule, hour * HOUR)
            entry, due = outcome.after, outcome.due
    return asked, due.at == NEVER


@pytest.mark.parametrize(
    ("outcome", "fields", "expected"),
    [
        (Fate.DEAD, STORY, [0, 1, 2, 4, 6, 12, 36, 132, 516, 2052]),
        (Fate.FAILED, STORY, [0, 1, 2, 3, 4, 5, 7, 13, 37, 133, 517, 2053]),
        (Fate.DEAD, {"url": "http://a.example/old.html", "depth": 1}, [0, 48, 768]),
    ],
)
def test_gaps_grow_until_a_link_is_given_up(outcome, fields, expected):
    assert hours_asked(outcome, 9000, Rounds(), **fields) == (expected, True)


@pytest.mark.parametrize("pace", [Rounds(), Pace(120, 21_600)])
@pytest.mark.parametrize("fields", [LIST, {"url": "http://a.example/?p=2", "kind": Kind.MORE}])
def test_a_list_is_never_given_up(fields, pace):
    asked, is_given_up = hours_asked(Fate.DEAD, 9000, pace, **fields)
    assert (asked[:3], asked[-1] - asked[-2], is_given_up) == ([0, 1, 2], 24 if pace.ends else 6, False)


def test_a_page_that_was_not_asked_has_not_failed():
    entry = Entry(**STORY, failures=9)
    outcome = missed(entry, Fate.FAILED, "host_silent")
    assert (outcome.due, outcome.after.failures) == ((NEXT_RUN, 1), 9)


@pytest.mark.parametrize(
    ("depth", "new_links", "due"), [(1, 0, (NEXT_RUN, 1)), (2, 1, (NEXT_RUN, 1)), (2, 0, (9 * DAY, 0))]
)
def test_a_deep_list_that_is_quiet_for_a_week_is_asked_once_a_day(depth, new_links, due):
    entry = Entry("http://a.example/a/", depth=depth, history=History(headlines=3, news_at=0))
    assert listed(entry, now=8 * DAY, news=(1,) * new_links).due == due


def rechecks(answer, pace=PACE):
    """When a story is asked for again, in least intervals, and what each answer says of its being gone."""
    outcome, asked = stored(Entry(**STORY), pace), []
    while (now := outcome.due.at) is not None:
        outcome = missed(replace(outcome.after, story_id="id"), *answer, pace, now)
        asked.append((now / pace.least, outcome.is_gone))
    return asked


@pytest.mark.parametrize(
    ("answer", "is_gone"),
    [
        ((Fate.PASSED, "not_modified"), False),
        ((Fate.FAILED, "http[503]"), None),
        ((Fate.DEAD, "http[404]"), True),
    ],
)
def test_a_story_is_rechecked_four_times_whatever_it_answers(answer, is_gone):
    assert rechecks(answer) == [(step, is_gone) for step in (10, 90, 720, 5040)]


def test_a_page_that_says_it_is_not_there_is_asked_again_soon():
    assert rechecks((Fate.DEAD, "soft_404")) == [(10, None), (15, True), (90, None), (95, True)]


def test_rechecks_can_be_turned_off():
    assert rechecks((Fate.PASSED, "not_modified"), replace(PACE, rechecks=False)) == []


def test_a_list_that_always_says_not_modified_is_asked_outright_now_and_then_and_for_good_once_found_out():
    entry, conditions = Entry(**LIST, etag='"1"'), []
    for now in range(8):
        conditions.append(entry.is_conditional)
        if entry.is_conditional:
            entry = missed(entry, Fate.PASSED, "not_modified", PACE, now).after
        else:
            entry = listed(entry, 3, PACE, now, validators=('"1"', None), news=(1,) * (now == 4)).after
    assert conditions == [True] * 4 + [False] * 4
