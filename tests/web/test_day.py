"""An analyst's day in Chromium, from no library at all, with the real `watch`."""

import json
import re
from contextlib import closing
from datetime import date

import pytest

from tests.support import pages
from tests.support.processes import wait_until
from tests.support.screens import DESK, PHONE, Analyst, chromium, watched_tab, watching
from tests.support.services import KEY, Robot
from tests.support.site import Reply

RECALL = [
    "青澜汽车今天宣布召回三万辆电动轿车，原因是电池管理芯片可能过热，极端情况下会导致车辆起火。",
    "青澜汽车表示，将为召回的电动轿车免费更换电池管理芯片，车主可以联系当地经销商预约。",
    "市场监管部门称，此前已收到十七起电池过热的投诉，将持续跟踪青澜汽车此次召回的进展。",
]
RETOLD = [
    "因电池管理芯片存在过热隐患，青澜汽车决定召回电动轿车，涉及车辆约三万辆，均为去年生产。",
    "据经销商介绍，青澜汽车召回的电动轿车可免费更换芯片，维修大约需要两个小时，下周开始预约。",
    "有车主反映充电时电池过热。市场监管部门已介入，要求青澜汽车每月报告召回和更换的进展。",
]
FIRST, SECOND = "青澜汽车召回三万辆电动轿车", "电池芯片过热 青澜汽车召回电动轿车"
FALSE_HIT, LATER = "球队召回两名老将备战决赛", "海风电器召回一批电热水壶"


class Portal:
    def __init__(self, site):
        self.site, self.listed = site, []
        for number in range(1, 5):
            self.publish(pages.headline(number))
        self.publish(FIRST, RECALL)
        self.publish(SECOND, RETOLD)
        self.publish(FALSE_HIT)

    def publish(self, title, text=None):
        number = len(self.listed) + 1
        self.site[pages.path_of(number)] = pages.story(number, title=title, text=text, day=str(date.today()))
        self.listed.insert(0, (pages.path_of(number), title))
        self.site["/"] = pages.listing(*self.listed)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("language", "viewport", "database_url"),
    [("zh", DESK, "postgresql"), ("en", PHONE, "sqlite")],
    ids=["zh-desk-postgresql", "en-phone"],
    indirect=["database_url"],
)
def test_an_analysts_day(browser, make_site, any_collector, language, viewport):
    portal, blocking = Portal(make_site()), make_site("127.0.0.2")
    blocking.otherwise = lambda asked: Reply("", 404 if asked.path == "/robots.txt" else 403)
    with (
        closing(Robot("dingtalk")) as robot,
        watching(any_collector) as reader,
        watched_tab(browser, reader, locale=language, viewport=viewport) as tab,
    ):
        analyst = Analyst(tab, language)
        tab.goto("/")
        set_up(analyst, portal, robot)
        read_today(analyst, portal, robot)
        strike_a_false_hit(analyst)
        star_and_export(analyst)
        edit_the_topic(analyst)
        compare_trends(analyst)
        hand_in_the_digest(analyst)
        look_after_sources(analyst, blocking)
        drop_the_alert(analyst)


def set_up(she, portal, robot):
    tab, t = she.tab, she.t
    tab.locator("[name=url]").press_sequentially("新华")
    tab.locator("#suggestions button").first.wait_for()
    for key in ("ArrowDown", "Enter"):
        tab.keyboard.press(key)
    assert tab.input_value("[name=url]") == "新华网\n"
    tab.fill("[name=url]", portal.site.url)
    she.follow(she.button("Add sources"))
    she.sees(she.tn("{n:,} story so far", "{n:,} stories so far", 7))

    tab.fill("#step-topics [name=name]", "召回")
    tab.fill("[name=query]", "召回")
    she.follow(she.button("Add the topic"))

    tab.fill("#step-alerts [name=name]", "值班群")
    tab.get_by_label(t("Send to")).select_option("dingtalk")
    tab.check("[name=topics][value=召回]")
    tab.fill("[name=secret]", robot.secret)
    tab.fill("#step-alerts [name=url]", "a robot")
    she.button("Add the alert").click()
    she.sees(t("the address must be a whole http or https URL"))
    assert tab.input_value("[name=secret]") == robot.secret
    tab.fill("#step-alerts [name=url]", robot.url)
    she.follow(she.button("Add the alert"))
    she.follow(she.button("Send a test"))
    she.sees(t("{name} took the test message.", name="值班群"))
    assert t("The alert {name} works.", name="值班群") in robot.texts[-1]
    assert tab.locator(".step.done").count() == 3


