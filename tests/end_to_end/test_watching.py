"""`watch` as a service: changes while it runs, kills, and several machines.

KILLS=100 makes the test of kills a thorough one.
"""

import json
import os
import random
import re
import signal
import threading
import time
from collections import Counter
from contextlib import closing
from datetime import date, datetime, timedelta
from urllib.request import ProxyHandler, build_opener
from zoneinfo import ZoneInfo

import pytest

from newsspider.library.analysis.topics import set_topic
from newsspider.library.schema import board_snapshots, story_topics
from newsspider.library.sites.health import health_of
from newsspider.library.sources import sources
from tests.support.collector import QUICK, Collector
from tests.support.live_site import ROWS_A_PAGE, LiveSite
from tests.support.pages import headline, links, listing, path_of, story
from tests.support.processes import finish, scrapy, start_scrapy, wait_until
from tests.support.rules import written
from tests.support.services import KEY, SECRET, Robot
from tests.support.site import Reply
from tests.support.watching import (
    IN_SECONDS,
    alert,
    column,
    follow,
    opened,
    patiently,
    running,
    stored,
    told,
    wait_for_stories,
    watching,
)

KILLS = int(os.environ.get("KILLS", "3"))


@pytest.fixture
def robot():
    with closing(Robot("webhook")) as made:
        yield made


def flags_of(settings):
    return [word for name, value in settings.items() for word in ("-s", f"{name}={value}")]


def of_kind(robot, kind):
    return [body["text"] for body in robot.taken if body["kind"] == kind]


def test_a_first_day_from_no_library(collector, site, robot, tmp_path):
    live, log = LiveSite(site, sections=3), tmp_path / "log"
    flags = flags_of(QUICK | IN_SECONDS | {"LOG_FILE": log, "LOG_LEVEL": "DEBUG"})
    with running(start_scrapy("watch", "--library", collector.folder, "--port", 0, *flags)) as watch:
        reader = re.search(r"http://\S+", watch.stdout.readline())[0]
        with opened(collector) as database:
            set_topic(database, "芯片", "芯片")
        alert(collector, robot, topic="芯片", language="en")
        follow(collector, f"{site.url}/")
        wait_for_stories(collector, live.old)

        other, wanted = live.publish(1), live.publish(2, title="临江市芯片工厂今天正式投产")
        wait_for_stories(collector, [other, wanted])
        wait_until(lambda: robot.stories)
        with build_opener(ProxyHandler({})).open(f"{reader}?q=%E8%8A%AF%E7%89%87") as page:
            assert "工厂今天正式投产" in page.read().decode()

        # A changed topic tags the past, and tells none of it.
        with opened(collector) as database:
            set_topic(database, "芯片", "芯片, 居民")
        patiently(lambda: len(column(collector, story_topics.c.story)) == len(stored(collector)))

        pages, lists = site.pages, site.otherwise
        site.pages, site.otherwise = {}, lambda asked: Reply("<h1>Forbidden</h1>", 403)
        wait_until(lambda: of_kind(robot, "health"))
        site.pages, site.otherwise = pages, lists
        wait_until(lambda: len(of_kind(robot, "health")) > 1)

        alert(collector, robot, "daily", daily="00:00")
        wait_until(lambda: of_kind(robot, "digest"))

        robot.before = lambda body: (500, None, {})
        live.publish()
        status = ("status", "--library", collector.folder)
        wait_until(lambda: re.search("desk +failing.*HTTP 500", scrapy(*status).stdout, re.DOTALL))

    assert told(robot) == [wanted]
    down, up = of_kind(robot, "health")
    assert ("示例网 is in trouble" in down, "being collected again" in up) == (True, True)
    assert len(of_kind(robot, "digest")) == 1
    assert not re.search(f"{KEY}|{SECRET}|Traceback| ERROR: |will try again", log.read_text("utf-8"))


def day(days_ago):
    return (date.today() - timedelta(days=days_ago)).isoformat()


