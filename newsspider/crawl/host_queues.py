"""The pages that this run has leased, in one queue a host."""

import math
from collections import deque
from dataclasses import dataclass, field

from newsspider.crawl.host_slots import HostSlots
from newsspider.frontier.entries import Entry
from newsspider.library.runs.batches import Batch, Reply
from newsspider.urls import host_of

MAX_QUEUES = 400
# A host's stories that may wait for their pictures before its next pages wait too.
MAX_OPEN = 48
# So many pages, or so many times those in flight, keep a host busy from one batch to the next.
FEWEST_AHEAD, WINDOWS_AHEAD = 8, 4
FEW_QUEUES = 8


@dataclass(slots=True, eq=False)
class HostQueue:
    host: str
    ahead: deque[Entry] = field(default_factory=deque)
    # Pages whose links are not yet known, and pages not yet acknowledged.
    unread: int = 0
    open: int = 0


class HostQueues:
    def __init__(self, slots: HostSlots, leases_ahead: bool) -> None:
        """Only breadth-first order can lease ahead: in the others, each page may change what is next."""
        self._slots, self._leases_ahead = slots, leases_ahead
        self._queues: dict[str, HostQueue] = {}
        self._ready: dict[HostQueue, None] = {}
        # Hosts with queued pages, the longest unserved first.
        self._waiting: dict[str, None] = {}
        self._open: dict[int, Entry] = {}
        self._unread: set[int] = set()

    def next_entry(self) -> Entry | None:
        while self._ready:
            queue = next(iter(self._ready))
            del self._ready[queue]
            if not (queue.ahead and queue.unread < self._window(queue.host) and self._has_room(queue)):
                continue
            self._ready[queue] = None
            entry = queue.ahead.popleft()
            if entry.key not in self._open:
                self._open[entry.key] = entry
                self._unread.add(entry.key)
                queue.unread += 1
                queue.open += 1
                return entry
        return None

    def was_read(self, entry: Entry) -> None:
        if entry.key in self._unread and self._open[entry.key] is entry:
            self._unread.remove(entry.key)
            queue = self._queues[host_of(entry.url)]
            queue.unread -= 1
            self._ready[queue] = None

    def close(self, entry: Entry) -> None:
        if self._open.get(entry.key) is not entry:
            return
        self.was_read(entry)
        del self._open[entry.key]
        queue = self._queues[host_of(entry.url)]
        queue.open -= 1
        self._ready[queue] = None

    def is_busy(self, host: str) -> bool:
        queue = self._queues.get(host)
        return bool(queue and (queue.ahead or queue.open))

    def has_more_to_read(self, host: str) -> bool:
        queue = self._queues.get(host)
        return host in self._waiting or bool(queue and (queue.ahead or queue.unread))

    def is_hungry(self) -> bool:
        """Whether downloads are, or soon will be, waiting for the database."""
        queues = self._queues.values()
        return len(queues) < FEW_QUEUES and not any(map(self._has_enough, queues))

    def ask(self, batch: Batch, peers: int) -> None:
        """Put into the batch what the queues need, and what they give back."""
        for queue in list(self._queues.values()):
            if self._slots.is_leaving(queue.host):
                batch.give_back += [entry.key for entry in queue.ahead]
                queue.ahead.clear()
            if not (queue.ahead or queue.open):
                del self._queues[queue.host]
        batch.idle = not self._queues
        room = MAX_QUEUES - len(self._queues)
        for host in self._waiting:
            if host not in self._queues and (room := room - 1) < 0:
                continue
            if not self._slots.is_leaving(host) and (count := self._appetite(host)):
                batch.wanted[host] = count
        foreign = [host for host in batch.wanted if not self._slots.holds(host)]
        batch.claim_if_free.update(foreign)
        # Hosts are taken from other runs of this crawl only up to a fair share.
        hosts = self._waiting.keys() | self._queues.keys()
        share = math.ceil(len(hosts) / (peers + 1)) - sum(map(self._slots.holds, hosts)) if foreign else 0
        batch.claim.update(foreign[: max(0, share)])

    def receive(self, batch: Batch, reply: Reply) -> bool:
        """True if there is more to lease at once."""
        if reply.lost:
            for queue in self._queues.values():
                queue.ahead.clear()
        is_new = any(
            host not in self._waiting for host in reply.waiting if host not in reply.leased.exhausted
        )
        self._waiting.update(dict.fromkeys(reply.waiting))
        for entry in reply.leased.entries:
            host = host_of(entry.url)
            queue = self._queues.setdefault(host, HostQueue(host))
            queue.ahead.append(entry)
            self._ready[queue] = None
        for host in batch.wanted:
            if host in reply.leased.exhausted:
                del self._waiting[host]
            elif self._slots.holds(host):
                self._waiting[host] = self._waiting.pop(host)
        return is_new or reply.leased.parked or bool(reply.leased.too_old)

    def _window(self, host: str) -> int:
        concurrency = self._slots.concurrency(host)
        return concurrency + (concurrency + 1) // 2 if self._leases_ahead else concurrency

    def _has_enough(self, queue: HostQueue) -> bool:
        is_reading = self._leases_ahead and 2 * queue.unread > self._window(queue.host)
        return is_reading or (bool(queue.ahead) and self._has_room(queue))

    def _has_room(self, queue: HostQueue) -> bool:
        return queue.open < MAX_OPEN or queue.open < WINDOWS_AHEAD * self._window(queue.host)

    def _appetite(self, host: str) -> int:
        queue = self._queues.get(host) or HostQueue(host)
        window = self._window(host)
        if not self._leases_ahead:
            return max(0, window - queue.unread - len(queue.ahead))
        full = max(FEWEST_AHEAD, WINDOWS_AHEAD * (window - 1))
        return full - len(queue.ahead) if len(queue.ahead) <= full // 2 else 0
