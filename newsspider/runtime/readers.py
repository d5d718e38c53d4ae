"""Pages are read in worker processes: on other cores, and where a crash or a hang costs one page."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from newsspider.crawling.capture import Capture
from newsspider.crawling.reading import Reader, Reading
from newsspider.outcomes import Outcome
from newsspider.runtime.failures import Refused, Stopped

# The parent's path is passed on, since under Scrapyd the project is an egg that only the parent knows of.
_START = "import sys; sys.path[:] = sys.argv[1:]; from newsspider.crawling.worker import serve; serve()"


class Readers:
    """Each thread drives one worker, started when the others are busy."""

    def __init__(self, reader: Reader, count: int) -> None:
        self._reader = reader
        self._threads = ThreadPoolExecutor(count, "reader") if count > 0 else None
        self._own = threading.local()
        self._workers: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    async def read(self, capture: Capture, part_number: int | None = None) -> Reading:
        if self._closed:
            raise Stopped
        if self._threads is None:
            return self._reader.read(capture, part_number)
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, self._read, capture, part_number
        )

    def close(self) -> None:
        self._closed = True
        for worker in list(self._workers):
            worker.kill()
        if self._threads:
            self._threads.shutdown()
        for worker in list(self._workers):
            self._dismiss(worker)

    def _read(self, capture: Capture, part_number: int | None) -> Reading:
        for _ in range(2):  # A worker may also die through no fault of the page.
            if self._closed:
                raise Stopped
            try:
                result = self._ask((capture, part_number))
            except (OSError, EOFError, pickle.UnpicklingError):
                self._dismiss(vars(self._own).pop("worker", None))
                continue
            if isinstance(result, Reading):
                return result
            raise Refused(Outcome.SKIPPED, "unreadable", result)
        raise Stopped if self._closed else Refused(Outcome.FAILED, "crashed the page reader")

    def _ask(self, question: object) -> Reading | str:
        messages = [question]
        if not hasattr(self._own, "worker"):
            command = [sys.executable, "-c", _START, *map(os.fspath, sys.path)]
            self._own.worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._workers.add(self._own.worker)
            messages.insert(0, self._reader)
        worker = self._own.worker
        worker.stdin.write(b"".join(pickle.dumps(message, pickle.HIGHEST_PROTOCOL) for message in messages))
        worker.stdin.flush()
        return pickle.load(worker.stdout)

    def _dismiss(self, worker: subprocess.Popen[bytes] | None) -> None:
        if worker:
            self._workers.discard(worker)
            worker.kill()
            with suppress(OSError), worker:  # Closes its pipes and waits for it.
                pass
