"""Pages are read in worker processes: on other cores, and where a crash or a hang costs one page."""

import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from queue import LifoQueue
from time import monotonic
from typing import IO, Any, cast

from newsspider.crawl.failures import Refused, Stopped
from newsspider.crawl.supervisor import Supervisor
from newsspider.crawl.workers import Worker, new_worker
from newsspider.errors import NewsError
from newsspider.frontier.answers import Fate
from newsspider.library.runs.pulse import Part
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed, Parser
from newsspider.text.reasons import Reason
from newsspider.text.translation import Phrase

# Such pages are read one at a time, and their worker is replaced, which frees its memory.
HUGE_BYTES = 3 * 2**20
# A worker may die or hang through no fault of the page, so that gets two. The machine may just be busy.
SECONDS_A_TRY = (30, 120)
SECONDS_TO_START = 60


class WorkerLost(NewsError):
    passing = True


class Readers:
    def __init__(self, parser: Parser, count: int, supervisor: Supervisor) -> None:
        """With a count of 0, pages are read in this process."""
        self._parser, self._supervisor = parser, supervisor
        self._threads = ThreadPoolExecutor(count, "parser") if count > 0 else None
        self._closed = False
        self._one_huge_page = asyncio.Lock()
        self._workers: dict[Worker, Parser | None] = {}
        self._deadlines: dict[Worker, float] = {}
        # They load their code while the crawl starts up. The last one used is the warmest.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for _ in range(count):
            self._idle.put(self._start())

    async def read(self, capture: Capture, *options: Any) -> Parsed:
        """Takes what `Parser.read` takes."""
        if self._closed:
            raise Stopped
        if self._threads is None:
            return self._parser.read(capture, *options)
        is_huge = len(capture.body) > HUGE_BYTES
        attempt = partial(self._read, (capture, *options), list(SECONDS_A_TRY), is_huge)
        async with self._one_huge_page if is_huge else nullcontext():
            return await self._supervisor.insist(Part.PARSERS, attempt)

    def use(self, parser: Parser) -> None:
        """Each worker is told before its next page."""
        self._parser = parser

    async def end_hung(self) -> float:
        for worker, deadline in list(self._deadlines.items()):
            if monotonic() > deadline:
                worker.kill()
        return 1

    def close(self) -> None:
        self._closed = True
        for worker in list(self._workers):
            worker.kill()
        if self._threads:
            self._threads.shutdown()
        for worker in list(self._workers):
            self._dismiss(worker)

    async def _read(self, *task: Any) -> Parsed:
        if self._closed:
            raise Stopped
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._ask, *task)

    def _ask(self, question: object, tries: list[float], is_huge: bool) -> Parsed:
        """A try is used up only by a worker that had shown itself well."""
        if self._closed:
            raise Stopped
        worker, answer, was_well = self._idle.get(), None, False
        try:
            worker = worker if worker in self._workers else self._start()
            self._prepare(worker)
            was_well, self._deadlines[worker] = worker.poll() is None, monotonic() + tries[0]
            _send(worker, question)
            answer = _receive(worker)
        except (OSError, EOFError, pickle.UnpicklingError):
            if self._closed:
                raise Stopped from None
            if was_well:
                del tries[0]
            if not tries:
                raise Refused(Fate.FAILED, Reason.PARSER_CRASHED) from None
            raise WorkerLost(Phrase("a parser process died or hung")) from None
        finally:
            self._deadlines.pop(worker, None)
            if answer is None or is_huge:
                self._dismiss(worker)
            self._idle.put(worker)
        if isinstance(answer, Parsed):
            return answer
        raise Refused(Fate.SKIPPED, Reason.UNREADABLE, answer)

    def _prepare(self, worker: Worker) -> None:
        if (known := self._workers[worker]) is not (parser := self._parser):
            self._deadlines[worker] = monotonic() + SECONDS_TO_START
            if known is None:
                _receive(worker)  # It has read a page of its own.
            _send(worker, parser)
            self._workers[worker] = parser

    def _start(self) -> Worker:
        worker = new_worker()
        self._workers[worker] = None
        return worker

    def _dismiss(self, worker: Worker) -> None:
        self._workers.pop(worker, None)
        worker.kill()
        with suppress(OSError), worker:  # Closes its pipes and waits for it.
            pass


def _send(worker: Worker, message: object) -> None:
    assert worker.stdin is not None
    worker.stdin.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    worker.stdin.flush()


def _receive(worker: Worker) -> Any:
    return pickle.load(cast(IO[bytes], worker.stdout))
