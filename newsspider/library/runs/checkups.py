"""A run's care for its sites: it notes their health and their gaps, and asks again what those call for."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from newsspider.config.plan import Plan
from newsspider.frontier.entries import Kind
from newsspider.frontier.health import Period, State
from newsspider.frontier.network import FEWEST_SITES, Network
from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.schedule import DAY, Pace, schedule_of, set_aside_for
from newsspider.frontier.yields import spell_of
from newsspider.library.frontier import leases, patterns, wakeups
from newsspider.library.frontier.rounds import Crawl
from newsspider.library.sites import gaps, health
from newsspider.urls import site_of
from newsspider.urls.sites import site_of_host

QUIET_AFTER_IN_MOST = 4


class Checkups:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._schedule = plan, schedule_of(plan.pace)
        self.network = Network(self._schedule.least)
        self.is_held_up = False
        # The sites whose health this run has had news of.
        self.sites: set[str] = set()
        self._period, self._run_id, self._started_at = Period("", 0), 0, 0.0
        # What was woken in this period: the lists of these sites, and all sources for these causes.
        self._woken: set[str] = set()
        # The frontier's last row as this period began, and the sites that were behind by then.
        self._last_row, self._behind = 0, list[Collection[str]]()

    def begin(self, run_id: int, now: float) -> None:
        self._period, self._run_id, self._started_at = Period(f"run {run_id}", now), run_id, now

    def site_of(self, outcome: Outcome) -> str:
        return self._plan.site_for(outcome.entry.url, outcome.entry.source, outcome.entry.lead.fed)

    def note(self, connection: Connection, crawl: Crawl, outcomes: Sequence[Outcome], now: float) -> bool:
        """True if pages were queued again."""
        plan, ends, was_down = self._plan, self._schedule.ends, self.network.down_since
        own, by_site, woken = set(map(site_of, plan.seeds)), defaultdict(list), False
        if ends or len(own) < FEWEST_SITES:
            told, self.network.down_since = outcomes, None
        else:
            told = self.network.telling(outcomes, now)
        for site, outcome in zip(map(self.site_of, told), told, strict=True):
            if plan.scope != "web" or site in own:  # Sites that the user did not name are not followed up.
                by_site[site].append(outcome)
        self.sites.update(by_site)
        period = self._period._replace(seeds=plan.seeds, sources=plan.sources, is_held_up=self.is_held_up)
        recovered = health.note_outcomes(connection, by_site, period, now)
        for site, (since, was_barren) in recovered.items():
            # A run that ends does not repeat its own requests.
            woken |= wakeups.after_recovery(connection, crawl, site, since, self._run_id if ends else None)
            woken |= was_barren and wakeups.barren_links(connection, crawl, site, since - DAY)
        overruns = gaps.note_lists(connection, by_site, now)
        if ends:  # Each of its lists is read in each run.
            return woken
        for site in set(map(self.site_of, overruns)):
            woken |= wakeups.other_ways_in(connection, crawl, site, now, with_lists=self._is_first(site))
        if is_back := was_down is not None and not self.network.down_since:
            woken |= wakeups.after_recovery(connection, crawl, None, was_down or now, None)
        # Sites that fail or recover together are found out together, and the others vouch for the network.
        twice = [one for one in outcomes if one.after.failures == 2]
        causes = ["a source fails" for one in twice if one.entry.kind == Kind.SEED]
        causes += [f"no answer since {self.network.answered_at}" for one in twice if one not in told]
        if (fails := any([*map(self._is_first, causes)])) or recovered or is_back:
            woken |= wakeups.sources(connection, crawl, only_failing=not fails)
        return woken

    def keep_pace(self, connection: Connection, crawl: Crawl, pace: Pace, now: float) -> None:
        """What other crawls do once, as a round begins."""
        name = f"watch {now // pace.period:.0f}"
        if name == self._period.name:
            return
        self._period = Period(
            name, now - QUIET_AFTER_IN_MOST * pace.most, forgiven=1, spell=spell_of(pace.least)
        )
        self._woken.clear()
        self.after_a_rest(connection, crawl, now)
        patterns.probe(connection, crawl)
        waiting = leases.waiting_hosts(connection, crawl)
        busy = set(map(site_of_host, waiting + leases.hosts_in_hand(connection, crawl)))
        sources = self._plan.sources.values()
        old = [one.url for one in sources if now - max(one.added_at, self._started_at) > pace.period]
        self.note_explored(connection, [url for url in old if site_of(url) not in busy], now)
        self._note_backlogs(connection, crawl, waiting, now)

    def after_a_rest(self, connection: Connection, crawl: Crawl, now: float) -> None:
        ailing = health.ailing_sites(connection)
        wakeups.after_a_rest(connection, crawl, now, ailing, set_aside_for(self._schedule))
        for site in (site for site, state in ailing.items() if state == State.SILENT):
            wakeups.barren_links(connection, crawl, site, 0, wakeups.PROBES_A_SITE)

    def note_explored(self, connection: Connection, seeds: Collection[str], now: float) -> None:
        health.note_explored(connection, {site_of(seed): seed for seed in seeds}, self._period, now)

    def _note_backlogs(self, connection: Connection, crawl: Crawl, hosts: list[str], now: float) -> None:
        """New stories have waited for a whole period, twice in a row."""
        late, self._last_row = leases.waiting_news(connection, crawl, hosts, self._last_row)
        behind, earlier = {site_of(url): (count, url) for count, url in late}, self._behind
        self._behind = [*earlier[-1:], behind]
        if len(earlier) > 1:
            lasting = {site: behind[site] for site in earlier[-1] if site in behind}
            health.note_backlogs(connection, lasting, self._period, now)

    def _is_first(self, name: str) -> bool:
        is_first = name not in self._woken
        self._woken.add(name)
        return is_first
