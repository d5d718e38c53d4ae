"""`scrapy crawl news`: follows links from the seeds, and offers every page as a news item."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from time import time
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy import Request

from newsspider.config.addresses import Guessed
from newsspider.config.arguments import NewsArguments, StoryArguments
from newsspider.config.plan import Plan
from newsspider.crawl.downloads import PERMANENT_REDIRECTS, capture_of, location_of
from newsspider.crawl.failures import Refused, Stopped
from newsspider.crawl.leases import Lease
from newsspider.frontier import gaps
from newsspider.frontier.answers import Answer, Fate, Moved, NoPage, Reading
from newsspider.frontier.entries import Entry, Kind
from newsspider.frontier.routes import Follower, Route
from newsspider.library.frontier import links, outcomes
from newsspider.library.sites.gaps import open_gaps
from newsspider.notices.judgement import is_sent_home
from newsspider.page.links import Link
from newsspider.parsing.assembly import story_id
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.spiders.base import CollectingSpider
from newsspider.text.reasons import Reason
from newsspider.urls import looks_like_story, normalise, site_of
from newsspider.urls.aliases import rest_of
from newsspider.urls.day_templates import on_day

if TYPE_CHECKING:
    from scrapy.http import Response
    from twisted.python.failure import Failure

REDIRECTS, NOT_MODIFIED = (301, 302, 303, 307, 308), 304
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

    async def open_run(self) -> None:
        dupefilter = self.crawler.engine.scheduler.df  # type: ignore[union-attr]
        self.follower = Follower(self.news_run.plan, getattr(dupefilter, "is_new", lambda *_: True))
        await super().open_run()

    async def start(self) -> AsyncIterator[Any]:
        for seed in self.news_run.plan.seeds:
            for entry in self.follower.starts(seed, self.news_run.plan.today()):
                yield self.news_run.requests.to_enqueue(entry)

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        run, lease = self.news_run, response.meta["lease"]
        try:
            answer = lease.answer = await self._answer_or_refusal(lease, response)
        except Stopped:
            lease.answer = None
            return
        sitemaps = response.meta.get("sitemaps", [])
        leads = [*self.follower.announced(lease.entry, sitemaps), *answer.leads]
        if isinstance(answer, Reading) and answer.overrun and not answer.route.next_page:
            leads += self.follower.after_overrun(lease.entry, answer.page.result, sitemaps)
        for entry in leads:
            yield run.requests.to_enqueue(entry)
        for item in run.stories.offer(lease, answer) if isinstance(answer, Reading) else ():
            yield item

    def failed(self, failure: Failure) -> Iterator[Request]:
        """A seed that was given without a scheme is tried again with http."""
        run, lease = self.news_run, failure.request.meta["lease"]  # type: ignore[attr-defined]
        here, answer = lease.entry, lease.answer
        if here.kind != Kind.SEED or not isinstance(answer, NoPage):
            return
        day = date.fromisoformat(here.guess.dated) if here.guess.dated else date.min
        is_guessed = any(
            isinstance(seed, Guessed) and on_day(seed, day) == here.url for seed in run.plan.seeds
        )
        if is_guessed and answer.cause.fate == Fate.FAILED and answer.cause.reason not in _UNTRUSTED:
            plain = self._target(here, here.url.replace("https:", "http:", 1))
            lease.answer = Moved(at=answer.at, target=plain, is_permanent=False, reason=Reason.NO_HTTPS)
            yield run.requests.to_enqueue(plain)

    async def _answer_or_refusal(self, lease: Lease, response: Response) -> Answer:
        """Where the page fails, the text from its feed stands in."""
        entry = lease.entry
        try:
            return await self._answer(lease, response)
        except Refused as refusal:
            answer = refusal.answer(response.status)
        if entry.lead.text and answer.cause.reason != Reason.PRIVATE:
            with suppress(Refused):
                return await self._read(lease, Capture.of_feed_text(entry.url, entry.lead.text, time()))
        if not entry.story_id and (stored := await self.news_run.rechecks.stored(entry)):
            lease.story_id = stored.id
        return await self.news_run.rechecks.weigh_absence(entry, answer)

    async def _answer(self, lease: Lease, response: Response) -> Answer:
        run, entry, status = self.news_run, lease.entry, response.status
        if status == NOT_MODIFIED and (entry.etag or entry.modified):
            raise Refused(Fate.PASSED, Reason.NOT_MODIFIED)
        if status not in REDIRECTS or not self.settings.getbool("REDIRECT_ENABLED"):
            return await self._read(lease, capture_of(response))
        written = location_of(response)
        url = normalise(written, run.plan.tracking_parameters)
        if url in entry.via or run.requests.key_for(url) == entry.key:
            # Sites send a newcomer round in a circle to hand out a cookie or a session id.
            return await self._read(lease, await run.fetcher.fetch(written, entry.referer))
        if len(entry.via) >= self.settings.getint("REDIRECT_MAX_TIMES"):
            raise Refused(Fate.DEAD, Reason.TOO_MANY_REDIRECTS)
        if is_sent_home(entry, url):
            raise Refused(Fate.DEAD, Reason.REDIRECTS_HOME, url)
        if is_permanent := status in PERMANENT_REDIRECTS:
            await run.movers.note_redirect(entry, url)
            is_rehoused = site_of(url) != site_of(entry.url) and url.endswith(rest_of(entry.url))
            if is_rehoused and entry.source and entry.lead.promising:  # One section alone may have moved.
                entry = replace(entry, lead=entry.lead._replace(fed=True))
        if entry.is_recheck or await run.rechecks.stored(entry):  # It stays the same story.
            return await self._read(lease, await run.fetcher.fetch(written, entry.referer))
        return await self._moved(entry, self._target(entry, url), status, is_permanent)

    async def _moved(self, entry: Entry, target: Entry, status: int, is_permanent: bool) -> Moved:
        """A feed's text must not be stored under the address of a log-in page or a captcha."""
        if entry.lead.text and not looks_like_story(target.url.partition("?")[0]):
            result = await self.news_run.pages.read(target, await self.news_run.fetcher.fetch(target.url))
            if not result.is_story or result.signs.obstacle:
                raise Refused(Fate.FAILED, Reason.UNLIKE_LINK)
        return Moved(at=time(), status=status, target=target, is_permanent=is_permanent)

    async def _read(self, lease: Lease, capture: Capture) -> Reading | Moved:
        """One page's way down. Any step may raise `Refused`."""
        run, entry = self.news_run, lease.entry
        result = await run.pages.read(entry, capture)
        shown = await run.browser.show(entry, capture, result, partial(self._has_unknown, entry))
        capture, result = shown.capture, shown.result
        await run.movers.note_list(entry, result)
        if await run.parameters.learn(entry, result) and not shown.is_scripted:
            result = await run.pages.read(entry, capture)
        if entry.should_be_a_list and not entry.lead.promising:  # It stays one, however it reads today.
            result = replace(result, was_list=True)
        may_be_a_forwarder = entry.lead.fed and not (result.is_story or entry.is_recheck)
        if may_be_a_forwarder and (target := self._forward(entry, result)):
            return await self._moved(entry, target, capture.status, is_permanent=True)
        if entry.lead.text and (not result.is_story or result.signs.is_teaser or shown.lack):
            raise Refused(Fate.REJECTED, Reason.NOT_A_STORY)
        if entry.guess.stands_in:
            result = await self._within_gaps(entry, result)
        doubted = await run.notices.check(lease, result, is_saved_copy=bool(capture.place))
        forward = self._forward(entry, result)
        if stored := await run.rechecks.stored(entry):
            await run.rechecks.check(entry, stored, capture, result)
            capture = replace(capture, url=entry.url)  # After a redirect too, it is archived as that story.
        page, captures = await run.pages.believe(entry, capture, result, shown.lack), {entry.url: capture}
        story, parts = await run.pages.join(entry, result, partial(self._fetch_part, entry, captures))
        route = self.follower.route(entry, result, forward, story, [part.result for part in parts])
        route = await self._ended_if_caught_up(entry, result, route)
        news = await self._news_on(entry, result, route)
        return Reading.of(
            page,
            doubted,
            story=story,
            parts=parts,
            route=route,
            news=news,
            overrun=_overrun(entry, result, route, len(news)),
            # What scripts add may change while the page itself does not.
            validators=(None, None)
            if shown.is_scripted
            else (capture.header("etag"), capture.header("last-modified")),
            is_edit=await run.rechecks.is_edit(stored, story.page, captures) if stored and story else None,
            ailment=shown.ailment,
        )

    def _target(self, entry: Entry, url: str) -> Entry:
        if target := self.follower.redirected(entry, url):
            return self.news_run.requests.keyed(target)
        raise Refused(Fate.SKIPPED, Reason.OUT_OF_SCOPE, url)

    def _forward(self, entry: Entry, result: Parsed) -> Entry | None:
        """By a meta refresh, a Refresh header or a script."""
        url, settings = result.links and result.links.refresh, self.settings
        if not url or not settings.getbool("METAREFRESH_ENABLED"):
            return None
        if len(entry.via) >= settings.getint("REDIRECT_MAX_TIMES"):
            return None
        if is_sent_home(entry, url) and not result.accepted:
            raise Refused(Fate.DEAD, Reason.REDIRECTS_HOME, url)
        target = self.follower.redirected(entry, url)
        return target and self.news_run.requests.keyed(target)

    async def _fetch_part(
        self, story: Entry, captures: dict[str, Capture], part: Entry
    ) -> tuple[Entry, Capture]:
        """From the archive, if the story's own page came from there or is only being rechecked."""
        run = self.news_run
        place = await run.batches.read(partial(outcomes.archived, key=part.key)) if story.last_place else None
        archived = place if story.archived or story.is_recheck else None
        capture = captures[part.url] = await run.fetcher.fetch(part.url, story.url, archived=archived)
        return replace(part, last_place=place), capture

    async def _news_on(self, entry: Entry, result: Parsed, route: Route) -> tuple[int, ...]:
        is_unchanged = 0 != result.signs.signature == entry.history.signature
        rows = route.rows if not result.items else result.listing.entries if result.listing else ()
        if not (entry.was_list and rows) or is_unchanged:
            return ()
        return await self._unseen(self._keys_to_fetch(entry, rows), entry.history.seen)

    async def _within_gaps(self, entry: Entry, result: Parsed) -> Parsed:
        if not (listing := result.listing):
            raise Refused(Fate.DEAD, Reason.NO_LINKS)
        run = self.news_run
        known = await run.batches.read(partial(open_gaps, site=site_of(entry.url), now=run.store.now()))
        rows = (row for _, gap in known.values() for row in gaps.between(gap, listing.entries))
        return replace(result, listing=replace(listing, entries=list(dict.fromkeys(rows))))

    async def _ended_if_caught_up(self, entry: Entry, result: Parsed, route: Route) -> Route:
        """Each new story shifts every cursor, so such a list would be new to its very end at each look."""
        run, following = self.news_run, route.next_page
        if following is None:
            return route
        if entry.kind == Kind.MORE and entry.paging.seen and following.has_cursor:
            if result.items:
                is_old = bool(await run.stories.stored(story_id(route.rows[-1].url)))
            else:
                keys = self._keys_to_fetch(entry, route.rows)
                is_old = bool(keys) and not await self._unseen(keys, entry.paging.seen, in_this_round=True)
            if is_old:
                return route.without_next_page(Reason.PAGE_REPEATS)
        return replace(route, next_page=run.requests.keyed(following))

    async def _has_unknown(self, entry: Entry, found: list[Link]) -> bool:
        key_for, goes_towards = self.news_run.requests.key_for, self.follower.goes_towards
        return bool(
            await self._unseen([key_for(link.url) for link in found if goes_towards(entry, link)], links.ALL)
        )

    def _keys_to_fetch(self, entry: Entry, rows: Sequence[Link]) -> list[int]:
        return list(map(self.news_run.requests.key_for, self.follower.to_fetch(entry, rows)))

    async def _unseen(
        self, keys: list[int], seen: int | None, in_this_round: bool = False
    ) -> tuple[int, ...]:
        run = self.news_run
        if not (keys and run.store.crawl):
            return tuple(keys)
        look_up = partial(
            links.unseen, crawl=run.store.crawl, keys=keys, seen=seen, in_this_round=in_this_round
        )
        return await run.batches.read(look_up)


def _overrun(entry: Entry, result: Parsed, route: Route, news: int) -> gaps.Overrun | None:
    """A newspaper's front page is all new each day. Items have no rows in the frontier to tell the new by."""
    if result.issue or entry.guess.stands_in or (entry.lead.promising and entry.lead.news):
        return None
    news, first_met = (len(result.items),) * 2 if result.items else (news, len(route.entries))
    return gaps.overrun(entry.history.marks, route.rows, news, first_met)
