"""A list read without a browser, by the requests that one was seen to make."""

from time import time

from newsspider.browser.descent import Descent
from newsspider.browser.relay import Answer, Ask, Relay
from newsspider.page.links import Link
from newsspider.rendering.recipes import Recipe
from newsspider.rules.list_requests import ListRequest


class Outdated(Exception):
    """The requests no longer give the list, or may not give all of it."""


class Repetition:
    def __init__(self, relay: Relay, descent: Descent, html: str, headlines: list[Link]) -> None:
        """`html` and `headlines` are the plain page's."""
        self._relay, self._descent = relay, descent
        self._html, self._headlines = html, headlines
        # One answer often holds several lists.
        self._first_answers: dict[tuple[str, str], Answer] = {}

    async def follow(self, recipe: Recipe) -> None:
        """Adds its rows to the harvest. Raises `Outdated`, or what a download does."""
        descent, step = self._descent, int(recipe.continues_page)
        if recipe.continues_page and self._headlines and not await descent.goes_on(self._headlines, 0):
            return
        request = recipe.start(self._html, time())
        if request is None:
            raise Outdated
        key = request.url, request.body
        answer = self._first_answers[key] = self._first_answers.get(key) or await self._fetch(request)
        fresh = descent.rows(request, answer.text) if answer.status == 200 else []
        if not fresh or (recipe.may_gain_pages(answer.text) and await self._is_new_to_the_end(fresh)):
            raise Outdated
        descent.harvest.add(fresh)
        seen, request = set(fresh), recipe.second(answer.text, time())
        while request and await descent.goes_on(fresh, step):
            answer, step = await self._fetch(request), step + 1
            if answer.status in (204, 404):  # Past the last page.
                return
            if not answer.is_data:
                raise Outdated
            fresh = [link for link in descent.rows(request, answer.text) if link not in seen]
            seen.update(fresh)
            descent.harvest.add(fresh)
            request = request.after(answer.text)

    async def _is_new_to_the_end(self, rows: list[Link]) -> bool:
        """Then a list that had one page may have a second now, whose request is not known."""
        descent = self._descent
        return not descent.harvest.is_past_since(rows[-2:]) and all(
            [await descent.has_unknown([row]) for row in rows[-2:]]
        )

    async def _fetch(self, request: ListRequest) -> Answer:
        return await self._relay.fetch(
            Ask(request.url, request.method, request.all_headers, request.body.encode())
        )
