"""A run's whole traffic with the database: a batch of results goes in, and more work comes out.

A batch is written in one transaction, links and stories before the visits that produced them.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, func, select

from newsspider.config.plan import Plan
from newsspider.frontier.entries import Lead, State, Visit
from newsspider.library.database import clock, is_fault_of_data
from newsspider.library.files import archive
from newsspider.library.frontier import host_leases, leases, links, patterns, rounds, visits
from newsspider.library.runs.lifecycle import Run
from newsspider.library.schema import stories
from newsspider.library.storage import Storage
from newsspider.library.stories import story_writer
from newsspider.library.stories.story_writer import Draft


@dataclass(slots=True)
class Batch:
    leads: list[Lead] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    edits: list[Callable[[Connection], Any]] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    counts: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    give_back: list[int] = field(default_factory=list)
    # Hosts, each with the seconds that it must rest.
    release: dict[str, float] = field(default_factory=dict)
    claim_if_free: set[str] = field(default_factory=set)
    claim: set[str] = field(default_factory=set)
    # How many pages of each host to lease.
    wanted: dict[str, int] = field(default_factory=dict)
    # Also renew the lease, and look at what others have done.
    heartbeat: bool = False
    # The run has nothing in hand.
    idle: bool = False
    # After a lost connection nobody knows which leases were taken.
    start_over: bool = False


@dataclass(slots=True)
class Answer:
    # For each draft: whether it was new, or why it could not be stored.
    saved: list[bool | Exception] = field(default_factory=list)
    leased: leases.Leased = field(default_factory=leases.Leased)
    # Hosts that have queued pages.
    waiting: list[str] = field(default_factory=list)
    held: dict[str, tuple[float, bool]] | None = None
    # The run's earlier leases are void.
    lost: bool = False
    finished: bool = False


class Exchange:
    """For one thread at a time."""

    def __init__(self, storage: Storage, run: Run) -> None:
        self.storage = storage
        self.run = run
        self.crawl: rounds.Crawl | None = None
        self.stored_before = 0
        self.queued: int | None = None
        # Other live runs, and those of them that work on the same crawl.
        self.others = self.peers = 0
        self._held: set[str] = set()
        self._counted_at = 0.0

    def begin(self, command: str, plan: Plan, seeds: list[Lead] | None) -> None:
        """`seeds` is None for a run that has no frontier."""
        with self.storage.database.writing() as connection:
            now = clock(connection)
            self.run.id = 0
            alive = self.run.clear_up_after_others(connection, now)
            if not alive:
                self.run.sweep()
            if seeds is not None:
                self.crawl = self._join_crawl(connection, plan, seeds, now)
            arguments = plan.arguments.model_dump(mode="json", exclude_unset=True)
            self.run.announce(connection, command, arguments, self.crawl.id if self.crawl else None, now)
            self.stored_before = connection.scalar(select(func.count()).select_from(stories)) or 0
            left_open = archive.left_open(self.storage, alive)
        for path in left_open:
            archive.mend(self.storage, path)

    def exchange(self, batch: Batch) -> Answer:
        try:
            answer = self._write(batch, careful=False)
        except Exception as error:
            if not (batch.drafts and is_fault_of_data(error)):
                raise
            answer = self._write(batch, careful=True)
        # From here on, a repeat after a lost connection must not count twice.
        batch.counts, batch.visits, batch.leads = Counter(), [], []
        if self.crawl and (batch.wanted or batch.idle):
            self._lease(self.crawl, batch, answer)
        return answer

    def left_alone(self) -> tuple[list[tuple[str, str, int]], int]:
        """What this run gave up for good, by host and reason, and how many links lie beyond the depth."""
        if self.crawl is None:
            return [], 0
        with self.storage.database.reading() as connection:
            return leases.parked_by(connection, self.crawl, self.run.id), leases.count(
                connection, self.crawl, State.DEEP
            )

    def finish(self, outcome: str, message: str | None, ends_round: bool) -> None:
        with self.storage.database.writing() as connection:
            if self.crawl:
                leases.give_back(connection, self.crawl.id, self.run.id)
                if ends_round:
                    rounds.close(connection, self.crawl)
            self.run.finish(connection, outcome, message, clock(connection))

    def _join_crawl(self, connection: Connection, plan: Plan, seeds: list[Lead], now: float) -> rounds.Crawl:
        crawl = replace(
            rounds.begin(connection, plan.digest, plan.seeds),
            depth_limit=plan.depth,
            learns=plan.order == "best",
            has_since=plan.period.since is not None,
            replays=plan.refresh is None,
        )
        links.add(connection, crawl, seeds, now)
        if plan.refresh:
            rounds.queue_recent_stories(connection, crawl, now - plan.refresh.total_seconds())
        return crawl

    def _write(self, batch: Batch, careful: bool) -> Answer:
        answer = Answer()
        with self.storage.database.writing() as connection:
            now = clock(connection)
            if batch.heartbeat or batch.start_over:
                answer.lost = not self._beat(connection, now) or batch.start_over
            save = self._save_carefully if careful else self._save
            answer.saved = [save(connection, draft) for draft in batch.drafts]
            for edit in batch.edits:
                edit(connection)
            visits.record(connection, batch.visits)
            self.run.count(connection, batch.counts)
            if self.crawl:
                answer.waiting = self._advance(connection, self.crawl, batch, answer.lost, now)
            if batch.heartbeat or answer.lost or batch.release or batch.claim or batch.claim_if_free:
                host_leases.release(connection, self.run.id, batch.release, now)
                host_leases.claim(connection, self.run.id, batch.claim_if_free, batch.claim, now)
                answer.held = host_leases.held(connection, self.run.id, now)
                self._held = set(answer.held)
        return answer

    def _beat(self, connection: Connection, now: float) -> bool:
        if self.crawl and now - self._counted_at > 2:
            self.queued, self._counted_at = (
                leases.count(connection, self.crawl, State.QUEUED),
                now,
            )
        renewed = self.run.renew(connection, now, self.queued)
        alive = self.run.clear_up_after_others(connection, now)
        self.others = len(alive)
        self.peers = list(alive.values()).count(self.crawl.id) if self.crawl else 0
        return renewed

    def _save(self, connection: Connection, draft: Draft) -> bool | Exception:
        return story_writer.save(connection, draft, self.run.id)

    def _save_carefully(self, connection: Connection, draft: Draft) -> bool | Exception:
        """One story that the database refuses must not take the batch with it."""
        try:
            with connection.begin_nested():
                return self._save(connection, draft)
        except Exception as error:
            if not is_fault_of_data(error):
                raise
            return error

    def _advance(
        self, connection: Connection, crawl: rounds.Crawl, batch: Batch, lost: bool, now: float
    ) -> list[str]:
        waiting = links.add(connection, crawl, batch.leads, now)
        waiting |= visits.acknowledge(connection, crawl, batch.visits, now)
        revived = patterns.learn(connection, crawl, batch.visits)
        leases.give_back(connection, crawl.id, self.run.id, None if lost else batch.give_back)
        if batch.idle and leases.is_finished(connection, crawl):
            patterns.probe(connection, crawl)
        if revived or lost or batch.heartbeat or batch.idle:
            return leases.waiting_hosts(connection, crawl)
        return sorted(waiting)

    def _lease(self, crawl: rounds.Crawl, batch: Batch, answer: Answer) -> None:
        wanted = {host: count for host, count in batch.wanted.items() if host in self._held}
        with self.storage.database.writing(alone=False) as connection:
            answer.leased = leases.lease(connection, crawl, self.run.id, wanted)
            if batch.idle and not answer.waiting:
                answer.leased.leads += leases.lease_suspect(connection, crawl, self.run.id)
                answer.finished = leases.is_finished(connection, crawl)
