from datetime import UTC, date, datetime

import pytest

from newsspider.config.periods import Period
from newsspider.frontier import guesses
from newsspider.frontier.entries import Entry, Guess, Kind
from newsspider.frontier.schedule import DAY, NEXT_RUN
from newsspider.page.paging.issues import Issue
from tests.support.answers import listed, missed

FRONT = "http://a.test/{date:%Y%m%d}/"
TODAY = date(2026, 3, 5)
NOW = datetime(2026, 3, 5, 12, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("since", "oldest"), [(None, date(2025, 3, 4)), (date(2024, 1, 1), date(2024, 1, 1))]
)
def test_a_server_that_has_an_issue_for_every_day_is_followed_only_so_far(since, oldest):
    day, guess = TODAY, Guess()
    while found := list(
        guesses.earlier_issues(
            Entry(Issue(day, FRONT).on(day), guess=guess), Issue(day, FRONT), Period(since)
        )
    ):
        guess = found[-1][1]
        day = date.fromisoformat(guess.dated)
    assert day == oldest


def test_only_a_seed_stands_in_for_a_front_page():
    for depth, count in ((0, guesses.LONGEST_PAUSE), (1, 0)):
        here = Entry("http://a.test/roll/", depth=depth)
        assert len(list(guesses.earlier_issues(here, Issue(TODAY, FRONT), Period()))) == count


def list_of(day, failures=0):
    return Entry("http://a.test/", Kind.SEED, guess=Guess(True, day), failures=failures)


def test_a_missing_day_gets_two_more_runs_unless_it_may_yet_come():
    dues = [missed(list_of("2026-01-05", failures), now=NOW).due.at for failures in range(3)]
    assert dues == [NEXT_RUN, NEXT_RUN, NOW + 2 * DAY]
    assert missed(list_of("2026-03-05", 9), now=NOW).due.at == NEXT_RUN


def test_the_list_of_a_day_is_read_again_when_its_age_has_doubled():
    assert listed(list_of("2026-03-04"), now=NOW).due.at == NEXT_RUN
    assert listed(list_of("2026-02-23"), now=NOW).due.at == NOW + 10.5 * DAY
