"""The stories on their way through the filters and pipelines, and what is known beside their items."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from itemadapter import ItemAdapter

from newsspider.frontier.entries import Entry, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.items import story_of
from newsspider.library.stories.story_writer import MarkGone, Tag, twin_key
from newsspider.parsing.assembling import JoinedStory
from newsspider.parsing.story import Story
from newsspider.runtime.stopping import Stopper


@dataclass(slots=True, eq=False)
class Pending:
    visit: Visit
    # What was read. None for an item that a user's own code made.
    joined: JoinedStory | None = None
    # What a site rule calls its URL.
    ruled: str | None = None
    # The stored story that it replaces.
    earlier: Story | None = None
    was_stale: bool = False
    # What became of it. None until a pipeline has said.
    outcome: Outcome | None = None
    counts_toward_limit: bool = False
    # Whether it fitted a stored topic. Decided once, since those can change meanwhile.
    is_wanted: bool | None = None
    names: set[object] = field(default_factory=set)
    left: asyncio.Event = field(default_factory=asyncio.Event)

    def with_captions(self, text: str) -> str:
        return "\n".join([text, *(p.caption for p in self.joined.page.images)]) if self.joined else text

    def corrects(self, stored: Story) -> bool:
        """Half a story, a notice, or a story that was misread, is no version of it."""
        return not stored.complete or self.visit.entry.may_be_a_notice or self.was_stale

    def still_there(self, stored: Story, topics: list[dict[str, Any]]) -> Iterator[Tag | MarkGone]:
        """A stored story was met again, perhaps under other topics."""
        if any(tag not in stored.topics for tag in topics):
            yield Tag(stored.id, topics)
        if stored.gone_at and not self.visit.entry.archived and self.visit.status:
            yield MarkGone(stored.id, None)


class StoriesInHand:
    """A story is found by its `id`, so a pipeline may hand on any item that has the same fields."""

    def __init__(self, limit: int | None, stopper: Stopper) -> None:
        self._limit, self._stopper = limit, stopper
        self._offered: dict[Visit, dict[str, Pending]] = {}
        self._admitted: dict[object, Pending] = {}
        # New stories that are stored, and those together with the ones on their way.
        self._saved = self._accepted = 0

    @property
    def is_full(self) -> bool:
        return self._limit is not None and self._accepted >= self._limit

    def offer(self, story_id: str, pending: Pending) -> None:
        self._offered.setdefault(pending.visit, {})[story_id] = pending

    def offered(self, item: Any, visit: Visit | None) -> Pending | None:
        return self._offered[visit].get(_id_of(item)) if visit in self._offered else None

    async def admit(self, item: Any, visit: Visit) -> None:
        """Waits for its twins: two copies under way would each find that the other is not stored."""
        story = story_of(item)
        pending = self.offered(item, visit) or Pending(visit)
        self.offer(story.id, pending)
        names = {story.id, twin_key(story)}
        while waiting := names & self._admitted.keys():
            await self._admitted[waiting.pop()].left.wait()
        pending.names = names
        self._admitted.update(dict.fromkeys(names, pending))

    def get(self, story: Story) -> Pending:
        """An item from `start` or an errback is admitted by the first pipeline that asks."""
        if story.id not in self._admitted:
            self._admitted[story.id] = Pending(Visit(Entry(story.url)), names={story.id})
        return self._admitted[story.id]

    def count_toward_limit(self, pending: Pending) -> None:
        self._accepted += 1
        pending.counts_toward_limit = True

    def leave(self, item: Any) -> Pending | None:
        """The item has left the pipelines, stored or not."""
        if pending := self._admitted.get(_id_of(item)):
            self._release(pending)
        return pending

    def forget(self, visit: Visit) -> None:
        for pending in self._offered.pop(visit, {}).values():
            self._release(pending)

    def _release(self, pending: Pending) -> None:
        if pending.left.is_set():
            return
        for name in pending.names:
            del self._admitted[name]
        pending.left.set()
        is_saved = pending.outcome == Outcome.SAVED
        self._accepted -= pending.counts_toward_limit and not is_saved
        self._saved += is_saved
        if self._limit and self._saved >= self._limit:
            self._stopper.stop("limit")


def _id_of(item: Any) -> str:
    return str(ItemAdapter(item).get("id")) if ItemAdapter.is_item(item) else ""
