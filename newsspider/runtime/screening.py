"""Keeps notices out: a captcha, a block or a "not found" that stands where a story or a list should."""

import asyncio
from functools import partial
from time import monotonic

from newsspider.frontier import notices
from newsspider.frontier.entries import Entry, Visit
from newsspider.frontier.notices import Bodies
from newsspider.frontier.outcomes import Outcome
from newsspider.library.files.stores import Store
from newsspider.library.sites import knowledge
from newsspider.library.stories.loading import load_story
from newsspider.library.stories.story_writer import Delete
from newsspider.parsing.parser import Parsed
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.failures import Refused
from newsspider.runtime.host_queues import HostQueues
from newsspider.runtime.stopping import Stopper
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import Reason
from newsspider.urls import host_of, looks_like_story, site_of

# A doubtful page waits this long at most for its host's next pages, which may be the same.
WAIT_SECONDS, LOOK_SECONDS = 6, 0.05
# A page unlike its link is fetched again so often, in case the real one takes its place.
LOOKS_TO_BELIEVE = 3
MOST_SITES = 1000
SUBJECT = "doubtful pages"
# The site's word that the page is not there; the others are expected to pass.
_DEAD = (Reason.SOFT_404, Reason.SHELL)


class Screening:
    def __init__(
        self, visits: Visits, queues: HostQueues, batches: BatchWriter, stopper: Stopper, files: Store
    ) -> None:
        self._files = files
        self._visits, self._queues, self._batches, self._stopper = visits, queues, batches, stopper
        self._bodies: dict[str, Bodies] = {}
        self._recalled: set[str] = set()

    async def check(self, visit: Visit, parsed: Parsed, headlines: int) -> None:
        """Raises `Refused` for a notice. `headlines` counts the page's links that look like stories."""
        entry = visit.entry
        expected = await self._expected_headlines(visit)
        if reason := notices.obstacle(entry, parsed, headlines, expected):
            raise Refused(Outcome.DEAD if reason in _DEAD else Outcome.FAILED, reason, _shown(parsed))
        if notices.stood_in_for_a_front(entry, parsed):
            await self._withdraw(entry, parsed)
        if notices.is_doubtful(parsed, headlines, expected):
            await self._weigh(visit, parsed, expected)
        elif expected and parsed.is_story:
            self._of(site_of(entry.url)).alike += 1

    async def _withdraw(self, entry: Entry, parsed: Parsed) -> None:
        """With no link that led to it and none on it, only the front's return shows such a notice up."""
        stored = await self._batches.read(partial(load_story, story_id=entry.story_id or ""))
        is_own = stored and stored.url == entry.url and notices.may_be_a_notice(stored)
        if stored and is_own and parsed.page and notices.is_another_page(stored, parsed.page):
            await self._stopper.off_reactor(self._files.delete, stored.text_path)
            self._batches.write(Delete(stored.id))

    async def _expected_headlines(self, visit: Visit) -> list[str]:
        entry = visit.entry
        expected = [entry.trail["label"]] if "label" in entry.trail else []
        if entry.story_id and not (visit.archived or entry.was_list or entry.may_be_a_notice):
            stored = await self._batches.read(partial(load_story, story_id=entry.story_id))
            expected += [stored.title] if stored else []
        return expected

    async def _weigh(self, visit: Visit, parsed: Parsed, expected: list[str]) -> None:
        entry, signature = visit.entry, parsed.signs.signature
        site, host = site_of(entry.url), host_of(entry.url)
        bodies = await self._recall(site)
        if bodies.add(signature, entry, expected, parsed.is_story):
            self._batches.write(knowledge.Remember(site, SUBJECT, dict(bodies.seen)))

        def is_open() -> bool:
            return not (bodies.is_notice(signature) or bodies.links_say_nothing)

        if parsed.is_story:
            self._visits.links_queued(visit)
            deadline = monotonic() + WAIT_SECONDS
            async with self._stopper.interruptible():
                while is_open() and self._queues.has_more_to_read(host) and monotonic() < deadline:
                    await asyncio.sleep(LOOK_SECONDS)
        if bodies.is_notice(signature):
            raise Refused(Outcome.FAILED, Reason.SAME_BODY, _shown(parsed))
        if not (parsed.is_story and expected and is_open()):
            return
        would_replace_a_story = bool(entry.story_id) and not entry.may_be_a_notice
        if would_replace_a_story and not (entry.failures or notices.reads_like_a_notice(parsed)):
            return  # It was rewritten. Right after a bad answer, another bad one is likelier.
        is_again = entry.history.get("doubted") == signature
        if not (is_again and entry.failures >= LOOKS_TO_BELIEVE):
            self._visits.doubt(visit, signature)
        # One that reads like a story is stored meanwhile, and so is any other when it comes a second time.
        is_held_back = would_replace_a_story or (
            notices.reads_like_a_notice(parsed) and (not is_again or entry.story_id)
        )
        # Many links may redirect to one notice, which is then met only once.
        if is_held_back or (
            parsed.signs.is_short and entry.trail.get("via") and not looks_like_story(entry.url)
        ):
            raise Refused(Outcome.FAILED, Reason.UNLIKE_LINK, _shown(parsed))

    async def _recall(self, site: str) -> Bodies:
        if site not in self._recalled:
            seen = await self._batches.read(partial(knowledge.recall, site=site, subject=SUBJECT))
            self._of(site).seen = (seen or {}) | self._of(site).seen
            self._recalled.add(site)
        return self._of(site)

    def _of(self, site: str) -> Bodies:
        if site not in self._bodies and len(self._bodies) >= MOST_SITES:
            self._recalled.discard(oldest := next(iter(self._bodies)))
            del self._bodies[oldest]
        return self._bodies.setdefault(site, Bodies())


def _shown(parsed: Parsed) -> str | None:
    return (parsed.page.title or parsed.page.window_title or None) if parsed.page else None
