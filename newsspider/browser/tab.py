"""A tab of the browser, and the few things that are done to a page in it."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable
from contextlib import suppress
from time import monotonic, time
from typing import TYPE_CHECKING, Any, TypeVar

from playwright.async_api import Error as PlaywrightError

from newsspider.browser.program import BrowserFailed
from newsspider.browser.relay import Answer, Ask, Relay
from newsspider.browser.traffic import Traffic
from newsspider.parsing.capture import RENDERED, Capture

if TYPE_CHECKING:
    from playwright.async_api import Page, Route

    from newsspider.browser.chromium import Chromium

T = TypeVar("T")

# A page has settled once it has stood still for REST_MS, or has asked for nothing in RESTS of them.
REST_MS, RESTS = 150, 5
_CHECK_SECONDS = 0.5
_SNAPSHOT = "(most) => [location.href, document.documentElement.outerHTML.slice(0, most)]"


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

    async def open(self) -> None:
        self._page = await self._ask(self.chromium.new_page(self._prepare), patience=4 * self._patience)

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
        url, html = await self._ask(self._page.evaluate(_SNAPSHOT, self._max_size))
        body = RENDERED + html.encode(errors="replace")
        return Capture(url, body, time(), headers=[("Content-Type", "text/html; charset=utf-8")])

    async def text(self) -> str:
        return str(await self._call("text"))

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

    async def _ask(self, work: Awaitable[T], patience: float = 0) -> T:
        answer, checks = self.chromium.run(work), 0
        while not (await asyncio.wait([answer], timeout=_CHECK_SECONDS))[0]:
            # A page may be waiting for a request of its own, which has its own limit.
            checks += not self.traffic.is_busy
            if checks * _CHECK_SECONDS > (patience or self._patience):
                raise BrowserFailed("it stopped answering")
        try:
            return answer.result()
        except Exception as error:  # Playwright reports the loss of its driver as a bare Exception.
            raise BrowserFailed(str(error)) from error

    async def _prepare(self, page: Page) -> None:
        self._page = page
        page.context.on("page", _close_window)
        await page.context.route("**/*", self._route)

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
        except PlaywrightError:  # The page has gone, but Playwright waits until its request is dealt with.
            with suppress(PlaywrightError):
                await route.fallback()


async def _answer(traffic: Traffic, ask: Ask, is_navigation: bool) -> Answer | None:
    return traffic.navigate(ask) if is_navigation else await traffic.fetch(ask)


def _is_in_frame(route: Route) -> bool:
    try:
        return route.request.frame.parent_frame is not None
    except PlaywrightError:  # A new window has no frame yet.
        return False


async def _close_window(page: Page) -> None:
    with suppress(PlaywrightError):
        await page.close()
