"""What the commands share that put topics' questions to a model."""

from __future__ import annotations

import math
import signal
import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from newsspider.commands._actions import note
from newsspider.commands._analysis import catch_up, note_pending
from newsspider.config.model_service import ModelService, named_service
from newsspider.errors import NewsError

if TYPE_CHECKING:
    from newsspider.library.database import Database

_SECONDS_BETWEEN_NOTES = 10
_SECONDS_AFTER_A_CRAWL = 15


def ask_now(
    database: Database, service: ModelService, settings: Mapping[Any, Any], seconds: float = math.inf
) -> None:
    """Until nothing is due, the service fails, the cap is reached or another process is found asking."""
    from newsspider.alerts.schedule import Timing
    from newsspider.assistants.asker import Asker
    from newsspider.library.analysis.answers import pending_counts

    catch_up(database, quiet=True)
    service = replace(service, timeout=min(service.timeout, seconds))
    asker, noted_at = Asker(database, service, Timing.from_settings(settings)), time.monotonic()
    deadline = noted_at + seconds
    while time.monotonic() < deadline and not asker.step():
        if time.monotonic() > noted_at + _SECONDS_BETWEEN_NOTES:
            noted_at = time.monotonic()
            with database.reading() as connection:
                left = sum(pending_counts(connection).values())
            note(f"Asking the model: {left:,} to go. After Ctrl-C, `topics judge` or `watch` goes on")
    note_pending(database)


def ask_after_crawl(folder: Path, settings: Mapping[Any, Any]) -> None:
    """Briefly. The crawl has done its job, whatever comes of this."""
    from newsspider.library.analysis.topics import all_topics
    from newsspider.library.storage import Storage

    try:
        if not (service := named_service(settings)):
            return
        with Storage(folder, settings) as storage:
            with storage.database.reading() as connection:
                if not any(topic.question for topic in all_topics(connection)):
                    return
            signal.signal(signal.SIGINT, signal.default_int_handler)  # Scrapy's have nothing left to stop.
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            ask_now(storage.database, service, settings, _SECONDS_AFTER_A_CRAWL)
    except NewsError as error:
        note(f"The model was not asked: {error}")


def ask_in_background(folder: str, settings: Mapping[Any, Any]) -> None:
    """For as long as the process lives."""
    from newsspider.alerts.schedule import Timing
    from newsspider.assistants.asker import Asker
    from newsspider.library.storage import Storage

    def work(service: ModelService, timing: Timing) -> None:
        while True:
            try:
                with Storage(folder, settings, create=True) as storage:
                    asker = Asker(storage.database, service, timing)
                    while True:
                        time.sleep(asker.step())
            except NewsError as error:
                note(f"The model was not asked: {error}")
                time.sleep(max(timing.least, 1))

    if service := named_service(settings):
        threading.Thread(target=work, args=[service, Timing.from_settings(settings)], daemon=True).start()
