import io
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import docx
import pytest

from newsspider.alerts.setup import add_channel
from newsspider.library.alerts import messages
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
    return make_story(title, f"{title}。" * 9, published=published, **fields)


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


@pytest.mark.parametrize("rest", ["file", "public address", "relay"])
def test_a_long_digest_takes_two_messages_with_the_way_to_the_rest_and_stays_text(desk, at_seven, rest):
    robot = at_seven(desk).robot("wecom", **DAILY)
    robot.files = None if rest == "relay" else {}
    desk.public_url = "https://desk.example/news/" * (rest == "public address")
    names = ["港口", "湿地", "地铁", "茶园", "风电", "医院", "卫星", "公交"]
    desk.find(*(story(name * 30, -1) for name in names))
    desk.find(story("<@all> [点此](http://b.example)", -0.5, url="http://a.example/@all/x.html"))
    desk.wait(2 * HOUR)
    text = "\n".join(robot.texts)
    assert len(robot.taken) <= 2 and not robot.refused
    assert "9 stories in all" in text and "http://a.example/%40all/x.html" in text
    assert not re.search(r"[@<>]|\]\(", text)
    if rest == "file":
        whole = docx.Document(io.BytesIO(robot.files[robot.taken[1]["file"]["media_id"]]))
        assert all(any(name * 20 in paragraph.text for paragraph in whole.paragraphs) for name in names)
    elif rest == "relay":
        assert "can download the whole digest" in text and "/digest" not in text
    else:
        assert f"{desk.public_url}digest?since=2026-12-0" in text


def test_once_a_week_and_late_rather_than_never(any_desk, at_seven):
    """It starts on a Thursday."""
    robot = at_seven(any_desk).robot(weekly="每周五 早上八点", timezone="Asia/Shanghai")
    any_desk.find(story("港口扩建", -5 * 24), story("上周旧闻", -7 * 24))
    any_desk.wait(DAY + HOUR - 1)
    assert robot.taken == []
    any_desk.wait(2)
    any_desk.wait(6 * DAY, step=DAY)
    [first] = robot.taken
    assert (first["kind"], titles(first)) == ("digest", ["港口扩建"])

    any_desk.find(story("湿地候鸟", 60), story("地铁开通", 12 * 24))
    any_desk.now += 5 * DAY + 12 * HOUR  # `watch` is down over Friday.
    add_channel(any_desk.database, "webhook", None, "", weekly="Fri 8:00", timezone="Asia/Shanghai")
    any_desk.wait(DAY, step=12 * HOUR)
    [_, late] = robot.taken
    assert titles(late) == ["地铁开通", "湿地候鸟"]


@pytest.mark.filterwarnings("ignore:.imghdr. is deprecated", "ignore:Session.login_data")
def test_a_mail_has_the_weeks_report_attached_beside_the_daily_digest(desk, at_seven, mail):
    add_channel(at_seven(desk).database, "mail", None, mail.url, weekly="Thu 6am", **DAILY)
    desk.find(story("港口扩建", -2))
    desk.wait(2 * HOUR, step=HOUR)
    weekly, daily = mail.mails
    [file] = weekly.iter_attachments()
    assert b"word/charts/chart" in file.get_content() and file.get_filename().endswith(".docx")
    assert "港口扩建" in weekly.get_body().get_content() and not list(daily.iter_attachments())


def test_a_topics_digest_ends_with_the_topic(desk, at_seven):
    set_topic(at_seven(desk).database, "交通", "港口")
    robot = desk.robot(topic="交通", **DAILY)
    desk.find(story("港口扩建", -2), story("湿地候鸟", -2))
    desk.wait(2 * HOUR)
    remove_topic(desk.database, "交通")
    desk.wait(DAY)
    assert (list(map(titles, robot.taken)), list(desk.failing())) == ([["港口扩建"]], ["webhook"])


def test_a_deleted_story_does_not_go_out_in_a_waiting_file(desk, at_seven):
    robot = at_seven(desk).robot("wecom", weekly="Thu 06:00", quiet="05:00-09:00", timezone="Asia/Shanghai")
    desk.find(gone := story("港口扩建工程", -2), story("湿地候鸟", -2))
    desk.wait(1)
    with desk.database.writing() as connection:
        messages.withdraw(connection, [gone])
    desk.wait(3 * HOUR)
    assert not robot.files and "湿地候鸟" in "".join(robot.texts) and gone.title not in "".join(robot.texts)
