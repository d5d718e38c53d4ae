"""The browser's process, cut off from the network, and its tabs. All calls of Playwright are here."""

from __future__ import annotations

import asyncio
import json
import os
import re
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from importlib.resources import files
from threading import Thread
from time import monotonic, time
from typing import Any, TypeVar

import psutil
from playwright.async_api import Browser, Page, Playwright, Route, async_playwright
from playwright.async_api import Error as PlaywrightError

from newsspider.browser import BrowserFailed
from newsspider.browser.needs import MORE_LABEL, NEXT_LABEL
from newsspider.browser.relay import Ask, Fetched, Relay, Traffic
from newsspider.parsing.capture import RENDERED, Capture

T = TypeVar("T")

START_SECONDS, CLOSE_SECONDS = 60, 2
MAX_PAGE_BYTES = 2**30
FLAGS = (
    # Whatever is not handed to the relay (sockets, prefetching, the browser's own calls home) finds no
    # host, be it given by name or by number.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    f"--js-flags=--max-old-space-size={MAX_PAGE_BYTES // 2**21}",
)
_LABELS = json.dumps({"more": MORE_LABEL, "next": NEXT_LABEL})
_SOURCE = files("newsspider.browser").joinpath("page.js").read_text("utf-8")
_HELPERS = f"Object.freeze(({_SOURCE})({_LABELS}))"
PAGE_SCRIPT = f"Object.defineProperty(window, '__newsspider', {{ value: {_HELPERS} }})"

# A page has settled once it has stood still for REST_MS, or has asked for nothing in RESTS of them.
REST_MS, RESTS = 150, 5
_CHECK_SECONDS = 0.5


def launch_options(program: str) -> dict[str, Any]:
    return {
        "executable_path": program,
        "args": FLAGS,
        "ignore_default_args": ["--disable-popup-blocking"],
        # Chromium does not start as root with its sandbox.
        "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
        "handle_sigint": False,
        "timeout": START_SECONDS * 1000,
    }


@cache
def _playwright_loop() -> asyncio.AbstractEventLoop:
    """On a thread of its own, since on Windows the kind of loop that Twisted needs starts no process."""
    loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)()
    Thread(target=loop.run_forever, name="playwright", daemon=True).start()
    return loop


def _run(work: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
    """The result may be left unread."""
    future = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _playwright_loop()))
    future.add_done_callback(lambda done: done.cancelled() or done.exception())
    return future


class Chromium:
    browser: Browser

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._driver: psutil.Process | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    def cancel_at_end(self) -> None:
        """For the current task, which may be waiting for the browser when that is ended."""
        if task := asyncio.current_task():
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def start(self, program: str) -> None:
        others = set(psutil.Process().children())
        self._playwright = await asyncio.shield(_run(async_playwright().start()))
        for child in set(psutil.Process().children()) - others:
            with suppress(psutil.Error):
                if "run-driver" in child.cmdline():
                    self._driver = child
        self.browser = await asyncio.shield(_run(self._playwright.chromium.launch(**launch_options(program))))

    @staticmethod
    def complaint(error: Exception) -> str:
        """The line that says why it did not start, out of Playwright's whole log."""
        lines = str(error).splitlines() or [repr(error)]
        telling = (
            line for line in lines if re.search(r"sandboxing failed|usable sandbox|error while loading", line)
        )
        return next(telling, lines[0]).strip()[:200]

    @property
    def is_alive(self) -> bool:
        return hasattr(self, "browser") and self.browser.is_connected() and bool(self._processes())

    def kill_greedy_pages(self) -> None:
        """The limit on a page's heap leaves out its buffers and its elements."""
        for process in self._processes():
            with suppress(psutil.Error):
                if process.memory_info().rss > MAX_PAGE_BYTES:
                    process.kill()

    async def end(self) -> None:
        """Asked first, so that it removes its temporary files; the driver then removes the profile."""
        for task in list(self._tasks):
            task.get_loop().call_soon_threadsafe(task.cancel)
        if self.is_alive:
            await asyncio.wait([_run(self.browser.close())], timeout=CLOSE_SECONDS)
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()
        if self._playwright:
            await asyncio.wait([_run(self._playwright.stop())], timeout=CLOSE_SECONDS)
        for process in filter(None, [*self._processes(), self._driver]):
            with suppress(psutil.Error):
                process.kill()

    def _processes(self) -> list[psutil.Process]:
        try:
            return self._driver.children(recursive=True) if self._driver else []
        except psutil.Error:
            return []


