"""Which stories are told, and how often."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import func, select

from newsspider.alerts import delivery
from newsspider.alerts.composer import compose_messages
from newsspider.errors import BadInput
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.schema import alert_messages, alert_outbox
from newsspider.library.analysis.topics import remove_topic, set_topic
from newsspider.library.database import Database
from tests.support.stocking import REPORT, make_story

DAY = 86_400


def copy(site, day):
    now = datetime.now(UTC).isoformat()
    return make_story("泊位改造完成", REPORT, site=site, published=f"2026-12-{day}T08:00:00", fetched_at=now)


def rows(desk, table):
    return desk.read(lambda connection: connection.scalar(select(func.count()).select_from(table)))


def test_stories_found_within_a_minute_share_a_message(any_desk):
    robot = any_desk.robot()
    any_desk.find(make_story("一", published="2026-12-25T09:30:00", source="甲报"))
    any_desk.wait(59)
    any_desk.find(make_story("二"))
    assert robot.taken == []
    any_desk.wait(2)
    any_desk.wait(600)
    [body] = robot.taken
    assert (sorted(body), body["kind"]) == (["id", "kind", "stories", "text"], "stories")
    assert [story["title"] for story in body["stories"]] == ["一", "二"]
    first = f"newsspider · 2 new stories\n\n• 一\n2026-12-25 09:30 · 甲报\n{body['stories'][0]['url']}\n\n"
    assert body["text"].startswith(first)
    [record] = any_desk.read(messages.history)
    assert (record.id, record.count, record.sent_at is None) == (body["id"], 2, False)


def test_a_topics_channel_gets_its_new_stories_only(any_desk):
    with pytest.raises(BadInput, match="no topic is called 芯片"):
        any_desk.robot(topic="芯片")
    any_desk.find(make_story("芯片旧闻"))
    set_topic(any_desk.database, "芯片", "芯片")
    chips, everything = any_desk.robot(topic="芯片"), any_desk.robot(name="all")
    daily = any_desk.robot(name="daily", daily="08:00")
    any_desk.find(make_story("芯片存档"), announce=False)
    any_desk.find(make_story("芯片新厂"), make_story("港口扩建"))
    set_topic(any_desk.database, "芯片", "芯片, 港口")
    any_desk.find()
    any_desk.wait()
    assert [[story["title"] for story in robot.stories] for robot in (chips, everything, daily)] == [
        ["芯片新厂"],
        ["芯片新厂", "港口扩建"],
        [],
    ]
    remove_topic(any_desk.database, "芯片")
    assert any_desk.failing() == {"webhook": "its topic 芯片 was removed"}


def test_a_story_is_told_once_however_late_its_reprints_come(any_desk):
    robot = any_desk.robot()
    any_desk.find(copy("b.example", 21), copy("a.example", 20))
    any_desk.wait()
    [story] = robot.stories
    assert (story["site"], [reprint["site"] for reprint in story["reprints"]]) == ("a.example", ["b.example"])
    assert "1 reprint: b.example" in robot.texts[0]

    any_desk.find(copy("c.example", 19))
    any_desk.wait(8 * DAY)
    any_desk.find(make_story("别的"))
    any_desk.wait(8 * DAY)
    assert rows(any_desk, alert_outbox) == 1  # The others are forgotten.
    any_desk.find(copy("d.example", 29))
    any_desk.wait()
    assert [story["title"] for story in robot.stories] == ["泊位改造完成", "别的"]


def test_stories_that_waited_through_a_long_outage_are_still_told(desk):
    robot = desk.robot()
    desk.find(copy("a.example", 20))
    desk.now += 30 * DAY
    desk.wait()
    assert len(robot.stories) == 1


def test_a_kill_after_sending_repeats_the_same_message(any_desk, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    robot = any_desk.robot()
    any_desk.find(make_story("一"))
    with monkeypatch.context() as patched:
        patched.setattr(messages, "note_sent", die)
        patched.setattr(delivery, "_unnoted", set())  # It dies with the process.
        with pytest.raises(KeyboardInterrupt):
            any_desk.wait()
    any_desk.find(make_story("二"))
    any_desk.wait()
    first, repeat, later = robot.taken
    assert first == repeat
    assert later["id"] != first["id"]


def test_while_one_machine_sends_another_does_not(any_desk, storage, database_url):
    robot, others = any_desk.robot(), []
    other = Database(storage.folder, database_url)
    [channel] = any_desk.read(channels.all_channels)
    robot.before = lambda body: others.append(delivery.send_next(other, channel, any_desk.timing))
    any_desk.find(make_story("一"))
    any_desk.wait()
    other.close()
    assert (others, len(robot.taken)) == ([False], 1)


def test_history_is_bounded_and_goes_with_its_channel(any_desk, monkeypatch):
    monkeypatch.setattr(messages, "_KEPT_A_CHANNEL", 2)
    any_desk.robot()
    for number in range(4):
        any_desk.find(make_story(str(number)))
        any_desk.wait()
    assert rows(any_desk, alert_messages) == 2
    with any_desk.database.writing() as connection:
        channels.remove(connection, "webhook")
    any_desk.find(make_story("后"))
    compose_messages(any_desk.database, any_desk.timing)
    assert (rows(any_desk, alert_messages), rows(any_desk, alert_outbox)) == (0, 0)


def test_a_clock_that_is_set_back_stops_nothing(desk):
    robot = desk.robot("wecom")
    robot.before = lambda body: (503, None, {})
    desk.find(make_story("一"))
    desk.wait()
    desk.find(make_story("二"))
    robot.before = lambda body: None
    desk.now -= 8 * 3600
    desk.wait(1)
    assert len(robot.taken) == 2
