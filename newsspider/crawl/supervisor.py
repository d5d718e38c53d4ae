"""Runs a run's long-lived tasks and its work on storage, and tries again what fails.

`watch` outlasts any failure. A run that ends waits a while for a passing one, and stops at any other.
"""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Thread
from time import monotonic, time
from typing import Any, NamedTuple, TypeVar

from newsspider.crawl.failures import Stopped
from newsspider.crawl.stopper import Stopper
from newsspider.errors import LibraryError, NewsError
from newsspider.library.files.stores import writing_to
from newsspider.library.runs.pulse import Part, Trouble
from newsspider.text.translation import Phrase

logger = logging.getLogger(__name__)
T = TypeVar("T")
# One round of a task. It gives the seconds until the next, or None after the last.
Step = Callable[[], Awaitable[float | None]]

# Nothing is collected without these.
VITAL = (Part.STORAGE, Part.BATCHES, Part.PARSERS, Part.SOURCES)
FIRST_GAP, LONGEST_VITAL_GAP, LONGEST_GAP = 0.25, 5, 120
# A failure is shown and told once it has lasted a quarter of the least interval, within these bounds.
LASTING_SECONDS = (2, 30)
# Storage that keeps a call waiting this long is in trouble, though it gives no error.
SILENT_SECONDS = 20
SECONDS_WHEN_STOPPING = 1


@dataclass(slots=True, eq=False)
class _Job:
    part: Part
    started: float
    # The part that is to blame while it fails, and since when.
    blames: Part | None = None
    first_failed: float = 0


class _Episode(NamedTuple):
    """Failures that follow each other closely are one trouble, though some work succeeds in between."""

    trouble: Trouble
    first_failed: float
    last_failed: float


