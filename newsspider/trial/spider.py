"""The trial's process. It is the crawl itself, so it is as polite and as guarded as any."""

import asyncio
import json
import os
import shutil
import sys
from collections.abc import AsyncIterator
from datetime import datetime
from heapq import nlargest
from importlib import import_module
from typing import Any

from scrapy import Request, signals
from scrapy.http import Response
from scrapy.utils.project import get_project_settings

from newsspider.config.arguments import NewsArguments, WatchArguments
from newsspider.config.periods import Period
from newsspider.config.plan import Plan, Source, make_plan
from newsspider.crawl.launch import launch
from newsspider.errors import NewsError
from newsspider.frontier.answers import Fate
from newsspider.rules.written import Written
from newsspider.spiders import news
from newsspider.trial.outcome import SECONDS, STORIES
from newsspider.urls import day_range_in, site_of

_MOST_PAGES = 12
_SECONDS_FOR_MORE = 12
_LONGEST_WAIT = 10
_SOURCE = 1
# Whatever the user's settings say, nothing is written outside the trial's folder.
_SETTINGS = {
    **dict.fromkeys(("NEWS_DATABASE", "FILES_STORE", "IMAGES_STORE", "JOBDIR", "LOG_FILE")),
    "HTTPCACHE_ENABLED": False,
    "LOG_ENABLED": False,
    "RETRY_TIMES": 0,
    "NEWS_READERS": 0,  # One process starts soonest, and it is killed if it hangs.
}


class TrialSpider(news.NewsSpider):
    """Takes what `watch` would, but stories first."""

    trial: dict[str, Any]

    def make_plan(self, given: dict[str, Any]) -> Plan:
        own = WatchArguments.parse({}, self.settings).model_dump(
            include={"judge", "words", "render", "rules"}, exclude_none=True
        )
        arguments = NewsArguments(
            **own,
            library=self.trial["folder"],
            seeds=[self.trial["seed"]],
            order="best",
            limit=STORIES,
            images=False,
            archive=False,
        )
        plan = make_plan(arguments, self.settings, datetime.now().astimezone())
        plan.given_rules = [Written(**rule) for rule in self.trial["rules"]] or plan.given_rules
        plan.sources = {_SOURCE: Source(plan.seeds[0], Period(), 0)}
        return plan

    async def start(self) -> AsyncIterator[Any]:
        run, seed, loop = self.news_run, self.news_run.plan.seeds[0], asyncio.get_running_loop()
        self._is_late = False
        loop.call_later(_SECONDS_FOR_MORE, self._hurry)
        loop.call_later(SECONDS, run.stopper.stop, "too slow")
        self.crawler.signals.connect(self._stop_if_done, signals.request_reached_downloader)
        await run.batches.call(run.store.follow_sources, {_SOURCE: site_of(seed)})
        for entry in self.follower.starts(seed, run.plan.today(), _SOURCE):
            yield run.requests.to_enqueue(entry)

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        """A crawl asks all hosts at once, and a portal has a hundred."""
        requests = []
        async for one in super().parse(response):
            if isinstance(one, Request):
                requests.append(one)
            else:
                yield one
        for request in nlargest(_MOST_PAGES, requests, key=_promise):
            yield request

    def _hurry(self) -> None:
        self._is_late = True
        self._stop_if_done()

    def _stop_if_done(self) -> None:
        counts = self.news_run.counts
        if counts["pages"] >= _MOST_PAGES or (self._is_late and counts[Fate.SAVED]) or _is_abandoned():
            self.news_run.stopper.stop("limit")


def _promise(request: Request) -> tuple[object, ...]:
    """Headlines first, and of those the latest."""
    lead, days = request.meta["entry"].lead, day_range_in(request.url)
    return lead.promising, bool(lead.label), lead.day or str(days[0] if days else ""), request.priority


def _is_abandoned() -> bool:
    """Whoever asked for the trial was killed, so nobody reads its output."""
    try:
        os.write(sys.stdout.fileno(), b"\n")
    except OSError:
        return True
    return False


def main() -> None:
    trial = json.load(sys.stdin.buffer)
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "newsspider.settings")
    settings, shipped = get_project_settings(), import_module("newsspider.settings")
    settings.update(trial.pop("settings") | _SETTINGS, "project")
    for name, own in (("ITEM_PIPELINES", shipped.ITEM_PIPELINES), ("EXTENSIONS", {}), ("FEEDS", {})):
        del settings[name]
        settings.set(name, own)
    for name in ("DOWNLOAD_TIMEOUT", "DNS_TIMEOUT"):
        settings.set(name, min(settings.getfloat(name), _LONGEST_WAIT))
    try:
        launch(TrialSpider, {}, settings, trial=trial)
    except NewsError as error:
        print(error, file=sys.stderr)
    finally:
        if _is_abandoned():
            shutil.rmtree(trial["folder"], ignore_errors=True)
