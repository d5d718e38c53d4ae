"""The pages that this run has leased, in one lane a host."""

import math
from collections import deque
from dataclasses import dataclass, field

from newsspider.frontier.entries import Lead, Visit
from newsspider.library.runs.exchange import Answer, Batch
from newsspider.runtime.turns import Turns
from newsspider.urls import host_of

MAX_LANES = 400
# A host's stories that may wait for their pictures before its next pages wait too.
MAX_OPEN = 48
FEWEST_AHEAD = 8
FEW_LANES = 8


@dataclass(slots=True, eq=False)
class Lane:
    host: str
    ahead: deque[Lead] = field(default_factory=deque)
    # Pages whose links are not yet known, and pages not yet acknowledged.
    unread: int = 0
    open: int = 0


class Lanes:
    def __init__(self, turns: Turns, leases_ahead: bool) -> None:
        """Only breadth-first order can lease ahead: in the others, each page may change what is next."""
        self._turns, self._leases_ahead = turns, leases_ahead
        self._lanes: dict[str, Lane] = {}
        self._ready: dict[Lane, None] = {}
        # Hosts with queued pages, the longest unserved first.
        self._waiting: dict[str, None] = {}
        self._open: dict[int, Visit] = {}
        self._unread: set[Visit] = set()
        self.finished = False

    def next_visit(self) -> Visit | None:
        while self._ready:
            lane = next(iter(self._ready))
            del self._ready[lane]
            if not (lane.ahead and lane.unread < self._window(lane.host) and lane.open < MAX_OPEN):
                continue
            self._ready[lane] = None
            lead = lane.ahead.popleft()
            if lead.key not in self._open:
                visit = self._open[lead.key] = Visit(lead)
                self._unread.add(visit)
                lane.unread += 1
                lane.open += 1
                return visit
        return None

    def was_read(self, visit: Visit) -> None:
        if visit in self._unread:
            self._unread.remove(visit)
            lane = self._lanes[host_of(visit.lead.url)]
            lane.unread -= 1
            self._ready[lane] = None

    def close(self, visit: Visit) -> None:
        if self._open.get(visit.lead.key) is not visit:
            return
        self.was_read(visit)
        del self._open[visit.lead.key]
        lane = self._lanes[host_of(visit.lead.url)]
        lane.open -= 1
        self._ready[lane] = None

    def is_busy(self, host: str) -> bool:
        lane = self._lanes.get(host)
        return bool(lane and (lane.ahead or lane.open))

    def is_hungry(self) -> bool:
        """Whether downloads are, or soon will be, waiting for the database."""
        lanes = self._lanes.values()
        return len(lanes) < FEW_LANES and not any(lane.ahead for lane in lanes)

    def ask(self, batch: Batch, peers: int) -> None:
        """Put into the batch what the lanes need, and what they give back."""
        for lane in list(self._lanes.values()):
            if self._turns.is_leaving(lane.host):
                batch.give_back += [lead.key for lead in lane.ahead]
                lane.ahead.clear()
            if not (lane.ahead or lane.open):
                del self._lanes[lane.host]
        batch.idle = not self._lanes
        room = MAX_LANES - len(self._lanes)
        for host in self._waiting:
            if host not in self._lanes and (room := room - 1) < 0:
                continue
            if not self._turns.is_leaving(host) and (count := self._appetite(host)):
                batch.wanted[host] = count
        foreign = [host for host in batch.wanted if not self._turns.holds(host)]
        batch.claim_if_free.update(foreign)
        # Hosts are taken from other runs of this crawl only up to a fair share.
        hosts = self._waiting.keys() | self._lanes.keys()
        share = math.ceil(len(hosts) / (peers + 1)) - sum(map(self._turns.holds, hosts)) if foreign else 0
        batch.claim.update(foreign[: max(0, share)])

    def receive(self, batch: Batch, answer: Answer) -> bool:
        """True if there is more to lease at once."""
        if answer.lost:
            for lane in self._lanes.values():
                lane.ahead.clear()
        is_new = any(
            host not in self._waiting for host in answer.waiting if host not in answer.leased.exhausted
        )
        self._waiting.update(dict.fromkeys(answer.waiting))
        for lead in answer.leased.leads:
            host = host_of(lead.url)
            lane = self._lanes.setdefault(host, Lane(host))
            lane.ahead.append(lead)
            self._ready[lane] = None
        for host in batch.wanted:
            if host in answer.leased.exhausted:
                del self._waiting[host]
            elif self._turns.holds(host):
                self._waiting[host] = self._waiting.pop(host)
        return is_new or answer.leased.parked or bool(answer.leased.too_old)

    def _window(self, host: str) -> int:
        concurrency = self._turns.concurrency(host)
        return concurrency + (concurrency + 1) // 2 if self._leases_ahead else concurrency

    def _appetite(self, host: str) -> int:
        lane = self._lanes.get(host) or Lane(host)
        window = self._window(host)
        if not self._leases_ahead:
            return max(0, window - lane.unread - len(lane.ahead))
        full = max(FEWEST_AHEAD, window)
        return full - len(lane.ahead) if len(lane.ahead) <= full // 2 else 0