class Supervisor:
    def __init__(self, stopper: Stopper, least: float, patience: float) -> None:
        """`least` is the schedule's, and `patience` the seconds that a passing failure may last."""
        self._stopper, self._patience = stopper, patience
        self._lasting = min(max(least / 4, LASTING_SECONDS[0]), LASTING_SECONDS[1])
        self._longest_gap = min(max(least, LONGEST_VITAL_GAP), LONGEST_GAP)
        self._jobs: set[_Job] = set()
        self._episodes: dict[Part, _Episode] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._threads: set[Thread] = set()
        self._held_up_at = float("-inf")
        self.outlasts = False

    def start(self, part: Part, step: Step) -> asyncio.Task[None]:
        """Every long-lived task begins here."""

        async def repeat() -> None:
            with suppress(Stopped):
                while (seconds := await self.insist(part, step, Exception)) is not None:
                    if seconds:
                        await self._stopper.wait(seconds)

        self._tasks.add(task := asyncio.create_task(repeat()))
        task.add_done_callback(self._tasks.discard)
        return task

    async def retry(
        self, part: Part, attempt: Callable[[], Awaitable[T]], failures: type[Exception] = NewsError
    ) -> T:
        """With back-off. Raises the last of the `failures` if the run does not wait for it."""
        self._jobs.add(job := _Job(part, monotonic()))
        gap, longest = FIRST_GAP, LONGEST_VITAL_GAP if part in VITAL else self._longest_gap
        try:
            while True:
                try:
                    return await attempt()
                except Stopped:
                    raise
                except failures as error:
                    if not self._waits_for(error, job):
                        raise
                    job.blames, job.first_failed = self._note(error, part), job.first_failed or monotonic()
                try:
                    await self._stopper.wait(gap)
                except Stopped:
                    await asyncio.sleep(FIRST_GAP)
                gap = min(2 * gap, longest)
        finally:
            self._jobs.remove(job)

    async def insist(
        self, part: Part, attempt: Callable[[], Awaitable[T]], failures: type[Exception] = NewsError
    ) -> T:
        """Like `retry`, but giving up stops the run, which keeps its pages in the frontier."""
        try:
            return await self.retry(part, attempt, failures)
        except Stopped:
            raise
        except failures as error:
            if not isinstance(error, NewsError):
                logger.error("%s: %s", part.words, _details(error, part))
            self._stopper.stop("failed", _readable(error))
            raise Stopped from error

    async def on_files(self, work: Callable[..., T], *arguments: Any, executor: Executor | None = None) -> T:
        """Off the reactor. The work must bear repeating."""
        attempt = partial(asyncio.get_running_loop().run_in_executor, executor, _on_files, work, arguments)
        return await self.insist(Part.STORAGE, attempt)

    async def in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        """For work that may hang and is safe to kill: it holds up neither other work nor the exit."""
        result: Future[T] = Future()

        def run() -> None:
            try:
                result.set_result(work(*arguments))
            except Exception as error:
                result.set_exception(error)
            self._threads.discard(thread)

        async with self._stopper.interruptible():
            result.set_running_or_notify_cancel()
            self._threads.add(thread := Thread(target=run, daemon=True))
            thread.start()
            return await asyncio.wrap_future(result)

    def troubles(self) -> list[Trouble]:
        """The lasting ones."""
        self._end_episodes()
        long_ago = monotonic() - max(SILENT_SECONDS, self._lasting)
        silent = [job for job in self._jobs if job.part == Part.STORAGE and job.started < long_ago]
        if silent and not any(job.blames for job in silent):
            silent[0].blames = self._note(
                LibraryError(Phrase("it is locked or does not answer")), Part.STORAGE
            )
        return [
            trouble
            for trouble, first, last in self._episodes.values()
            if last - first >= self._lasting or (silent and trouble.part == Part.STORAGE)
        ]

    @property
    def is_collecting(self) -> bool:
        is_faltering = monotonic() - self._held_up_at < self._lasting and self.troubles()
        return not (is_faltering or any(job.blames and job.part in VITAL for job in self._jobs))

    async def close(self) -> None:
        """After the stop. A message in flight gets a moment to arrive, or is sent again at the next start."""
        await asyncio.gather(*(task for task in self._tasks if not task.cancelling()))
        deadline = monotonic() + SECONDS_WHEN_STOPPING
        for thread in list(self._threads):
            await asyncio.to_thread(thread.join, max(deadline - monotonic(), 0))

    def _waits_for(self, error: Exception, job: _Job) -> bool:
        if self.outlasts and not self._stopper.reason:
            return True
        patience = min(self._patience, SECONDS_WHEN_STOPPING) if self._stopper.reason else self._patience
        waited = monotonic() - job.first_failed if job.first_failed else 0
        return isinstance(error, NewsError) and error.passing and waited < patience

    def _note(self, error: Exception, task: Part) -> Part:
        """Gives the part to blame. It is logged once, however many tasks meet it."""
        self._end_episodes()
        part, now = Part.STORAGE if isinstance(error, LibraryError) else task, monotonic()
        self._held_up_at = now if task in VITAL else self._held_up_at
        since, first = time(), now
        if known := self._episodes.get(part):
            since, first = known.trouble.since, known.first_failed
        else:
            logger.warning("%s, and it will try again: %s", part.words, _details(error, task))
        self._episodes[part] = _Episode(Trouble(part, since, _readable(error)), first, now)
        return part

    def _end_episodes(self) -> None:
        for part, episode in list(self._episodes.items()):
            is_over = monotonic() - episode.last_failed > self._lasting
            if is_over and not any(job.blames == part for job in self._jobs):
                del self._episodes[part]
                logger.warning("Working again: %s", part)


def _on_files(work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    """Whatever the disk refuses is the library's trouble, and no page's."""
    try:
        return work(*arguments)
    except FileNotFoundError:
        raise
    except OSError as error:
        with writing_to(Path(error.filename or ".")):
            raise


def _readable(error: Exception) -> NewsError:
    if isinstance(error, NewsError):
        return error
    return NewsError(Phrase("an unforeseen {kind}; the log has more"), kind=type(error).__name__)


def _details(error: Exception, part: Part) -> str:
    if isinstance(error, NewsError):
        return str(error)
    # The words of an error in alerts may hold a robot's address.
    words = type(error).__name__ if part == Part.ALERTS else repr(error)
    return f"{words}\n{''.join(traceback.format_tb(error.__traceback__)).rstrip()}"
