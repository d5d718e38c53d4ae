import json
import re
import subprocess
import sys
from pkgutil import iter_modules

import pytest

from newsspider import cli, commands
from newsspider.library.storage import Storage
from tests.support.processes import ROOT, environment
from tests.support.stocking import make_story, stock

INTERRUPTED_AT_AN_IMPORT = """
import runpy, signal, sys
_, program, module, *sys.argv[1:] = sys.argv
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, what: event == "import" and what[0] == module and signal.raise_signal(2))
runpy.run_module(program, run_name="__main__")
"""


def test_a_terminal_without_chinese_gets_escapes(tmp_path):
    with Storage(tmp_path, create=True) as storage:
        stock(storage.database, make_story("芯片𠮷 chips", "出口增长。"))
    western = environment(PYTHONIOENCODING="cp1252", PYTHONUTF8="0")
    command = [sys.executable, "-m", "newsspider", "search", "chips", "--library", tmp_path]
    shown, data = (
        subprocess.check_output(command + flag, cwd=ROOT, env=western) for flag in ([], ["--json"])
    )
    assert shown.startswith(rb"\u82af\u7247")
    assert json.loads(data)["title"] == "芯片𠮷 chips"


@pytest.mark.parametrize(("program", "module"), [("newsspider", "twisted"), ("scrapy", "newsspider.errors")])
def test_ctrl_c_while_loading_shows_no_traceback(program, module):
    command = [sys.executable, "-c", INTERRUPTED_AT_AN_IMPORT, program, module, "search", "--help"]
    done = subprocess.run(command, cwd=ROOT, env=environment(), capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (-2, b"", b"")


def test_the_help_has_each_of_our_commands_before_scrapys(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["newsspider", "--help"])
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "")
    cli.main()
    ours, scrapys = capsys.readouterr().out.split("Scrapy's own")
    names = [module.name for module in iter_modules(commands.__path__) if not module.name.startswith("_")]
    assert sorted(re.findall(r"^  (\w+) +\w", ours, re.MULTILINE)) == sorted(names)
    assert "shell" in scrapys
