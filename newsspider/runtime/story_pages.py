"""A story's page may be wanted twice, by the frontier and by its story. It is still fetched once."""

import asyncio
from dataclasses import dataclass, field

from newsspider.frontier.entries import Visit
from newsspider.parsing.parser import Parsed

MOST_KEPT = 300


@dataclass(slots=True)
class Fetched:
    visit: Visit
    is_part: bool
    reading: Parsed | None = None
    done: asyncio.Event = field(default_factory=asyncio.Event)


class StoryPages:
    """The pages under way, and the latest of those that belong to a story of several pages."""

    def __init__(self) -> None:
        self._under_way: dict[int, Fetched] = {}
        self._kept: dict[int, Fetched] = {}

    def find(self, key: int) -> Fetched | None:
        return self._under_way.get(key) or self._kept.get(key)

    def begin(self, visit: Visit, is_part: bool) -> None:
        self._under_way[visit.lead.key] = Fetched(visit, is_part)

    def end(self, visit: Visit, reading: Parsed | None) -> None:
        fetched = self._under_way.get(visit.lead.key)
        if fetched is None or fetched.visit is not visit:
            return
        del self._under_way[visit.lead.key]
        fetched.reading = reading
        fetched.done.set()
        if reading and (fetched.is_part or reading.story_paging):
            self._kept[visit.lead.key] = fetched
            if len(self._kept) > MOST_KEPT:
                del self._kept[next(iter(self._kept))]

    def forget(self, visit: Visit) -> None:
        """The story was not stored, so the frontier must not take its pages for done."""
        for part in visit.parts:
            self._kept.pop(part.lead.key, None)
