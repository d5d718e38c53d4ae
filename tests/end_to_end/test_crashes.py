"""Kills, signals, full disks, lost databases and runs side by side: nothing is lost."""

import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial

import pytest

from tests.end_to_end.test_coverage import add_paged_story
from tests.support.collector import Collector
from tests.support.pages import add_stories, headline, listing, path_of, picture, story, titles
from tests.support.processes import finish, wait_until

KILLS = int(os.environ.get("KILLS", 6))


def fill(site, count):
    sections = {f"/section/{n}/": range(n * 20, min(count, n * 20 + 20)) for n in range((count + 19) // 20)}
    site["/"] = listing(*sections)
    for path, numbers in sections.items():
        site[path] = listing(*((path_of(number + 1000), headline(number + 1000)) for number in numbers))
    for number in range(1000, 1000 + count):
        site[path_of(number)] = story(number, pictures=[f"/p/{number}.png"])
        site[f"/p/{number}.png"] = picture(number)
    return titles(range(1000, 1000 + count))


def contents(collector):
    stories = [replace(saved, fetched_at="") for saved in collector.stories()]
    return stories, collector.files("stories"), collector.files("images")


@pytest.mark.timeout(240 + 10 * KILLS)
def test_killed_again_and_again_it_ends_like_an_undisturbed_crawl(site, any_collector, tmp_path):
    expected = fill(site, 300)
    site["/section/0/"] += listing(add_paged_story(site)[1])
    calm = Collector(tmp_path / "calm")
    calm.crawl(site)
    assert calm.titles() == sorted([*expected, headline(1)])

    def has_come_to(pictures, requests):
        return len(site.log) > requests and len({path for path in site.paths if "/p/" in path}) >= pictures

    chance = random.Random(4)
    site.log.clear()
    # Slow enough, and killed soon enough, that the crawl outlasts all the kills.
    pace = {"DOWNLOAD_DELAY": 0.02 if KILLS > 20 else 0}
    for pictures in sorted(chance.choices(range(180), k=KILLS)):
        goal = partial(has_come_to, pictures, len(site.log) + chance.randrange(4))
        process = any_collector.start(seeds=site.url, NEWS_READERS=1, **pace)
        if chance.random() < 0.15:
            time.sleep(chance.uniform(0.3, 1.2))  # While it starts up.
        else:
            wait_until(goal)
            time.sleep(chance.uniform(0, 0.03))
        process.kill()
        assert finish(process).returncode == -signal.SIGKILL
    assert 0 < len(any_collector.stories()) < 301
    any_collector.crawl(site)

    assert contents(any_collector) == contents(calm)
    assert any_collector.files(".work") == {}
    archives = sorted((any_collector.folder / "archive").iterdir())
    assert (
        subprocess.run([sys.executable, "-m", "warcio.cli", "check", *archives], check=False).returncode == 0
    )


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_without_waiting_for_downloads(site, collector, sign):
    released = threading.Event()
    site["/"] = listing(*add_stories(site, range(30)))
    site[path_of(0)] = story(0, pictures=["/slow.png"])
    site["/slow.png"] = lambda asked: released.wait(200) and picture()
    process = collector.start(seeds=site.url, DOWNLOAD_DELAY=0.3, DOWNLOAD_TIMEOUT=300)
    wait_until(lambda: "/slow.png" in site.paths)
    process.send_signal(sign)
    result = finish(process)
    released.set()
    assert result.returncode == 0
    assert "Traceback" not in result.stderr
    assert len(site.paths) < 20
    collector.crawl(site)
    assert collector.titles() == titles(range(30))
    assert len(collector.stories()[0].images) == 1


def test_a_page_that_always_kills_the_process_is_set_aside(site, pg_collector):
    site["/"] = listing(*add_stories(site, range(12)))
    site[path_of(3)] = lambda asked: process.kill() or ""
    statuses = []
    while 0 not in statuses and len(statuses) < 8:
        process = pg_collector.start(seeds=site.url)
        statuses.append(finish(process).returncode)
    assert statuses == [-signal.SIGKILL] * 5 + [0]
    assert pg_collector.titles() == titles(set(range(12)) - {3})
    assert "crashed the crawler" in pg_collector.explain(site.url + path_of(3))


def test_a_file_size_limit_stops_the_crawl_and_the_next_run_completes_it(site, collector):
    expected = fill(site, 100)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))}
    result = collector.crawl(site, status=1, options=limit)
    assert "library.sqlite" in result.stderr.splitlines()[-1]
    collector.crawl(site)
    assert collector.titles() == expected


def test_a_full_disk_stops_the_crawl_and_the_next_run_completes_it(site, collector):
    def mount(*options):
        return subprocess.run(
            ["mount", *options, collector.folder], check=False, capture_output=True
        ).returncode

    collector.folder.mkdir()
    if mount("-t", "tmpfs", "-o", "size=2m", "tmpfs"):
        pytest.skip("making a small disk needs the right to mount")
    try:
        expected = fill(site, 200)
        last_line = collector.crawl(site, status=1).stderr.splitlines()[-1]
        assert "No space left" in last_line or "disk is full" in last_line
        mount("-o", "remount,size=100m")
        collector.crawl(site)
        assert collector.titles() == expected
        assert len(collector.files("stories")) == len(collector.files("images")) == 200
    finally:
        subprocess.run(["umount", "-l", collector.folder], check=True)


@pytest.mark.parametrize("comes_back", [True, False])
def test_a_database_restart_is_survived_and_its_loss_is_an_error(site, postgres, tmp_path, comes_back):
    collector = Collector(tmp_path / "library", postgres.new_database())
    expected = fill(site, 60)
    process = collector.start(
        seeds=site.url, DOWNLOAD_DELAY=0.03, NEWS_DATABASE_PATIENCE=60 if comes_back else 1
    )
    wait_until(lambda: len(site.log) > 30)
    postgres.stop()
    try:
        result = time.sleep(1) if comes_back else finish(process)
    finally:
        postgres.start()
    if comes_back:
        assert finish(process).returncode == 0
    else:
        assert result.returncode == 1
        assert "newsspider: database postgresql" in result.stderr
        assert "Traceback" not in result.stderr
        collector.crawl(site)
    assert collector.titles() == expected


@pytest.mark.parametrize(
    ("second", "database_url"),
    [({}, "sqlite"), ({"depth": 5}, "postgresql")],
    ids=["one crawl", "two crawls"],
    indirect=["database_url"],
)
def test_two_runs_at_once(site, any_collector, second):
    expected = fill(site, 60)
    processes = [any_collector.start(seeds=site.url, DOWNLOAD_DELAY=0.05, **extra) for extra in ({}, second)]
    results = [finish(process) for process in processes]
    assert [result.returncode for result in results] == [0, 0], results
    assert any_collector.titles() == expected
    assert len(any_collector.files("stories")) == len(any_collector.files("images")) == 60
    assert sum(site.gaps()) > 0.05 * (len(site.log) - 1) * 0.95
    if not second:
        assert site.repeated() == []
