import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from newsspider.library.analysis.topics import remove_topic, set_topic
from tests.support.stocking import make_story

HOUR, DAY = 3600, 86_400
DAILY = {"daily": "8:00", "timezone": "Asia/Shanghai"}
SEVEN = datetime(2026, 12, 3, 7, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.fixture
def at_seven(monkeypatch):
    def set_clock(desk):
        desk.now = SEVEN.timestamp()
        monkeypatch.setattr("newsspider.alerts.setup.time", lambda: desk.now)
        return desk

    return set_clock


def story(title, hours, **fields):
    published = (SEVEN + timedelta(hours=hours)).isoformat()
    return make_story(title, f"{title}，有关部门今天发布了这个消息。" * 3, published=published, **fields)


def titles(body):
    return sorted(story["title"] for story in body["stories"])


def test_once_a_day_at_its_hour_and_after_days_of_downtime(any_desk, at_seven):
    robot = at_seven(any_desk).robot(**DAILY)
    any_desk.find(story("港口扩建", -2), story("前天旧闻", -30))
    any_desk.wait(HOUR - 1)
    assert robot.taken == []
    any_desk.wait(2)
    any_desk.wait(23 * HOUR, step=4 * HOUR)
    [first] = robot.taken
    assert (first["kind"], titles(first)) == ("digest", ["港口扩建"])
    assert first["stories"][0]["url"] in first["text"]

    any_desk.find(story("湿地候鸟", 5), story("地铁开通", 60))
    any_desk.wait(2 * DAY + 10 * HOUR)
    any_desk.wait(HOUR)
    [_, late] = robot.taken
    assert titles(late) == ["地铁开通", "湿地候鸟"]


def test_one_start_with_the_clock_a_year_ahead_costs_no_digest(desk, at_seven):
    robot = at_seven(desk).robot(**DAILY)
    desk.wait(365 * DAY)
    desk.now = SEVEN.timestamp()
    desk.wait(1)
    robot.taken.clear()
    desk.find(story("港口扩建", -2))
    desk.wait(2 * DAY, step=4 * HOUR)
    assert list(map(titles, robot.taken)) == [["港口扩建"], []]


def test_a_long_digest_goes_in_parts_and_stays_text(desk, at_seven):
    robot = at_seven(desk).robot("wecom", **DAILY)
    names = ["港口", "湿地", "地铁", "茶园", "风电", "医院", "卫星", "公交"]
    desk.find(*(story(name * 20, -1) for name in names))
    desk.find(story("<@all> [点此](http://b.example)", -1, url="http://a.example/@all/x.html"))
    desk.wait(2 * HOUR)
    text = "\n".join(robot.texts)
    assert (len(robot.texts) > 1, robot.refused) == (True, [])
    assert all(name * 20 in text for name in names)
    assert "http://a.example/%40all/x.html" in text
    assert not re.search(r"[@<>]|\]\(", text)


def test_a_topics_digest_ends_with_the_topic(desk, at_seven):
    set_topic(at_seven(desk).database, "交通", "港口")
    robot = desk.robot(topic="交通", **DAILY)
    desk.find(story("港口扩建", -2), story("湿地候鸟", -2))
    desk.wait(2 * HOUR)
    remove_topic(desk.database, "交通")
    desk.wait(DAY)
    assert (list(map(titles, robot.taken)), list(desk.failing())) == ([["港口扩建"]], ["webhook"])
