"""A story's page may be wanted twice, by the frontier and by its story. It is still fetched once."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic

from newsspider.frontier.entries import Visit
from newsspider.parsing.parser import Parsed
from newsspider.runtime.stopping import Stopper

MOST_KEPT = 300
KEPT_SECONDS = 300


@dataclass(slots=True)
class Fetched:
    visit: Visit
    is_part: bool
    parsed: Parsed | None = None
    at: float = field(default_factory=monotonic)
    done: asyncio.Event = field(default_factory=asyncio.Event)


class StoryPages:
    """The pages under way, and the latest of those that belong to a story of several pages."""

    def __init__(self, stopper: Stopper) -> None:
        self._stopper = stopper
        self._under_way: dict[int, Fetched] = {}
        self._kept: dict[int, Fetched] = {}

    def find(self, key: int) -> Fetched | None:
        kept = self._kept.get(key)
        is_fresh = kept and not kept.visit.lacks and monotonic() - kept.at < KEPT_SECONDS
        return self._under_way.get(key) or (kept if is_fresh else None)

    async def wait_for(self, key: int) -> Fetched | None:
        if fetched := self.find(key):
            async with self._stopper.interruptible():
                await fetched.done.wait()
        return fetched

    def begin(self, visit: Visit, is_part: bool) -> None:
        self._under_way[visit.entry.key] = Fetched(visit, is_part)

    def end(self, visit: Visit, parsed: Parsed | None) -> None:
        fetched = self._under_way.get(visit.entry.key)
        if fetched is None or fetched.visit is not visit:
            return
        del self._under_way[visit.entry.key]
        fetched.parsed = parsed
        fetched.done.set()
        if parsed and (fetched.is_part or parsed.story_paging):
            self._kept[visit.entry.key] = fetched
            if len(self._kept) > MOST_KEPT:
                del self._kept[next(iter(self._kept))]

    def forget(self, visit: Visit) -> None:
        """The story was not stored, so the frontier must not take its pages for done."""
        for part in visit.parts:
            self._kept.pop(part.entry.key, None)
