"""Lets through the stories that are new or have changed, up to `limit`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Self

from scrapy.exceptions import DropItem

from newsspider.config.plan import Plan
from newsspider.frontier.outcomes import Outcome
from newsspider.items import is_story, story_of
from newsspider.library.files import attachment_files
from newsspider.library.storage import Storage
from newsspider.library.stories import identity
from newsspider.parsing.assembling import story_id
from newsspider.parsing.story import Story
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.failures import Stopped
from newsspider.runtime.parts import part
from newsspider.runtime.stopping import Stopper
from newsspider.runtime.stories import Pending, StoriesInHand
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class IdentityPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._plan, self._batches = part(crawler, Plan), part(crawler, BatchWriter)
        self._stories, self._visits = part(crawler, StoriesInHand), part(crawler, Visits)
        self._storage, self._stopper = part(crawler, Storage), part(crawler, Stopper)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not is_story(item):
            return item
        story = story_of(item)
        pending = self._stories.get(story)
        canonical_id = story.canonical_url and story_id(story.canonical_url)
        stored = await self._batches.read(partial(identity.find, story=story, canonical_id=canonical_id))
        self._visits.holds_story(pending.visit, stored.story.id if stored else story.id)
        if stored is None:
            if self._stories.is_full:
                raise Stopped
            self._stories.count_toward_limit(pending)
        elif stored.same_page and await self._replaces(story, stored, pending):
            is_same_fetch = self._plan.rereads and stored.story.fetched_at == story.fetched_at
            pending.earlier, pending.was_stale = stored.story, stored.is_stale or is_same_fetch
        else:
            self._note_known(story, stored, pending)
            raise DropItem("already stored")
        return item

    async def _replaces(self, story: Story, stored: identity.Stored, pending: Pending) -> bool:
        earlier, plan, entry = stored.story, self._plan, pending.visit.entry
        if earlier.complete and not story.complete:
            return False
        if stored.is_stale or (
            not earlier.complete and (story.complete or len(story.text) > len(earlier.text))
        ):
            return True
        if stored.run_id == self._batches.run_id and not entry.failures:
            return False
        if plan.rereads or (earlier.complete and entry.may_be_a_notice):
            return True
        changed = (earlier.title, earlier.text) != (story.title, story.text)
        if changed and (plan.refresh is not None or entry.may_be_a_notice):
            return True
        if plan.arguments.attachments and story.attachments:
            are_missing = partial(attachment_files.are_missing, self._storage.files, earlier.attachments)
            if not earlier.attachments or await self._stopper.off_reactor(are_missing):
                return True
        return plan.arguments.images and await self._stopper.off_reactor(self._lacks_pictures, earlier)

    def _lacks_pictures(self, story: Story) -> bool:
        saved = [picture for picture in story.images if self._storage.images.exists(picture["path"])]
        return len(saved) < len(story.image_urls)

    def _note_known(self, story: Story, stored: identity.Stored, pending: Pending) -> None:
        for change in pending.still_there(stored.story, story.topics):
            self._batches.write(change)
        if not stored.same_page:
            self._visits.conclude(pending, Outcome.PASSED, Reason.SAME_STORY, stored.story.url)
            # A story that links to itself under ever new URLs is an endless space.
            self._visits.bore_fruit(pending.visit, False)
        elif stored.run_id == self._batches.run_id and len(story.page_urls) > 1:
            self._visits.conclude(pending, Outcome.PASSED, Reason.STORY_PAGE, stored.story.url)
        else:
            self._visits.conclude(pending, Outcome.KNOWN)
