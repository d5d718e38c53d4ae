"""Keeps notices out. This gathers the evidence, and `notices.judgement` weighs it."""

from newsspider.crawl.failures import Refused
from newsspider.crawl.leases import Lease, Leases
from newsspider.crawl.memory import SiteMemory
from newsspider.crawl.stories import Stories
from newsspider.frontier.answers import Fate
from newsspider.frontier.routes import count_headlines
from newsspider.notices.judgement import LASTING, Bodies, Judgement, Suspect
from newsspider.parsing.parser import Parsed
from newsspider.urls import site_of

# A doubtful page waits this long at most for its host's next pages, which may be the same.
WAIT_SECONDS = 6
SUBJECT = "doubtful pages"


class Screen:
    def __init__(self, leases: Leases, stories: Stories, memory: SiteMemory) -> None:
        self._leases, self._stories, self._memory = leases, stories, memory

    async def check(self, lease: Lease, result: Parsed, is_saved_copy: bool) -> int | None:
        """Raises `Refused` for a notice. Gives the signature of a page that is let in, but doubted."""
        entry = lease.entry
        expected = [entry.lead.label] if entry.lead.label else []
        has_a_story = entry.story_id and not (is_saved_copy or entry.was_list or entry.history.is_unconfirmed)
        if has_a_story and (stored := await self._stories.stored(entry.story_id)):
            expected.append(stored.title)
        suspect = Suspect(entry, result, count_headlines(entry, result), tuple(expected))
        notice, doubted = Judgement(suspect.plain_notice())
        if not notice:
            stored = await self._stories.stored(entry.story_id) if suspect.is_a_front_again() else None
            if stored and suspect.had_stood_in(stored):
                await self._stories.delete(stored)
            notice, doubted = await self._by_its_site(lease, suspect)
        if notice:
            shown = (result.page.title or result.page.window_title or None) if result.page else None
            raise Refused(Fate.DEAD if notice in LASTING else Fate.FAILED, notice, shown, doubted=doubted)
        return doubted

    async def _by_its_site(self, lease: Lease, suspect: Suspect) -> Judgement:
        site, result = site_of(lease.entry.url), suspect.result
        bodies = await self._memory.recall(site, SUBJECT, Bodies.from_json)
        if not suspect.is_doubtful():
            bodies.alike += bool(suspect.expected and result.is_story)
            return Judgement()
        if bodies.add(suspect):
            self._memory.remember(site, SUBJECT, bodies)
        if result.is_story:
            await self._leases.let_others_be_read(
                lease,
                lambda: bodies.is_notice(result.signs.signature) or bodies.links_say_nothing,
                WAIT_SECONDS,
            )
        return suspect.among(bodies)
