"""What goes on beside the crawl in `watch`: analysis, making messages and sending them.

Each has threads of its own, so that a long retagging or a service that hangs holds up nothing else.
All of it is safe to kill at any moment.
"""

import logging
import traceback
from collections.abc import Callable
from functools import partial
from threading import Event, Thread
from time import monotonic

from newsspider.alerts import delivery
from newsspider.alerts.composer import batch_stories, queue_digests, tell_health_changes
from newsspider.alerts.schedule import Timing
from newsspider.errors import NewsError
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.channels import Channel
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.database import Database, clock

logger = logging.getLogger(__name__)

# Each holds two of the database's fifteen connections.
_MOST_SENDERS = 5
_SECONDS_AFTER_ERROR = 5
# Lets the crawl have its turn at writing.
_SECONDS_BETWEEN_STEPS = 0.05


class Dispatcher:
    def __init__(self, database: Database, timing: Timing) -> None:
        self._database, self._timing = database, timing
        self._stopping = Event()
        self._loops: list[Thread] = []
        self._senders: dict[int, Thread] = {}
        self._errors: dict[str, str] = {}
        self._started_at = self._health_read_at = monotonic()

    def start(self) -> None:
        self._loops = [
            _started(self._repeat, "Analysis", self._analyse),
            _started(self._repeat, "Alerts", self._dispatch),
        ]

    def stop(self, seconds: float) -> bool:
        """False if something is still at work. A message in flight is sent again at the next start."""
        self._stopping.set()
        deadline = monotonic() + seconds
        threads = [*self._loops, *list(self._senders.values())]
        for thread in threads:
            thread.join(max(deadline - monotonic(), 0))
        return not any(thread.is_alive() for thread in threads)

    def _analyse(self) -> None:
        while not catch_up(self._database, seconds=0):
            if self._stopping.wait(_SECONDS_BETWEEN_STEPS):
                return
        # A digest that is overdue at the start waits until the crawl has had a look.
        if monotonic() - self._started_at >= min(self._timing.batch_seconds, self._timing.least):
            queue_digests(self._database)

    def _dispatch(self) -> None:
        batch_stories(self._database, self._timing)
        if monotonic() - self._health_read_at >= self._timing.batch_seconds:
            tell_health_changes(self._database)
            self._health_read_at = monotonic()
        with self._database.reading() as connection:
            if not (waiting := messages.waiting(connection)):
                return
            every, now = channels.all_channels(connection), clock(connection)
        self._senders = {number: thread for number, thread in self._senders.items() if thread.is_alive()}
        # Those that failed last go last, so that services that hang cannot take every place.
        for channel in sorted(every, key=lambda channel: max(channel.wait_until, channel.aside_until)):
            has_place = channel.number not in self._senders and len(self._senders) < _MOST_SENDERS
            if has_place and delivery.may_send(channel, every, waiting, now):
                work = partial(self._send, channel)
                self._senders[channel.number] = _started(self._survive, f"Alert {channel.name}", work)

    def _send(self, channel: Channel) -> None:
        while not self._stopping.is_set() and delivery.send_next(self._database, channel, self._timing):
            pass

    def _repeat(self, name: str, work: Callable[[], None]) -> None:
        while not self._stopping.wait(self._timing.tick):
            self._survive(name, work)

    def _survive(self, name: str, work: Callable[[], None]) -> None:
        """An error is logged once, however long it lasts."""
        try:
            work()
        except Exception as error:
            # An unforeseen error's own words may hold an address, so only its kind and place are given.
            place = "".join(traceback.format_tb(error.__traceback__))
            words = str(error) if isinstance(error, NewsError) else f"{type(error).__name__}\n{place}"
            if self._errors.get(name) != words and not self._stopping.is_set():
                logger.warning("%s will try again: %s", name, words)
            self._errors[name] = words
            self._stopping.wait(_SECONDS_AFTER_ERROR)
        else:
            self._errors.pop(name, None)


def _started(run: Callable[[str, Callable[[], None]], None], name: str, work: Callable[[], None]) -> Thread:
    thread = Thread(target=run, args=(name, work), name=name, daemon=True)
    thread.start()
    return thread
