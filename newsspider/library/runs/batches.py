"""A run's whole traffic with the database: a batch of results goes in, and more work comes out.

Stories are stored first. The rest of a batch is one transaction, links before the outcomes that found them.
On PostgreSQL a batch locks only its own sites, so runs on different sites do not wait for each other.
"""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from time import time
from typing import Protocol

from sqlalchemy import Connection, func, select

from newsspider.config.plan import Plan
from newsspider.errors import NewsError
from newsspider.frontier.entries import Entry, State
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.schedule import Pace, schedule_of
from newsspider.library.database import clock, lock
from newsspider.library.files import archive
from newsspider.library.frontier import host_leases, leases, links, outcomes, patterns, rounds, wakeups
from newsspider.library.frontier.wakeups import queue_stories_without_files
from newsspider.library.runs.checkups import Checkups
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.schema import stories
from newsspider.library.sites import health, moves
from newsspider.library.storage import Storage
from newsspider.library.stories import story_writer
from newsspider.library.stories.story_writer import Draft
from newsspider.text.ids import key_of
from newsspider.urls import Scope, site_of, without_login
from newsspider.urls.sites import site_of_host

# Sites share this many locks, of which PostgreSQL has a limited supply.
SITE_LOCKS = 1021
COUNT_QUEUE_SECONDS = 2
# Runs of one crawl on one machine. More would only take turns on the same hosts.
MOST_EARLIER_RUNS = 2


class Write(Protocol):
    """A plain value that changes the library. Applying it twice does no harm."""

    def apply(self, connection: Connection) -> None: ...


@dataclass(slots=True)
class Batch:
    entries: list[Entry] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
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
class Reply:
    # For each draft: whether it was new, or why it could not be stored.
    saved: list[bool | Exception] = field(default_factory=list)
    known_entries: int = 0
    leased: leases.Leased = field(default_factory=leases.Leased)
    # Hosts that have queued pages.
    waiting: list[str] = field(default_factory=list)
    held: dict[str, tuple[float, bool]] | None = None
    # The run's earlier leases are void.
    lost: bool = False
    finished: bool = False


