"""What a list's two ways of being read have in common: in the browser, and by repeating its requests."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from newsspider.page.links import Link
from newsspider.rendering.harvest import Harvest
from newsspider.rules.list_requests import ListRequest
from newsspider.urls import normalise


@dataclass(slots=True)
class Descent:
    """How far down a list to go."""

    harvest: Harvest
    steps: int
    tracking: tuple[str, ...]
    # Whether the crawl has yet to hear of any of these links.
    has_unknown: Callable[[list[Link]], Awaitable[bool]]
    # Whether the crawl has been down to the list's end before, so that it can stop at known stories.
    was_finished: bool
    reached_limit: bool = False

    async def goes_on(self, fresh: list[Link], step: int, is_learning: bool = False) -> bool:
        """After `step` presses or further pages, the last of which gave `fresh`."""
        if not fresh:
            return False
        if not is_learning and self.harvest.is_past_since(fresh):
            return False
        if not is_learning and self.was_finished and not await self.has_unknown(fresh):
            return False
        self.reached_limit |= step >= self.steps
        return step < self.steps

    def rows(self, request: ListRequest, text: str) -> list[Link]:
        return self.normalised(request.rows(text, datetime.now(UTC)) or ())

    def normalised(self, links: Iterable[Link]) -> list[Link]:
        return [link._replace(url=normalise(link.url, self.tracking)) for link in links]
