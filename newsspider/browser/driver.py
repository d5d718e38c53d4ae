"""One page in the browser: wait until it has built itself, and go down its list while new stories come."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import TYPE_CHECKING

from newsspider.browser import rows
from newsspider.browser.lists import Harvest
from newsspider.browser.needs import Need
from newsspider.browser.recipes import Call, Recipe, endpoint_of, recipes_for
from newsspider.browser.relay import Ask
from newsspider.page.document import decode
from newsspider.page.links import Link, link_text
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.rules.list_requests import ListRequest
from newsspider.urls import address_of, is_download, looks_like_story
from newsspider.urls.hrefs import split

if TYPE_CHECKING:
    from newsspider.browser.chromium import Tab

Parse = Callable[[Capture], Awaitable[Parsed]]

# For a page in all, and for its loading or one press once its files have come.
# What it shows by then is taken.
PAGE_SECONDS, STEP_SECONDS = 600, 120
# A page that never comes to rest is looked at this often.
LOOK_SECONDS = 5
# A page at rest without what we came for may be waiting for a timer: this long, and this many times.
GRACE_SECONDS, EMPTY_PAGE_GRACE_SECONDS, GRACES = 2, 5, 3
# It takes two further pages to see how a list turns them.
LEARNING_STEPS = 2

MAX_CLICKS, MAX_LISTS, MAX_RECIPES = 300, 20, 20
# A list whose first cards lead nowhere is no list of stories.
VAIN_CLICKS = 2
CLICK_SECONDS = 0.7


@dataclass(slots=True)
class Rendered:
    # The page as it stood once it had loaded.
    capture: Capture
    parsed: Parsed
    # Where its scripts sent the browser instead.
    forward: str | None = None
    # The request with which it loads itself again, having set cookies.
    reload: Ask | None = None
    recipes: list[Recipe] = field(default_factory=list)
    other_links: list[Link] = field(default_factory=list)
    # Whether loading added no headline to the plain page's.
    starts_plain: bool = False
    # The last of the site's own scripts and data that was not had.
    failure: Exception | int | None = None
    foreign_failures: dict[str, Exception | int] = field(default_factory=dict)
    # Whether its list may go on where the browser could not follow.
    is_cut: bool = False


class Driver:
    def __init__(self, tab: Tab, parse: Parse, harvest: Harvest, plain: Capture, parsed: Parsed) -> None:
        self._tab, self._parse, self._harvest = tab, parse, harvest
        self._plain, self._plain_parsed = plain, parsed
        self._capture, self._parsed = plain, parsed
        self._unlinked = Unlinked(tab, harvest, plain.url)
        self._location = plain.url
        self._fresh: list[Link] = []

    async def render(self) -> Rendered:
        """A list's links are left in the harvest."""
        tab, rendered = self._tab, None
        is_empty = self._plain_parsed.need in (Need.SHELL, Need.BODY)
        await tab.load(self._plain)
        try:
            async with asyncio.timeout(PAGE_SECONDS):
                has_content = await self._wait_for(
                    self._content, EMPTY_PAGE_GRACE_SECONDS if is_empty else GRACE_SECONDS
                )
                rendered = Rendered(self._capture, self._parsed)
                if not has_content and tab.traffic.departures:
                    target = tab.traffic.departures[-1]
                    rendered.forward = self._address(target)
                    if split(target)[1:3] == split(self._plain.url)[1:3] and (cookies := await tab.cookies()):
                        rendered.reload = Ask(target, headers={"cookie": cookies})
                if not (self._parsed.is_only_story or rendered.forward or rendered.reload):
                    await self._go_down(rendered)
        except TimeoutError:
            rendered = rendered or Rendered(self._capture, self._parsed)
            self._harvest.reached_limit = True
        rendered.failure = tab.traffic.failure or rendered.failure
        rendered.foreign_failures = tab.traffic.foreign_failures
        return rendered

    async def _go_down(self, rendered: Rendered) -> None:
        tab, step, returns = self._tab, 0, self._tab.returns
        harvest = self._harvest
        rendered.failure, rendered.starts_plain = tab.traffic.failure, not harvest.gained
        await tab.departures()
        while await self._harvest.goes_on(
            self._fresh, step, step < LEARNING_STEPS and self._is_worth_learning()
        ):
            self._fresh, step, tab.traffic.failure = [], step + 1, None
            # Back from a story, a list may have begun again.
            presses, returns = step if tab.returns != returns else 1, tab.returns
            for _ in range(presses):
                await tab.prompt()
                if await self._wait_for(self._further_rows, GRACE_SECONDS):
                    break
        rendered.is_cut = not self._fresh and tab.traffic.failure not in (None, 404)
        html = decode(self._plain.body)[0]
        rendered.recipes = [] if rendered.is_cut else self._unlinked.recipes(html)
        rendered.other_links = harvest.beside(self._unlinked.rows) if rendered.recipes else []

    def _is_worth_learning(self) -> bool:
        """A list that is all before `since` is left at once."""
        return not self._harvest.is_past_since(self._fresh)

    async def _wait_for(self, measure: Callable[[bool], Awaitable[int]], grace: float) -> bool:
        """`measure` is told whether the page is at rest, and says how much it shows of what is wanted."""
        start, before, graces = monotonic(), 0, 0
        while True:
            is_at_rest = await self._tab.settle(LOOK_SECONDS)
            amount = await measure(is_at_rest)
            is_late = monotonic() > max(start, self._tab.traffic.file_at) + STEP_SECONDS
            if (amount and (is_at_rest or amount == before)) or is_late:
                return bool(amount)
            before, graces = amount, graces + is_at_rest
            if is_at_rest and (graces > GRACES or not await self._tab.stirs(grace)):
                return False

    async def _content(self, is_at_rest: bool) -> int:
        await self._look()
        page, plain = self._parsed.page, self._plain_parsed
        if page and plain.page and self._parsed.is_only_story:
            return len(page.text) if page.text != plain.page.text or plain.need is None else 0
        # A story's menus and sidebars may well be there before its text is.
        is_story_to_be = looks_like_story(self._plain.url)
        await self._gather(may_click=is_at_rest and not is_story_to_be)
        if is_story_to_be:
            return 0
        return len(self._fresh if plain.need in (None, Need.MORE) else self._harvest.gained)

    async def _further_rows(self, is_at_rest: bool) -> int:
        here = self._location
        await self._look()
        # A "more" may lead to the section's own page.
        targets = [*await self._tab.departures(), *([self._location] if self._has_left(here) else [])]
        self._harvest.add(Link(url) for url in filter(None, map(self._address, targets)))
        await self._gather(may_click=is_at_rest)
        return len(self._fresh)

    def _has_left(self, location: str) -> bool:
        return self._location.partition("?")[0] != location.partition("?")[0]

    async def _look(self) -> None:
        snapshot = await self._tab.snapshot()
        self._location = snapshot.url
        if snapshot.body != self._capture.body:
            self._capture = replace(snapshot, url=self._plain.url)
            self._parsed = await self._parse(self._capture)

    async def _gather(self, may_click: bool) -> None:
        harvest, links = self._harvest, self._parsed.all_links
        # The rows first, since they know their days.
        self._fresh += harvest.add(await self._unlinked.from_json(links))
        self._fresh += harvest.add(links)
        if may_click:
            self._fresh += harvest.add(await self._unlinked.from_cards())

    def _address(self, target: str) -> str | None:
        url = address_of(self._plain.url, target, "utf-8", self._harvest.tracking)
        return None if url is None or url == self._plain.url or is_download(url) else url


