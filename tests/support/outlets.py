"""`watch` and its alerts on sites that can break, on a simulated clock at the default pace."""

import itertools
import sys
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from newsspider.alerts.health_news import tell_health_changes
from newsspider.alerts.schedule import Timing
from newsspider.alerts.setup import add_channel
from newsspider.config.arguments import WatchArguments
from newsspider.config.periods import Period
from newsspider.config.plan import Source, make_plan
from newsspider.frontier import gaps
from newsspider.frontier.answers import Cause, Fate, NoPage, cause_of_status
from newsspider.frontier.outcomes import decide
from newsspider.frontier.routes import Follower
from newsspider.library.alerts import messages
from newsspider.library.database import clock
from newsspider.library.runs.batches import Batch, BatchStore
from newsspider.library.runs.lifecycle import RunRecord
from newsspider.library.sources import sources
from newsspider.page.links import Link
from newsspider.page.model import Page
from newsspider.parsing.parser import Parsed
from newsspider.reports import status
from newsspider.urls import host_of
from tests.support.answers import NOT_A_STORY, SAVED
from tests.support.portal import _answer, _keyed, _links

HOUR, DAY = 3600, 86_400
# Nine on a Thursday morning in China.
START = datetime(2026, 3, 5, 1, tzinfo=UTC).timestamp()
SETTINGS = {"NEWS_WATCH_MIN": 120, "NEWS_WATCH_MAX": 21_600, "NEWS_ALERT_SECONDS": 60}


class Outlet:
    """A home page with two sections. `answers` replace pages, by the start of their URLs."""

    def __init__(self, name):
        self.name, self.home, self.answers = name, f"http://{name}/", {}
        self.busy, self.slow = f"{self.home}china/", f"{self.home}books/"
        self._rows = {
            self.home: [Link(self.busy, "国内"), Link(self.slow, "读书")],
            self.busy: [],
            self.slow: [],
        }
        self.length: int | None = None  # of its lists
        self._numbers = itertools.count(100_000)
        for section in (self.busy, self.slow) * 3:
            self.publish(section)

    def publish(self, section=None):
        url = f"{section or self.busy}{next(self._numbers)}.html"
        self._rows[section or self.busy].insert(0, Link(url, f"这是一条新闻的标题 {url[-11:]}"))
        return url

    def answer(self, url):
        if own := [answer for start, answer in self.answers.items() if url.startswith(start)]:
            return own[0]
        if url in self._rows:
            return Parsed(Page(url), _links(self._rows[url][: self.length]))
        return Parsed(Page(url, is_news=True), _links([]), accepted=True) if url.endswith(".html") else 404


def form():
    return Parsed(Page("http://a.example/"), _links([]))


class Watch:
    def __init__(self, storage, outlets):
        self.now, self.stored, self._database = START, set(), storage.database
        self._outlets, self._read = {one.name: one for one in outlets}, 0
        self.plan = make_plan(WatchArguments(), SETTINGS, datetime.now(UTC))
        self.store = BatchStore(storage, RunRecord(storage, lease_seconds=30 * DAY), self.plan)
        self._follower = Follower(self.plan, lambda *_: True)

    def change(self, function, *arguments):
        """Of the sources."""
        with self._database.writing() as connection:
            result = function(connection, *arguments)
            known = sources.all_sources(connection)
        self.plan.sources = {one.key: Source(one.url, Period(), START) for one in known if not one.paused}
        self.plan.seeds = [one.url for one in self.plan.sources.values()]
        self.store.follow_sources({one.key: one.site for one in known})
        starts = (self._follower.starts(one.url, date.today(), key) for key, one in self.plan.sources.items())
        self.store.exchange(Batch(entries=_keyed(itertools.chain(*starts))))
        return result

    def follow(self, *urls):
        return self.change(sources.add, urls, datetime.fromtimestamp(self.now, UTC))

    def run(self, hours, step=600, each_step=lambda: None, most=50):
        """In each step a host takes `most` requests at a time, until none is due."""
        end = self.now + hours * HOUR
        while self.now < end:
            each_step()
            wanted = dict.fromkeys(self._outlets, most)
            batch = Batch(claim=set(wanted), heartbeat=True, wanted=wanted)
            while leased := self.store.exchange(batch).leased.entries:
                answers = [self._ask(entry) for entry in leased]
                leads = _keyed(lead for answer, _ in answers for lead in answer.leads)
                batch = Batch(
                    entries=leads, outcomes=[one for _, one in answers], wanted=wanted if most > 9 else {}
                )
            tell_health_changes(self._database, Timing.from_settings(SETTINGS))
            self.now += step

    def _ask(self, entry):
        given, receipts = self._outlets[host_of(entry.url)].answer(entry.url), []
        if isinstance(given, Parsed):
            answer = _answer(self.store, self._follower, entry, replace(given), self.now)
            news = len(answer.news)
            answer = replace(answer, overrun=gaps.overrun(entry.history.marks, answer.route.rows, news, news))
            receipts = [SAVED if given.accepted else NOT_A_STORY]
            self.stored.update([entry.url] * given.accepted)
        elif isinstance(given, int):
            answer = NoPage(at=self.now, status=given, cause=cause_of_status(given))
        else:
            answer = NoPage(at=self.now, cause=Cause(Fate.FAILED, given))
        return answer, decide(entry, answer, receipts, self.store.schedule, self.now)

    def status(self):
        with self._database.reading() as connection:
            return {row.site: status.record(connection, row, in_full=True) for row in status.rows(connection)}

    def told(self):
        """The messages since it was last asked."""
        found = []
        with self._database.writing() as connection:
            while message := messages.first_waiting(connection, 1, set_aside=False):
                messages.note_sent(connection, 1, message.number, self.now)
                found.append(message.text)
        return found


@contextmanager
def watching(storage, *outlets):
    """Its alert's messages are only read, never sent."""
    watch = Watch(storage, outlets)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("time.time", lambda: watch.now)
        patch.setattr("newsspider.library.runs.batches.time", lambda: watch.now)
        for name, module in list(sys.modules.items()):
            if name.startswith("newsspider.") and vars(module).get("clock") is clock:
                patch.setattr(module, "clock", lambda _: watch.now)
        add_channel(storage.database, "desk", "webhook", "http://127.0.0.1:9/", language="en")
        watch.store.begin("watch", has_frontier=True)
        try:
            yield watch
        finally:
            watch.store.run.unlock()
