"""The run's browser and its tabs: started when first needed, replaced when broken, ended when idle."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from newsspider.browser import BrowserFailed, NoBrowser
from newsspider.browser.relay import Relay
from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from newsspider.browser.chromium import Chromium, Tab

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

TABS = 3
# Both hold on to a little of each page that they have shown.
PAGES_A_TAB, PAGES_A_BROWSER = 40, 200
IDLE_SECONDS = 60
# How long a page may keep the browser from answering, unless DOWNLOAD_TIMEOUT is shorter.
HUNG_SECONDS = 15
# A browser that is missing or does not start is looked for again after this, for the sake of `watch`.
ABSENCE_SECONDS = 600
_CHECK_SECONDS = 0.5


def find_programs(given: str | None) -> list[str]:
    """`given` is NEWS_BROWSER, a path or a command. No other browser stands in for it."""
    candidates = [str(Path(given).expanduser())] if given else _usual_places()
    return list(dict.fromkeys(filter(None, map(shutil.which, candidates))))


def _usual_places() -> Iterator[str]:
    yield from _COMMANDS
    for folder in ("/Applications", os.path.expanduser("~/Applications")):  # noqa: PTH111
        yield from (f"{folder}/{name}.app/Contents/MacOS/{name}" for name in _MAC_NAMES)
    for root in filter(None, map(os.environ.get, _WINDOWS_ROOTS)):
        yield from (str(Path(root, path)) for path in _WINDOWS_PATHS)


class Pool:
    def __init__(self, settings: BaseSettings, relay: Relay) -> None:
        self._settings, self._relay = settings, relay
        self._places = asyncio.Semaphore(TABS)
        self._starting = asyncio.Lock()
        # Each browser, with the number of its tabs in use. Only the current one is given more.
        self._in_use: dict[Chromium, int] = {}
        self._current: Chromium | None = None
        self._pages = 0
        self._program = ""  # The last that started.
        self._idle: list[tuple[str, Tab]] = []
        self._last_used = 0.0
        self._absence: tuple[str, float] = "", 0.0
        self._keeper: asyncio.Task[None] | None = None
        self._endings: set[asyncio.Task[None]] = set()

    @property
    def is_absent(self) -> bool:
        return monotonic() < self._absence[1]

    @asynccontextmanager
    async def tab(self, site: str) -> AsyncIterator[Tab]:
        """Raises `NoBrowser` or `BrowserFailed`. Sites never share a tab."""
        async with self._places:
            chromium = await self._browser()
            self._in_use[chromium] += 1
            tab = None
            try:
                tab = await self._take(chromium, site)
                yield tab
                await self._put_back(tab, site)
            except BaseException:
                # Whether the page or the browser is at fault cannot be told, so the next try gets a new one.
                self._retire(chromium)
                raise
            finally:
                if tab:
                    tab.traffic.close()
                self._in_use[chromium] -= 1
                self._last_used = monotonic()
                self._end_unused()

    async def close(self) -> None:
        if self._keeper:
            self._keeper.cancel()
        await asyncio.gather(*self._endings, *(chromium.end() for chromium in self._in_use))

    async def _browser(self) -> Chromium:
        async with self._starting:
            if self._current and (self._pages >= PAGES_A_BROWSER or not self._current.is_alive):
                self._retire(self._current)
                self._end_unused()
            if self._current is None:
                self._current, self._pages = await self._start(), 0
            self._pages += 1
            return self._current

    async def _start(self) -> Chromium:
        if self.is_absent:
            raise NoBrowser(self._absence[0])
        try:
            return await self._launch()
        except NoBrowser as absence:
            self._absence = absence.args[0], monotonic() + ABSENCE_SECONDS
            raise

    async def _launch(self) -> Chromium:
        given = self._settings.get("NEWS_BROWSER")
        if not all(map(find_spec, ("playwright", "psutil"))):
            raise NoBrowser(Reason.NO_BROWSER_EXTRA)
        absences = []
        for program in sorted(find_programs(given), key=lambda program: program != self._program):
            try:
                return await self._launch_program(program)
            except NoBrowser as absence:  # A snap, say, in a service or a container.
                absences.append(absence)
        raise next(
            iter(absences), NoBrowser(Reason.NO_SUCH_BROWSER.of(given) if given else Reason.NO_BROWSER)
        )

    async def _launch_program(self, program: str) -> Chromium:
        from newsspider.browser.chromium import Chromium

        chromium = Chromium()
        self._in_use[chromium] = 1
        self._keeper = self._keeper or asyncio.create_task(self._keep())
        try:
            await chromium.start(program)
        except Exception as error:
            raise NoBrowser(Reason.BROWSER_START.of(program, chromium.complaint(error))) from error
        finally:
            self._in_use[chromium], self._last_used = 0, monotonic()
        self._program = program
        return chromium

    async def _take(self, chromium: Chromium, site: str) -> Tab:
        from newsspider.browser.chromium import Tab

        for index, (its_site, _) in enumerate(self._idle):
            if its_site == site:
                return self._idle.pop(index)[1]
        if self._idle and len(self._idle) + self._in_use[chromium] > TABS:
            await self._idle.pop(0)[1].close()
        patience = min(HUNG_SECONDS, self._settings.getfloat("DOWNLOAD_TIMEOUT"))
        tab = Tab(chromium, self._relay, patience, self._settings.getint("DOWNLOAD_MAXSIZE") or 2**31)
        await tab.open(self._settings["USER_AGENT"])
        return tab

    async def _put_back(self, tab: Tab, site: str) -> None:
        """The page has been read, whatever becomes of its tab."""
        try:
            await (tab.clear() if tab.pages < PAGES_A_TAB else tab.close())
        except BrowserFailed:
            self._retire(tab.chromium)
        if tab.pages < PAGES_A_TAB and tab.chromium is self._current:
            self._idle.append((site, tab))

    def _retire(self, chromium: Chromium) -> None:
        if chromium is self._current:
            self._current, self._idle = None, []

    def _end_unused(self) -> None:
        for chromium in [old for old, tabs in self._in_use.items() if not tabs and old is not self._current]:
            del self._in_use[chromium]
            ending = asyncio.create_task(chromium.end())
            self._endings.add(ending)
            ending.add_done_callback(self._endings.discard)

    async def _keep(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            for chromium in self._in_use:
                chromium.kill_greedy_pages()
            if (
                self._current
                and not self._in_use[self._current]
                and monotonic() > self._last_used + IDLE_SECONDS
            ):
                self._retire(self._current)
            self._end_unused()
