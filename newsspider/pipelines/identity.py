"""Lets through the stories that are new or have changed, up to `limit`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Self

from scrapy.exceptions import DropItem

from newsspider.crawl.failures import Stopped
from newsspider.crawl.run import run_of
from newsspider.crawl.stories import Offer
from newsspider.frontier.answers import Fate, Receipt
from newsspider.items import is_story, story_of
from newsspider.library.deletion.tombstones import is_buried
from newsspider.library.files import attachment_files
from newsspider.library.stories import identity
from newsspider.parsing.assembly import story_id
from newsspider.parsing.story import Story
from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from sqlalchemy import Connection


class IdentityPipeline:
    def __init__(self, crawler: Crawler) -> None:
        run = run_of(crawler)
        self._plan, self._batches, self._stories = run.plan, run.batches, run.stories
        self._storage, self._supervisor = run.storage, run.supervisor

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not is_story(item):
            return item
        story = story_of(item)
        offer = self._stories.get(story)
        canonical_id = story.canonical_url and story_id(story.canonical_url)
        stored, is_deleted = await self._batches.read(partial(_look_up, story, canonical_id))
        if is_deleted:
            self._stories.conclude(offer, Fate.REJECTED, Reason.DELETED)
            raise DropItem("deleted")
        self._stories.report(offer.lease, Receipt(story_id=stored.story.id if stored else story.id))
        if stored is None:
            if self._stories.is_full:
                raise Stopped
            self._stories.count_as_new(offer)
        elif stored.same_page and await self._replaces(story, stored, offer):
            is_same_fetch = self._plan.rereads and stored.story.fetched_at == story.fetched_at
            is_misread = (
                stored.is_stale or is_same_fetch or (self._was_cut_off(stored, offer) and not offer.is_edit)
            )
            offer.replaces = stored._replace(is_stale=is_misread)
        else:
            self._note_known(story, stored, offer)
            raise DropItem("already stored")
        return item

    async def _replaces(self, story: Story, stored: identity.Stored, offer: Offer) -> bool:
        earlier, plan, entry = stored.story, self._plan, offer.lease.entry
        is_from_before_a_move = entry.url not in earlier.page_urls and story.fetched_at < earlier.fetched_at
        if (earlier.complete and not story.complete) or (
            is_from_before_a_move and plan.moves.concern(entry.url)
        ):
            return False
        if (
            stored.is_stale
            or offer.is_edit
            or (not earlier.complete and (story.complete or len(story.text) > len(earlier.text)))
        ):
            return True
        if stored.run_id == self._batches.store.run.id and not (entry.failures or entry.is_recheck):
            # A correction may have given it pictures that nobody has asked for.
            tried = len(earlier.images) + len(earlier.image_failures)
            return plan.arguments.images and tried < len(earlier.image_urls)
        if plan.rereads or (earlier.complete and entry.history.is_unconfirmed):
            return True
        changed = offer.is_edit is None and (earlier.title, earlier.text) != (story.title, story.text)
        if changed and (
            plan.refresh is not None or entry.history.is_unconfirmed or self._was_cut_off(stored, offer)
        ):
            return True
        if plan.arguments.attachments and story.attachments:
            are_missing = partial(attachment_files.are_missing, self._storage.files, earlier.attachments)
            if not earlier.attachments or await self._supervisor.on_files(are_missing):
                return True
        return plan.arguments.images and await self._supervisor.on_files(self._lacks_pictures, earlier)

    def _was_cut_off(self, stored: identity.Stored, offer: Offer) -> bool:
        """A run was killed between storing it and recording its page, so no layout has corrected it since."""
        entry = offer.lease.entry
        return (
            entry.url == stored.story.url
            and not (entry.story_id or self._plan.rereads)
            and bool(offer.joined)
        )

    def _lacks_pictures(self, story: Story) -> bool:
        saved = [picture for picture in story.images if self._storage.images.exists(picture["path"])]
        return len(saved) < len(story.image_urls)

    def _note_known(self, story: Story, stored: identity.Stored, offer: Offer) -> None:
        self._stories.met_again(offer, stored.story, story.topics)
        if not stored.same_page:
            self._stories.conclude(offer, Fate.PASSED, Reason.SAME_STORY, stored.story.url)
        elif stored.run_id == self._batches.store.run.id and len(story.page_urls) > 1:
            self._stories.conclude(offer, Fate.PASSED, Reason.STORY_PAGE, stored.story.url)
        else:
            self._stories.conclude(offer, Fate.KNOWN)


def _look_up(
    story: Story, canonical_id: str | None, connection: Connection
) -> tuple[identity.Stored | None, bool]:
    """The stored story that it is, and whether it was deleted."""
    if stored := identity.find(connection, story, canonical_id):
        return stored, False
    return None, is_buried(connection, story)
