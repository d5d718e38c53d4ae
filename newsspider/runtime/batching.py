"""Collects what the crawl produces and hands it to the database in batches, from a thread of its own."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import monotonic
from typing import Any, TypeVar

from sqlalchemy import Connection

from newsspider.errors import NewsError
from newsspider.library.database import DatabaseError
from newsspider.library.runs.batches import Batch, BatchStore, Reply, Write
from newsspider.library.stories.story_writer import Draft
from newsspider.runtime.failures import Stopped
from newsspider.runtime.stopping import Stopper

logger = logging.getLogger(__name__)
T = TypeVar("T")

RETRY_SECONDS = 0.5
PATIENCE_WHEN_STOPPING = 1


class BatchWriter:
    def __init__(self, store: BatchStore, stopper: Stopper, patience: float) -> None:
        """`patience` is how many seconds the database may be away."""
        self._store, self._stopper, self._patience = store, stopper, patience
        self._batch = Batch()
        self._savers: list[asyncio.Future[bool]] = []
        self._changed = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, "database")
        self._reconnected = False
        # A batch was lost. Later ones could acknowledge pages whose links were in it, so none may follow.
        self.is_broken = False

    @property
    def run_id(self) -> int:
        return self._store.run.id

    @property
    def batch(self) -> Batch:
        """The next batch, to add to."""
        self._changed.set()
        return self._batch

    @property
    def has_entries(self) -> bool:
        return bool(self._batch.entries)

    def write(self, change: Write) -> None:
        self.batch.writes.append(change)

    def hurry(self) -> None:
        self._changed.set()

    async def wait_for_changes(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    async def save(self, draft: Draft) -> bool:
        """Returns once the story is committed: True if it was new."""
        if self.is_broken:
            raise Stopped
        saver = asyncio.get_running_loop().create_future()
        self.batch.drafts.append(draft)
        self._savers.append(saver)
        return await saver

    async def written(self) -> None:
        """Returns once what is in the next batch has reached the database's thread."""
        batch = self.batch
        while self._batch is batch and not self.is_broken:
            await asyncio.sleep(0.01)

    async def read(self, query: Callable[[Connection], T]) -> T:
        """If the database is lost, the run stops and the page is kept."""

        def run() -> T:
            with self._store.storage.database.reading() as connection:
                return query(connection)

        try:
            return await self.call(run)
        except NewsError as error:
            self._stopper.stop("failed", error)
            raise Stopped from error

    async def flush(self, complete: Callable[[Batch], None]) -> tuple[Batch, Reply]:
        """`complete` adds the run's wishes to the batch just before it leaves."""
        self._changed.clear()
        batch, savers = self._batch, self._savers
        self._batch, self._savers = Batch(), []
        complete(batch)

        def run() -> Reply:
            batch.start_over, self._reconnected = self._reconnected, False
            return self._store.exchange(batch)

        try:
            reply = await self.call(run)
        except BaseException:
            self.is_broken = True
            for saver in (*savers, *self._savers):
                saver.set_exception(Stopped())
            self._savers = []
            raise
        for saver, result in zip(savers, reply.saved, strict=True):
            if isinstance(result, Exception):
                saver.set_exception(result)
            else:
                saver.set_result(result)
        return batch, reply

    async def call(self, work: Callable[..., T], *arguments: Any) -> T:
        """Run on the database's thread, again and again while the database is briefly away."""
        failing_since = None
        while True:
            try:
                return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
            except DatabaseError as error:
                patience = (
                    min(self._patience, PATIENCE_WHEN_STOPPING) if self._stopper.reason else self._patience
                )
                waited = monotonic() - (failing_since or monotonic())
                if self.is_broken or not error.passing or waited >= patience:
                    raise
                if failing_since is None:
                    failing_since = monotonic()
                    logger.warning("Waiting up to %.0f s for %s", patience, error)
                self._reconnected = True
                await asyncio.sleep(RETRY_SECONDS)

    def close(self) -> None:
        self._thread.shutdown()
