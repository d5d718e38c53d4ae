"""Rendering's place in a crawl: between parsing a page and judging it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from newsspider.browser.needs import Need, headlines
from newsspider.browser.renderer import Completed, Plain, Renderer
from newsspider.config.plan import Plan
from newsspider.frontier.entries import Entry, Kind, Visit
from newsspider.frontier.outcomes import Outcome
from newsspider.library.frontier import links as frontier_links
from newsspider.library.runs.batches import BatchStore
from newsspider.library.sites import knowledge
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.counts import Counts
from newsspider.runtime.failures import Cause, Refused, cause_of
from newsspider.runtime.pages import Pages
from newsspider.runtime.parts import part
from newsspider.runtime.requests import Requests
from newsspider.runtime.run import Run
from newsspider.runtime.stopping import Stopper
from newsspider.runtime.visits import Visits
from newsspider.text.reasons import NO_BROWSER_REASONS, Reason, code_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from newsspider.frontier.following import Follower
    from newsspider.page.links import Link
    from newsspider.parsing.capture import Capture
    from newsspider.parsing.parser import Parsed


class Completion:
    def __init__(self, crawler: Crawler) -> None:
        self._plan, self._stopper = part(crawler, Plan), part(crawler, Stopper)
        self._pages, self._visits, self._counts = (
            part(crawler, Pages),
            part(crawler, Visits),
            part(crawler, Counts),
        )
        self._store, self._batches = part(crawler, BatchStore), part(crawler, BatchWriter)
        self._requests = part(crawler, Requests)
        self._renderer = Renderer(
            crawler, self, self._plan.tracking_parameters, lambda error: cause_of(error).reason
        )
        part(crawler, Run).closers.append(self._renderer.close)

    async def complete(self, visit: Visit, capture: Capture, parsed: Parsed, follower: Follower) -> Completed:
        """Raises `Refused` for a page that is empty without the scripts that could not be run."""
        entry, rule = visit.entry, self._plan.rules.site_for(capture.url)
        mode = (rule and rule.render) or getattr(self._plan.arguments, "render", "no")
        is_list_in_vain = parsed.need in (Need.MORE, Need.ROWS) and self._is_dead_end(entry)
        is_from_archive = visit.archived is not None
        if mode == "no" or parsed.page is None or is_from_archive or capture.is_cut or is_list_in_vain:
            return Completed(capture, parsed)
        plain = Plain(
            capture,
            parsed,
            entry.kind == Kind.SEED,
            entry.first_visit,
            self._plan.period_for(entry.source),
            partial(self._pages.parse, visit),
            partial(self._has_unknown, entry, follower),
        )
        async with self._stopper.interruptible():
            completed = await self._renderer.complete(plain, always=mode == "yes")
        if completed.reached_limit:
            self._counts.add(entry.url, Outcome.SKIPPED, Reason.LIST_LIMIT)
        if completed.lack:
            self._note_lack(visit, completed)
        return completed

    async def recall(self, site: str, subject: str) -> Any:
        return await self._batches.read(partial(knowledge.recall, site=site, subject=subject))

    def remember(self, site: str, subject: str, value: Any) -> None:
        self._batches.write(knowledge.Remember(site, subject, value))

    def _is_dead_end(self, entry: Entry) -> bool:
        return "leaf" in entry.trail or 0 < self._plan.depth <= entry.depth

    def _note_lack(self, visit: Visit, completed: Completed) -> None:
        parsed, lack, url = completed.parsed, completed.lack, visit.entry.url
        if parsed.signs.obstacle == Reason.SHELL and not headlines(parsed.all_links, url):
            raise Refused(Outcome.FAILED, lack)
        self._counts.add(url, Outcome.SKIPPED, Reason.SCRIPTED_PART.of(lack))
        if parsed.need == Need.BODY:
            self._visits.lacks(visit, Cause(Outcome.FAILED, lack))
        is_clear = parsed.need != Need.BODY or "label" in visit.entry.trail
        if is_clear and code_of(lack) in NO_BROWSER_REASONS:
            self._visits.ails(visit, lack)

    async def _has_unknown(self, entry: Entry, follower: Follower, links: list[Link]) -> bool:
        keys = {self._requests.key_for(link.url) for link in links if follower.goes_towards(entry, link)}
        crawl = self._store.crawl
        if not (keys and crawl):
            return bool(keys)
        return len(await self._batches.read(partial(frontier_links.depths, crawl=crawl, keys=keys))) < len(
            keys
        )
