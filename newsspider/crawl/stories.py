"""The stories on their way through the filters and pipelines, and what is known beside their items."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from itemadapter import ItemAdapter

from newsspider.crawl.batches import Batches, Counts
from newsspider.crawl.leases import Lease
from newsspider.crawl.stopper import Stopper
from newsspider.frontier.answers import Cause, Fate, Reading, Receipt
from newsspider.frontier.entries import Entry
from newsspider.items import NewsItem, story_of
from newsspider.library.stories.identity import Stored
from newsspider.library.stories.story_reader import load_story
from newsspider.library.stories.story_writer import Delete, MarkGone, Tag, twin_key
from newsspider.parsing.assembly import JoinedStory, item_stories
from newsspider.parsing.story import Story
from newsspider.text.reasons import Reason, words_of


@dataclass(slots=True, eq=False, weakref_slot=True)
class Offer:
    lease: Lease
    # What was read. None for an item that a user's own code made.
    joined: JoinedStory | None = None
    # What a site rule calls its URL.
    ruled: str | None = None
    # The stored story that it replaces.
    replaces: Stored | None = None
    fate: Fate | None = None
    names: set[object] = field(default_factory=set)
    left: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def earlier(self) -> Story | None:
        return self.replaces.story if self.replaces else None

    @property
    def is_edit(self) -> bool | None:
        """None if it was not compared with the stored story."""
        return self.lease.answer.is_edit if isinstance(self.lease.answer, Reading) else None

    @property
    def corrects(self) -> bool:
        """Half a story, a notice, or a story that was misread, is no earlier version of it."""
        old, is_unconfirmed = self.replaces, self.lease.entry.history.is_unconfirmed
        return bool(
            old and (not old.story.complete or old.is_stale or is_unconfirmed or self.is_edit is False)
        )

    def with_captions(self, text: str) -> str:
        return "\n".join([text, *(p.caption for p in self.joined.page.images)]) if self.joined else text


class Stories:
    """A story is found by its `id`, so a pipeline may hand on any item that has the same fields."""

    def __init__(self, batches: Batches, counts: Counts, stopper: Stopper, limit: int | None) -> None:
        self._batches, self._counts, self._stopper, self._limit = batches, counts, stopper, limit
        self._offered: dict[Lease, dict[str, Offer]] = {}
        self._admitted: dict[object, Offer] = {}
        # New stories on their way, and how many are stored.
        self._new: set[Offer] = set()
        self._saved = 0

    @property
    def is_full(self) -> bool:
        return self._limit is not None and self._saved + len(self._new) >= self._limit

    def offer(self, lease: Lease, reading: Reading) -> list[NewsItem]:
        """The page's story, or the rows that are stories themselves."""
        result, items = reading.page.result, []
        for joined in [reading.story] if reading.story else item_stories(result):
            item = NewsItem(**joined.story_fields(reading.at))
            if (
                reason := reading.lack.reason
                if reading.lack
                else not item.complete and Reason.UNREACHED_PAGES
            ):
                item.complete, item.incomplete_reason = False, words_of(reason)
            ruled = result.ruled if reading.story else "story"
            self._offered.setdefault(lease, {})[item.id] = Offer(lease, joined, ruled)
            items.append(item)
        return items

    def offered(self, item: Any, lease: Lease | None) -> Offer | None:
        return self._offered[lease].get(_id_of(item)) if lease in self._offered else None

    async def admit(self, item: Any, lease: Lease) -> None:
        """Waits for its twins: two copies under way would each find that the other is not stored."""
        story = story_of(item)
        offer = self._offered.setdefault(lease, {}).setdefault(story.id, Offer(lease))
        names = {story.id, twin_key(story)}
        while waiting := names & self._admitted.keys():
            await self._admitted[waiting.pop()].left.wait()
        offer.names = names
        self._admitted.update(dict.fromkeys(names, offer))

    def get(self, story: Story) -> Offer:
        """An item from `start` or an errback is admitted by the first pipeline that asks."""
        if story.id not in self._admitted:
            self._admitted[story.id] = Offer(Lease(Entry(story.url)), names={story.id})
        return self._admitted[story.id]

    def count_as_new(self, offer: Offer) -> None:
        self._new.add(offer)

    def report(self, lease: Lease, receipt: Receipt) -> None:
        lease.receipts.append(receipt)
        if receipt.cause:
            self._counts.add(lease.entry.url, receipt.cause.fate, receipt.cause.reason)

    def conclude(self, offer: Offer, fate: Fate, reason: str = "", detail: str | None = None) -> None:
        offer.fate = fate
        self.report(offer.lease, Receipt(Cause(fate, reason, detail)))

    def met_again(self, offer: Offer, stored: Story, topics: list[dict[str, Any]]) -> None:
        """Perhaps under other topics."""
        if any(tag not in stored.topics for tag in topics):
            self._batches.write(Tag(stored.id, topics))
        if stored.gone_at and offer.lease.answer and not offer.lease.entry.archived:
            self._batches.write(MarkGone(stored.id, None))

    def leave(self, item: Any) -> Offer | None:
        """The item has left the pipelines, stored or not."""
        if offer := self._admitted.get(_id_of(item)):
            self._release(offer)
        return offer

    def forget(self, lease: Lease) -> None:
        for offer in self._offered.pop(lease, {}).values():
            self._release(offer)

    async def stored(self, story_id: str | None) -> Story | None:
        return await self._batches.read(partial(load_story, story_id=story_id or ""))

    async def delete(self, story: Story) -> None:
        """The database first, so that a kill leaves no story without its file."""
        self._batches.write(Delete(story.id))
        await self._batches.committed()
        await self._batches.supervisor.on_files(self._batches.store.storage.files.delete, story.text_path)

    def _release(self, offer: Offer) -> None:
        if offer.left.is_set():
            return
        for name in offer.names:
            del self._admitted[name]
        offer.left.set()
        self._new.discard(offer)
        self._saved += offer.fate == Fate.SAVED
        if self._limit and self._saved >= self._limit:
            self._stopper.stop("limit")


def _id_of(item: Any) -> str:
    if isinstance(item, Story):
        return item.id
    return str(ItemAdapter(item).get("id")) if ItemAdapter.is_item(item) else ""