def test_each_kind_of_source_and_each_change(collector, make_site, robot):
    whole, part, paused, removed = (LiveSite(make_site(f"127.0.0.{n}"), sections=2) for n in (2, 3, 4, 5))
    fed, ranked = make_site("127.0.0.6"), make_site("127.0.0.7")
    entries = []

    def put_in_feed(number, days_ago):
        fed[path_of(number)] = story(number, day=None if days_ago is None else day(days_ago))
        entries.append(
            f"<item><title>{headline(number)}</title><link>{fed.url}{path_of(number)}</link></item>"
        )
        feed = f"<rss version='2.0'><channel><title>示例</title>{''.join(entries)}</channel></rss>"
        fed["/feed.xml"] = Reply(feed, kind="application/rss+xml")
        return fed.url + path_of(number)

    def change(function, source):
        with opened(collector) as database, database.writing() as connection:
            function(connection, [source.number])

    def let_time_pass():
        looks = len(whole.looks())
        wait_until(lambda: len(whole.looks()) > looks + 9)

    recent, too_old = put_in_feed(901, 5), put_in_feed(902, 40)
    fed["/map.xml"] = Reply(f"<urlset><url><loc>{fed.url}/plain</loc></url></urlset>", kind="text/xml")
    fed[f"/paper/{day(1)}/node_01.html"] = listing(("node_02.html", "第二版"), (path_of(901), headline(901)))
    fed[f"/paper/{day(1)}/node_02.html"] = listing(*((path_of(n), headline(n)) for n in (907, 908)))
    fed[path_of(908)] = story(908, day=day(5))  # Too old for the paper, but not for the site's feed.
    fed["/plain"], fed[path_of(907)] = story(906, day=day(1)), story(907, day=day(1))
    ranked["/hot"] = listing((path_of(1), headline(1)))
    # Its period never ends during the test.
    period = f"{datetime.now(ZoneInfo('Asia/Shanghai')) - timedelta(hours=1):%H:%M}"
    board = f'[[board]]\nname = "热榜"\nurl = "{ranked.url}/hot"\nrows = "css:li"\nperiod = ["{period}"]'
    alert(collector, robot)
    follow(collector, None, rules=written(board))
    for url in (
        f"{whole.site.url}/",
        f"{part.site.url}/section1/",
        f"{fed.url}/feed.xml",
        f"{fed.url}/map.xml",
    ):
        follow(collector, url)
    follow(collector, fed.url + "/paper/{date}/node_01.html", since="1d")
    [to_pause], [to_remove] = (follow(collector, f"{live.site.url}/") for live in (paused, removed))

    with watching(collector):
        wait_for_stories(collector, [*whole.old, *part.old[3:], *paused.old, *removed.old, recent])
        wait_for_stories(collector, [f"{fed.url}/plain", fed.url + path_of(907), fed.url + path_of(908)])
        change(sources.pause, to_pause)
        change(sources.remove, to_remove)
        let_time_pass()
        asked = len(paused.site.log), len(removed.site.log)
        meanwhile, never = paused.publish(), [removed.publish(), part.publish(0)]
        news = [
            part.publish(1),
            # On a list read for the first time only its time shows it is news, and that is in whole minutes.
            whole.publish(whole.add_section(), minutes_ahead=1),
            put_in_feed(903, 0),
            put_in_feed(904, None),
        ]
        resurfaced = put_in_feed(905, 20)
        wait_for_stories(collector, [*news, resurfaced])
        let_time_pass()
        assert (len(paused.site.log), len(removed.site.log)) == asked
        assert stored(collector).isdisjoint([too_old, *never, *part.old[:3]])

        change(sources.resume, to_pause)
        follow(collector, f"{fed.url}/feed.xml", since="60d")
        wait_for_stories(collector, [meanwhile, too_old])
        last = whole.publish()
        wait_until(lambda: last in told(robot))

    assert sorted(told(robot)) == sorted([*news, meanwhile, last])
    assert (ranked.paths, column(collector, board_snapshots.c.board)) == (["/hot"], ["热榜"])
    with opened(collector) as database, database.reading() as connection:
        assert health_of(connection, "127.0.0.5") is None


