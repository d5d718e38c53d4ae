"""The loop that keeps a run and its database in step: results go out, leases come back."""

import asyncio
import logging
from collections.abc import Callable
from time import monotonic

from newsspider.errors import NewsError
from newsspider.frontier.outcomes import Outcome
from newsspider.library.runs.batches import Batch, BatchStore, Reply
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.counts import Counts
from newsspider.runtime.host_queues import HostQueues
from newsspider.runtime.host_slots import HostSlots
from newsspider.runtime.stopping import Stopper
from newsspider.text.reasons import Reason

logger = logging.getLogger(__name__)

# Results gather this long into one batch; less while the crawl waits for the reply.
GATHER_SECONDS, HURRIED_SECONDS = 0.05, 0.004
HEARTBEAT_SECONDS, SHARED_HEARTBEAT_SECONDS = 1.0, 0.25
HEARTBEATS_A_LEASE = HEARTBEATS_A_LEAST_INTERVAL = 4


class Syncer:
    def __init__(
        self,
        store: BatchStore,
        batches: BatchWriter,
        queues: HostQueues,
        slots: HostSlots,
        counts: Counts,
        stopper: Stopper,
    ) -> None:
        self._store, self._batches, self._queues, self._slots = store, batches, queues, slots
        self._counts, self._stopper = counts, stopper
        self._beat_at = float("-inf")
        self._is_closing = False

    async def run(self, on_reply: Callable[[Reply], None]) -> None:
        try:
            while not self._is_closing:
                started = monotonic()
                batch, reply = await self._batches.flush(self._add_wishes)
                self._take_in(batch, reply, started)
                on_reply(reply)
                await self._batches.wait_for_changes(self._heartbeat_seconds())
                await asyncio.sleep(HURRIED_SECONDS if self._queues.is_hungry() else GATHER_SECONDS)
        except NewsError as error:
            self._stopper.stop("failed", error)
        except Exception as error:
            logger.exception("Cannot write to the library")
            self._stopper.stop("failed", NewsError(f"cannot write to the library: {error!r}"))

    def close(self) -> None:
        self._is_closing = True
        self._batches.hurry()

    async def last_batch(self) -> None:
        await self._batches.flush(lambda batch: batch.release.update(self._slots.rests()))

    def _heartbeat_seconds(self) -> float:
        usual = SHARED_HEARTBEAT_SECONDS if self._store.others else HEARTBEAT_SECONDS
        if pace := self._store.crawl and self._store.crawl.pace:
            usual = min(usual, pace.least / HEARTBEATS_A_LEAST_INTERVAL)
        return min(usual, self._store.run.lease_seconds / HEARTBEATS_A_LEASE)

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
            self._counts.add(url, Outcome.SKIPPED, Reason.PAST_SINCE)
        if self._queues.receive(batch, reply):
            self._batches.hurry()
        self._queues.finished = reply.finished and not self._batches.has_entries
