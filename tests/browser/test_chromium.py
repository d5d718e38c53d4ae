import os

import pytest

from newsspider.browser.chromium import launch_options
from newsspider.browser.pool import find_programs


def install(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return str(path)


def test_a_browser_is_found_on_the_path_or_where_windows_keeps_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path))
    monkeypatch.setattr("newsspider.browser.pool._MAC_NAMES", ())
    assert find_programs(None) == []
    edge, chrome = (
        install(tmp_path / "Microsoft/Edge/Application/msedge.exe"),
        install(tmp_path / "bin/google-chrome"),
    )
    assert find_programs(None) == [chrome, edge]
    assert find_programs(str(tmp_path / "missing")) == []


@pytest.mark.parametrize(("user", "has_sandbox"), [(0, False), (1000, True)])
def test_only_root_goes_without_the_sandbox(monkeypatch, user, has_sandbox):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    assert launch_options("chromium")["chromium_sandbox"] == has_sandbox
