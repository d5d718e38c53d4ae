"""Pages are read in worker processes: on other cores, and where a crash or a hang costs one page."""

import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from queue import LifoQueue
from typing import IO, Any, cast

from newsspider.crawl.failures import Refused, Stopped
from newsspider.crawl.workers import Worker, new_worker
from newsspider.frontier.answers import Fate
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed, Parser
from newsspider.text.reasons import Reason

# Such pages are read one at a time, and their worker is replaced, which frees its memory.
HUGE_BYTES = 3 * 2**20


class Readers:
    def __init__(self, parser: Parser, count: int) -> None:
        """With a count of 0, pages are read in this process."""
        self._parser = parser
        self._threads = ThreadPoolExecutor(count, "parser") if count > 0 else None
        self._closed = False
        self._one_huge_page = asyncio.Lock()
        self._workers: dict[Worker, Parser | None] = {}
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
        async with self._one_huge_page if is_huge else nullcontext():
            if self._closed:
                raise Stopped
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, self._read, (capture, *options), is_huge)

    def use(self, parser: Parser) -> None:
        """Each worker is told before its next page."""
        self._parser = parser

    def close(self) -> None:
        self._closed = True
        for worker in list(self._workers):
            worker.kill()
        if self._threads:
            self._threads.shutdown()
        for worker in list(self._workers):
            self._dismiss(worker)

    def _read(self, question: object, is_huge: bool) -> Parsed:
        for _ in range(2):  # A worker may also die through no fault of the page.
            if self._closed:
                break
            worker = self._idle.get()
            answer = None
            try:
                with suppress(OSError, EOFError, pickle.UnpicklingError):
                    if self._workers.get(worker) is not (parser := self._parser):
                        _send(worker, parser)
                        self._workers[worker] = parser
                    _send(worker, question)
                    answer = pickle.load(cast(IO[bytes], worker.stdout))
                if (answer is None or is_huge) and not self._closed:
                    self._dismiss(worker)
                    worker = self._start()
            finally:
                self._idle.put(worker)
            if isinstance(answer, Parsed):
                return answer
            if answer:
                raise Refused(Fate.SKIPPED, Reason.UNREADABLE, answer)
        raise Stopped() if self._closed else Refused(Fate.FAILED, Reason.PARSER_CRASHED)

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