def test_new_stories_go_before_the_back_catalogue(collector, site, robot):
    """Even one that the crawl first meets beside an old story, with a date that does not show it is new."""
    live, fresh = LiveSite(site, sections=1), path_of(9000)
    catalogue = [(path_of(number), headline(number)) for number in range(1000, 1300)]
    for number in range(1000, 1300):
        site[path_of(number)] = lambda asked, n=number: story(n, day=day(9), after=links(*latest))
    site[fresh], latest = story(9000, day=day(0)).replace(" 09:30", ""), []
    site["/"] = lambda asked: listing("/section0/", *catalogue, *latest * (len(site.paths) > met_at))
    met_at = float("inf")
    alert(collector, robot)
    follow(collector, f"{site.url}/")
    with watching(collector, DOWNLOAD_DELAY=0.1):
        wait_until(lambda: len(site.paths) > 10)
        latest.append((fresh, headline(9000)))
        met_at = len(site.paths) + 15
        news = {live.publish(), site.url + fresh}
        wait_until(lambda: set(told(robot)) == news)
    assert site.paths.index(fresh) < met_at + 100


@pytest.mark.timeout(240 + 40 * KILLS)
def test_after_kills_every_story_is_stored_and_told(collector, site, robot):
    live, chance = LiveSite(site, sections=2), random.Random(KILLS)
    alert(collector, robot)
    follow(collector, f"{site.url}/")
    with watching(collector):
        wait_for_stories(collector, live.old)
    # A slow answer leaves time for a kill between sending and noting it.
    posted = []
    robot.before = lambda body: posted.append(body) or time.sleep(0.2)
    for kill in range(KILLS):
        for _ in range(chance.randint(1, 3)):
            live.publish(chance.randrange(2))
        # By progress, not by the clock, so that kills fall in every phase on a slow machine too.
        events, more = (posted, 1) if kill % 3 == 2 else (site.log, chance.randint(1, 8))
        enough = len(events) + more
        process = collector.start("crawl", "watch", NEWS_READERS=0, **IN_SECONDS)
        try:
            wait_until(lambda events=events, enough=enough: len(events) >= enough, seconds=120)
            time.sleep(chance.uniform(0, 0.3))
        finally:
            process.kill()
        assert finish(process).returncode == -signal.SIGKILL
    for _ in range(2 * ROWS_A_PAGE + 5):  # So much that some are on a list's third page.
        live.publish()
    with watching(collector):
        wait_for_stories(collector, live.published)
        patiently(lambda: set(told(robot)) >= set(live.published))

    messages = {json.dumps(body): body for body in robot.taken}.values()
    assert len({body["id"] for body in messages}) == len(messages)  # A repeat is the same in every byte.
    once_each = Counter(story["url"] for body in messages for story in body["stories"])
    assert once_each == Counter(list(live.published))
    print(f"{KILLS} kills, {len(once_each)} stories, {len(robot.taken) - len(messages)} repeated messages")


def test_a_service_that_hangs_holds_up_neither_the_others_nor_the_stop(collector, site, robot):
    live, asked, release = LiveSite(site, sections=1), threading.Event(), threading.Event()
    with closing(Robot("webhook")) as stuck:
        stuck.before = lambda body: asked.set() or (release.wait(200) and None)
        alert(collector, stuck, "stuck")
        alert(collector, robot)
        follow(collector, f"{site.url}/")
        try:
            with watching(collector, NEWS_READERS=0):
                wait_for_stories(collector, live.old)
                live.publish()
                assert asked.wait(120)
                live.publish()
                wait_until(lambda: len(robot.stories) == 2)
            assert stuck.taken == []
        finally:
            release.set()


def test_two_machines_send_each_message_once(postgres, tmp_path, make_site, robot):
    database = postgres.new_database()
    one, other = (Collector(tmp_path / name, database) for name in ("one", "other"))
    live = LiveSite(make_site(), sections=2)
    alert(one, robot)
    follow(one, f"{live.site.url}/")
    robot.before = lambda body: time.sleep(0.6)  # Long enough for the other to come by.
    with watching(one) as first, watching(other) as second:
        wait_for_stories(one, live.old)
        for _ in range(4):
            urls = {live.publish(0), live.publish(1)}
            patiently(lambda urls=urls: urls <= set(told(robot)))
        assert (first.poll(), second.poll()) == (None, None)
    assert Counter(told(robot)) == Counter(list(live.published))


def test_the_demo_shows_it_live(tmp_path):
    with start_scrapy("demo", "--watch", "--library", tmp_path / "live") as demo:
        try:
            lines = iter(demo.stdout.readline, "")
            published = next(line for line in lines if "The site publishes" in line)
            assert next(line for line in lines if "•" in line), published
        finally:
            demo.terminate()
            assert "Traceback" not in finish(demo).stderr
