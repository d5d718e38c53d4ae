"""Learns each site's template as the run goes on, and corrects the stories that were stored before."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic, time

from newsspider.config.plan import Plan
from newsspider.errors import NewsError
from newsspider.frontier.entries import Visit
from newsspider.frontier.keys import url_key
from newsspider.library.runs.batches import Batch
from newsspider.library.storage import Storage
from newsspider.library.templates import outlines
from newsspider.library.templates.correcting import StaleStory, correct, load_stale
from newsspider.page.model import Page, Referral
from newsspider.page.template import Template
from newsspider.page.template.learning import FEW
from newsspider.parsing.assembling import JoinedStory, assemble, story_id
from newsspider.parsing.parser import Context, Parsed, Parser
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.counts import Counts
from newsspider.runtime.failures import Refused, Stopped
from newsspider.runtime.parser_pool import ParserPool
from newsspider.runtime.stopping import Stopper
from newsspider.urls import site_of

LOOK_SECONDS = 0.1
# Under `watch`, a site's latest stories wait no longer than this to be learned from.
LONGEST_WAIT = 30
# A page's place in the archive is recorded soon after its story is stored.
ARCHIVE_SECONDS = 10
MOST_SITES = 5000

Read = Callable[..., Awaitable[Parsed]]


@dataclass(slots=True)
class _Site:
    template: Template
    # This run's stories, and how many of them there were at the last lesson.
    stories: int = 0
    learned: int = 0

    @property
    def is_due(self) -> bool:
        """Often at first, so that few stories need correcting, and then seldom."""
        return self.stories - self.learned >= max(FEW, min(self.learned, outlines.WINDOW))


class Templates:
    def __init__(
        self,
        plan: Plan,
        storage: Storage,
        parsers: ParserPool,
        batches: BatchWriter,
        counts: Counts,
        stopper: Stopper,
    ) -> None:
        self._plan, self._storage, self._parsers = plan, storage, parsers
        self._batches, self._counts, self._stopper = batches, counts, stopper
        self._sites: dict[str, _Site] = {}
        self._due: set[str] = set()
        self._batch: Batch | None = None
        self._added = outlines.AddOutlines()
        self._is_closing = False

    async def context(self, visit: Visit) -> Context:
        name = site_of(visit.entry.url)
        if name not in self._sites:
            template = await self._batches.read(partial(outlines.template_of, site=name))
            if len(self._sites) >= MOST_SITES:
                del self._sites[next(iter(self._sites))]
            self._sites.setdefault(name, _Site(template))
        return outlines.context_of(self._sites[name].template, visit.entry.trail)

    def note(self, visit: Visit, parsed: Parsed, joined: JoinedStory, others: list[Parsed]) -> None:
        """Outlines go into the batch before their story does, so no story is stored without them."""
        if not (parsed.accepted and parsed.outline):
            return
        if (batch := self._batches.batch) is not self._batch:
            self._batch, self._added = batch, outlines.AddOutlines()
            self._batches.write(self._added)
        name, page = site_of(visit.entry.url), joined.page
        for one in (parsed, *others):
            if one.page and one.outline:
                self._added.add(
                    url_key(one.page.url),
                    one.outline,
                    site=name,
                    story_id=story_id(joined.name),
                    read_at=time(),
                    teaches=one.page.url == page.url and not visit.lacks,
                    reading=outlines.reading_of(page.title or page.window_title, page.text),
                )
        if site := self._sites.get(name):
            site.stories += 1
            if site.is_due:
                site.learned = site.stories
                self._due.add(name)

    async def run(self) -> None:
        """`watch` has no end at which to finish, so it does that again and again."""
        interval = min(self._plan.pace[0], LONGEST_WAIT) if self._plan.pace else float("inf")
        next_look = monotonic() + interval
        try:
            while not self._is_ending:
                await asyncio.sleep(LOOK_SECONDS)
                if monotonic() > next_look:
                    self._due.update(await self._batches.read(outlines.unfinished_sites))
                    next_look = monotonic() + interval
                while self._due and not self._is_ending:
                    name = self._due.pop()
                    await self._outlines_written()
                    await self._learn(name, self._parsers.read)
        except Stopped:
            pass
        except NewsError as error:
            self._stopper.stop("failed", error)

    def close(self) -> None:
        self._is_closing = True

    async def finish(self) -> None:
        """The workers are gone by now, and they have read these same pages without harm."""
        parser = Parser.of(self._plan)

        async def read(*question: object) -> Parsed:
            return await asyncio.to_thread(parser.read, *question)  # type: ignore[arg-type]

        with suppress(Stopped):
            for name in await self._batches.read(outlines.unfinished_sites):
                await self._learn(name, read, is_last=True)

    @property
    def _is_ending(self) -> bool:
        return self._is_closing or bool(self._stopper.reason)

    async def _outlines_written(self) -> None:
        batch = self._batch
        while batch is self._batches.batch and not self._is_ending:
            await asyncio.sleep(LOOK_SECONDS / 10)

    async def _learn(self, name: str, read: Read, is_last: bool = False) -> None:
        template, stale_ids = await self._batches.call(outlines.learn_site, self._storage.database, name)
        if site := self._sites.get(name):
            site.template = template
        for stale_id in stale_ids:
            if self._is_ending and not is_last:
                return
            stale = await self._batches.call(load_stale, self._storage, name, stale_id)
            if stale and (is_last or not self._awaits_archive(stale)):
                page = await _read_again(stale, template, read) or _cleaned_as_stored(stale, template)
                if await self._batches.call(correct, self._storage, stale, page, template):
                    self._counts.note("corrected")

    def _awaits_archive(self, stale: StaleStory) -> bool:
        is_recent = any(abs(time() - row.read_at) < ARCHIVE_SECONDS for row in stale.outlines.values())
        return self._plan.archive and is_recent and len(stale.captures) < len(stale.story.page_urls)


async def _read_again(stale: StaleStory, template: Template, read: Read) -> Page | None:
    """None unless the archive has all its pages, and they read as they did."""
    if not stale.is_as_read or stale.story.url not in stale.captures:
        return None
    differs = len(stale.captures) < len(stale.story.page_urls)

    async def read_page(url: str, number: int | None) -> Parsed | None:
        nonlocal differs
        if url not in stale.captures:
            return None
        row = stale.outlines.get(url_key(url))
        parsed = await read(
            stale.captures[url], number, Context(template, Referral(row.listed if row else ""))
        )
        differs |= bool(row and (parsed.outline is None or parsed.outline.packed != row.marks))
        return parsed

    with suppress(Refused):
        if (first := await read_page(stale.story.url, None)) and first.page:
            joined = await assemble(stale.story.url, first, read_page)
            return None if differs or joined.urls != stale.story.page_urls else joined.page
    return None


def _cleaned_as_stored(stale: StaleStory, template: Template) -> Page:
    from newsspider.page.template.cleaning import cleaned  # Slow to load, and seldom needed here.

    listed = max((row.listed for row in stale.outlines.values()), default="")
    return cleaned(stale.page(), lambda _: stale.page(), template, Referral(listed))[0]
