from contextlib import closing
from datetime import UTC, datetime, timedelta

from newsspider.library.alerts import channels
from newsspider.library.analysis.topics import set_topic
from tests.support.screens import address, text, texts
from tests.support.services import KEY, SECRET, Robot
from tests.support.stocking import REPORT, make_story, stock


def test_what_was_sent_and_what_failed_without_a_secret(page, submit):
    with closing(Robot("dingtalk")) as robot:
        typed = {"name": "群", "kind": "dingtalk", "url": robot.url, "secret": SECRET}
        refused = submit(page("/alerts").css("#add form"), status=400, daily="25:00", **typed)
        assert "not a time of day" in text(refused, ".problem")
        added = submit(refused.css("#add form"), url=robot.url, secret=SECRET, daily="")
        sent = submit(added.css("#channels form")[0])
        robot.secret = "another"
        failed = submit(sent.css("#channels form")[0])
    assert len(robot.taken) == 1
    assert "security check failed" in text(failed, ".note.failed")
    assert texts(failed, "#history .state") == ["failed", "sent"]
    chinese = page("/alerts", lang="zh")
    assert "安全校验" in text(chinese, "#history .cause")
    for shown in (refused, added, sent, failed, chinese, page("/start")):
        assert KEY not in shown.get() and SECRET not in shown.get()


def test_a_name_is_not_taken_over_by_accident(page, submit):
    typed = {"name": "群", "url": "http://127.0.0.1:9/"}
    added = submit(page("/alerts").css("#add form"), **typed)
    assert "already an alert" in text(submit(added.css("#add form"), status=400, **typed), ".problem")
    assert not submit(added.css(".confirm form")).css("#channels")


def test_an_alert_is_previewed_and_changed_without_typing_its_address_again(page, submit, database):
    now = datetime.now(UTC)

    def copy(site, hours):
        at = (now - timedelta(hours=hours)).isoformat(timespec="seconds")
        return make_story("泊位改造完成", REPORT, site=site, published=at, fetched_at=at)

    old = make_story("旧泊位", "很久以前。", published="2020-01-01")
    stock(database, copy("a.example", 30), copy("b.example", 29.5), copy("c.example", 3), old)
    set_topic(database, "港口", "岸桥, 旧泊位")
    added = submit(
        page("/alerts").css("#add form"), name="群", url=f"http://127.0.0.1:9/{KEY}", secret=SECRET
    )
    form = page(address(added, "Edit")).css("#edit form")
    choices = {"topics": ["港口"], "tell": ["stories", "spread"], "sites": "2", "quiet_from": "22:00"}
    assert "two different times" in text(submit(form, status=400, **choices), ".problem")

    previewed = submit(form, "Preview the last week", **choices | {"quiet_from": ""})
    assert text(previewed, ".sample h3") == "It would have sent 2 messages in the last week."
    story, spread = texts(previewed, ".message")
    assert "新装的岸桥全部用电驱动" in story and "2 sites: a.example, b.example" in spread

    saved = submit(previewed.css("#edit form"), name="值班", quiet_from="22:00", quiet_to="07:00")
    assert "港口 new stories 2 sites within 60 min quiet 22:00-07:00" in text(saved, "#channels .facts")
    with database.reading() as connection:
        [channel] = channels.all_channels(connection)
    assert (channel.name, channel.url, channel.secret) == ("值班", f"http://127.0.0.1:9/{KEY}", SECRET)
    assert not any(KEY in shown.get() or SECRET in shown.get() for shown in (form, previewed, saved))


def test_a_weekly_digest_is_previewed_added_and_edited(page, submit, database):
    stock(
        database,
        make_story("泊位改造完成", REPORT, published=str(datetime.now(UTC).date() - timedelta(days=3))),
    )
    typed = {
        "name": "周报",
        "url": "http://127.0.0.1:9/",
        "tell": [],
        "weekday": "Fri",
        "weekly_time": "17:30",
    }
    previewed = submit(page("/alerts").css("#add form"), "Preview the last week", **typed)
    assert "sent 1 message" in text(previewed, ".sample h3") and "泊位改造完成" in text(previewed, ".message")
    added = submit(previewed.css("#add form"), url=typed["url"])
    saved = submit(page(address(added, "Edit")).css("#edit form"), weekday="Mon")
    assert "a weekly digest on Monday at 17:30" in text(saved, "#channels .facts")
