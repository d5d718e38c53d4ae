"""Starting the parser's processes. This module is light, so that they can load while the crawl still does."""

import os
import subprocess
from contextlib import suppress
from time import monotonic

from newsspider.processes import start_process

# Near enough the start of the process, since a crawl loads this module first.
LAUNCHED = monotonic()
NICER_BY = 5

Worker = subprocess.Popen[bytes]
_waiting: list[Worker] = []


def start_early(count: int) -> None:
    _waiting.extend(_start() for _ in range(count))


def new_worker() -> Worker:
    return _waiting.pop() if _waiting else _start()


def _start() -> Worker:
    worker = start_process("newsspider.parsing.worker", "serve")
    if hasattr(os, "setpriority"):  # The main process goes first, since its work cannot be shared out.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + NICER_BY)
    return worker
