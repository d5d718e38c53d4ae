"""A host's requests, shared out. `benchmarks/watch_portal.py` runs the same portal at ten times the size."""

from collections import Counter
from itertools import pairwise
from statistics import median

import pytest

from newsspider.frontier import budget
from newsspider.frontier.entries import Entry, State
from newsspider.library.frontier import leases, links, rounds
from newsspider.library.frontier.schema import frontier
from newsspider.library.storage import Storage
from tests.support.portal import HOME, HOST, START, Portal, watch


@pytest.fixture
def library(tmp_path):
    with Storage(tmp_path / "library", create=True) as opened:
        yield opened


def test_nothing_starves_on_a_portal_whose_lists_want_every_request(library):
    portal = Portal(sections=200, stories_a_day=500)
    record = watch(library, portal, hours=5, delay=10)
    assert record.hours_until_all_were_read(portal.sections) < 2
    assert record.hours_until_all_were_read(portal.old) < 5
    assert record.median_delay(portal.on_the_home_page) < 360
    assert record.requests()["lists"] > 600
    assert 0 < record.requests()["rechecks"] < record.requests().total() / 40


def test_a_news_box_counts_for_the_rate_after_400_other_links(library):
    portal = Portal(sections=1, stories_a_day=7200, menu_links=400)
    record = watch(library, portal, hours=0.5, delay=4)
    assert max(later - look for look, later in pairwise(record.asked[HOME])) < 180


def test_a_new_source_is_looked_at_again_soon_and_less_once_it_has_shown_itself_quiet(library):
    looks = watch(library, Portal(sections=1, stories_a_day=0), hours=1, delay=20).asked[HOME]
    waits = [later - look for look, later in pairwise(looks)]
    assert waits[0] < 180 < 600 < waits[-1]


def test_the_waits_of_lists_that_want_too_much_stretch_by_one_factor(database):
    """Together they want three requests a second."""
    waits = {1: 4, 2: 8} | dict.fromkeys(range(3, 45), 16)
    looks, turns = {key: [] for key in waits}, Counter()
    with database.writing() as connection:
        crawl = rounds.begin(connection, "watch", [])
        entries = (Entry(f"{HOME}{key}/", key=key, priority=budget.SOURCE - 1) for key in waits)
        links.add(connection, crawl, entries)
        for now in range(int(START), int(START) + 200):
            [entry] = leases.lease(connection, crawl, 1, {HOST: 1}, turns, now).entries
            looks[entry.key].append(now)
            again = {"state": State.QUEUED, "visited_at": now, "due_at": now + waits[entry.key]}
            connection.execute(frontier.update().filter_by(key=entry.key).values(again))
    for key, times in looks.items():
        assert 2.5 < median(later - look for look, later in pairwise(times)) / waits[key] < 3.6


def test_rechecks_take_only_the_requests_that_nothing_else_wants(library):
    portal = Portal(sections=5, stories_a_day=1000)
    record = watch(library, portal, hours=1, delay=10)
    first_recheck = min(
        times[1] for url, times in record.asked.items() if url in portal.published and times[1:]
    )
    assert first_recheck > START + 1200
    assert record.requests()["rechecks"] > len(portal.old)
    assert record.median_delay(portal.on_the_home_page) < 180
