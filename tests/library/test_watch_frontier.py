"""What the frontier does otherwise under `watch`."""

import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from newsspider.config.arguments import WatchArguments
from newsspider.config.periods import Period
from newsspider.config.plan import Source, make_plan
from newsspider.frontier import budget
from newsspider.frontier.entries import Entry, Kind, State
from newsspider.frontier.keys import url_key
from newsspider.frontier.schedule import Pace
from newsspider.library.frontier import wakeups
from newsspider.library.frontier.schema import frontier
from newsspider.library.runs import batches
from newsspider.library.runs.batches import Batch, BatchStore
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.sites import moves
from newsspider.library.sites.health import ailing_sites, all_health
from newsspider.library.sources import sources
from newsspider.text.ids import key_of
from newsspider.urls.aliases import Move
from tests.support.answers import listed

HOST, SOURCE = "news.example", 1
HOME = f"http://{HOST}/"


def entry(name, kind=Kind.PAGE):
    return Entry(HOME + name, kind, depth=int(bool(name)), key=key_of(HOME + name), source=SOURCE)


def take(run, count=9, **fields):
    return run.exchange(Batch(wanted={HOST: count}, claim={HOST}, heartbeat=True, **fields)).leased.entries


def read(page):
    return listed(page, 0, Pace(120, 21_600), time.time(), priority=budget.SOURCE)


@pytest.fixture
def start(storage):
    records = []

    def start(least=120, most=21_600):
        plan = make_plan(
            WatchArguments(), {"NEWS_WATCH_MIN": least, "NEWS_WATCH_MAX": most}, datetime.now(UTC)
        )
        records.append(RunRecord(storage, lease_seconds=10**6))
        run = BatchStore(storage, records[-1], plan)
        run.begin("watch", has_frontier=True)

        def follow(key=SOURCE):
            plan.sources = {key: Source(HOME, Period(), 0)}
            run.follow_sources({key: HOST})

        return run, follow

    yield start
    for record in records:
        record.unlock()


@pytest.mark.parametrize("state", [State.DONE, State.QUEUED, State.LEASED])
def test_a_mended_story_is_fetched_in_place_of_its_recheck_or_after_it(start, database, state):
    run, follow = start()
    follow()
    page = replace(entry("a"), key=url_key(HOME + "a"))
    run.exchange(Batch(entries=[page]))
    with database.writing() as connection:
        connection.execute(frontier.update().values(state=state, priority=budget.RECHECK))
        assert wakeups.this_story(connection, run.crawl, "its id", page.url) == (state != State.LEASED)
    assert [one.is_recheck for one in take(run)] == [False] * (state != State.LEASED)


def test_suspects_wait_for_the_sources_but_not_for_an_idle_moment(start, database):
    earlier, follow = start()
    follow()
    earlier.exchange(Batch(entries=[entry("a"), entry("b")]))
    run, follow = start()
    with database.writing() as connection:
        connection.execute(frontier.update().values(state=State.SUSPECT, crashes=2))
    assert take(run, idle=True) == []
    follow()
    [first] = take(run)
    assert take(run) == []
    assert [page.url for page in take(run, outcomes=[read(first)])] == [HOME + "b"]


def test_a_site_is_not_without_stories_while_its_pages_are_in_hand(start, database, monkeypatch):
    def ailing_an_hour_later(**fields):
        with database.reading() as connection:
            now = batches.clock(connection) + 3600
            monkeypatch.setattr(batches, "clock", lambda _: now)
            run.exchange(Batch(heartbeat=True, **fields))
            return list(ailing_sites(connection))

    run, follow = start(least=60, most=10**6)
    follow()
    [seed] = take(run, entries=[entry("", Kind.SEED)])
    [page] = take(run, entries=[entry("a")], outcomes=[read(seed)])
    monkeypatch.setattr(batches.wakeups, "due", lambda *_: False)
    assert ailing_an_hour_later() == []
    run.exchange(Batch(outcomes=[read(page)]))
    assert ailing_an_hour_later() == [HOST]


def test_a_page_in_hand_leaves_nothing_of_a_removed_source(start, database):
    run, follow = start()
    follow()
    [seed] = take(run, entries=[entry("", Kind.SEED)])
    run.follow_sources({})
    run.exchange(Batch(entries=[entry("a")], outcomes=[read(seed)]))
    with database.reading() as connection:
        assert (connection.execute(frontier.select()).all(), all_health(connection)) == ([], [])


def test_a_source_is_not_asked_at_its_old_address_though_a_run_enters_that_again(start, database):
    with database.writing() as connection:
        moves.record(connection, Move("old.example", HOME.rstrip("/"), keeps_paths=True), {})
        sources.add(connection, [HOME], datetime.now(UTC))
        [source] = sources.all_sources(connection)
    run, follow = start()
    follow(source.key)
    seeds = [
        Entry(url, Kind.SEED, key=key_of(url), source=source.key) for url in ("http://old.example/", HOME)
    ]
    batch = Batch(entries=seeds, wanted={HOST: 2, "old.example": 2}, claim={HOST, "old.example"})
    assert [page.url for page in run.exchange(batch).leased.entries] == [HOME]


def test_a_quicker_pace_holds_from_its_start(start):
    slow, follow = start()
    follow()
    [seed] = take(slow, entries=[entry("", Kind.SEED)])
    assert take(slow, outcomes=[read(seed)]) == []
    slow.finish("stopped", None, ends_round=False)
    quick, follow = start(least=1, most=10)
    follow()
    assert [page.url for page in take(quick)] == [HOME]
