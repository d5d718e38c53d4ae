"""Quotations, spread, changes, quiet hours and refusals, on a clock that the test moves."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from newsspider.alerts.setup import add_channel
from newsspider.library.alerts import channels, messages
from newsspider.library.analysis import decisions
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.analysis.topics import set_topic
from newsspider.library.stories.story_writer import Draft, MarkGone, store
from newsspider.text.differences import compare
from tests.support.newsroom import RECALL
from tests.support.stocking import REPORT, make_story

HOUR = 3600


def stamp(instant):
    return datetime.fromtimestamp(instant, UTC).isoformat(timespec="seconds")


def copy(desk, site, title="泊位改造完成", **fields):
    times = {"published": stamp(desk.now), "fetched_at": stamp(desk.now)}
    return make_story(title, REPORT, site=f"{site}.example", **times | fields)


def edit(desk, story, is_edit=True, **fields):
    store(desk.database, [Draft(replace(story, **fields), is_edit=is_edit)])
    catch_up(desk.database)


def take_down(desk, story, when):
    with desk.database.writing() as connection:
        MarkGone(story.id, when).apply(connection)
    catch_up(desk.database)


def test_a_message_quotes_the_sentence_that_matched_any_of_its_topics(desk):
    for name, query in (("负面", "青澜汽车 NEAR/5 @风险"), ("港口", "泊位"), ("别的", "发布")):
        set_topic(desk.database, name, query)
    robot = desk.robot(topic=["负面", "港口"])
    text = "青澜汽车发布了新车，订单已排到明年春天。\n另据通报，青澜汽车将召回三万辆车。车主可免费维修。"
    desk.find(
        make_story("新车", text), make_story("泊位", "今天投入使用。效果很好。"), make_story("发布", "无关")
    )
    desk.wait()
    assert [story["quote"] for story in robot.stories] == [
        "另据通报，青澜汽车将召回三万辆车。",
        "今天投入使用。",
    ]
    assert "\n“另据通报，青澜汽车将召回三万辆车。”\n" in robot.texts[0]


def test_a_spread_is_told_once_and_again_when_it_doubles(any_desk):
    desk = any_desk
    for name in ("泊位", "芯片"):
        set_topic(desk.database, name, f"title:{name}")
    robot, other = (
        desk.robot(name=t, topic=t, tell="spread", sites=3, within="30m") for t in ("泊位", "芯片")
    )
    told = []
    for site, fields in zip(
        "aabcdef", [{}, {"id": "twin"}, {"source": "甲报"}, *[{"title": "港口扩建"}] * 4], strict=True
    ):
        desk.find(copy(desk, site, **fields))
        desk.wait(1)
        told.append(len(robot.taken))
        desk.wait(300)
    assert (told, other.taken) == ([0, 0, 0, 1, 1, 1, 2], [])
    first = robot.taken[0]
    assert (first["kind"], len(first["stories"])) == ("spread", 4)
    for line in (
        "3 sites: a.example, b.example, c.example",
        "First: a.example",
        "甲报 ×1",
        "港口扩建 (c.example)",
    ):
        assert line in first["text"]


def test_a_split_or_a_merge_neither_repeats_a_spread_nor_hides_one(desk):
    robot = desk.robot(tell="spread", sites=3, within="30m")

    def told_after(*stories):
        desk.find(*stories)
        desk.wait(1)
        return len(robot.taken)

    copies = [copy(desk, site) for site in "abcde"]
    assert [told_after(story) for story in copies[:4]] == [0, 0, 1, 1]
    parted = decisions.split(desk.database, [copies[2].id, copies[3].id])
    decisions.merge(desk.database, [parted.id, "e1"])
    decisions.split(desk.database, [copies[2].id])
    assert told_after(copies[4]) == 1
    recall = [replace(copy(desk, f"r{n}", title), text=text) for n, (title, text) in enumerate(RECALL[:3])]
    assert told_after(recall[0]) == 1
    decisions.split(desk.database, [recall[0].id, *(story.id for story in copies)])
    assert told_after(copy(desk, "f")) == 2  # Its sites have doubled.
    decisions.split(desk.database, [recall[0].id])
    assert [told_after(story) for story in recall[1:]] == [2, 3]


def test_only_sites_within_the_time_make_a_spread_and_only_a_new_story_tells_it(desk):
    desk.find(*(copy(desk, site) for site in "abc"), announce=False)
    robot = desk.robot(tell="spread", within="30m")
    for site in "def":
        desk.wait(HOUR)
        desk.find(copy(desk, site))
    desk.wait(60)
    assert robot.taken == []
    desk.find(copy(desk, "g", published=stamp(desk.now)[:10]), copy(desk, "h", published=None))
    desk.wait(1)
    assert "8 sites" in robot.texts[0]


def test_an_edit_and_a_take_down_are_each_told_once(any_desk):
    desk = any_desk
    set_topic(desk.database, "青澜", "青澜港")
    robot, stories_only = desk.robot(topic="青澜", tell="changes"), desk.robot(name="all")
    one, two, three, other = *(copy(desk, site) for site in "abc"), make_story("别的", "无关。")
    desk.find(one, two, three, other)
    edit(desk, one, title="更正")
    edit(desk, one, title="更正", text=REPORT.replace("青澜港", "某港"))  # It no longer fits the topic.
    edit(desk, other, text="还是无关。")
    edit(desk, three, is_edit=False, text=REPORT + "\n读得更全了。")
    for story, when in ((two, desk.now), (two, desk.now + 1), (three, desk.now), (three, None)):
        take_down(desk, story, when)
    desk.wait(600, step=60)
    [body] = robot.taken
    assert (body["kind"], [story["id"] for story in body["stories"]]) == ("changes", [one.id, two.id])
    for line in (
        "The headline was: 泊位改造完成",
        "− 青澜港的三号泊位",
        "+ 某港的三号泊位",
        "Taken down · b.example",
    ):
        assert line in body["text"]
    assert "港务部门" not in body["text"]
    assert {body["kind"] for body in stories_only.taken} == {"stories"}


def test_quiet_hours_hold_everything_for_one_summary(any_desk):
    desk = any_desk
    desk.now += -desk.now % (24 * HOUR) + 21.5 * HOUR
    robot = desk.robot(tell="stories,spread,changes", quiet="22：00～7:00", timezone="UTC")
    desk.find(early := make_story("早", "原文。"))
    desk.wait(HOUR, step=600)
    desk.find(*(make_story(f"第{n}号") for n in range(210)), *(copy(desk, site) for site in "abc"))
    take_down(desk, early, desk.now)
    desk.wait(8 * HOUR, step=HOUR)
    assert (len(robot.taken), desk.failing()) == (1, {})
    desk.wait(HOUR, step=600)
    _, summary = robot.taken
    assert (summary["kind"], len(summary["stories"])) == ("summary", 3 + 211 + 1)
    assert all(
        line in summary["text"] for line in ("211 new stories", "3 sites", "Taken down", "• 第209号\nhttp")
    )


@pytest.mark.parametrize(("bad", "named"), [("第4号", "/bad.html"), ("/bad.html", "第4号"), ("bad", "第4号")])
def test_the_rest_of_a_batch_arrives_when_a_robot_refuses_one_story(desk, bad, named):
    robot, refusal = desk.robot("dingtalk"), (200, {"errcode": 430102, "errmsg": "不合适"}, {})
    robot.before = lambda body: refusal if bad in body["text"]["content"] else None
    desk.find(*(make_story(f"第{n}号", id="bad" if n == 4 else None) for n in range(9)))
    desk.wait()
    assert [sum(f"第{n}号" in text for text in robot.texts) for n in range(9) if n != 4] == [1] * 8
    assert [text for text in robot.texts if named in text and "430102" in text]
    errors = [str(record.error) for record in desk.read(messages.history) if record.error]
    assert (errors, desk.read(messages.standings)["dingtalk"].waiting) == (
        ["the robot refused “第4号” (430102)"],
        0,
    )


def test_a_refused_story_that_is_deleted_leaves_the_history(any_desk):
    robot, story = any_desk.robot("dingtalk"), make_story("坏词")
    robot.before = lambda body: (200, {"errcode": 430102}, {}) if "坏词" in body["text"]["content"] else None
    any_desk.find(story)
    any_desk.wait()
    assert "坏词" in repr(any_desk.read(messages.history))
    with any_desk.database.writing() as connection:
        messages.withdraw(connection, [story])
    assert "坏词" not in repr(any_desk.read(messages.history))


def test_a_refusal_with_an_unknown_code_holds_up_only_its_story(desk):
    robot = desk.robot("wecom")
    robot.before = lambda body: (200, {"errcode": 7}, {}) if "第2号" in body["text"]["content"] else None
    desk.find(*(make_story(f"第{n}号") for n in range(4)))
    desk.wait(400, step=10)
    assert [sum(f"第{n}号" in text for text in robot.texts) for n in range(4)] == [1, 1, 0, 1]


def test_dingtalks_throttle_is_waited_out(desk):
    robot, tries = desk.robot("dingtalk"), []
    robot.before = lambda body: tries.append(body) or (200, {"errcode": 410100}, {})
    desk.find(make_story("一"))
    desk.wait(640, step=20)
    assert len(tries) == 1


def test_health_goes_to_those_who_ask_or_else_to_all_that_get_stories(desk):
    def listeners():
        return sorted(channel.name for channel in desk.read(channels.health_listeners))

    robots = {tell: desk.robot(name=tell, tell=tell) for tell in ("stories", "changes", "stories,spread")}
    assert listeners() == ["stories", "stories,spread"]
    add_channel(desk.database, "changes", None, "", tell="changes,health")
    assert listeners() == ["changes"]
    assert desk.read(channels.find, "changes").url == robots["changes"].url


def test_a_comparison_holds_both_versions_whole():
    rng = random.Random(4)
    for _ in range(200):
        before = [
            "".join(rng.choices("甲乙丙丁 ab1.，", k=rng.randint(1, 30))) for _ in range(rng.randint(1, 4))
        ]
        after = [
            line[: rng.randint(1, 30)] + rng.choice(["", "戊"]) + line[9:]
            for line in before[rng.randrange(2) :]
        ]
        parts = [part for line in compare(before, after) for part in line]
        for lines, other in ((before, "added"), (after, "removed")):
            assert "".join(words for kind, words in parts if kind != other).replace("\n", "") == "".join(
                lines
            )
    changed = [("same", "事故造成"), ("removed", "13"), ("added", "15"), ("same", "人受伤。")]
    assert list(compare(["事故造成13人受伤。"], ["事故造成15人受伤。"])) == [changed]
