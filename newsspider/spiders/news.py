"""`scrapy crawl news`: follows links from the seeds, and offers every page as a news item."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy import Request

from newsspider.browser.completion import Completion
from newsspider.config.arguments import NewsArguments, StoryArguments
from newsspider.config.plan import Plan
from newsspider.config.seeds import Guessed
from newsspider.frontier.entries import Entry, Kind, ListView, Trail, Visit
from newsspider.frontier.following import MAX_REMEMBERED_LINKS, Follower, Route
from newsspider.frontier.notices import was_a_list
from newsspider.frontier.outcomes import Outcome
from newsspider.parsing.assembling import item_stories
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.runtime.counts import Counts
from newsspider.runtime.cursors import end_if_caught_up
from newsspider.runtime.failures import Refused, Stopped
from newsspider.runtime.fetching import Fetcher, Redirect, is_home_instead
from newsspider.runtime.pages import Pages
from newsspider.runtime.requests import Requests
from newsspider.runtime.screening import Screening
from newsspider.runtime.visits import Visits
from newsspider.spiders.base import CollectingSpider
from newsspider.text.reasons import Reason
from newsspider.urls.day_templates import on_day

if TYPE_CHECKING:
    from scrapy.http import Response
    from twisted.python.failure import Failure

# The site does speak https, so plain http would only hide the trouble.
_UNTRUSTED = (Reason.BAD_CERTIFICATE, Reason.INCOMPLETE_CHAIN)


class NewsSpider(CollectingSpider):
    name = "news"
    arguments: ClassVar[type[StoryArguments]] = NewsArguments

    def make_plan(self, given: dict[str, Any]) -> Plan:
        """A subclass with start requests of its own never gets the shipped seeds."""
        has_own_start = self.start_urls or type(self).start is not NewsSpider.start
        has_seeds = getattr(self, "seeds", None) is not None or self.settings["NEWS_SEEDS"]
        if has_own_start and not has_seeds and self.arguments is NewsArguments:
            self.seeds = list(self.start_urls)
        return super().make_plan(given)

    @cached_property
    def follower(self) -> Follower:
        dupefilter = self.crawler.engine.scheduler.df  # type: ignore[union-attr]
        return Follower(self.part(Plan), getattr(dupefilter, "is_new", lambda *_: True))

    @cached_property
    def completion(self) -> Completion:
        return Completion(self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        for seed in self.part(Plan).seeds:
            for entry in self.follower.starts(seed, date.today()):
                yield self._request(entry)

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        visit: Visit = response.meta["visit"]
        try:
            for entry in self.follower.announced(visit.entry, response.meta.get("sitemaps", [])):
                yield self._request(entry)
            found = await self.part(Fetcher).settle(visit, response)
            if isinstance(found, Redirect):
                yield self._redirect(visit, found)
            elif found:
                async for output in self._read(visit, found):
                    yield output
        except Refused as refusal:
            self.part(Visits).fail(visit, refusal.cause)
        except Stopped:
            self.part(Visits).abandon(visit)

    def failed(self, failure: Failure) -> Iterator[Request]:
        """A seed that was given without a scheme is tried again with http. The cause is already noted."""
        visit: Visit = failure.request.meta["visit"]  # type: ignore[attr-defined]
        here = visit.entry
        if here.kind != Kind.SEED or visit.outcome != Outcome.FAILED or visit.reason in _UNTRUSTED:
            return
        day = date.fromisoformat(here.trail["dated"]) if "dated" in here.trail else date.min
        if any(isinstance(seed, Guessed) and on_day(seed, day) == here.url for seed in self.part(Plan).seeds):
            plain = self.follower.seed(here.url.replace("https:", "http:", 1), here.source)
            plain.parent, plain.trail = here.key, here.trail | plain.trail | Trail(via=[here.url])
            self.part(Visits).redirected(visit, self._keyed(plain), False, Reason.NO_HTTPS)
            yield self._request(plain)

    async def _read(self, visit: Visit, capture: Capture) -> AsyncIterator[Any]:
        pages = self.part(Pages)
        parsed = await pages.parse(visit, capture)
        completed = await self.completion.complete(visit, capture, parsed, self.follower)
        capture, parsed = completed.capture, completed.parsed
        parsed.was_list = was_a_list(visit.entry)
        headlines = 0 if parsed.is_only_story else self.follower.headlines(visit.entry, parsed)
        await self.part(Screening).check(visit, parsed, headlines)
        forward = self._forward(visit, parsed)
        await pages.accept(visit, capture, parsed)
        if forward:
            yield forward
        joined, others = None, list[Parsed]()
        if parsed.page and not parsed.items:
            joined, others = await pages.join(visit, parsed, partial(self.part(Fetcher).fetch_part, visit))
        routes = [
            self._route(visit, one, joined.named_urls if joined else frozenset()) for one in (parsed, *others)
        ]
        if (parsed.page or parsed.listing) and not parsed.is_only_story:
            await end_if_caught_up(routes[0], visit, self.part)
            # What scripts add may change while the page itself does not.
            self._note_list(visit, None if completed.is_scripted else capture, parsed, routes[0], headlines)
        for route in routes:
            for entry in route.entries:
                yield self._request(entry)
        if joined:
            yield pages.item(visit, parsed, joined)
        for story in item_stories(parsed):
            yield pages.item(visit, Parsed(ruled="story"), story)

    def _route(self, visit: Visit, parsed: Parsed, parts: frozenset[str]) -> Route:
        route = self.follower.route(visit.entry, parsed, parts)
        for url, reason in route.skipped:
            self.part(Counts).add(url, Outcome.SKIPPED, reason)
            if reason == Reason.TOO_NEW:  # The wanted days lie further back in this list.
                self.part(Visits).bore_fruit(visit, True)
        return route

    def _note_list(
        self, visit: Visit, capture: Capture | None, parsed: Parsed, route: Route, headlines: int
    ) -> None:
        view = ListView(headlines, parsed.signs.signature, ending=route.ending)
        view.shows_stories = any(reason in (Reason.TOO_OLD, Reason.TOO_NEW) for _, reason in route.skipped)
        history = visit.entry.history
        if visit.entry.was_list and (not view.signature or view.signature != history.get("signature")):
            key_for = self.part(Requests).key_for
            view.own_links = [key_for(link.url) for link in route.own_links[:MAX_REMEMBERED_LINKS]]
        view.next_page = route.next_page and self._keyed(route.next_page)
        self.part(Visits).listed(visit, view, capture)

    def _redirect(self, visit: Visit, redirect: Redirect) -> Request:
        entry = self.follower.redirected(visit.entry, redirect.url)
        if entry is None:
            raise Refused(Outcome.SKIPPED, Reason.OUT_OF_SCOPE, redirect.url)
        self.part(Visits).redirected(visit, self._keyed(entry), redirect.is_permanent)
        return self._request(entry)

    def _forward(self, visit: Visit, parsed: Parsed) -> Request | None:
        """By a meta refresh, a Refresh header or a script."""
        url = parsed.links and parsed.links.refresh
        within_limit = len(visit.entry.trail.get("via", ())) < self.settings.getint("REDIRECT_MAX_TIMES")
        if not (url and within_limit and self.settings.getbool("METAREFRESH_ENABLED")):
            return None
        if is_home_instead(visit.entry, url) and not parsed.accepted:
            raise Refused(Outcome.DEAD, Reason.REDIRECTS_HOME, url)
        if entry := self.follower.redirected(visit.entry, url):
            self.part(Visits).forwarded(visit, self._keyed(entry))
        return self._request(entry) if entry else None

    def _keyed(self, entry: Entry) -> Entry:
        target = self._request(entry) if "request" in entry.trail else entry.url
        entry.key = entry.key or self.part(Requests).key_for(target)
        return entry

    def _request(self, entry: Entry) -> Request:
        return self.part(Requests).to_enqueue(entry)
