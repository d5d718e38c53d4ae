"""The steps that go on beside the crawl in `watch`: analysis, making messages and sending them.

Each is safe to kill at any moment, and most give the seconds until their next turn.
"""

import socket
from collections.abc import Sequence
from time import monotonic, time

from newsspider.alerts import delivery
from newsspider.alerts.composer import compose_messages
from newsspider.alerts.digests import queue_digests
from newsspider.alerts.disk_news import tell_of_disk
from newsspider.alerts.health_news import tell_health_changes
from newsspider.alerts.paragraphs import defused
from newsspider.alerts.schedule import Timing, is_quiet, local_time
from newsspider.alerts.service import Failure, PartlyRefused, split
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Message, Paragraph
from newsspider.library.analysis.analyser import catch_up
from newsspider.library.database import Database, clock
from newsspider.library.runs.pulse import Part, Trouble
from newsspider.text.translation import Translator

# Lets the crawl have its turn at writing.
_SECONDS_BETWEEN_STEPS = 0.05


class Dispatcher:
    def __init__(self, database: Database, timing: Timing, public_url: str = "") -> None:
        self._database, self._timing, self._public_url = database, timing, public_url
        self._started_at = self._health_read_at = monotonic()
        # What is needed to tell of a trouble while the library is away.
        self._listeners: list[Channel] = []
        self._told: set[Part] = set()
        self._offline: tuple[float, float] | None = None
        self._unsent: list[tuple[Channel, Message]] = []

    def analyse(self) -> float:
        if not catch_up(self._database, seconds=0):
            return _SECONDS_BETWEEN_STEPS
        # A digest that is overdue at the start waits until the crawl has had a look.
        if monotonic() - self._started_at >= min(self._timing.batch_seconds, self._timing.least):
            queue_digests(self._database, self._public_url)
        return self._timing.tick

    def compose(self) -> list[Channel]:
        """Gives those that may send. Those that failed last go last, or they could take every place."""
        with self._database.reading() as connection:
            self._listeners = channels.health_listeners(connection)
        compose_messages(self._database, self._timing)
        if monotonic() - self._health_read_at >= self._timing.batch_seconds:
            tell_health_changes(self._database, self._timing)
            tell_of_disk(self._database)
            self._health_read_at = monotonic()
        with self._database.reading() as connection:
            if not (waiting := messages.waiting(connection)):
                return []
            every, now = channels.all_channels(connection), clock(connection)
        ready = (channel for channel in every if delivery.may_send(channel, every, waiting, now))
        return sorted(ready, key=lambda channel: max(channel.wait_until, channel.aside_until))

    def send(self, channel: Channel) -> float | None:
        return 0 if delivery.send_next(self._database, channel, self._timing) else None

    def tell(self, troubles: Sequence[Trouble]) -> float:
        """A trouble goes straight out. Its end takes the usual way, after whatever did not get through."""
        self._tell_of_network([trouble for trouble in troubles if trouble.part == Part.NETWORK])
        troubles = [trouble for trouble in troubles if trouble.part != Part.NETWORK]
        if self._told and not troubles:
            ends = [(channel, _recovery(channel)) for channel in self._listeners]
            with self._database.writing() as connection:
                for channel, message in (*self._unsent, *ends):
                    messages.add(connection, channel.number, message)
            self._told, self._unsent = set(), []
        if self._listeners and (new := [trouble for trouble in troubles if trouble.part not in self._told]):
            self._unsent += [(channel, _warning(channel, new)) for channel in self._listeners]
            self._told.update(trouble.part for trouble in new)
        self._unsent = [unsent for unsent in self._unsent if not _is_taken(*unsent)]
        return self._timing.retry(1) if self._unsent else self._timing.tick

    def _tell_of_network(self, down: Sequence[Trouble]) -> None:
        """Its start is tried once, since it would only arrive stale. Its end lets the stories go first."""
        if down:
            for channel in () if self._offline else self._listeners:
                _is_taken(channel, _warning(channel, down))
            self._offline = self._offline[0] if self._offline else down[0].since, time()
        elif self._offline and abs(time() - self._offline[1]) > 2 * self._timing.gathering:
            with self._database.writing() as connection:
                for channel in self._listeners:
                    messages.add(connection, channel.number, _back_online(channel, self._offline))
            self._offline = None


def _is_taken(channel: Channel, message: Message) -> bool:
    if is_quiet(channel, time()):
        return False
    try:
        service = delivery.SERVICES[channel.kind](channel)
        for part in split(message, service):
            service.send(part)
    except Failure as failure:
        return isinstance(failure, PartlyRefused) and bool(failure.reached)
    return True


def _warning(channel: Channel, troubles: Sequence[Trouble]) -> Message:
    words = Translator(channel.language)
    lines = [words.t("• {what}: {cause}", what=one.part.words, cause=one.error) for one in troubles]
    heading = words.t("watch on {machine} is in trouble", machine=socket.gethostname())
    return _message(heading, [*lines, words.t(troubles[0].advice)])


def _recovery(channel: Channel) -> Message:
    words = Translator(channel.language)
    heading = words.t("watch on {machine} is working again", machine=socket.gethostname())
    return _message(heading, [words.t("It is catching up on what had to wait.")])


def _back_online(channel: Channel, span: tuple[float, float]) -> Message:
    words = Translator(channel.language)
    start, end = (f"{local_time(at, channel.timezone):%Y-%m-%d %H:%M}" for at in span)
    line = words.t(
        "• No site could be reached from {start} to {end}. What they still list has been fetched.",
        start=start,
        end=f"{end} ({channel.timezone})",
    )
    return _message(words.t("watch on {machine} is working again", machine=socket.gethostname()), [line])


def _message(heading: str, lines: list[str]) -> Message:
    text = "\n".join(map(defused, lines))
    return Message("health", defused(f"newsspider · {heading}"), [Paragraph(text=text, stories=[])], time())
