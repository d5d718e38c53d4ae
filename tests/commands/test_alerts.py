import json
import subprocess
from contextlib import closing

from tests.support.commands import command
from tests.support.processes import scrapy, start_scrapy
from tests.support.services import KEY, SECRET, Robot


def test_alerts_from_first_to_last(tmp_path):
    shown = []

    def alerts(*words, status=0):
        run = scrapy if words[0] == "test" else command  # Sending may log, which only a process shows.
        done = run("alerts", *words, "--library", tmp_path / "new", "-L", "DEBUG")
        shown.append(done.stdout + done.stderr)
        assert done.returncode == status, shown[-1]
        return done.stdout

    with closing(Robot("dingtalk")) as robot:
        alerts("add", "值班", robot.url, "--kind", "dingtalk", status=2)
        assert not (tmp_path / "new").exists()
        alerts("add", "值班", "--kind", "dingtalk", "--url", robot.url, "--secret", "wrong")
        alerts("test", "值班", status=1)
        assert "310000" in shown[-1]

        hidden = ("--kind", "dingtalk", "--url", "-", "--secret", "-", "--daily", "8：05")
        typing = start_scrapy(
            "alerts", "add", "值班", *hidden, "--library", tmp_path / "new", stdin=subprocess.PIPE
        )
        assert typing.communicate(f"{robot.url}\n{SECRET}\n")[0].startswith("Changed")
        alerts("test", "值班")
        assert "值班" in robot.texts[0]

    listed = json.loads(alerts("list", "--json"))
    assert (listed["name"], listed["daily"], listed["last_sent_at"] is None) == ("值班", "08:05", False)
    assert [line.split()[-1] == "sent" for line in alerts("history").splitlines()[1:]] == [True, False]
    alerts("add", "值班", "--tell", "Spread", "--within", "90m", "--quiet", "22:00-7:00", "--timezone", "GB")
    alerts("add", "值班", "--quiet=", "--sites", "4")
    changed = {"tell": ["spread"], "sites": 4, "within": 5400, "timezone": "GB"}
    assert json.loads(alerts("list", "--json")) == listed | changed
    alerts("add", "别的", "--sites", "4", status=2)
    alerts("remove", "值班")
    assert alerts("list") == ""
    assert not any(secret in text for secret in (KEY, SECRET, "127.0.0.1") for text in shown)
