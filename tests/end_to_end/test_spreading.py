"""Spread, edits and take-downs under `watch`, with kills."""

import json
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

from newsspider.library.alerts.schema import alert_follow_ups, alert_messages
from newsspider.library.schema import stories, story_changes
from tests.support.pages import add_stories, headline, listing, path_of, story
from tests.support.processes import finish, wait_until
from tests.support.services import Robot
from tests.support.site import Reply
from tests.support.stocking import REPORT
from tests.support.watching import IN_SECONDS, alert, column, follow, patiently, wait_for_stories, watching

WIDE, NARROW, EDITED, PULLED = range(100, 104)
TEXTS = {
    WIDE: REPORT.splitlines(),
    NARROW: ["云岭天文台的观测人员昨夜记录到一颗新的彗星，它将在明年春天最接近太阳，届时肉眼可见。"] * 3,
    EDITED: ["临浦图书馆的古籍修复室向公众开放，三位修复师现场演示了补纸和装订，观众可以预约体验。"] * 3,
    PULLED: ["少年围棋联赛在体育馆落幕，来自十二所学校的棋手经过七轮较量，最终决出了各个组别的冠军。"] * 3,
}
TITLES = {
    WIDE: "青澜港三号泊位完成改造",
    NARROW: "天文台发现新彗星",
    EDITED: "古籍修复室开放",
    PULLED: "围棋联赛落幕",
}


def page(number, **changes):
    now = datetime.now(ZoneInfo("Asia/Shanghai"))
    made = story(number, **{"title": TITLES[number], "text": TEXTS[number]} | changes, day=f"{now:%Y-%m-%d}")
    return made.replace(" 09:30 ", f" {now:%H:%M} ")


class Outlet:
    def __init__(self, site, number):
        self.site, self.rows = site, [(path_of(number), headline(number))]
        add_stories(site, [number])
        site["/"] = lambda asked: listing(*self.rows)

    def publish(self, number):
        path = path_of(number)
        self.site[path] = page(number)
        self.rows.insert(0, (path, TITLES[number]))
        return self.site.url + path


def test_a_spread_an_edit_and_a_take_down_are_each_told_once_over_kills(any_collector, make_site):
    collector, outlets = any_collector, [Outlet(make_site(f"127.0.0.{n}"), n) for n in range(1, 7)]
    posted = []

    def messages(kind):
        """A message that a kill repeats is the same in every byte."""
        return [body for body in map(json.loads, dict.fromkeys(posted)) if body["kind"] == kind]

    def kill_when(condition):
        process = collector.start("crawl", "watch", NEWS_READERS=0, **IN_SECONDS)
        try:
            patiently(condition)
        finally:
            process.kill()
            finish(process)

    with closing(Robot("webhook")) as robot:
        robot.before = lambda body: posted.append(json.dumps(body))
        alert(collector, robot, tell="spread,changes", sites=3, within="30m", language="en")
        for outlet in outlets:
            follow(collector, f"{outlet.site.url}/", since="2026-01-01")
        kill_when(lambda: len(column(collector, stories.c.id)) == 6)
        two = [
            outlet.publish(number)
            for number, some in ((WIDE, outlets[:2]), (NARROW, outlets[4:]))
            for outlet in some
        ]
        altered = [outlets[0].publish(EDITED), outlets[1].publish(PULLED)]
        kill_when(lambda: set(column(collector, stories.c.url)) >= {*two, *altered})
        outlets[0].site[path_of(EDITED)] = page(EDITED, title="更正：古籍修复室下月开放")
        outlets[1].site[path_of(PULLED)] = Reply("<h1>Gone</h1>", 410)
        assert messages("spread") == []
        outlets[2].publish(WIDE)
        kill_when(lambda: messages("spread"))
        fourth = outlets[3].publish(WIDE)
        with watching(collector, NEWS_READERS=0):
            wait_for_stories(collector, [fourth])
            wait_until(lambda: sum(len(body["stories"]) for body in messages("changes")) >= 2, seconds=120)
            patiently(lambda: not column(collector, story_changes.c.number))
            patiently(lambda: all(column(collector, alert_follow_ups.c.sites)))
            patiently(lambda: not any(column(collector, alert_messages.c.waiting)))

    [spread] = messages("spread")
    assert "3 sites" in spread["text"] and {one["title"] for one in spread["stories"]} == {TITLES[WIDE]}
    assert sorted(one["url"] for body in messages("changes") for one in body["stories"]) == sorted(altered)
