from contextlib import closing

from tests.support.screens import text, texts
from tests.support.services import KEY, SECRET, Robot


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
