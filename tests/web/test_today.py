"""Today, events, trends and the digest."""

import time
from datetime import date, timedelta

import pytest

from newsspider.alerts.setup import add_channel
from newsspider.frontier.answers import Fate
from newsspider.library.analysis import topics
from newsspider.text.reasons import Reason
from newsspider.text.translation import Translator
from newsspider.web.charts import line_chart
from newsspider.web.pages import today
from tests.support.messages import find_messages
from tests.support.screens import address, text, texts
from tests.support.stocking import REPORT, make_story, stock, stock_run

DAY = date(2020, 3, 10)


@pytest.fixture
def stocked(database):
    stock(
        database,
        make_story("泊位改造完成", REPORT, id="1", published=f"{DAY}T08:00:00", source="甲报"),
        make_story("泊位完成改造", REPORT, id="2", published=f"{DAY}T09:30:00", site="b.example"),
        make_story("天气", "晴。", id="3", published=str(DAY)),
        make_story("旧泊位", "拆除。", id="4", published=str(DAY - timedelta(days=2))),
    )
    topics.set_topic(database, "港口", "泊位")


def test_today_leads_to_an_event_and_its_timeline(stocked, page):
    shown = page("/today")
    assert "2020-03-10 to 2020-03-10" in text(shown, ".notice")
    assert texts(shown, ".events .heading a") == ["港口", "2 stories →", "All stories", "3 stories →"]
    assert texts(shown.css(".events")[0], "li .facts span") == [
        "2 sites · 2 stories",
        "first: a.example (甲报)",
    ]
    event = page(shown.css(".events .headline").attrib["href"])
    assert texts(event, ".timeline b") == ["a.example", "b.example"]
    assert "Credited: 甲报" in text(event, ".timeline")
    assert "90 min later" in text(event, ".timeline")
    assert len(page(address(shown, "港口")).css(".events li")) == 1
    assert len(page("/events", topic="港口", since="3d").css(".events li")) == 2


def test_what_is_new_lasts_through_a_reload_but_not_to_the_next_visit(stocked, database, page, monkeypatch):
    assert "Nothing new" in text(page("/today"), "#new")
    stock(database, make_story("新泊位"), make_story("新天气"))
    for _ in range(2):
        assert texts(page("/today"), "#new .tag") == ["2 new stories", "港口 1"]
    assert texts(page(address(page("/today"), "港口 1")), ".hit h2") == ["新泊位"]
    later = time.time() + 3600
    monkeypatch.setattr(today.time, "time", lambda: later)
    stock(database, make_story("更新的"))
    shown = page("/today")
    assert texts(shown, "#new li a") == ["更新的"]
    assert "Nothing new" in text(page(address(shown, "Seen them")), "#new")


def test_trends_compare_shares_and_leave_a_gap_for_an_empty_day(stocked, page):
    shown = page("/trends", q=["泊位", "晴"])
    assert texts(shown, "tbody tr") == [
        "2020-03-10 3 2 (66.7%) 1 (33.3%)",
        "2020-03-09 0 – –",
        "2020-03-08 1 1 (100.0%) 0",
    ]
    assert (len(shown.css(".lines circle")), len(shown.css(".lines g line"))) == (4, 0)
    assert text(page(address(shown, "2")), "h1") == "2 stories match"
    assert texts(page("/trends", by="month", topic="港口"), "tbody tr") == ["2020-03-08 – 03-10 4 3 (75.0%)"]


@pytest.mark.parametrize(
    ("peak", "whole", "top"),
    [(0, True, 2), (7, True, 8), (130, True, 160), (25, True, 30), (0.11, False, 0.12)],
)
def test_a_line_chart_has_round_levels_above_its_peak(peak, whole, top):
    assert max(line_chart([[0, None, peak]], whole=whole).levels) == pytest.approx(top)


def test_the_digest_is_read_and_downloaded_in_the_readers_language(stocked, client, page):
    shown = page("/digest", topic="港口", lang="zh")
    assert "青澜港的三号泊位" in text(shown) and "天气" not in text(shown)
    for kind in ("html", "md"):
        with client.get(address(shown, f".{kind}")) as response:
            assert text(shown, "h1") in response.text and "青澜港的三号泊位" in response.text


SCREENS = [
    "/today",
    "/today/new",
    "/events",
    "/trends",
    "/digest",
    "/topics",
    "/sources",
    "/alerts",
    "/start",
]


@pytest.mark.parametrize("filled", [False, True])
def test_every_screen_answers_odd_requests(request, client, filled):
    if filled:
        request.getfixturevalue("stocked")
    odd = "q=%00&topic=%00&name=%00&site=%00&page=99999999999999999999&after=99999999999999999999&seen=-1"
    statuses = {f"{screen}{arguments}": 200 for screen in SCREENS for arguments in ("", "?lang=zh")}
    statuses |= {"/event/e99999999999999999999": 404, "/event/%00": 404, "/site?name=%00": 404, "/topic": 400}
    statuses |= {"/trends?q=a&since=1000": 400, "/trends?q=a&until=1000": 200, "/trends?q=a&since=9999": 200}
    statuses |= {"/trends?q=(": 400, "/today?since=x": 400, "/digest.exe": 404}
    assert {path: client.get(path).status_code for path in statuses} == statuses
    assert {client.get(f"{screen}?{odd}").status_code for screen in SCREENS} <= {200, 400}


def test_no_screen_keeps_a_word_of_the_other_language(stocked, database, page):
    run = stock_run(database, [("a.example", outcome, Reason.TIMED_OUT, 1) for outcome in Fate])
    add_channel(database, "1", "feishu", "http://127.0.0.1:9/")
    screens = [*SCREENS, "/", "/story/1", "/topic?name=港口", "/site?name=a.example", "/runs", f"/runs/{run}"]
    words = "//main//text() | //@aria-label | //@title | //@placeholder | //@data-label"
    shown = {
        language: {w.strip() for s in screens for w in page(s, language=language).xpath(words).getall()}
        for language in ("zh", "en")
    }
    chinese = {
        english: Translator("zh").t(english) for english in find_messages()[0] if isinstance(english, str)
    }
    chinese = {english: translated for english, translated in chinese.items() if english != translated}
    assert len(shown["en"] & set(chinese)) > 80
    assert (shown["zh"] & set(chinese), shown["en"] & set(chinese.values())) == (set(), set())


def test_of_many_topics_the_quietest_have_their_events_a_click_away(stocked, database, client, page):
    for name in "abcdefgh":
        topics.set_topic(database, name, "泊位")
    topics.set_topic(database, "天", "晴")
    last = page("/today").css(".events")[-2]
    assert (texts(last, "a"), texts(page(address(last, "天")), ".events .headline")) == (
        ["天", "1 story →"],
        ["天气"],
    )
    digest = page("/digest")
    assert "天气" in text(page(digest.css("#further a")[-1].attrib["href"]), ".digest")
    with client.get(address(digest, ".md")) as response:
        assert response.text.count("青澜港的三号泊位") == 9
