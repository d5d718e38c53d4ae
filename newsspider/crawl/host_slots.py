"""When each host may be asked. Every request waits here, so no host can hold up another.

A host is asked only while this run holds its lease; runs that want the same host take turns.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from time import monotonic

from newsspider.crawl.failures import Refused, Stopped
from newsspider.frontier.answers import Fate
from newsspider.text.reasons import Reason

# A host that needs a longer rest is left to the next run.
LONGEST_WAIT = 600.0
# Different URLs in a row that got no answer at all: first the host gets rests, then it is given up.
SILENCES_TO_REST, SILENCES_TO_GIVE_UP, REST_SECONDS = 8, 20, 5.0
# Different pages in a row at which it blocked us: first it is asked less, then left alone.
BLOCKS_TO_SLOW_DOWN, BLOCKS_TO_GIVE_UP = 5, 20
SLOWER_BY, LEAST_REST_AFTER_A_BLOCK = 4, 0.1
# A host that another run wants is kept this long, and then as long again to finish what is in hand.
TURN_SECONDS = 4.0
IDLE_SECONDS, IDLE_SECONDS_IF_WANTED = 30.0, 0.5


@dataclass(slots=True, eq=False)
class Host:
    name: str
    # Pictures and a story's further pages go first, so that stories in hand get finished.
    urgent: deque[asyncio.Future[None]] = field(default_factory=deque)
    ordinary: deque[asyncio.Future[None]] = field(default_factory=deque)
    active: int = 0
    last_start: float = float("-inf")
    rests_until: float = 0.0
    crawl_delay: float = 0.0
    silent_urls: set[str] = field(default_factory=set)
    blocks: int = 0
    held_since: float | None = None
    leaving_since: float | None = None
    wanted: bool = False
    timer: asyncio.TimerHandle | None = None

    @property
    def has_waiters(self) -> bool:
        return bool(self.urgent or self.ordinary)


class HostSlots:
    def __init__(
        self,
        limits: Callable[[str], tuple[float, int]],
        total: int,
        on_need: Callable[[], None],
        give_up_for: float = LONGEST_WAIT,
    ) -> None:
        """`limits` gives a host's delay and concurrency; `on_need` is called when a lease is needed."""
        self._limits, self._total, self._on_need = limits, total or float("inf"), on_need
        self._hosts: dict[str, Host] = {}
        self._active = 0
        self._crowded_out: dict[Host, None] = {}
        self._give_up_for = give_up_for
        self._given_up: dict[str, tuple[float, Reason]] = {}
        self._valid_until = 0.0
        self._stopped = False

    def host(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(name)
        return self._hosts[name]

    def concurrency(self, name: str) -> int:
        return int(min(self._limits(name)[1], self._total))

    def holds(self, name: str) -> bool:
        return name in self._hosts and self._hosts[name].held_since is not None

    def is_leaving(self, name: str) -> bool:
        return name in self._hosts and self._hosts[name].leaving_since is not None

    async def take(self, name: str, urgent: bool) -> None:
        """Wait for a turn, which must be ended with `done`."""
        host, turn = self.host(name), asyncio.get_running_loop().create_future()
        (host.urgent if urgent else host.ordinary).append(turn)
        self._serve(host)
        if host.held_since is None:
            self._on_need()
        try:
            await turn
        except asyncio.CancelledError:
            if not (turn.cancelled() or turn.exception()):
                self.done(name, "", answered=True)
            raise

    def done(self, name: str, url: str, answered: bool) -> None:
        host = self._hosts[name]
        host.active -= 1
        self._active -= 1
        if answered:
            host.silent_urls.clear()
        else:
            self._note_silence(host, url)
        self._crowded_out[host] = None
        while self._crowded_out and self._active < self._total:
            self._serve(next(iter(self._crowded_out)))

    def rest(self, name: str, seconds: float) -> None:
        host = self.host(name)
        host.rests_until = max(host.rests_until, monotonic() + seconds)

    def note_page(self, name: str, is_blocked: bool) -> None:
        """A host that blocks us is asked less. We do not try to get round it."""
        host = self.host(name)
        host.blocks = host.blocks + 1 if is_blocked else 0
        if host.blocks >= BLOCKS_TO_GIVE_UP:
            self._give_up(host, Reason.HOST_BLOCKS)
        elif host.blocks >= BLOCKS_TO_SLOW_DOWN:
            self.rest(name, max(SLOWER_BY * self._limits(name)[0], LEAST_REST_AFTER_A_BLOCK))

    def stop(self) -> None:
        self._stopped = True
        for host in self._hosts.values():
            self._serve(host)

    def needed(self) -> set[str]:
        return {host.name for host in self._hosts.values() if host.held_since is None and host.has_waiters}

    def renewed(self, until: float) -> None:
        """No request starts after the run's lease has run out, since others may have taken over."""
        self._valid_until = until

    def update(self, held: Mapping[str, tuple[float, bool]]) -> None:
        """Take in the database's word on which hosts are this run's."""
        now = monotonic()
        for name, (rest, wanted) in held.items():
            host = self.host(name)
            if host.held_since is None:
                self.rest(name, rest)
                host.held_since = now + max(0.0, min(rest, LONGEST_WAIT))
            host.wanted = wanted
            if not wanted:
                host.leaving_since = None
            elif host.leaving_since is None and now - host.held_since > TURN_SECONDS:
                host.leaving_since = now
        for host in self._hosts.values():
            if host.name not in held:
                host.held_since = host.leaving_since = None
            self._serve(host)

    def release(self, busy: Callable[[str], bool]) -> dict[str, float]:
        """The hosts to let go now, each with the rest that it needs. `busy` says if it has pages in hand."""
        now, released = monotonic(), {}
        for host in list(self._hosts.values()):
            idle = not (host.active or host.has_waiters or busy(host.name))
            if host.held_since is not None and not host.active:
                unused = now - max(host.last_start, host.held_since) > (
                    IDLE_SECONDS_IF_WANTED if host.wanted else IDLE_SECONDS
                )
                if self._is_overdue(host, now) or (idle and (unused or host.leaving_since)):
                    released[host.name] = self._ready_at(host) - now
                    host.held_since = host.leaving_since = None
            elif idle and host.held_since is None:
                del self._hosts[host.name]
        return released

    def rests(self) -> Iterable[tuple[str, float]]:
        now = monotonic()
        return [(h.name, self._ready_at(h) - now) for h in self._hosts.values() if h.held_since is not None]

    def _ready_at(self, host: Host) -> float:
        return max(host.last_start + max(host.crawl_delay, self._limits(host.name)[0]), host.rests_until)

    def _is_overdue(self, host: Host, now: float) -> bool:
        return host.leaving_since is not None and now - host.leaving_since > TURN_SECONDS

    def _note_silence(self, host: Host, url: str) -> None:
        host.silent_urls.add(url)
        if len(host.silent_urls) >= SILENCES_TO_GIVE_UP:
            self._give_up(host, Reason.HOST_SILENT)
        elif len(host.silent_urls) >= SILENCES_TO_REST:
            self.rest(host.name, REST_SECONDS)

    def _give_up(self, host: Host, reason: Reason) -> None:
        self._given_up[host.name] = monotonic() + self._give_up_for, reason

    def _serve(self, host: Host) -> None:
        self._crowded_out.pop(host, None)
        while host.has_waiters:
            if (waiters := host.urgent or host.ordinary)[0].cancelled():
                waiters.popleft()
                continue
            now = monotonic()
            wait = self._ready_at(host) - now
            if refusal := self._refusal(host, wait, now):
                waiters.popleft().set_exception(refusal)
                continue
            may_ask = (
                host.held_since is not None and now < self._valid_until and not self._is_overdue(host, now)
            )
            if not may_ask or host.active >= self._limits(host.name)[1]:
                return
            if wait > 0:
                host.timer = host.timer or asyncio.get_running_loop().call_later(wait, self._wake, host)
                return
            if self._active >= self._total:
                self._crowded_out[host] = None
                return
            host.active += 1
            self._active += 1
            host.last_start = now
            waiters.popleft().set_result(None)

    def _wake(self, host: Host) -> None:
        host.timer = None
        self._serve(host)

    def _refusal(self, host: Host, wait: float, now: float) -> Exception | None:
        if self._stopped:
            return Stopped()
        if given_up := self._given_up.get(host.name):
            if given_up[0] > now:
                return Refused(Fate.FAILED, given_up[1])
            del self._given_up[host.name]
        if wait > LONGEST_WAIT:
            return Refused(Fate.FAILED, Reason.LONG_WAIT, f"{wait:.0f} s more")
        return None
