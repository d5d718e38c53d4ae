"""A run's side of the layouts: those that a page is read with, and when a site's ballots are counted."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import monotonic

from newsspider.crawl.batches import Batches
from newsspider.crawl.memory import SiteMemory
from newsspider.frontier.entries import Entry, Lead
from newsspider.layouts.model import FEW, SUBJECT, Ballot, Layouts
from newsspider.library.sites import ballots
from newsspider.parsing.parser import Context
from newsspider.urls import site_of

MOST_BETWEEN_COUNTS = 200
# Pages that are read again vote again. That may change the layouts so often before a new page has voted.
MOST_CHANGES = 4


@dataclass(slots=True)
class _Poll:
    counted: int = 0
    new: int = 0
    opened_at: float = 0
    changes: int = 0


class Polls:
    def __init__(self, batches: Batches, memory: SiteMemory) -> None:
        self._batches, self._memory, self._database = batches, memory, batches.store.storage.database
        self._polls: dict[str, _Poll] = {}
        # Those with new ballots.
        self._open: dict[str, _Poll] = {}

    async def resume(self) -> None:
        for site in await self._batches.read(ballots.sites_to_count):
            self._note(site).new += MOST_BETWEEN_COUNTS

    async def context(self, url: str, lead: Lead) -> Context:
        return Context(lead.referral, await self._memory.recall(site_of(url), SUBJECT, Layouts.from_json))

    def cast(self, entry: Entry, ballot: Ballot) -> None:
        """In the batch that records the page, so that its story is found when the ballot is counted."""
        self._batches.write(ballots.Cast(site_of(entry.url), entry.key, ballot))
        poll = self._note(site_of(entry.url))
        if entry.first_visit:
            poll.changes = 0

    async def cast_again(self, url: str, key: int, ballot: Ballot) -> None:
        await self._batches.call(ballots.Cast(site_of(url), key, ballot).write, self._database)
        self._note(site_of(url))

    def due(self, patience: float) -> list[str]:
        """The sites whose ballots have doubled, or have waited so many seconds."""
        latest = monotonic() - patience
        return [
            site
            for site, poll in self._open.items()
            if poll.new >= min(max(poll.counted, FEW), MOST_BETWEEN_COUNTS) or poll.opened_at <= latest
        ]

    async def close(self, sites: list[str], written: Callable[[], Awaitable[object]]) -> None:
        """Ballots that are cast from now on open a new poll."""
        for site in sites:
            self._open.pop(site).new = 0
        await written()

    async def count(self, site: str) -> list[int]:
        """Gives the keys of the pages that may be stories after all."""
        poll = self._polls[site]
        count = await self._batches.call(ballots.count, self._database, site, poll.changes < MOST_CHANGES)
        self._memory.forget(site, SUBJECT)
        poll.counted = count.ballots
        poll.changes += count.has_changed
        return count.doubted

    def _note(self, site: str) -> _Poll:
        poll = self._open[site] = self._polls.setdefault(site, _Poll())
        poll.opened_at = poll.opened_at if poll.new else monotonic()
        poll.new += 1
        return poll
