import pytest

from newsspider.frontier.entries import Entry, History, Kind, ListView, Trail, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.rates import Pace
from newsspider.frontier.revisits import DAY, HOUR, NEVER, Moment, after

STORY = {"url": "http://a.example/2026/1.html", "depth": 2, "trail": Trail(promising=True)}
LIST = {"url": "http://a.example/a.html", "depth": 3, "history": History(headlines=3)}


def hours_asked(outcome, hours, pace=None, **fields):
    """With a run each hour, while the entry keeps giving this answer."""
    entry, asked, due = Entry(**fields), [], None
    for hour in range(hours):
        now = hour * HOUR
        if due is None or (due.at <= now and due.round <= hour):
            asked.append(hour)
            due, entry.failures, entry.history = after(
                Visit(entry, outcome=outcome), 0, Moment(now, hour, pace)
            )
    return asked, due.at == NEVER


@pytest.mark.parametrize(
    ("outcome", "fields", "expected"),
    [
        (Outcome.DEAD, STORY, [0, 1, 2, 4, 6, 12, 36, 132, 516, 2052]),
        (Outcome.FAILED, STORY, [0, 1, 2, 3, 4, 5, 7, 13, 37, 133, 517, 2053]),
        (Outcome.DEAD, {"url": "http://a.example/old.html", "depth": 1}, [0, 48, 768]),
    ],
)
def test_gaps_grow_until_a_link_is_given_up(outcome, fields, expected):
    assert hours_asked(outcome, 9000, **fields) == (expected, True)


@pytest.mark.parametrize("pace", [None, Pace(120, 21_600)])
@pytest.mark.parametrize("fields", [LIST, {"url": "http://a.example/?p=2", "kind": Kind.MORE}])
def test_a_list_is_never_given_up(fields, pace):
    asked, is_given_up = hours_asked(Outcome.DEAD, 9000, pace, **fields)
    assert (asked[:3], asked[-1] - asked[-2], is_given_up) == ([0, 1, 2], 6 if pace else 24, False)


def test_a_page_that_was_not_asked_has_not_failed():
    entry = Entry(**STORY, failures=9)
    due, failures, _ = after(Visit(entry, outcome=Outcome.FAILED, was_asked=False), 0, Moment(0, 5))
    assert (due, failures) == ((0, 6), 9)


@pytest.mark.parametrize(
    ("depth", "new_links", "due"), [(1, 0, (0, 6)), (2, 1, (0, 6)), (2, 0, (9 * DAY, 0))]
)
def test_a_deep_list_that_is_quiet_for_a_week_is_asked_once_a_day(depth, new_links, due):
    entry = Entry("http://a.example/a/", depth=depth, history=History(headlines=3, news_at=0))
    visit = Visit(entry, outcome=Outcome.REJECTED, revisit=True, view=ListView(3))
    assert after(visit, new_links, Moment(8 * DAY, 5)).due == due
