"""A real `watch` on sites that break while they still answer, and on lists that run over."""

import json
from contextlib import closing
from datetime import date

import pytest

from tests.support.live_site import LiveSite
from tests.support.pages import add_stories, listing
from tests.support.processes import scrapy, wait_until
from tests.support.services import Robot
from tests.support.site import Reply
from tests.support.watching import alert, follow, patiently, stored, wait_for_stories, watching

QUICKLY = {"NEWS_WATCH_MIN": 0.2, "NEWS_WATCH_MAX": 30}
TODAY = date.today().isoformat()
FORM = "<title>登录</title><form><input name=password type=password><button>登录</button></form>"


@pytest.fixture
def robot():
    with closing(Robot("webhook")) as made:
        yield made


def of_health(robot):
    return [body["text"] for body in robot.taken if body["kind"] == "health"]


def test_stories_that_turn_into_forms_are_told_listed_and_fetched_on_recovery(collector, site, robot):
    live = LiveSite(site, sections=1)
    follow(collector, f"{site.url}/")
    alert(collector, robot, language="en")

    with watching(collector, **QUICKLY):
        wait_for_stories(collector, live.old)
        with live.publishing(0.5):
            patiently(lambda: len(stored(collector)) > 15)
            # Each differs, as one with the headline on it does, and so is no notice.
            live.in_place_of = lambda title: f"{FORM}<h1>{title}</h1>"
            wait_until(lambda: of_health(robot))
        [row] = collector.status(site.url)
        lost = set(live.published) - stored(collector)
        assert (row["state"], row["example"] in lost) == ("silent", True)
        assert len(lost & {one["url"] for one in row["missing"]}) > 3
        live.in_place_of = None
        wait_for_stories(collector, live.published)
        wait_until(lambda: len(of_health(robot)) > 1)
    assert "its new links give no stories" in of_health(robot)[0]
    assert "being collected again" in of_health(robot)[1]
    assert collector.status(site.url)[0]["missing"] == []


def test_lists_that_run_over_while_watch_is_stopped(collector, make_site, robot, tmp_path):
    """One site has no other way in, one a sitemap that nothing names, and one further pages."""
    sites = bare, mapped, paged = [make_site(f"127.0.0.{number}") for number in (2, 3, 4)]

    def publish(count):
        for number, site in enumerate(sites):
            rows = add_stories(site, range(100 * number + count, 100 * number, -1), day=TODAY)
            for page, first in enumerate(range(0, count if site is paged else 1, 10), 1):
                more = f'<a href="/news/index_{page + 1}.html">下一页</a>' * (
                    site is paged and first + 10 < count
                )
                site["/news/" + f"index_{page}.html" * (page > 1)] = listing(
                    *rows[first : first + 10], after=more
                )
            if site is mapped:
                other = add_stories(site, [900], day=TODAY)
                site["/sports/100900.html"] = site[other[0][0]]
                paths = (
                    [path for path, _ in rows[:5]] + ["/sports/100900.html"] + [path for path, _ in rows[5:]]
                )
                entries = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
                site["/sitemap.xml"] = Reply(f"<urlset>{entries}</urlset>", kind="text/xml")

    publish(10)
    for site in sites:
        follow(collector, f"{site.url}/news/")
    alert(collector, robot, language="en")
    with watching(collector):
        patiently(lambda: len(stored(collector)) == 30)
    publish(45)
    with watching(collector):
        patiently(lambda: len(stored(collector)) >= 20 + 45 + 45 and of_health(robot))

    assert len(stored(collector)) == 110
    gaps = {row["site"]: row["gaps"] for row in collector.status() if row["kind"] == "site"}
    [gap] = gaps.pop("127.0.0.2")
    assert (gap["url"], gap["from"] < gap["to"], *gaps.values()) == (f"{bare.url}/news/", True, [], [])
    assert "may be missing stories from" in of_health(robot)[0] and bare.url in of_health(robot)[0]
    assert f"{bare.url}/news/" in collector.command("status")
    scrapy("export", "-O", tmp_path / "all.jsonl", "--manifest", "--library", collector.folder)
    manifest = json.loads((tmp_path / "all.jsonl.manifest.json").read_text("utf-8"))
    assert [one["gaps"] for one in manifest["coverage"]] == [[gap], [], []]


def test_after_our_own_network_was_down_the_stories_come_first_and_then_one_line(collector, make_site, robot):
    lives = [LiveSite(make_site(f"127.0.0.{number}"), sections=1) for number in range(2, 6)]
    for live in lives:
        follow(collector, f"{live.site.url}/section0/")
    alert(collector, robot, language="en")

    def hang_up(_):
        raise ConnectionAbortedError

    with watching(collector, RETRY_TIMES=0, NEWS_WATCH_MIN=1):
        wait_for_stories(collector, [url for live in lives for url in live.old])
        lists, tried = [live.site.otherwise for live in lives], []
        robot.before = lambda body: tried.append(body) or (503, None, {})
        for live in lives:
            live.site.otherwise = hang_up
        wait_until(lambda: tried)
        wait_until(lambda: any(not row["healthy"] for row in collector.status()))
        ailing = [(row["site"], row["kind"]) for row in collector.status() if not row["healthy"]]
        published, robot.before = [live.publish() for live in lives], lambda body: None
        for live, own in zip(lives, lists, strict=True):
            live.site.otherwise = own
        wait_until(lambda: of_health(robot))
    assert ailing == [("network", "watch")]
    *first, last = robot.taken
    assert {story["url"] for body in first for story in body["stories"]} >= set(published)
    assert (of_health(robot), "No site could be reached from" in last["text"]) == ([last["text"]], True)
