"""Waiting, and ending a run early. Whatever waits or downloads is then dropped, and stays in the frontier."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from newsspider.crawl.failures import Stopped
from newsspider.errors import NewsError


class Stopper:
    def __init__(self) -> None:
        self.reason: str | None = None
        self.error: NewsError | None = None
        self._callbacks: list[Callable[[], object]] = []
        self._interruptible: set[asyncio.Timeout] = set()
        self._progress = asyncio.Event()

    def on_stop(self, callback: Callable[[], object]) -> None:
        if self.reason:
            callback()
        else:
            self._callbacks.append(callback)

    def stop(self, reason: str, error: NewsError | None = None) -> None:
        self.error = self.error or error
        self.reason = self.reason or reason
        while self._callbacks:
            self._callbacks.pop()()
        while self._interruptible:
            self._interruptible.pop().reschedule(0)

    async def wait(self, seconds: float | None = None, until: Callable[[], object] = bool) -> None:
        """The one way to wait: for a time, or for a condition, which is tested whenever the run has moved."""
        async with self.interruptible():
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while not until():
                        await self._progress.wait()

    def note_progress(self) -> None:
        self._progress.set()
        self._progress.clear()

    @asynccontextmanager
    async def interruptible(self) -> AsyncIterator[None]:
        """What is awaited within raises `Stopped` as soon as the run stops."""
        if self.reason:
            raise Stopped
        try:
            async with asyncio.timeout(None) as timeout:
                self._interruptible.add(timeout)
                yield
        except TimeoutError:
            if timeout.expired():
                raise Stopped from None
            raise
        finally:
            self._interruptible.discard(timeout)
