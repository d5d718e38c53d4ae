"""Learns which query parameters change nothing, by asking for a page with two values and with none."""

from contextlib import suppress
from functools import partial
from time import monotonic, time

from newsspider.browser.needs import Need
from newsspider.crawl.batches import Batches
from newsspider.crawl.downloads import Fetcher
from newsspider.crawl.failures import Refused
from newsspider.crawl.memory import SiteMemory
from newsspider.crawl.readers import Readers
from newsspider.frontier import parameters
from newsspider.frontier.answers import Fate
from newsspider.frontier.entries import Entry, Kind
from newsspider.frontier.parameters import Suspect
from newsspider.library.frontier import addresses
from newsspider.page.links import Link
from newsspider.parsing.parser import Parsed
from newsspider.text.reasons import Reason
from newsspider.urls import site_of
from newsspider.urls.aliases import IdleParameters, without

SUBJECT = "idle parameters"
# A trial's few requests go before the host's other pages.
MOST_TRIALS_A_LOOK = 12
# What a rotating box shows so many times in a row is hardly chance.
LOOKS_AT_NOISE = 5


class Parameters:
    def __init__(self, batches: Batches, memory: SiteMemory, fetcher: Fetcher, readers: Readers) -> None:
        self._batches, self._memory, self._fetcher, self._readers = batches, memory, fetcher, readers
        self._tried_at: dict[str, float] = {}

    async def known(self, url: str) -> IdleParameters:
        """For the links on this page."""
        return await self._memory.recall(site_of(url), SUBJECT, IdleParameters.from_json)

    async def learn(self, entry: Entry, result: Parsed) -> bool:
        """True if the page must be read again, with what was learned."""
        store, beside = self._batches.store, result.links.frames + result.links.feeds if result.links else []
        links = [link for link in (*result.all_links, *map(Link, beside)) if "?" in link.url]
        # `watch` compares a new section with the page that led to it, before the copies multiply.
        is_new_section = not (store.schedule.ends or result.is_story) and entry.kind == Kind.PAGE
        parent = entry.key if entry.was_list else entry.parent if is_new_section else None
        if not (links and parent and store.crawl) or result.signs.signature == entry.history.signature:
            return False
        earlier = await self._batches.read(partial(addresses.with_queries, crawl=store.crawl, parent=parent))
        learned, trials = set[str](), 0
        for suspect in parameters.suspects_among(links, earlier):
            latest = monotonic() - store.schedule.most
            if trials < MOST_TRIALS_A_LOOK and any(
                self._tried_at.get(key, latest) <= latest for key in suspect.keys
            ):
                self._tried_at |= dict.fromkeys(suspect.keys, monotonic())
                trials += 1
                with suppress(Refused):
                    learned |= suspect.keys if await self._is_idle(suspect, entry.url) else set()
        if learned:
            idle = IdleParameters((await self.known(entry.url)).keys | learned)
            self._memory.remember(site_of(entry.url), SUBJECT, idle)
            self._batches.write(addresses.DropParameters(site_of(entry.url), idle))
        return bool(learned)

    async def _is_idle(self, suspect: Suspect, found_on: str) -> bool:
        async def read(url: str) -> Parsed:
            capture = await self._fetcher.fetch(url, found_on)
            if capture.url.partition("?")[0] != url.partition("?")[0]:  # Anything wrong may lead to one page.
                raise Refused(Fate.PASSED, Reason.REDIRECT)
            return await self._readers.read(capture)

        url, names = suspect.link.url, suspect.names
        if not parameters.is_as_linked(suspect.link, first := await read(url)):
            return False
        if first.need == Need.ROWS and await self._has_scripted_rows(url):
            return False
        others = await read(without(url, names)), await read(suspect.earlier)
        if not any(parameters.distance(first, other, names) for other in others):
            return True
        looks = [first, await read(url)]
        while parameters.distance(first, looks[-1], names) and len(looks) < LOOKS_AT_NOISE:
            looks.append(await read(url))
        return all(parameters.is_noise(looks, other, names) for other in others)

    async def _has_scripted_rows(self, url: str) -> bool:
        """Then its plain page says nothing of them."""
        from newsspider.browser.experience import EXPERIENCE, Experience  # Slow to load.

        experience = await self._memory.recall(site_of(url), EXPERIENCE, Experience.from_json)
        return experience.has_gained(Need.ROWS, url, time())
