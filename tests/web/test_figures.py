"""Each figure equals the length of the list behind its link."""

import random
import re
from datetime import UTC, datetime, timedelta, timezone
from types import SimpleNamespace
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import pytest

from newsspider.library import time_zone
from newsspider.library.analysis import analyser, topics
from tests.support.newsroom import RECALL
from tests.support.screens import address, text, texts
from tests.support.stocking import REPORT, make_story, stock

NOW = datetime(2026, 11, 10, 21, tzinfo=UTC)  # the next day in China
DATE = re.compile(r"\d{4}-\d\d(-\d\d)?( \d\d:\d\d)?")


@pytest.fixture(autouse=True)
def stocked(database, monkeypatch):
    """Four weeks of sites in three zones, with and without offsets or times, and with reprints."""
    monkeypatch.setattr(time_zone, "datetime", SimpleNamespace(now=NOW.astimezone))
    time_zone.choose(database, ZoneInfo("America/Denver"))
    chance, now, stories = random.Random(1), NOW, []
    written = [(f"天气{n}", "晴，车辆召回。" if n % 20 == 19 else "晴。", 10 * n + 0.5) for n in range(64)]
    written += [(title, body, 2.5) for title, body in RECALL] + [("泊位", REPORT, h) for h in (1, 5, 26, 300)]
    for number, (title, body, hours) in enumerate(written):
        at = (now - timedelta(hours=hours)).astimezone(timezone(timedelta(hours=chance.choice((8, 8, -5)))))
        published = at.isoformat(timespec="seconds")[: chance.choice((10, 19, 25)) if hours != 2.5 else 25]
        fields = {"site": f"{'abcde'[number % 5]}.example", "fetched_at": now.isoformat()}
        stories.append(make_story(title, body, published=published, **fields))
    stock(database, *stories, make_story("没有日期的泊位", "晴。"))
    topics.set_topic(database, "港口", "泊位")
    topics.mark(database, "港口", stories[-2].id, False)
    analyser.catch_up(database)


def figures(shown):
    """Each link to a list of stories that has one number beside its dates."""
    for link in shown.xpath("//main//a[not(ancestor::*[@class='chips' or @class='hit' or self::nav])]"):
        numbers = re.findall(r"\d[\d,]*", DATE.sub("", link.xpath("normalize-space()").get()))
        if len(numbers) == 1 and urlsplit(link.attrib["href"]).path == "/":
            yield int(numbers[0].replace(",", "")), link.attrib["href"]


def length(page, link):
    shown = page(link)
    following = shown.css("[rel=next]::attr(href)").get()
    return len(shown.css(".hit")) + (length(page, following) if following else 0)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_every_figure_is_the_length_of_its_list(page):
    screens = ["/today", "/today?since=3d", "/topics", "/topic?name=港口", "/site?name=a.example"]
    screens += ["/trends?q=晴&topic=港口&by=month&since=20d&until=2d", "/trends?q=晴&since=3d&site=a.example"]
    screens += ["/digest?since=100h"]
    screens += [
        f"/?{search}&reprints=show" for search in ("since=24h&hours=exact", "since=200h&until=9h&q=晴")
    ]
    for screen in screens:
        found = set(figures(page(screen)))
        assert found, screen
        assert {(length(page, link), link) for _, link in found} == found, screen


def test_a_rising_word_has_the_figures_of_its_searches(page):
    shown = page("/today").xpath("//*[@class='plain rising']/li[a='召回']")
    assert texts(shown, "span a") == ["5 stories", "3 in the four weeks before"]
    assert [length(page, link) for link in shown.css("span a::attr(href)").getall()] == [5, 3]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_three_days_are_three_and_hours_stay_over_other_filters(page):
    listed = page(page("/today", since="3d").css(".events .heading > a").attrib["href"])
    assert listed.css("[name=since]").attrib["value"] == "2026-11-08"

    form = page("/", since="24h", hours="exact").css("main form")
    sent = "&".join(
        f"{one.attrib['name']}={one.attrib['value']}" for one in form.css("input:not([type=checkbox])")
    )
    narrowed = page(f"/?site=a.example&{sent}")
    assert texts(narrowed, ".hit h2") == texts(
        page("/", since="24h", hours="exact", site="a.example"), ".hit h2"
    )
    assert "2026-11-09 14:00 – …" in text(narrowed, ".chips")
    assert "since=24h&hours=exact" in address(narrowed, "Atom feed")
    assert "2020-01-01 – …" in text(page(f"/?{sent.replace('since=&', 'since=2020-01-01&')}"), ".chips")
