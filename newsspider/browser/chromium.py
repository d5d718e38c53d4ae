"""One browser process, started through scrapy-playwright and cut off from the network."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeVar

import psutil
from scrapy import Request
from scrapy_playwright.handler import Config, ScrapyPlaywrightDownloadHandler

from newsspider.rendering.needs import MORE_LABEL, NEXT_LABEL

if TYPE_CHECKING:
    from playwright.async_api import Page
    from scrapy.crawler import Crawler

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

# It reports every start, and every page that fails, with a traceback. The crawl counts those itself.
logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)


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


class Chromium(ScrapyPlaywrightDownloadHandler):
    """Not among DOWNLOAD_HANDLERS: there it would start with every crawl, and fetch past the middlewares."""

    config: Config

    def __init__(self, crawler: Crawler, program: str) -> None:
        super().__init__(crawler)
        self.config = replace(
            self.config,
            cdp_url=None,
            connect_url=None,
            browser_type_name="chromium",
            launch_options=launch_options(program),
            startup_context_kwargs={},
            target_closed_max_retries=0,
        )
        self._user_agent = crawler.settings["USER_AGENT"]
        self._driver: psutil.Process | None = None
        self._contexts = 0
        self._tasks: set[asyncio.Task[Any]] = set()

    def run(self, work: Awaitable[T]) -> asyncio.Future[T]:
        """On Playwright's loop, which on Windows is another thread's. The result may be left unread."""
        future = asyncio.ensure_future(self._maybe_future_from_coro(work))
        future.add_done_callback(lambda done: done.cancelled() or done.exception())
        return future

    def cancel_at_end(self) -> None:
        """For the current task, which may be waiting for the browser when that is ended."""
        if task := asyncio.current_task():
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def start(self) -> None:
        others = set(psutil.Process().children())
        await asyncio.shield(self.run(self._launch()))
        for child in set(psutil.Process().children()) - others:
            with suppress(psutil.Error):
                if "run-driver" in child.cmdline():
                    self._driver = child
        await asyncio.shield(self.run(self._maybe_launch_browser()))

    @staticmethod
    def complaint(error: Exception) -> str:
        """The line that says why it did not start, out of Playwright's whole log."""
        lines = str(error).splitlines() or [repr(error)]
        telling = (
            line for line in lines if re.search(r"sandboxing failed|usable sandbox|error while loading", line)
        )
        return next(telling, lines[0]).strip()[:200]

    async def new_page(self, prepare: Callable[[Page], Awaitable[None]]) -> Page:
        """A blank one in a context of its own. `prepare` takes over its requests."""
        self._contexts += 1
        options = {"user_agent": self._user_agent, "accept_downloads": False, "service_workers": "block"}
        meta: dict[str, Any] = {
            "playwright": True,
            "playwright_context": f"tab {self._contexts}",
            "playwright_context_kwargs": options | {"locale": "zh-CN"},
            "playwright_include_page": True,
        }
        request = Request("about:blank", meta=meta)
        await self._download_request(request)
        page: Page = request.meta["playwright_page"]
        await page.unroute("**")
        await page.add_init_script(PAGE_SCRIPT)
        await prepare(page)
        return page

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
            await asyncio.wait([self.run(self.browser.close())], timeout=CLOSE_SECONDS)
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()
        if hasattr(self, "browser_provider"):
            await asyncio.wait([self.run(self.browser_provider.close())], timeout=CLOSE_SECONDS)
        for process in filter(None, [*self._processes(), self._driver]):
            with suppress(psutil.Error):
                process.kill()

    async def _browser_disconnected_callback(self) -> None:
        """A browser that has ended is replaced whole, driver and all."""

    def _processes(self) -> list[psutil.Process]:
        try:
            return self._driver.children(recursive=True) if self._driver else []
        except psutil.Error:
            return []
