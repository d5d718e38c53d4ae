from datetime import UTC, date, datetime

import pytest

from newsspider.config.periods import Period
from newsspider.frontier import guessing, revisits
from newsspider.frontier.entries import Entry, Kind, ListView, Trail, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.revisits import DAY, NEXT_RUN, Moment
from newsspider.page.paging.issues import Issue
from newsspider.text.reasons import Reason

FRONT = "http://a.test/{date:%Y%m%d}/"
TODAY = date(2026, 3, 5)
NOW = datetime(2026, 3, 5, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("since", "oldest"), [(None, date(2025, 3, 4)), (date(2024, 1, 1), date(2024, 1, 1))]
)
def test_a_server_that_has_an_issue_for_every_day_is_followed_only_so_far(since, oldest):
    day, trail = TODAY, Trail()
    while found := list(
        guessing.earlier_issues(
            Entry(Issue(day, FRONT).on(day), trail=trail), Issue(day, FRONT), Period(since)
        )
    ):
        trail = found[-1][1]
        day = date.fromisoformat(trail["dated"])
    assert day == oldest


def test_only_a_seed_stands_in_for_a_front_page():
    for depth, count in ((0, guessing.LONGEST_PAUSE), (1, 0)):
        here = Entry("http://a.test/roll/", depth=depth)
        assert len(list(guessing.earlier_issues(here, Issue(TODAY, FRONT), Period()))) == count


def due(day, failures=0, **visit):
    entry = Entry("http://a.test/", Kind.SEED, trail=Trail(guessed=True, dated=day), failures=failures)
    return revisits.after(Visit(entry, **visit), 0, Moment(NOW, 1)).due.at


def test_a_missing_day_gets_two_more_runs_unless_it_may_yet_come():
    missing = {"outcome": Outcome.DEAD, "reason": Reason.NO_SUCH_PAGE}
    assert [due("2026-01-05", failures, **missing) for failures in range(3)] == [NEXT_RUN] * 2 + [
        NOW + 2 * DAY
    ]
    assert due("2026-03-05", 9, **missing) == NEXT_RUN


def test_the_list_of_a_day_is_read_again_when_its_age_has_doubled():
    read = {"outcome": Outcome.REJECTED, "revisit": True, "view": ListView(headlines=3)}
    assert due("2026-03-04", **read) == NEXT_RUN
    assert due("2026-02-23", **read) == NOW + 10.5 * DAY
