"""Ending a run early. Whatever is waiting or downloading is dropped, and stays in the frontier."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from newsspider.errors import NewsError
from newsspider.runtime.failures import Stopped

T = TypeVar("T")


class Stopper:
    def __init__(self) -> None:
        self.reason: str | None = None
        self.error: NewsError | None = None
        self._callbacks: list[Callable[[], object]] = []
        self._interruptible: set[asyncio.Timeout] = set()

    def on_stop(self, callback: Callable[[], object]) -> None:
        self._callbacks.append(callback)

    def stop(self, reason: str, error: NewsError | None = None) -> None:
        self.error = self.error or error
        self.reason = self.reason or reason
        while self._callbacks:
            self._callbacks.pop()()
        while self._interruptible:
            self._interruptible.pop().reschedule(0)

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

    async def off_reactor(
        self, work: Callable[..., T], *arguments: Any, executor: Executor | None = None
    ) -> T:
        """For work on files. If the library cannot be written, the run stops and the page is kept."""
        try:
            return await asyncio.get_running_loop().run_in_executor(executor, work, *arguments)
        except NewsError as error:
            self.stop("failed", error)
            raise Stopped from error
