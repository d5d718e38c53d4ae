"""A real Scrapyd, in an environment that has the project's requirements but not the project."""

import json
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tests.support.processes import ROOT, environment, free_port, is_listening, wait_until


def environment_without_project(folder):
    """An installed newsspider would shadow the egg or wheel under test. Gives its Python."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/python*/site-packages")
    for entry in Path(site.getsitepackages()[0]).iterdir():
        is_project = "newsspider" in entry.name or (entry.suffix == ".pth" and str(ROOT) in entry.read_text())
        if not is_project:
            (packages / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


def copy_project(folder):
    """Building leaves files behind, so it happens in a copy."""
    shutil.copytree(ROOT / "newsspider", folder / "newsspider", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "setup.py", "scrapy.cfg", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


class Scrapyd:
    def __init__(self, folder, python=None):
        """Without a Python of its own it runs the installed project, which starts quicker than an egg."""
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        folder.mkdir()
        options = f"[scrapyd]\nhttp_port = {self.port}\npoll_interval = 0.1\n"
        installed = "" if python else "[settings]\nnewsspider = newsspider.settings\n"
        (folder / "scrapy.cfg").write_text(options + installed)
        with (folder / "daemon.log").open("w") as log:
            self._process = subprocess.Popen(
                [python or sys.executable, "-m", "scrapyd"],
                cwd=folder,
                env=environment(),
                stdout=log,
                stderr=log,
            )
        wait_until(lambda: is_listening(self.port))

    def deploy(self, project):
        (project / "scrapy.cfg").write_text(
            (ROOT / "scrapy.cfg").read_text().replace("http://localhost:6800/", self.url)
        )
        command = [Path(sys.executable).with_name("scrapyd-deploy")]
        result = subprocess.run(
            command, cwd=project, env=environment(), capture_output=True, text=True, check=False
        )
        assert '"status": "ok"' in result.stdout, result.stdout + result.stderr

    def schedule(self, **named):
        """Names in capitals are settings."""
        fields = [
            ("setting", f"{name}={value}") if name.isupper() else (name, value)
            for name, value in named.items()
        ]
        return self.call("schedule.json", [("spider", "news"), *fields])["jobid"]

    def call(self, endpoint, fields):
        return self._ask(endpoint, urlencode([("project", "newsspider"), *fields]).encode())

    def jobs(self, state):
        return self._ask("listjobs.json?project=newsspider")[state]

    def log_when_finished(self, job):
        wait_until(lambda: job in [entry["id"] for entry in self.jobs("finished")], 120)
        return (self.folder / "logs/newsspider/news" / f"{job}.log").read_text("utf-8")

    def stop(self):
        for job in self.jobs("running"):
            self.call("cancel.json", [("job", job["id"]), ("signal", "KILL")])
        self._process.terminate()
        self._process.wait()

    def _ask(self, endpoint, data=None):
        with build_opener(ProxyHandler({})).open(self.url + endpoint, data) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer
