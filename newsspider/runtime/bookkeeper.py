"""The loop that keeps a run and its database in step: results go out, leases come back."""

from __future__ import annotations

import asyncio
import logging
from time import monotonic
from typing import TYPE_CHECKING

from newsspider.errors import NewsError
from newsspider.frontier.entries import PAST_SINCE
from newsspider.frontier.outcomes import Outcome
from newsspider.library.frontier.patterns import NO_NEWS
from newsspider.library.runs.exchange import Answer, Batch
from newsspider.urls import site_of

if TYPE_CHECKING:
    from newsspider.runtime.job import Job

logger = logging.getLogger(__name__)

# Results gather this long into one batch; less while the crawl waits for the answer.
GATHER_SECONDS, HURRIED_SECONDS = 0.05, 0.004
HEARTBEAT_SECONDS, SHARED_HEARTBEAT_SECONDS = 1.0, 0.25


class Bookkeeper:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._beat_at = float("-inf")

    async def run(self) -> None:
        job = self._job
        try:
            while not job.is_closing:
                started = monotonic()
                self._take_in(*await job.ledger.flush(self._add_wishes), started)
                await job.ledger.wait_for_changes(self._heartbeat_seconds())
                await asyncio.sleep(HURRIED_SECONDS if job.lanes.is_hungry() else GATHER_SECONDS)
        except NewsError as error:
            job.stop("failed", error)
        except Exception as error:
            logger.exception("Cannot write to the library")
            job.stop("failed", NewsError(f"cannot write to the library: {error!r}"))

    async def close(self) -> None:
        """The last batch. Only now is it known which of the parked pages stay parked."""
        job = self._job
        parked, job.tally.too_deep = await job.ledger.call(job.ledger.exchange.left_alone)
        for host, reason, pages in parked:
            url = f"http://[{host}]/" if ":" in host else f"http://{host}/"
            job.count(url, Outcome.SKIPPED, reason, pages)
            if reason == NO_NEWS:
                job.tally.given_up_sites.add(site_of(url))
        await job.ledger.flush(lambda batch: batch.release.update(job.turns.rests()))

    def _heartbeat_seconds(self) -> float:
        usual = SHARED_HEARTBEAT_SECONDS if self._job.ledger.exchange.others else HEARTBEAT_SECONDS
        return min(usual, self._job.run.lease_seconds / 4)

    def _add_wishes(self, batch: Batch) -> None:
        job = self._job
        batch.heartbeat = monotonic() - self._beat_at >= self._heartbeat_seconds()
        if job.stop_reason:
            return
        if batch.heartbeat:
            batch.release = job.turns.release(job.lanes.is_busy)
        job.lanes.ask(batch, job.ledger.exchange.peers)
        batch.claim |= job.turns.needed()

    def _take_in(self, batch: Batch, answer: Answer, started: float) -> None:
        job = self._job
        if batch.heartbeat:
            self._beat_at = started
            job.turns.renewed(started + job.run.lease_seconds)
        if answer.held is not None:
            job.turns.update(answer.held)
        for url in answer.leased.too_old:
            job.count(url, Outcome.SKIPPED, PAST_SINCE)
        if job.lanes.receive(batch, answer):
            job.ledger.hurry()
        job.lanes.finished = answer.finished and not job.ledger.has_leads
        job.on_work()
