"""Starting the parser's processes. This module is light, so that they can load while the crawl still does."""

import os
import subprocess
import sys
from contextlib import suppress
from time import monotonic

# Near enough the start of the process, since a crawl loads this module first.
LAUNCHED = monotonic()
NICER_BY = 5

Worker = subprocess.Popen[bytes]
# The parent's path is passed on, since under Scrapyd the project is an egg that only the parent knows of.
_PROGRAM = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:];"
    " from newsspider.parsing.worker import serve; serve()"
)
_waiting: list[Worker] = []


def start_early(count: int) -> None:
    _waiting.extend(_start() for _ in range(count))


def new_worker() -> Worker:
    return _waiting.pop() if _waiting else _start()


def _start() -> Worker:
    # In a group of its own, Ctrl-C does not reach it: the crawl decides how it stops.
    command = [sys.executable, "-c", _PROGRAM, *map(os.fspath, sys.path)]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
    if hasattr(os, "setpriority"):  # The main process goes first, since its work cannot be shared out.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + NICER_BY)
    return worker
