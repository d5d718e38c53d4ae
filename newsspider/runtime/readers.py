"""Pages are read in worker processes: on other cores, and where a crash or a hang costs one page."""

import asyncio
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import IO, Any, cast

from newsspider.crawling.reading import Reader, Reading
from newsspider.outcomes import Outcome
from newsspider.runtime.failures import Refused, Stopped

# The parent's path is passed on, since under Scrapyd the project is an egg that only the parent knows of.
_START = "import sys; sys.path[:] = sys.argv[1:]; from newsspider.crawling.worker import serve; serve()"
Worker = subprocess.Popen[bytes]


class Readers:
    def __init__(self, reader: Reader, count: int) -> None:
        """With a count of 0, pages are read in this process."""
        self._reader = reader
        self._threads = ThreadPoolExecutor(count, "reader") if count > 0 else None
        self._closed = False
        self._workers: set[Worker] = set()
        # They load their code while the crawl starts up. The last one used is the warmest.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for _ in range(count):
            self._idle.put(self._start())

    async def read(self, *question: Any) -> Reading:
        """Takes what `Reader.read` takes."""
        if self._closed:
            raise Stopped
        if self._threads is None:
            return self._reader.read(*question)
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._read, question)

    def close(self) -> None:
        self._closed = True
        for worker in list(self._workers):
            worker.kill()
        if self._threads:
            self._threads.shutdown()
        for worker in list(self._workers):
            self._dismiss(worker)

    def _read(self, question: object) -> Reading:
        for _ in range(2):  # A worker may also die through no fault of the page.
            if self._closed:
                break
            worker = self._idle.get()
            try:
                _send(worker, question)
                answer = pickle.load(cast(IO[bytes], worker.stdout))
            except (OSError, EOFError, pickle.UnpicklingError):
                if not self._closed:
                    self._dismiss(worker)
                    worker = self._start()
                continue
            finally:
                self._idle.put(worker)
            if isinstance(answer, Reading):
                return answer
            raise Refused(Outcome.SKIPPED, "unreadable", answer)
        raise Stopped() if self._closed else Refused(Outcome.FAILED, "crashed the page reader")

    def _start(self) -> Worker:
        command = [sys.executable, "-c", _START, *map(os.fspath, sys.path)]
        worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._workers.add(worker)
        with suppress(OSError):  # The first question finds out.
            _send(worker, self._reader)
        return worker

    def _dismiss(self, worker: Worker) -> None:
        self._workers.discard(worker)
        worker.kill()
        with suppress(OSError), worker:  # Closes its pipes and waits for it.
            pass


def _send(worker: Worker, message: object) -> None:
    assert worker.stdin is not None
    worker.stdin.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    worker.stdin.flush()
