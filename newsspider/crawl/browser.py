"""Rendering's place in a crawl: between reading a page and judging it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from newsspider.browser.needs import Need, headlines
from newsspider.crawl.failures import Refused, cause_of
from newsspider.frontier.answers import Cause, Fate
from newsspider.frontier.entries import Entry, Kind
from newsspider.text.reasons import NO_BROWSER_REASONS, Reason, code_of

if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable

    from scrapy.crawler import Crawler

    from newsspider.browser.renderer import Renderer
    from newsspider.config.plan import Plan
    from newsspider.crawl.batches import Counts
    from newsspider.crawl.memory import SiteMemory
    from newsspider.crawl.pages import Pages
    from newsspider.crawl.stopper import Stopper
    from newsspider.page.links import Link
    from newsspider.parsing.capture import Capture
    from newsspider.parsing.parser import Parsed


class Shown(NamedTuple):
    """A page with what its scripts add."""

    capture: Capture
    result: Parsed
    is_scripted: bool = False  # it can change while its plain page stays the same
    lack: Cause | None = None
    ailment: str = ""


class Scripts:
    def __init__(
        self, crawler: Crawler, plan: Plan, pages: Pages, memory: SiteMemory, counts: Counts, stopper: Stopper
    ) -> None:
        self._crawler, self._plan, self._pages = crawler, plan, pages
        self._memory, self._counts, self._stopper = memory, counts, stopper
        self._renderer: Renderer | None = None

    async def show(
        self,
        entry: Entry,
        capture: Capture,
        result: Parsed,
        has_unknown: Callable[[list[Link]], Awaitable[bool]],
    ) -> Shown:
        """Raises `Refused` for a page that is empty without the scripts that could not be run."""
        plan, rule = self._plan, self._plan.rules.site_for(capture.url)
        mode = (rule and rule.render) or getattr(plan.arguments, "render", "no")
        is_dead_end = entry.lead.leaf or 0 < plan.depth <= entry.depth
        is_list_in_vain = is_dead_end and result.need in (Need.MORE, Need.ROWS)
        if mode == "no" or result.links is None or capture.place or capture.is_cut or is_list_in_vain:
            return Shown(capture, result)
        from newsspider.browser.renderer import Plain, Renderer  # Slow to load.

        self._renderer = self._renderer or Renderer(
            self._crawler, self._memory, plan.tracking_parameters, lambda error: cause_of(error).reason
        )
        is_seed, period = entry.kind == Kind.SEED, plan.period_for(entry.source)
        read = partial(self._pages.read, entry)
        plain = Plain(capture, result, is_seed, entry.first_visit, period, read, has_unknown)
        async with self._stopper.interruptible():
            completed = await self._renderer.complete(plain, always=mode == "yes")
        if completed.reached_limit:
            self._counts.add(entry.url, Fate.SKIPPED, Reason.LIST_LIMIT)
        shown = Shown(completed.capture, completed.parsed, completed.is_scripted)
        return self._lacking(entry, shown, completed.lack) if completed.lack else shown

    async def close(self) -> None:
        if self._renderer:
            await self._renderer.close()

    def _lacking(self, entry: Entry, shown: Shown, reason: str) -> Shown:
        result, lacks_its_body = shown.result, shown.result.need == Need.BODY
        if result.signs.obstacle == Reason.SHELL and not headlines(result.all_links, entry.url):
            raise Refused(Fate.FAILED, reason)
        self._counts.add(entry.url, Fate.SKIPPED, Reason.SCRIPTED_PART.of(reason))
        is_clear = (not lacks_its_body or entry.lead.label) and code_of(reason) in NO_BROWSER_REASONS
        lack = Cause(Fate.FAILED, reason) if lacks_its_body else None
        return shown._replace(lack=lack, ailment=reason if is_clear else "")