class Tab:
    """Whatever asks the browser raises `BrowserFailed` if it hangs or has crashed."""

    _page: Page
    traffic: Traffic

    def __init__(self, chromium: Chromium, relay: Relay, patience: float, max_size: int) -> None:
        self.chromium = chromium
        self.pages = 0
        # How often a page's router has been sent back from a story.
        self.returns = 0
        self._relay, self._patience, self._max_size = relay, patience, max_size
        self._loop = asyncio.get_running_loop()
        self._activity = (0, 0)
        self.traffic = Traffic(relay, Capture("", b"", 0))

    async def open(self, user_agent: str) -> None:
        await self._ask(self._open(user_agent), patience=4 * self._patience)

    async def load(self, document: Capture) -> None:
        self.pages += 1
        self.traffic = Traffic(self._relay, document)
        await self._ask(self._page.goto(document.url, wait_until="commit", timeout=0))

    async def clear(self) -> None:
        """Ends the page, and keeps its process for the site's next one."""
        self.traffic.close()
        await self._ask(self._page.goto("about:blank", wait_until="commit", timeout=0))

    async def close(self) -> None:
        self.traffic.close()
        if hasattr(self, "_page"):
            await self._ask(self._page.context.close())

    async def settle(self, seconds: float) -> bool:
        """Whether the page came to rest within that time."""
        deadline, rests = monotonic() + seconds, 0
        while monotonic() < deadline:
            requests = self.traffic.requests
            while self.traffic.is_busy and monotonic() < deadline:
                await asyncio.sleep(0.03)
            state = await self._call("rest", REST_MS)
            self._activity = state["changes"], self.traffic.requests
            is_asking = self.traffic.is_busy or self.traffic.requests != requests
            rests = 0 if is_asking else rests + 1
            if rests >= RESTS or (rests and state["still"] and not state["loading"]):
                return True
        return False

    async def stirs(self, seconds: float) -> bool:
        """Whether a page at rest does anything more, as one does that waits for a timer."""
        for _ in range(round(seconds / _CHECK_SECONDS)):
            state = await self._call("rest", _CHECK_SECONDS * 1000)
            if (state["changes"], self.traffic.requests) != self._activity:
                return True
        return False

    async def snapshot(self) -> Capture:
        """Its URL is where the page's router has gone."""
        url, html = await self._call("snapshot", self._max_size)
        body = RENDERED + html.encode(errors="replace")
        return Capture(url, body, time(), headers=[("Content-Type", "text/html; charset=utf-8")])

    async def text(self) -> str:
        return str(await self._call("text"))

    async def cookies(self) -> str:
        return str(await self._call("cookies"))

    async def cards(self) -> list[list[str]]:
        return [list(map(str, titles)) for titles in await self._call("cards")]

    async def prompt(self) -> None:
        """Scrolls to the end, and presses "more"."""
        self.traffic.note_prompt()
        await self._call("prompt")

    async def departures(self) -> list[str]:
        """Where the page has tried to go since this was last asked."""
        found, self.traffic.departures = self.traffic.departures, []
        return [*found, *map(str, await self._call("opened"))]

    async def address_behind(self, title: str, seconds: float) -> str | None:
        """Where a click on a headline leads. The list is there again afterwards."""
        await self.departures()
        here = await self._location()
        self.traffic.note_click()
        if not await self._call("open", title):
            return None
        deadline = monotonic() + seconds
        while True:
            if departures := await self.departures():
                return departures[-1]
            if (there := await self._location()) != here:
                self.returns += 1
                await self._call("back")
                await self.settle(self._patience)
                return there
            if monotonic() > deadline + self._patience * self.traffic.is_busy:
                return None
            await asyncio.sleep(0.05)

    async def _location(self) -> str:
        return str(await self._ask(self._page.evaluate("location.href")))

    async def _call(self, name: str, *arguments: object) -> Any:
        return await self._ask(self._page.evaluate(f"__newsspider.{name}(...{json.dumps(arguments)})"))

    async def _ask(self, work: Coroutine[Any, Any, T], patience: float = 0) -> T:
        answer, checks = _run(work), 0
        while not (await asyncio.wait([answer], timeout=_CHECK_SECONDS))[0]:
            # A page may be waiting for a request of its own, which has its own limit.
            checks += not self.traffic.is_busy
            if checks * _CHECK_SECONDS > (patience or self._patience):
                raise BrowserFailed("it stopped answering")
        try:
            return answer.result()
        except Exception as error:  # Playwright reports the loss of its driver as a bare Exception.
            raise BrowserFailed(str(error)) from error

    async def _open(self, user_agent: str) -> None:
        """In a context of its own, whose every request is taken over."""
        context = await self.chromium.browser.new_context(
            user_agent=user_agent, locale="zh-CN", accept_downloads=False, service_workers="block"
        )
        await context.route("**/*", self._route)
        self._page = await context.new_page()
        await self._page.add_init_script(PAGE_SCRIPT)
        context.on("page", _close_window)

    async def _route(self, route: Route) -> None:
        """Runs on Playwright's loop."""
        request, traffic = route.request, self.traffic
        self.chromium.cancel_at_end()
        try:
            headers = await request.all_headers()
            ask = Ask(request.url, request.method, headers, request.post_data_buffer, request.resource_type)
            work = _answer(traffic, ask, request.is_navigation_request() and not _is_in_frame(route))
            answer = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))
            if answer is None:
                await route.abort()
            else:
                await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)
        except Exception as error:
            # A driver that has died gives a bare Exception.
            if not isinstance(error, PlaywrightError) and type(error) is not Exception:
                raise
            with suppress(Exception):  # The page has gone, but Playwright waits for an answer.
                await route.fallback()


async def _answer(traffic: Traffic, ask: Ask, is_navigation: bool) -> Fetched | None:
    return traffic.navigate(ask) if is_navigation else await traffic.fetch(ask)


def _is_in_frame(route: Route) -> bool:
    try:
        return route.request.frame.parent_frame is not None
    except PlaywrightError:  # A new window has no frame yet.
        return False


async def _close_window(page: Page) -> None:
    with suppress(PlaywrightError):
        await page.close()
