"""`scrapy`, with faults that files in the folder TEST_FAULTS switch on. TEST_HASTY shortens its patience."""

import os
import socket
from pathlib import Path

from scrapy.cmdline import execute

from newsspider.alerts import dispatcher
from newsspider.crawl import corrections, leases, readers, run, supervisor
from newsspider.library import database
from newsspider.library.runs.batches import BatchStore
from newsspider.library.sources import sources

SWITCHES = Path(os.environ["TEST_FAULTS"])
TASKS = {
    "analysis": (dispatcher, "catch_up"),
    "alerts": (dispatcher, "compose_messages"),
    "tidying": (run, "tidy"),
    "corrections": (corrections.Corrector, "_catch_up"),
    "sources": (sources, "version"),
    "batches": (leases.Leases, "_take_in"),
    "storage": (BatchStore, "exchange"),
}


def sabotage(owner, name, switch, error):
    real = getattr(owner, name)

    def faulty(*arguments, **named):
        if (SWITCHES / switch).exists():
            if isinstance(error, PermissionError):
                (SWITCHES / switch).unlink()
            raise error.with_traceback(None)
        return real(*arguments, **named)

    setattr(owner, name, faulty)


for task, place in TASKS.items():
    sabotage(*place, task, RuntimeError("injected"))
sabotage(os, "replace", "replace", PermissionError(13, "Access is denied"))
look_up = socket.gethostbyname
socket.gethostbyname = lambda name: look_up(file.read_text() if (file := SWITCHES / name).exists() else name)
if os.environ["TEST_HASTY"]:
    database.BUSY_SECONDS, supervisor.SILENT_SECONDS, readers.SECONDS_A_TRY = 4, 8, (2, 120)
execute()