class Unlinked:
    def __init__(self, tab: Tab, harvest: Harvest, page_url: str) -> None:
        self._tab, self._harvest, self._page_url = tab, harvest, page_url
        # For each endpoint, the selector of each of its lists. None where a row does not give its address.
        self._selectors: dict[str, dict[tuple[str, str], str | None]] = defaultdict(dict)
        self._calls: dict[tuple[str, str], list[Call]] = defaultdict(list)
        self._calls_read = 0
        self.rows: list[Link] = []
        self._clicked: dict[str, str | None] = {}

    async def from_json(self, links: list[Link]) -> list[Link]:
        """The rows of the answers that have come since the last time. `links` are the page's."""
        calls = self._tab.traffic.calls[self._calls_read :]
        shown, found = await self._tab.text() if calls else "", []
        for call in calls:
            selectors = self._selectors[endpoint_of(call)]
            for table in rows.tables_in(call.data, shown):
                if (table.path, table.title) not in selectors and len(selectors) < MAX_LISTS:
                    selectors[table.path, table.title] = await self._selector(table, links)
            for selector in filter(None, selectors.values()):
                listed = self._harvest.rows(ListRequest(call.url, links=selector), call.text)
                if listed and call not in self._calls[endpoint_of(call), selector]:
                    self._calls[endpoint_of(call), selector].append(call)
                    found += listed
        # An answer may come well before its rows are shown.
        self._calls_read += len(calls) if found else 0
        self.rows += found
        return found

    async def from_cards(self) -> list[Link]:
        """Clicks each card that no link or row has accounted for."""
        known = [rows.squeezed(link.text) for link in self._harvest.links.values() if link.text]
        texts, found = "\n".join(known), []
        for titles in (await self._tab.cards())[:MAX_LISTS]:
            for title in (title for title in titles if title.rstrip(".…") not in texts):
                if [self._clicked.get(first, "") for first in titles[:VAIN_CLICKS]] == [None] * VAIN_CLICKS:
                    break
                if not any(len(text) > len(title) / 2 and text in title for text in known):
                    found += [Link(url, link_text(title)) for url in filter(None, [await self._click(title)])]
        return found

    def recipes(self, html: str) -> list[Recipe]:
        """Empty unless they give all that the browser did. `html` is the plain page."""
        lists = [recipes_for(calls, selector, html) for (_, selector), calls in self._calls.items() if calls]
        recipes = [recipe for found in lists for recipe in found or ()]
        is_whole = None not in lists and self._harvest.is_covered_by(self.rows)
        return recipes if is_whole and len(recipes) <= MAX_RECIPES else []

    async def _selector(self, table: rows.JsonList, links: list[Link]) -> str | None:
        samples = rows.linked_rows(table, links)
        if not samples:
            clicked = [(row, await self._click(table.title_of(row))) for row in rows.rows_to_try(table)]
            samples = [(row, url) for row, url in clicked if url]
        if samples:
            template = rows.template_for(samples, self._page_url, self._harvest.tracking)
        else:
            template = rows.stated_template(table, self._page_url)
        return table.selector(template) if template else None

    async def _click(self, title: str) -> str | None:
        if title and title not in self._clicked and len(self._clicked) < MAX_CLICKS:
            target = await self._tab.address_behind(title, CLICK_SECONDS)
            self._clicked[title] = target and address_of(
                self._page_url, target, "utf-8", self._harvest.tracking
            )
        return self._clicked.get(title)
