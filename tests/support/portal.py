"""`watch` on one large site, on a simulated clock. Only its pages and their reading are made up."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from statistics import median
from unittest.mock import patch

from newsspider.config.arguments import WatchArguments
from newsspider.config.periods import Period
from newsspider.config.plan import Source, make_plan
from newsspider.frontier.answers import Believed, Cause, Fate, NoPage, Reading
from newsspider.frontier.keys import url_key
from newsspider.frontier.outcomes import decide
from newsspider.frontier.recent import Recent
from newsspider.frontier.routes import Follower
from newsspider.library.frontier import links
from newsspider.library.runs.batches import Batch, BatchStore
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.page.links import Link, Links
from newsspider.page.model import Page
from newsspider.parsing.parser import Parsed
from newsspider.text.reasons import Reason
from tests.support.answers import NOT_A_STORY, SAVED

HOUR, DAY = 3600, 86_400
HOST = "portal.example"
HOME = f"http://{HOST}/"
START = datetime(2026, 3, 5, tzinfo=UTC).timestamp()
SECTIONS_A_CHANNEL, ROWS, OLD_STORIES_A_SECTION, SHARE_ON_THE_HOME_PAGE = 50, 20, 3, 0.2
# As a run does, it has this many of a host's pages in hand.
IN_HAND = 2
HEARTBEAT_SECONDS = 5


class Portal:
    """The home page links to channels, and those to sections. The nth busiest has 1/n of the first's rate."""

    def __init__(self, sections, stories_a_day, menu_links=0, seed=1):
        chance = random.Random(seed)
        self.sections = [f"{HOME}c{n // SECTIONS_A_CHANNEL}/s{n}/" for n in range(sections)]
        self.published = {}
        self._menus, self._rows = defaultdict(dict), defaultdict(list)
        self._menus[HOME] = dict.fromkeys(Link(f"{HOME}city{n}/", "地方") for n in range(menu_links))
        for section in self.sections:
            self._menus[HOME][Link(_channel_of(section), "频道")] = None
            self._menus[_channel_of(section)][Link(section, "栏目")] = None
        self.old = [self._add(one, START - DAY) for one in self.sections * OLD_STORIES_A_SECTION]
        self.on_the_home_page = []
        ranked, weights = chance.sample(self.sections, sections), [1 / (n + 1) for n in range(sections)]
        for at in sorted(chance.uniform(START, START + DAY) for _ in range(stories_a_day)):
            url = self._add(chance.choices(ranked, weights)[0], at)
            if chance.random() < SHARE_ON_THE_HOME_PAGE:
                self._rows[HOME].append(url)
                self.on_the_home_page.append(url)

    def read(self, url, now):
        if url in self.published:
            return Parsed(Page(url, is_news=True), _links([]), accepted=True)
        shown = self._rows[url][: bisect_right(self._rows[url], now, key=self.published.get)][-ROWS:]
        rows = (Link(one, f"这是一条新闻的标题 {one[-11:]}") for one in reversed(shown))
        return Parsed(Page(url), _links([*self._menus[url], *rows]))

    def _add(self, section, at):
        url = f"{HOME}news/{100_000 + len(self.published)}.html"
        self.published[url] = at
        self._rows[section].append(url)
        return url


def _links(found):
    return Links(found, False, [], [], None, None)


def _channel_of(section):
    return section.rsplit("/", 2)[0] + "/"


@dataclass
class Record:
    portal: Portal
    end: float
    # When each address was asked for.
    asked: dict = field(default_factory=lambda: defaultdict(list))

    def hours_until_all_were_read(self, urls):
        return max(self.asked[url][0] - START if url in self.asked else float("inf") for url in urls) / HOUR

    def median_delay(self, urls):
        """A story that still waits counts as endlessly late."""
        published = self.portal.published
        had = (
            (url, self.asked.get(url, [float("inf")])[0]) for url in urls if START < published[url] < self.end
        )
        return median(at - published[url] for url, at in had)

    def requests(self):
        old, kinds = set(self.portal.old), Counter()
        for url, times in self.asked.items():
            if url in self.portal.published:
                kinds.update(
                    {"back catalogue" if url in old else "new stories": 1, "rechecks": len(times) - 1}
                )
            else:
                kinds.update({"unread sections": 1, "lists": len(times) - 1})
        return kinds


def watch(storage, portal, hours, delay=1, **arguments):
    """The host takes a request every `delay` seconds."""
    now, record = START, Record(portal, START + hours * HOUR)
    with _watching(storage, lambda: now, arguments) as (store, follower):
        batch, in_hand = Batch(entries=_keyed(follower.starts(HOME, date.today(), source=1))), deque()
        while now < record.end:
            batch.wanted = {HOST: IN_HAND - len(in_hand)}
            if now % HEARTBEAT_SECONDS < delay:
                batch.claim, batch.heartbeat = {HOST}, True
            in_hand += store.exchange(batch).leased.entries
            batch, now = Batch(), now + delay
            if in_hand:
                entry = in_hand.popleft()
                record.asked[entry.url].append(now)
                if entry.is_recheck:
                    answer, receipts = NoPage(at=now, cause=Cause(Fate.PASSED, Reason.NOT_MODIFIED)), []
                else:
                    answer = _answer(store, follower, entry, portal.read(entry.url, now), now)
                    receipts = [SAVED if entry.url in portal.published else NOT_A_STORY]
                batch.entries = _keyed(answer.leads)
                batch.outcomes = [decide(entry, answer, receipts, store.schedule, now)]
    return record


@contextmanager
def _watching(storage, clock, arguments):
    settings = {"NEWS_WATCH_MIN": 120, "NEWS_WATCH_MAX": 21_600}
    plan = make_plan(WatchArguments(**arguments), settings, datetime.now(UTC))
    run, seen = RunRecord(storage, lease_seconds=DAY), Recent()
    with patch("time.time", clock), patch("newsspider.library.runs.batches.time", clock):
        store, follower = (
            BatchStore(storage, run, plan),
            Follower(plan, lambda url, depth, _: seen.is_better(url, depth)),
        )
        store.begin("watch", has_frontier=True)
        plan.sources, plan.seeds, plan.seed_hosts = {1: Source(HOME, Period(), START)}, [HOME], {HOST}
        store.follow_sources({1: HOST})
        try:
            yield store, follower
        finally:
            run.unlock()


def _answer(store, follower, entry, result, now):
    route, news = follower.route(entry, result), ()
    if entry.was_list:
        keys = list(map(url_key, follower.to_fetch(entry, route.rows)))
        with store.storage.database.reading() as connection:
            news = links.unseen(connection, store.crawl, keys, entry.history.seen)
    page = Believed(at=now, status=200, result=result, has_new_text=result.is_story)
    return Reading.of(page, story=None, parts=(), route=route, news=news)


def _keyed(entries):
    return [replace(entry, key=url_key(entry.url)) for entry in entries]
