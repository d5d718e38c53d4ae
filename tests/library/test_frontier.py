"""The frontier's contract, on both databases, through the batches that a run exchanges with it."""

import threading
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from newsspider.config.arguments import NewsArguments
from newsspider.config.plan import make_plan
from newsspider.frontier.answers import Fate
from newsspider.frontier.entries import Entry, Kind
from newsspider.library.frontier import leases
from newsspider.library.runs.batches import Batch, BatchStore
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.schema import runs
from newsspider.library.storage import Storage
from newsspider.library.stories.story_writer import Draft
from newsspider.parsing.story import Story
from newsspider.text.ids import key_of
from tests.support.answers import listed, missed, stored
from tests.support.stocking import REPORT, make_story

HOST = "news.example"


def entry(name, depth=1, host=HOST, **fields):
    url = f"http://{host}/{name}"
    return Entry(url, depth=depth, priority=-depth, key=key_of(url), **fields)


def names(answer):
    return [leased.url.rpartition("/")[2] for leased in answer.leased.entries]


def take(exchange, count=100, **fields):
    return exchange.exchange(Batch(wanted={HOST: count}, claim={HOST}, heartbeat=True, **fields))


@pytest.fixture
def start(storage):
    started = []

    def start(**arguments):
        plan = make_plan(NewsArguments(seeds=f"http://{HOST}/", **arguments), {}, datetime.now(UTC))
        started.append(RunRecord(storage, lease_seconds=600))
        store = BatchStore(storage, started[-1], plan)
        store.begin("news", has_frontier=True, seconds_since_launch=600)
        store.exchange(Batch(entries=[entry("", 0, kind=Kind.SEED)]))
        return store

    yield start
    for run in started:
        run.unlock()


def test_pages_come_breadth_first_and_each_once(start):
    run = start()
    found = [entry("deep", 2), entry("b"), entry("a"), entry("b"), entry("too-deep", 4), entry("", 1)]
    assert names(take(run, entries=found)) == ["", "b", "a", "deep"]
    assert names(take(run, entries=found)) == []


def test_the_crawl_is_finished_only_when_every_lease_is_acknowledged(start):
    first, second = start(), start()
    [seed] = take(first).leased.entries
    assert not second.exchange(Batch(idle=True)).finished
    first.exchange(Batch(outcomes=[listed(seed)]))
    assert second.exchange(Batch(idle=True)).finished


def test_a_dead_run_loses_its_pages_and_hosts_at_once_but_a_live_one_does_not(start):
    first = start()
    take(first, entries=[entry("a")])
    second = start()
    assert (names(answer := take(second)), answer.held) == ([], {})
    first.run.unlock()
    assert names(take(second)) == ["", "a"]


def test_a_run_elsewhere_is_dead_when_its_lease_ends_and_learns_of_it(start, database):
    first, second = start(), start()
    take(first)
    with database.writing() as connection:
        connection.execute(runs.update().where(runs.c.id == first.run.id).values(lease_until=0))
    assert names(take(second)) == [""]
    answer = take(first)
    assert (answer.lost, answer.held, names(answer)) == (True, {}, [])


def test_a_host_passes_to_the_run_that_wants_it_with_the_rest_it_needs(start):
    first, second = start(), start(depth=9)
    take(first)
    take(second)
    assert take(first).held[HOST][1] is True
    first.exchange(Batch(release={HOST: 500}))
    rest, is_wanted = take(second).held[HOST]
    assert (rest > 400, is_wanted) == (True, False)


def test_concurrent_leases_never_overlap(start, database):
    run = start()
    run.exchange(Batch(entries=[entry(number) for number in range(299)]))
    got = []

    def lease_all(run_id):
        for _ in range(30):
            with database.writing(alone=False) as connection:
                got.extend(one.key for one in leases.lease(connection, run.crawl, run_id, {HOST: 5}).entries)

    threads = [threading.Thread(target=lease_all, args=[number]) for number in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(got) == len(set(got)) == 300


def test_a_page_that_came_nearer_while_in_hand_frees_its_links(start):
    run = start()
    hub = take(run, entries=[entry("hub", 3)]).leased.entries[1]
    run.exchange(Batch(entries=[entry("hub", 1)]))
    assert names(take(run, entries=[entry("story", 4, parent=hub.key)], outcomes=[listed(hub)])) == ["story"]


def test_a_new_round_takes_seeds_lists_and_failures_only(start):
    run = start()
    seed, a_list, story, failed, dead = take(
        run, entries=[*map(entry, ["list", "story", "failed", "dead.html"])]
    ).leased.entries
    done = [
        stored(seed),
        listed(a_list, validators=("tag", None)),
        stored(story),
        missed(failed, Fate.FAILED, "timed_out"),
        missed(dead, now=time.time()),
    ]
    run.exchange(Batch(outcomes=done))
    run.finish("finished", None, ends_round=True)
    answer = take(start())
    assert names(answer) == ["", "list", "failed"]
    assert answer.leased.entries[1].etag == "tag"


def test_every_host_with_queued_pages_is_found(start):
    hosts = [f"{number}.example" for number in range(30)]
    start().exchange(Batch(entries=[entry(name, host=host) for host in hosts for name in "ab"]))
    assert start().exchange(Batch(heartbeat=True)).waiting == sorted([HOST, *hosts])


def test_a_story_that_the_database_refuses_costs_only_itself(start):
    good = Story(
        id="1", url="http://a.example/1", site="a.example", title="标题", text="正文", fetched_at="2026-01-01"
    )
    drafts = [Draft(good), Draft(replace(good, id="2", site=None)), Draft(replace(good, id="3"))]
    answer = take(start(), drafts=drafts, entries=[entry("a")])
    assert [result is True for result in answer.saved] == [True, False, True]
    assert names(answer) == ["", "a"]


def test_runs_on_different_sites_do_not_wait_for_each_others_batches(postgres, tmp_path):
    entered, may_leave = threading.Event(), threading.Event()

    class Stuck:
        def apply(self, connection):
            entered.set()
            assert may_leave.wait(100)

    def batch_for(host, *writes):
        story = make_story(host, REPORT[::-1] if writes else REPORT, site=host)
        wishes = {"wanted": {host: 1}, "claim": {host}, "heartbeat": True}
        return Batch([entry("a", host=host)], [Draft(story)], list(writes), **wishes)

    with Storage(tmp_path, {"NEWS_DATABASE": postgres.new_database()}, create=True) as storage:
        plan = make_plan(NewsArguments(seeds="a.example b.example"), {}, datetime.now(UTC))
        first, second = stores = [BatchStore(storage, RunRecord(storage, 600), plan) for _ in range(2)]
        for store in stores:
            store.begin("news", has_frontier=True)
        stuck = threading.Thread(target=first.exchange, args=[batch_for("a.example", Stuck())])
        stuck.start()
        entered.wait(100)
        reply = second.exchange(batch_for("b.example"))
        assert (reply.saved, names(reply), stuck.is_alive()) == ([True], ["a"], True)
        may_leave.set()
        stuck.join()
        for store in stores:
            store.run.unlock()
