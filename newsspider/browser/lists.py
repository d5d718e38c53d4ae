"""Going down a list that scripts build: how far, and without a browser once its requests are known."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from time import time

from newsspider.browser.needs import headlines
from newsspider.browser.recipes import Recipe
from newsspider.browser.relay import Ask, Fetched, Relay
from newsspider.config.periods import Period
from newsspider.page.links import Link
from newsspider.rules.list_requests import ListRequest
from newsspider.urls import day_range_in, normalise, shape_of


@dataclass(slots=True)
class Harvest:
    """The links that a list has given so far, and whether it is worth going further down it."""

    url: str
    period: Period
    # The addresses that the plain page links to.
    plain: set[str]
    steps: int
    tracking: tuple[str, ...]
    # Whether the crawl has yet to hear of any of these links.
    has_unknown: Callable[[list[Link]], Awaitable[bool]]
    # Whether the crawl has been down to the list's end before, so that it can stop at known stories.
    was_finished: bool
    links: dict[str, Link] = field(default_factory=dict)
    reached_limit: bool = False

    @property
    def gained(self) -> list[Link]:
        """The headlines that the plain page did not have."""
        return headlines((link for link in self.links.values() if link.url not in self.plain), self.url)

    def add(self, links: Iterable[Link]) -> list[Link]:
        """Gives the new headlines among them."""
        new = []
        for link in links:
            known = self.links.get(link.url)
            if known is None:
                new.append(link)
            if known is None or (link.day and not known.day):
                self.links[link.url] = link
        return headlines(new, self.url)

    async def goes_on(self, fresh: list[Link], step: int, is_learning: bool = False) -> bool:
        """After `step` presses or further pages, the last of which gave `fresh`."""
        if not fresh:
            return False
        if not is_learning and self.is_past_since(fresh):
            return False
        if not is_learning and self.was_finished and not await self.has_unknown(fresh):
            return False
        self.reached_limit |= step >= self.steps
        return step < self.steps

    def rows(self, request: ListRequest, text: str) -> list[Link]:
        links = request.rows(text, datetime.now(UTC)) or ()
        return [link._replace(url=normalise(link.url, self.tracking)) for link in links]

    def is_past_since(self, links: Iterable[Link]) -> bool:
        """One old row may be pinned to the top."""
        days = list(filter(None, map(_last_day, links)))
        return len(days) > 1 and all(self.period.place(day) < 0 for day in days)

    def beside(self, rows: Iterable[Link]) -> list[Link]:
        """The links that neither the plain page nor these rows have."""
        others = self.plain.union(link.url for link in rows)
        return [link for link in self.links.values() if link.url not in others]

    def is_covered_by(self, rows: Iterable[Link]) -> bool:
        """Whether these hold all the gain, but for links of other shapes, such as a footer's."""
        urls = {link.url for link in rows}
        shapes = set(map(shape_of, urls))
        missed = [link for link in self.gained if link.url not in urls]
        return len(missed) < len(urls) and not any(shape_of(link.url) in shapes for link in missed)


def _last_day(link: Link) -> date | None:
    days = day_range_in(link.url)
    return link.day or (days and days[1])


class Outdated(Exception):
    """The requests no longer give the list, or may not give all of it."""


class Repetition:
    def __init__(self, relay: Relay, harvest: Harvest, html: str, headlines: list[Link]) -> None:
        """`html` and `headlines` are the plain page's."""
        self._relay, self._harvest = relay, harvest
        self._html, self._headlines = html, headlines
        # One answer often holds several lists.
        self._first_answers: dict[tuple[str, str], Fetched] = {}

    async def follow(self, recipe: Recipe) -> None:
        """Adds its rows to the harvest. Raises `Outdated`, or what a download does."""
        harvest, step = self._harvest, int(recipe.continues_page)
        if recipe.continues_page and self._headlines and not await harvest.goes_on(self._headlines, 0):
            return
        request = recipe.start(self._html, time())
        if request is None:
            raise Outdated
        key = request.url, request.body
        answer = self._first_answers[key] = self._first_answers.get(key) or await self._fetch(request)
        fresh = harvest.rows(request, answer.text) if answer.status == 200 else []
        if not fresh or (recipe.may_gain_pages(answer.text) and await self._is_new_to_the_end(fresh)):
            raise Outdated
        harvest.add(fresh)
        seen, request = set(fresh), recipe.second(answer.text, time())
        while request and await harvest.goes_on(fresh, step):
            answer, step = await self._fetch(request), step + 1
            if answer.status in (204, 404):  # Past the last page.
                return
            if not answer.is_data:
                raise Outdated
            fresh = [link for link in harvest.rows(request, answer.text) if link not in seen]
            seen.update(fresh)
            harvest.add(fresh)
            request = request.after(answer.text)

    async def _is_new_to_the_end(self, rows: list[Link]) -> bool:
        """Then a list that had one page may have a second now, whose request is not known."""
        harvest = self._harvest
        return not harvest.is_past_since(rows[-2:]) and all(
            [await harvest.has_unknown([row]) for row in rows[-2:]]
        )

    async def _fetch(self, request: ListRequest) -> Fetched:
        return await self._relay.fetch(
            Ask(request.url, request.method, request.all_headers, request.body.encode())
        )
