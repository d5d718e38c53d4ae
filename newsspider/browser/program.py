"""Finding the machine's Chromium, Chrome or Edge."""

import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
)
_MAC_NAMES = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PATHS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


class BrowserFailed(Exception):
    """It hung or crashed, or a page in it did."""


class NoBrowser(Exception):
    """None can be had. The argument is the reason."""


def find_program(given: str | None) -> str | None:
    """`given` is NEWS_BROWSER, a path or a command. No other browser stands in for it."""
    candidates = [str(Path(given).expanduser())] if given else _usual_places()
    return next(filter(None, map(shutil.which, candidates)), None)


def has_extra() -> bool:
    return all(map(find_spec, ("scrapy_playwright", "playwright", "psutil")))


def _usual_places() -> Iterator[str]:
    yield from _COMMANDS
    for folder in ("/Applications", os.path.expanduser("~/Applications")):  # noqa: PTH111
        yield from (f"{folder}/{name}.app/Contents/MacOS/{name}" for name in _MAC_NAMES)
    for root in filter(None, map(os.environ.get, _WINDOWS_ROOTS)):
        yield from (str(Path(root, path)) for path in _WINDOWS_PATHS)
