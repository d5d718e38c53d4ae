"""Lets through the stories that are new or have changed, up to `limit`."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import Any

from scrapy.exceptions import DropItem

from newsspider.frontier.entries import STORY_PAGE
from newsspider.frontier.outcomes import Outcome
from newsspider.items import NewsItem
from newsspider.library.stories import identity, story_writer
from newsspider.parsing.assembling import story_id
from newsspider.runtime.component import JobComponent
from newsspider.runtime.failures import Stopped
from newsspider.runtime.job import Job


class IdentityPipeline(JobComponent):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._in_hand: dict[object, asyncio.Event] = {}

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, NewsItem):
            return item
        await self._wait_for_twins(item)
        canonical_id = item.canonical_url and story_id(item.canonical_url)
        stored = await self._job.look_up(partial(identity.find, story=item, canonical_id=canonical_id))
        visit = item.case.visit
        for one in (visit, *visit.parts):
            one.story_id = stored.story.id if stored else item.id
        if stored is None:
            self._count_toward_limit(item)
        elif stored.same_page and stored.run_id != self._job.run.id and self._replaces(item, stored):
            item.case.earlier = stored.story
        else:
            self._note_known(item, stored)
            raise DropItem("already stored")
        return item

    async def _wait_for_twins(self, item: NewsItem) -> None:
        """Two copies on their way at once would each find that the other is not stored."""
        names = {item.id, story_writer.twin_key(item)}
        while waiting := names & self._in_hand.keys():
            await self._in_hand[waiting.pop()].wait()
        left = asyncio.Event()
        self._in_hand.update(dict.fromkeys(names, left))

        def leave() -> None:
            for name in names:
                del self._in_hand[name]
            left.set()

        item.case.on_leaving.append(leave)

    def _count_toward_limit(self, item: NewsItem) -> None:
        job = self._job
        if job.is_full:
            raise Stopped

        def take_back() -> None:
            job.accepted -= item.case.visit.outcome != Outcome.SAVED

        job.accepted += 1
        item.case.on_leaving.append(take_back)

    def _replaces(self, item: NewsItem, stored: identity.Stored) -> bool:
        earlier, plan = stored.story, self._job.plan
        if earlier.complete and not item.complete:
            return False
        changed = (earlier.title, earlier.text) != (item.title, item.text)
        lacks_pictures = plan.arguments.images and len(earlier.images) < len(earlier.image_urls)
        is_more_complete = not earlier.complete and (item.complete or len(item.text) > len(earlier.text))
        return plan.rereads or lacks_pictures or is_more_complete or (changed and plan.refresh is not None)

    def _note_known(self, item: NewsItem, stored: identity.Stored) -> None:
        visit, story = item.case.visit, stored.story
        self._job.note_still_there(story, item.topics)
        if not stored.same_page:
            visit.end(Outcome.PASSED, "same story at another URL", story.url)
            visit.fruitful = False  # A story that links to itself under ever new URLs is an endless space.
        elif stored.run_id == self._job.run.id:
            visit.end(Outcome.PASSED, STORY_PAGE, story.url)
        else:
            visit.end(Outcome.KNOWN)
