"""The pages that a run has in hand: leased from the frontier, decided, and written back in a batch."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from time import monotonic, time

from newsspider.crawl.batches import Batches, Counts
from newsspider.crawl.failures import Stopped
from newsspider.crawl.host_queues import HostQueues
from newsspider.crawl.host_slots import HostSlots
from newsspider.crawl.stopper import Stopper
from newsspider.crawl.story_pages import StoryPages
from newsspider.frontier.answers import UNREACHED, Answer, Cause, Fate, NoPage, Reading, Receipt
from newsspider.frontier.entries import Entry, Kind
from newsspider.frontier.health import State, state_for
from newsspider.frontier.outcomes import Outcome, decide
from newsspider.library.runs.batches import Batch, Reply
from newsspider.text.reasons import SHELL_REASONS, Reason, code_of, words_of
from newsspider.urls import host_of

logger = logging.getLogger(__name__)

# Results gather this long into one batch; less while the crawl waits for the reply.
GATHER_SECONDS, HURRIED_SECONDS = 0.05, 0.004
# Much of a batch's cost is the same whatever it holds, so a slow one is followed by a longer gathering.
GATHER_IN_BATCHES, LONGEST_GATHERING = 4, 0.25
HEARTBEAT_SECONDS, SHARED_HEARTBEAT_SECONDS = 1.0, 0.25
# In a lease, and in the least time between two looks.
FEWEST_HEARTBEATS = 4


@dataclass(slots=True, eq=False, weakref_slot=True)
class Lease:
    """What travels with a request: the inputs of `decide`, as they come."""

    entry: Entry
    # The downloader's, until the spider has read it. Without one, the page goes back to the frontier.
    answer: Answer | None = None
    receipts: list[Receipt] = field(default_factory=list)
    # Of its stored story, where the entry lacks it. The queues know that very entry, so it must stay.
    story_id: str | None = None


class Leases:
    def __init__(
        self,
        batches: Batches,
        slots: HostSlots,
        story_pages: StoryPages,
        counts: Counts,
        stopper: Stopper,
        leases_ahead: bool,
        on_room: Callable[[], None],
        on_read: Callable[[Entry, Reading], None],
    ) -> None:
        """`on_room` is called when there may be another page to ask for."""
        self._batches, self._store, self._slots, self._story_pages = (
            batches,
            batches.store,
            slots,
            story_pages,
        )
        self._counts, self._stopper, self._on_room = counts, stopper, on_room
        self._on_read = on_read
        self._queues = HostQueues(slots, leases_ahead)
        self._beat_at = float("-inf")
        self._is_closing = False
        self.in_hand = 0
        self.is_finished = False
        self.failed_seeds: dict[str, str] = {}

    def add(self, entry: Entry) -> None:
        self._batches.batch.entries.append(entry)
        self.is_finished = False

    def look_for_work(self) -> None:
        self.is_finished = False
        self._batches.hurry()

    def next(self) -> Lease | None:
        """Of the leased pages, one whose host has room."""
        while entry := self._queues.next_entry():
            lease, fetched = self.of(entry), self._story_pages.find(entry.key)
            if not (fetched and fetched.is_part):
                self._story_pages.begin(entry, is_part=False)
                return lease
            status = fetched.answer.status if fetched.answer else None
            lease.answer = NoPage(at=time(), status=status, cause=Cause(Fate.PASSED, Reason.STORY_PAGE))
            self.finish(lease)
        return None

    def of(self, entry: Entry) -> Lease:
        """Also for a page that does not come from the frontier."""
        self.in_hand += 1
        return Lease(entry)

    def links_queued(self, lease: Lease) -> None:
        """Its host may go on to the next page."""
        self._queues.was_read(lease.entry)
        self._stopper.note_progress()
        self._on_room()

    async def let_others_be_read(self, lease: Lease, until: Callable[[], bool], seconds: float) -> None:
        """Waits while the page's host has more to read."""
        self.links_queued(lease)
        host = host_of(lease.entry.url)
        await self._stopper.wait(seconds, lambda: until() or not self._queues.has_more_to_read(host))

    def finish(self, lease: Lease) -> None:
        """Its links are in the batch and its stories stored, so the page is decided."""
        entry, answer = lease.entry, lease.answer
        self.in_hand -= 1
        self._story_pages.end(entry, answer if isinstance(answer, NoPage) else None)
        self.links_queued(lease)
        self._queues.close(entry)
        if answer is None:
            self._story_pages.forget_parts_of(entry)
            self._batches.batch.give_back.append(entry.key)
            return
        entry = replace(entry, story_id=lease.story_id) if lease.story_id else entry
        outcome = decide(entry, answer, lease.receipts, self._store.schedule, self._store.now())
        self._batches.batch.outcomes.append(outcome)
        self._tell(outcome)
        if not any(receipt.cause for receipt in lease.receipts):  # Those were counted as they came.
            self._counts.add(entry.url, outcome.fate, outcome.reason)
        if isinstance(answer, Reading):
            self._on_read(entry, answer)
            for url, reason in answer.route.skipped:
                self._counts.add(url, Fate.SKIPPED, reason)

    async def keep_in_step(self) -> float | None:
        """One turn between the run and its database: outcomes go out, and leases come back."""
        if self._is_closing:
            self._batches.stop_waiting()
            return None
        started = monotonic()
        batch, reply = await self._batches.flush(self._add_wishes)
        try:
            self._take_in(batch, reply, started)
        except Exception:
            self._batches.batch.start_over = True
            raise
        longer = min(GATHER_IN_BATCHES * (monotonic() - started), LONGEST_GATHERING)
        await self._batches.wait_for_changes(self._heartbeat_seconds())
        if not self._is_closing:
            await asyncio.sleep(HURRIED_SECONDS)
            with suppress(Stopped):
                await self._stopper.wait(max(GATHER_SECONDS, longer), self._queues.is_hungry)
        return 0  # It goes on after a stop, for the stories in hand.

    def close(self) -> None:
        self._is_closing = True
        self._batches.hurry()

    async def last_batch(self) -> None:
        await self._batches.flush(lambda batch: batch.release.update(self._slots.rests()))

    def _tell(self, outcome: Outcome) -> None:
        entry, reason, is_unreached = outcome.entry, outcome.reason, outcome.fate in UNREACHED
        self._counts.note("pages", 1 + len(outcome.parts))
        if (
            not (is_unreached or reason in (Reason.REDIRECT, Reason.NO_HTTPS))
            or code_of(reason) in SHELL_REASONS
        ):
            self._counts.note("pages_reached")
        if outcome.status and not entry.archived:
            is_blocked = is_unreached and state_for(reason) in (State.BLOCKED, State.CAPTCHA)
            self._slots.note_page(host_of(entry.url), is_blocked)
        if not is_unreached:
            return
        if entry.kind == Kind.SEED and reason != Reason.NO_SUCH_PAGE:
            self.failed_seeds[entry.url] = reason
        is_first = not self._counts[f"{outcome.fate}/{words_of(reason)}"]
        is_loud = reason == Reason.BAD_CERTIFICATE and is_first and entry.kind != Kind.SEED
        logger.log(logging.WARNING if is_loud else logging.DEBUG, "%s: %s", entry.url, words_of(reason))

    def _heartbeat_seconds(self) -> float:
        store = self._store
        usual = SHARED_HEARTBEAT_SECONDS if store.others else HEARTBEAT_SECONDS
        return min(usual, min(store.schedule.least, store.run.lease_seconds) / FEWEST_HEARTBEATS)

    def _add_wishes(self, batch: Batch) -> None:
        batch.heartbeat = monotonic() - self._beat_at >= self._heartbeat_seconds()
        if self._stopper.reason:
            return
        if batch.heartbeat:
            batch.release = self._slots.release(self._queues.is_busy)
        self._queues.ask(batch, self._store.peers)
        batch.claim |= self._slots.needed()

    def _take_in(self, batch: Batch, reply: Reply, started: float) -> None:
        if batch.heartbeat:
            self._beat_at = started
            self._slots.renewed(started + self._store.run.lease_seconds)
        if reply.held is not None:
            self._slots.update(reply.held)
        for url in reply.leased.too_old:
            self._counts.add(url, Fate.SKIPPED, Reason.PAST_SINCE)
        if self._queues.receive(batch, reply):
            self._batches.hurry()
        self._counts.note_filtered(reply.known_entries)
        self.is_finished = reply.finished and not self._batches.has_entries
        self._stopper.note_progress()
        self._on_room()
