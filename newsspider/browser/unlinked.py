"""The stories of a list that the page's links do not give away: rows of JSON, and cards that take a click."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from newsspider.page.links import Link, link_text
from newsspider.rendering import rows
from newsspider.rendering.recipes import Call, Recipe, endpoint_of, recipes_for
from newsspider.rules.list_requests import ListRequest
from newsspider.urls import address_of

if TYPE_CHECKING:
    from newsspider.browser.descent import Descent
    from newsspider.browser.tab import Tab

MAX_CLICKS, MAX_LISTS, MAX_RECIPES = 300, 20, 20
# A list whose first cards lead nowhere is no list of stories.
VAIN_CLICKS = 2
CLICK_SECONDS = 0.7


class Unlinked:
    def __init__(self, tab: Tab, descent: Descent, page_url: str) -> None:
        self._tab, self._descent, self._page_url = tab, descent, page_url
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
                listed = self._descent.rows(ListRequest(call.url, links=selector), call.text)
                if listed and call not in self._calls[endpoint_of(call), selector]:
                    self._calls[endpoint_of(call), selector].append(call)
                    found += listed
        # An answer may come well before its rows are shown.
        self._calls_read += len(calls) if found else 0
        self.rows += found
        return found

    async def from_cards(self) -> list[Link]:
        """Clicks each card that no link or row has accounted for."""
        known = [rows.squeezed(link.text) for link in self._descent.harvest.links.values() if link.text]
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
        is_whole = None not in lists and self._descent.harvest.is_covered_by(self.rows)
        return recipes if is_whole and len(recipes) <= MAX_RECIPES else []

    async def _selector(self, table: rows.Table, links: list[Link]) -> str | None:
        samples = rows.linked_rows(table, links)
        if not samples:
            clicked = [(row, await self._click(table.title_of(row))) for row in rows.rows_to_try(table)]
            samples = [(row, url) for row, url in clicked if url]
        if samples:
            template = rows.template_for(samples, self._page_url, self._descent.tracking)
        else:
            template = rows.stated_template(table, self._page_url)
        return table.selector(template) if template else None

    async def _click(self, title: str) -> str | None:
        if title and title not in self._clicked and len(self._clicked) < MAX_CLICKS:
            target = await self._tab.address_behind(title, CLICK_SECONDS)
            self._clicked[title] = target and address_of(
                self._page_url, target, "utf-8", self._descent.tracking
            )
        return self._clicked.get(title)
