from newsspider.alerts.health_news import tell_health_changes
from newsspider.alerts.setup import add_channel
from newsspider.library.sites import health
from newsspider.text.reasons import Reason


def test_each_change_is_told_once_to_each_address(any_desk, monkeypatch):
    def note(name, reason=""):
        with any_desk.database.writing() as connection:
            health.NoteBoard(name, "http://a.example/@all", reason).apply(connection)
        any_desk.now += any_desk.timing.gathering
        tell_health_changes(any_desk.database, any_desk.timing)
        any_desk.wait()

    monkeypatch.setattr(health, "clock", lambda _: any_desk.now)
    note("ailing before", Reason.TIMED_OUT)
    robot, daily = any_desk.robot(language="zh"), any_desk.robot(name="daily", daily="00:00")
    add_channel(any_desk.database, "same address", "webhook", robot.url, secret=robot.secret)
    for reason in ("", Reason.TIMED_OUT, Reason.CAPTCHA, "", ""):
        note("甲网 热榜", reason)
    down, up = robot.texts
    assert "甲网 热榜 出现异常：超时" in down
    assert down.endswith("http://a.example/%40all")
    assert up.endswith("甲网 热榜 已恢复采集")
    assert {body["kind"] for body in robot.taken} == {"health"}
    assert "health" not in {body["kind"] for body in daily.taken}