def read_today(she, portal, robot):
    she.follow(she.link(she.t("Go to Today")))
    she.sees(she.t("Nothing new."))
    portal.publish(LATER)
    wait_until(lambda: any(LATER in text for text in robot.texts))
    she.go("Today")
    she.sees(LATER, "#new")
    she.sees(she.tn("{n:,} new story", "{n:,} new stories", 1), "#new")
    she.follow(she.tab.locator(".events").first.locator(".headline"))
    assert sorted(she.tab.locator(".timeline li > a").all_inner_texts()) == sorted([FIRST, SECOND])


def strike_a_false_hit(she):
    she.go("Topics")
    she.follow(she.link(she.tn("{n:,} story", "{n:,} stories", 4)))
    false_hit = she.tab.locator(".hit", has_text=FALSE_HIT)
    wrong = false_hit.get_by_role("button", name=she.t("Does not fit {name}", name="召回"))
    wrong.click()
    false_hit.wait_for(state="detached")
    # The second half of a double click, on the row that has moved up.
    she.tab.locator(".hit .marking .no").last.dispatch_event("click", {"detail": 2})
    she.button("Undo", "#notes").click()
    wrong.press("Enter")
    false_hit.wait_for(state="detached")
    she.tab.reload()
    assert she.headlines() == sorted([FIRST, SECOND, LATER])


def star_and_export(she):
    she.tab.locator(".hit", has_text=LATER).locator("h2 a").click()
    she.button("Star").dblclick()
    she.tab.locator(".star[aria-pressed=true]").wait_for()
    she.tab.go_back()
    she.tab.locator(".hit .star[aria-pressed=true]").wait_for()
    she.go("Stories")
    if she.tab.locator(".filters").is_visible():
        she.tab.click(".filters summary")
    she.tab.get_by_label(she.t("Starred only")).check()
    she.follow(she.button("Apply"))
    she.tab.click(".menu summary")
    assert [json.loads(line)["title"] for line in she.downloads(".jsonl").splitlines()] == [LATER]


def edit_the_topic(she):
    she.go("Topics")
    she.follow(she.link(she.t("Edit")))
    she.tab.fill("[name=query]", "(召回 芯片")
    she.follow(she.button("Preview"))
    she.sees(she.t("this bracket is never closed"))
    assert she.tab.input_value("[name=query]") == "(召回 芯片"
    she.tab.fill("[name=query]", "召回 芯片")
    she.follow(she.button("Preview"))
    she.sees(she.t("Would lose {n:,}", n=1), "#preview")
    she.sees(LATER, "#preview")
    she.follow(she.button("Save"))
    she.sees(she.tn("{n:,} story", "{n:,} stories", 2), ".tools")


def compare_trends(she):
    she.go("Trends")
    she.tab.get_by_label(she.t("Query {n}", n=1)).fill("决赛")
    she.follow(she.button("Compare"))
    assert she.tab.locator(".lines g").count() == 2
    she.tab.get_by_text(she.t("The numbers")).click()
    assert re.findall(r"[\d.]+%", she.tab.locator("tbody tr").first.inner_text()) == ["25.0%", "12.5%"]


def hand_in_the_digest(she):
    she.go("Digest")
    she.sees("青澜汽车召回", "main")
    assert "青澜汽车召回" in she.downloads(".md").decode()
    assert she.downloads(".docx").startswith(b"PK")


def look_after_sources(she, blocking):
    tab, t = she.tab, she.t
    she.go("Sources")
    listed = f"名称,网址\n邻市网,{blocking.url}/\n".encode("gbk")
    tab.set_input_files("[name=file]", {"name": "网站.csv", "mimeType": "text/csv", "buffer": listed})
    she.follow(she.button("Add sources"))
    she.sees(t("blocks us"), "#rows")
    she.go("Today")
    she.follow(tab.locator(".trouble a.headline"))
    she.sees(t("What to try"))
    she.sees("HTTP 403")
    she.button("Pause").click()
    she.button("Resume").wait_for()
    tab.click(".confirm summary")
    she.follow(she.button("Yes, remove it"))
    assert tab.locator("tbody tr").count() == 1
    she.follow(tab.locator("tbody a.headline"))
    she.sees(f"{date.today():%Y-%m} 8", ".months")


def drop_the_alert(she):
    she.go("Alerts")
    she.sees(she.t("sent"), "#history tbody")
    assert KEY not in she.tab.content()
    she.tab.click(".confirm summary")
    she.follow(she.button("Yes, remove it"))
    assert not she.tab.locator("#channels").count()
