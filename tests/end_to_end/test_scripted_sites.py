"""Sites that scripts build, from the home page alone, in real Chromium."""

import json
import re

import pytest

from tests.support.pages import add_stories, listing, titles
from tests.support.processes import BROWSER, scrapy
from tests.support.scripted import (
    Button,
    Cards,
    Fragments,
    Router,
    Routes,
    Scrolling,
    Shell,
    ShellList,
    script,
)

needs_browser = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed (apt-get install chromium)")
NO_BROWSER = {"NEWS_BROWSER": "/no/such/chromium"}


def build(make_site, *kinds, count=30):
    return [
        kind(make_site(f"127.0.0.{2 + index}"), range(100 * index, 100 * index + count))
        for index, kind in enumerate(kinds)
    ]


def crawl(collector, sites, **named):
    """Gives the number of pages that were rendered."""
    for scripted in sites:
        scripted.site.log.clear()
    result = collector.run(seeds=" ".join(scripted.url for scripted in sites), LOG_LEVEL="DEBUG", **named)
    return sum(map(int, re.findall(r"'browser/pages': (\d+)", result.stderr)))


def urls(collector):
    return [stored.url for stored in collector.stories()]


def all_urls(sites):
    return sorted(
        scripted.url + scripted.page_of(number) for scripted in sites for number in scripted.numbers
    )


def status(collector):
    return [
        json.loads(line)
        for line in scrapy("status", "--json", "--library", collector.folder).stdout.splitlines()
    ]


@needs_browser
def test_each_kind_of_list_gives_all_its_stories_and_later_ones_without_a_browser(make_site, collector):
    sites = build(make_site, ShellList, Scrolling, Button, Cards, Router)
    assert crawl(collector, sites) == len(sites)
    assert urls(collector) == all_urls(sites)

    for scripted in sites:
        scripted.publish(range(scripted.numbers[0] + 1, scripted.numbers[0] + 16))
    crawl(collector, sites, **NO_BROWSER)
    assert urls(collector) == all_urls(sites)
    # Down to the first page that has nothing new, of five. Two sites have the first in the plain page.
    assert [len(scripted.list_requests) for scripted in sites] == [3, 2, 2, 3, 3]
    assert all(row["healthy"] for row in status(collector))

    moved = sites[0]
    moved.api = "/api/v2"
    moved.publish([99])
    assert crawl(collector, sites) == 1
    assert urls(collector) == all_urls(sites)


@needs_browser
def test_stories_that_are_shells_keep_their_pages_and_are_read_again_without_a_browser(make_site, collector):
    sites = build(make_site, Shell, Routes, count=4)
    crawl(collector, sites)
    stored = collector.stories()
    assert [one.url for one in stored] == all_urls(sites)
    assert collector.titles() == titles(sites[0].numbers + sites[1].numbers)

    sites[0].publish([50])
    assert crawl(collector, sites) == 1
    assert urls(collector) == all_urls(sites)

    texts = [one.text for one in collector.stories()]
    collector.run("reparse", "--prune", "--library", collector.folder, **NO_BROWSER)
    assert [one.text for one in collector.stories()] == texts


@needs_browser
def test_cards_without_json_are_clicked_and_a_list_ends_at_since_or_the_limit(make_site, collector):
    cards, dated, endless = build(make_site, Fragments, Button, ShellList, count=20)
    dated.numbers.clear()
    dated.publish(range(400, 460), day="2026-01-05")
    dated.publish(range(460, 485))
    endless.publish(range(500, 590))
    seeds = " ".join(scripted.url for scripted in (cards, dated, endless))

    result = collector.run(seeds=seeds, since="2026-03-01", NEWS_BROWSER_STEPS=4)

    assert collector.titles() == titles([*cards.numbers, *range(460, 485), *range(540, 590)])
    assert len(dated.list_requests) == 3
    assert "1 list goes on past NEWS_BROWSER_STEPS" in result.stdout


@needs_browser
def test_a_plain_site_with_scripts_is_tried_three_times_at_most(site, collector):
    tag = '<script src="/site.js"></script>'
    site["/site.js"] = script("document.body.dataset.ready = 1")
    for index, name in enumerate("abcde"):
        rows = add_stories(site, range(5 * index, 5 * index + 5), after=tag)
        site[f"/{name}/"] = listing(
            *rows, f"/video/{index}00001.html", after=f"<button>加载更多</button>{tag}"
        )
        site[f"/video/{index}00001.html"] = f"<h1>视频{name}</h1><div id=content></div>{tag}"
    site["/"] = listing(*(f"/{name}/" for name in "abcde"), after=tag)

    def rendered():
        return re.findall(r"'browser/pages': (\d+)", collector.crawl(site, LOG_LEVEL="DEBUG").stderr)

    assert [rendered(), rendered()] == [["3"], []]
    assert collector.titles() == titles(range(25))


def test_without_a_browser_the_crawl_goes_on_and_status_says_what_to_install(make_site, collector, tmp_path):
    sites = build(make_site, ShellList, Button, Button)
    plain = make_site("127.0.0.9")
    plain["/"] = listing(*add_stories(plain, range(900, 903)), after='<script src="/a.js"></script>')
    rules = tmp_path / "rules.toml"
    rules.write_text('[[site]]\nmatch = "127.0.0.4"\nrender = "no"\n', encoding="utf-8")

    collector.run(seeds=" ".join(one.url for one in (*sites, plain)), rules=rules, **NO_BROWSER)

    assert collector.titles() == titles([*range(120, 130), *range(220, 230), *range(900, 903)])
    rows = {row["site"]: row for row in status(collector)}
    assert [rows[f"127.0.0.{host}"]["healthy"] for host in (2, 3, 4, 9)] == [False, False, True, True]
    assert all("install Chromium" in rows[f"127.0.0.{host}"]["reason"] for host in (2, 3))
