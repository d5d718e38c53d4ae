"""A stored story, asked for again by `watch` or for `refresh`: is it as it was, edited, or taken down?"""

from contextlib import suppress
from urllib.parse import urljoin

from newsspider.config.plan import Plan
from newsspider.crawl.downloads import Fetcher
from newsspider.crawl.failures import Refused
from newsspider.crawl.readers import Readers
from newsspider.crawl.stories import Stories
from newsspider.crawl.supervisor import Supervisor
from newsspider.frontier.answers import Fate, NoPage
from newsspider.frontier.entries import Entry
from newsspider.frontier.outcomes import SIGNS_OF_A_TAKE_DOWN
from newsspider.library.storage import Storage
from newsspider.library.stories.originals import archived_pages
from newsspider.notices.judgement import LASTING
from newsspider.page.model import Page
from newsspider.parsing import edits
from newsspider.parsing.assembly import story_id
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.parsing.story import Story
from newsspider.text.reasons import Reason
from newsspider.urls import host_of, site_of


class Rechecks:
    def __init__(
        self,
        plan: Plan,
        storage: Storage,
        stories: Stories,
        fetcher: Fetcher,
        readers: Readers,
        supervisor: Supervisor,
    ) -> None:
        self._plan, self._storage, self._stories = plan, storage, stories
        self._fetcher, self._readers, self._supervisor = fetcher, readers, supervisor

    async def stored(self, entry: Entry) -> Story | None:
        """The story that this answer is to be compared with, if any."""
        if self._plan.pace and not entry.story_id and (entry.was_cut_off or entry.failures):
            # It may have been stored just before a kill, and no bad answer since has recorded that.
            return await self._stories.stored(story_id(entry.url))
        is_wanted = entry.is_recheck or (self._plan.refresh and entry.should_be_a_story)
        return (
            await self._stories.stored(entry.story_id)
            if is_wanted and not entry.history.is_unconfirmed
            else None
        )

    async def check(self, entry: Entry, stored: Story, capture: Capture, result: Parsed) -> None:
        """Raises `Refused` for a notice under the story's headline, and if `watch` has nothing to store."""
        signs, page = result.signs, result.page
        has_shrunk = (
            page and stored.complete and len(page.text) * len(stored.page_urls) < len(stored.text) / 2
        )
        if has_shrunk and (notice := signs.obstacle or (signs.is_plea and Reason.UNLIKE_LINK)):
            raise Refused(Fate.DEAD if notice in LASTING else Fate.FAILED, notice)
        if not entry.is_recheck:
            return
        if not (page and result.accepted) or signs.is_teaser or capture.is_cut:
            raise Refused(Fate.FAILED, Reason.UNLIKE_LINK)
        if not (stored.image_failures or await self.is_edit(stored, page, {entry.url: capture})):
            raise Refused(Fate.PASSED, Reason.NOT_MODIFIED)

    async def is_edit(self, stored: Story, page: Page, captures: dict[str, Capture]) -> bool:
        """Its other pages count as they are in the archive."""

        def compare() -> bool:
            then = archived_pages(self._storage, stored)
            is_comparable = not any(capture.is_feed_text for capture in then.values())
            return is_comparable and edits.is_edit(changed, then.values(), (then | captures).values())

        changed = edits.difference(stored, page)
        return bool(changed) and await self._supervisor.on_files(compare)

    async def weigh_absence(self, entry: Entry, answer: NoPage) -> NoPage:
        """A site that is down or has moved may say that no page is there, so a list of it must answer."""
        is_own_list = entry.referer and host_of(entry.referer) == host_of(entry.url)
        stored = (
            await self.stored(entry) if is_own_list and answer.cause.reason in SIGNS_OF_A_TAKE_DOWN else None
        )
        if stored is None or stored.gone_at:
            return answer
        for url in dict.fromkeys([entry.referer or "", urljoin(entry.url, "/")]):
            with suppress(Refused):
                result = await self._readers.read(capture := await self._fetcher.fetch(url))
                is_its_own = site_of(capture.url) == self._plan.moves.site_of(url)
                if is_its_own and (result.all_links or result.listing) and not result.signs.obstacle:
                    return answer
        return Refused(Fate.FAILED, Reason.SITE_AWAY).answer(answer.status)