class BatchStore:
    """For one thread at a time."""

    def __init__(self, storage: Storage, run: RunRecord, plan: Plan) -> None:
        self.storage, self.run, self._plan = storage, run, plan
        self.schedule = schedule_of(plan.pace)
        self.crawl: rounds.Crawl | None = None
        self.stored_before = 0
        self.queued: int | None = None
        # Other live runs, and those of them that work on the same crawl.
        self.others = self.peers = 0
        # Enough earlier runs are at work on this crawl, so this one need not stay.
        self.is_spare = False
        self.checkups = Checkups(plan)
        self._held: set[str] = set()
        self._followed: set[str] = set()
        self._turns = None if self.schedule.ends else Counter[str]()
        self._known_sources: set[int | None] = {None}
        self._counted_at = self._clock_lead = 0.0

    def now(self) -> float:
        """The database's time, without asking it. For any thread."""
        return time() + self._clock_lead

    def begin(self, command: str, has_frontier: bool, seconds_since_launch: float = 0) -> None:
        with self.storage.database.writing() as connection:
            now = clock(connection)
            self.run.id, self._plan.moves = 0, moves.stored(connection)
            alive = self.run.clear_up_after_others(connection, now)
            if not alive:
                self.run.sweep()
            if has_frontier:
                self._join_crawl(connection, alive, now, now - seconds_since_launch)
            arguments = self._plan.arguments.model_dump(mode="json", exclude_unset=True)
            if seeds := arguments.get("seeds"):
                arguments["seeds"] = json.loads(without_login(json.dumps(seeds, ensure_ascii=False)))
            self.run.announce(connection, command, arguments, self.crawl.id if self.crawl else None, now)
            self.checkups.begin(self.run.id, now)
            self.stored_before = connection.scalar(select(func.count()).select_from(stories)) or 0
            left_open = archive.left_open(self.storage, alive)
        for path in left_open:
            archive.mend(self.storage, path)
        story_writer.finish_grouping(self.storage.database)

    def exchange(self, batch: Batch) -> Reply:
        reply = Reply(
            story_writer.store(self.storage.database, batch.drafts, self.run.id) if batch.drafts else []
        )
        with self.storage.database.writing(alone=False) as connection:
            self._write(connection, batch, reply)
        # From here on, a repeat after a lost connection must not count twice.
        batch.counts, batch.outcomes, batch.entries = Counter(), [], []
        if self.crawl and (batch.wanted or batch.idle or (batch.heartbeat and not self.schedule.ends)):
            self._lease(self.crawl, batch, reply)
        return reply

    def follow_sources(self, known: Mapping[int, str]) -> None:
        """Takes in the plan's sources, the active ones among `known`, which come with their sites."""
        assert self.crawl is not None
        hosts, self._known_sources = frozenset(self._plan.seed_hosts), {None, *known}
        before, self._followed = self._followed, set(self._plan.seeds)
        self.crawl = replace(self.crawl, sources=frozenset(self._plan.sources), seed_hosts=hosts)
        with self.storage.database.writing() as connection:
            self.leave_old_servers(connection)
            gone = wakeups.follow_sources(connection, self.crawl, known)
            health.forget(connection, set(map(site_of_host, gone)) - set(known.values()))
            health.forget_sources(connection, before - self._followed)

    def leave_old_servers(self, connection: Connection) -> None:
        """A seed that is still on its way to the frontier must not be asked where its source was."""
        self.crawl = self.crawl and replace(self.crawl, left=moves.left_behind(connection))

    def queue_again(self, keys: Collection[int]) -> None:
        with self.storage.database.writing(alone=False) as connection:
            if self.crawl:
                wakeups.these_pages(connection, self.crawl, keys)

    def left_alone(self) -> tuple[list[tuple[str, str, int]], int]:
        """What this run gave up for good, by host and reason, and how many links lie beyond the depth."""
        if self.crawl is None:
            return [], 0
        with self.storage.database.reading() as connection:
            parked = leases.parked_by(connection, self.crawl, self.run.id)
            return parked, leases.count(connection, self.crawl, State.DEEP)

    def finish(self, outcome: str, error: NewsError | None, ends_round: bool) -> list[health.Health]:
        """Gives those of the run's sites that are in trouble."""
        with self.storage.database.writing() as connection:
            now = clock(connection)
            if self.crawl:
                leases.give_back(connection, self.crawl.id, self.run.id)
                if outcome == "finished" and self._plan.follows_links:
                    self.checkups.note_explored(connection, self._plan.seeds, now)
                if ends_round:
                    rounds.close(connection, self.crawl)
            self.run.finish(connection, outcome, error, now)
            own = self.checkups.sites.union(
                map(site_of, self._plan.seeds if self._plan.follows_links else ())
            )
            own.update(
                f"{board.portal} {board.name}"
                for board in self._plan.rules.boards
                if not self._plan.follows_links
            )
            return [one for one in health.all_health(connection) if one.site in own and not one.healthy]

    def _join_crawl(
        self, connection: Connection, alive: Collection[int], now: float, launched_at: float
    ) -> None:
        plan = self._plan
        self.crawl = crawl = replace(
            rounds.begin(connection, plan.digest, plan.seeds),
            depth_limit=plan.depth,
            learns=plan.order == "best",
            has_since=plan.period.since is not None or not self.schedule.ends,
            replays=plan.refresh is None,
            seed_hosts=frozenset(plan.seed_hosts),
        )
        if isinstance(self.schedule, Pace):
            wakeups.timed_by_a_slower_pace(connection, crawl, now + self.schedule.idle_gap)
            if not self.schedule.rechecks:
                wakeups.drop_rechecks(connection, crawl)
            return
        if not crawl.resumed and crawl.round > 1:
            wakeups.due(connection, crawl, now)
            self.checkups.after_a_rest(connection, crawl, now)
            if plan.arguments.images:
                queue_stories_without_files(connection, crawl, self.storage.images)
        elif earlier := self.run.earlier_runs(connection, crawl.id, alive, launched_at):
            wakeups.lists_read_before(connection, crawl, launched_at)
            self.is_spare = sum(earlier) >= MOST_EARLIER_RUNS and not plan.limit
        if plan.refresh:
            since, scope = now - plan.refresh.total_seconds(), Scope(plan.scope, plan.seeds)
            wakeups.recent_stories(connection, crawl, since, plan.seeds, scope.allows)

    def _write(self, connection: Connection, batch: Batch, reply: Reply) -> None:
        # Pages that were in hand when their source was removed leave no links and no health behind.
        batch.entries = [entry for entry in batch.entries if entry.source in self._known_sources]
        known = [
            one
            for one in batch.outcomes
            if one.entry.source in self._known_sources and not one.entry.is_recheck
        ]
        entries = (*batch.entries, *(outcome.entry for outcome in batch.outcomes))
        _lock_sites(
            connection, {site_of(entry.url) for entry in entries} | set(map(self.checkups.site_of, known))
        )
        now = clock(connection)
        self._clock_lead = now - time()
        if batch.heartbeat or batch.start_over:
            reply.lost = not self._beat(connection, now) or batch.start_over
        for write in batch.writes:
            write.apply(connection)
        outcomes.record(connection, batch.outcomes, now)
        self.run.count(connection, batch.counts)
        if self.crawl:
            self._advance(connection, self.crawl, batch, known, reply, now)
        if batch.heartbeat or reply.lost or batch.release or batch.claim or batch.claim_if_free:
            host_leases.release(connection, self.run.id, batch.release, now)
            host_leases.claim(connection, self.run.id, batch.claim_if_free, batch.claim, now)
            reply.held = host_leases.held(connection, self.run.id, now)
            self._held = set(reply.held)

    def _beat(self, connection: Connection, now: float) -> bool:
        if self.crawl and abs(now - self._counted_at) > COUNT_QUEUE_SECONDS:
            self.queued, self._counted_at = leases.count(connection, self.crawl, State.QUEUED), now
        renewed = self.run.renew(connection, now, self.queued)
        alive = self.run.clear_up_after_others(connection, now)
        self.others = len(alive)
        self.peers = list(alive.values()).count(self.crawl.id) if self.crawl else 0
        if self.crawl and isinstance(self.schedule, Pace):
            wakeups.due(connection, self.crawl, now)
            self.checkups.keep_pace(connection, self.crawl, self.schedule, now)
        return renewed

    def _advance(
        self,
        connection: Connection,
        crawl: rounds.Crawl,
        batch: Batch,
        known: list[Outcome],
        reply: Reply,
        now: float,
    ) -> None:
        waiting, reply.known_entries = links.add(connection, crawl, batch.entries)
        waiting |= outcomes.acknowledge(connection, crawl, batch.outcomes, now)
        woken = patterns.learn(connection, crawl, batch.outcomes)
        woken |= bool(known) and self.checkups.note(connection, crawl, known, now)
        leases.give_back(connection, crawl.id, self.run.id, None if reply.lost else batch.give_back)
        if batch.idle and self.schedule.ends and leases.is_finished(connection, crawl):
            patterns.probe(connection, crawl)
        looks_around = woken or reply.lost or batch.heartbeat or batch.idle
        reply.waiting = leases.waiting_hosts(connection, crawl) if looks_around else sorted(waiting)

    def _lease(self, crawl: rounds.Crawl, batch: Batch, reply: Reply) -> None:
        wanted = {host: count for host, count in batch.wanted.items() if host in self._held}
        with self.storage.database.writing(alone=False) as connection:
            reply.leased = leases.lease(connection, crawl, self.run.id, wanted, self._turns, self.now())
            if self._may_try_a_suspect(connection, crawl, batch, reply):
                reply.leased.entries += leases.lease_suspect(connection, crawl, self.run.id)
            is_idle = batch.idle and not reply.waiting
            reply.finished = is_idle and self.schedule.ends and leases.is_finished(connection, crawl)

    def _may_try_a_suspect(
        self, connection: Connection, crawl: rounds.Crawl, batch: Batch, reply: Reply
    ) -> bool:
        is_idle = batch.idle and not reply.waiting
        if self.schedule.ends:
            return is_idle
        # A busy `watch` is never idle, so they go one at a time, once it has read its sources and rules.
        has_room = is_idle or (batch.heartbeat and not leases.holds_suspect(connection, crawl, self.run.id))
        return has_room and bool(crawl.sources)


def _lock_sites(connection: Connection, sites: Collection[str]) -> None:
    lock(connection, {f"site {key_of(site) % SITE_LOCKS}" for site in sites})
