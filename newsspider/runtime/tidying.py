"""Has the library tidied: at a run's end, and from time to time in a run that has none."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from newsspider.library.housekeeping import tidy
from newsspider.library.storage import Storage

LONGEST_GAP = 3600


class Tidier:
    def __init__(self, storage: Storage, archive_days: float | None) -> None:
        self._storage, self._archive_days = storage, archive_days
        self._closing = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def tidy(self, should_stop: Callable[[], object]) -> None:
        await asyncio.to_thread(tidy, self._storage, self._archive_days, should_stop)

    def repeat(self, seconds: float) -> None:
        self._task = asyncio.create_task(self._repeat(min(seconds, LONGEST_GAP)))

    async def close(self) -> None:
        self._closing.set()
        if self._task:
            await self._task

    async def _repeat(self, seconds: float) -> None:
        while not self._closing.is_set():
            await self.tidy(self._closing.is_set)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), seconds)
