"""Completes a plain page with what its scripts would add, by the cheapest way that the site allows."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from time import time
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from newsspider.browser import BrowserFailed, NoBrowser
from newsspider.browser.driver import Driver, Parse, Rendered
from newsspider.browser.experience import EXPERIENCE, Experience, KnownList, load_known_list
from newsspider.browser.lists import Harvest, Repetition
from newsspider.browser.needs import EMPTY_TEXT, FEW_HEADLINES, Need, headlines, script_files
from newsspider.browser.pool import Pool
from newsspider.browser.relay import Ask, Relay
from newsspider.listings.model import Listing
from newsspider.notices.signs import with_links
from newsspider.page.document import decode, parse
from newsspider.page.links import Link
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.text.ids import id_of
from newsspider.text.reasons import Reason, words_of
from newsspider.urls import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from newsspider.config.periods import Period
    from newsspider.crawl.memory import SiteMemory

logger = logging.getLogger(__name__)

LOST_SCRIPTS = 2
DOUBT_IN_LEAST = 5


@dataclass(frozen=True, slots=True)
class Plain:
    """A page as it was fetched."""

    capture: Capture
    parsed: Parsed
    is_seed: bool
    is_first_visit: bool
    period: Period
    parse: Parse
    # Whether the crawl has yet to hear of any of these links, and would follow it.
    has_unknown: Callable[[list[Link]], Awaitable[bool]]


@dataclass(frozen=True, slots=True)
class Completed:
    capture: Capture
    parsed: Parsed
    # Whether it can change while its plain page stays the same.
    is_scripted: bool = False
    # Why some or all of it is missing: a `Reason`.
    lack: str = ""
    reached_limit: bool = False


class Renderer:
    def __init__(
        self,
        crawler: Crawler,
        memory: SiteMemory,
        tracking: tuple[str, ...],
        reason_of: Callable[[Exception], str],
    ) -> None:
        """`reason_of` gives the `Reason` for a download's error."""
        self._memory, self._tracking, self._reason_of = memory, tracking, reason_of
        self._steps = int(crawler.settings.getfloat("NEWS_BROWSER_STEPS"))
        # A miss while requests failed says little.
        self._doubt_lasts = DOUBT_IN_LEAST * crawler.settings.getfloat("NEWS_WATCH_MIN")
        self._stats = crawler.stats
        self._relay = Relay(crawler)
        self._pool = Pool(crawler.settings, self._relay)
        self._trials: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._warned: set[str] = set()

    async def close(self) -> None:
        await self._pool.close()

    async def complete(self, plain: Plain, always: bool) -> Completed:
        """Unless `always`, the page must show a need."""
        need, url = plain.parsed.need, plain.capture.url
        if always:
            return (await self._render(plain, await self._known(plain), is_expected=True))[0]
        experience = await self._memory.recall(site_of(url), EXPERIENCE, Experience.from_json)
        if need is None:
            if plain.parsed.is_only_story:
                experience.note_plain_story(url)
            return _unchanged(plain)
        if not experience.has_gained(need, url, time()):
            # One trial at a time, so that each knows what the last one gave.
            async with self._trials.setdefault(site_of(url), asyncio.Lock()):
                if not experience.has_gained(need, url, time()):
                    return await self._trial(plain, need, experience)
        known = await self._known(plain)
        repeated = known and await self._without_browser(plain, known)
        return repeated or await self._render_and_learn(plain, need, known, experience)

    async def _trial(self, plain: Plain, need: Need, experience: Experience) -> Completed:
        url = plain.capture.url
        is_all_there_is = plain.is_seed and not plain.parsed.all_links
        if not (is_all_there_is or experience.allows(need, url, time())):
            lack = experience.cause_for(time()) if _is_empty(plain.parsed) else ""
            return self._failed(plain, None, lack)
        if not self._pool.is_absent and await self._has_lost_its_scripts(plain.capture):
            experience.note_miss(need, url, time(), self._doubt_lasts)
            return _unchanged(plain)
        return await self._render_and_learn(plain, need, None, experience)

    async def _has_lost_its_scripts(self, capture: Capture) -> bool:
        """Such a page does nothing in a browser either. A file that is there is kept for the browser."""
        named = script_files(parse(capture.body, capture.url))
        files = [url for url in named if site_of(url) == site_of(capture.url)][:LOST_SCRIPTS]
        if len(files) < LOST_SCRIPTS:
            return False
        for url in files:
            try:
                answer = await self._relay.fetch(Ask(url, headers={"referer": capture.url}, kind="script"))
            except Exception:
                return False
            if answer.status != 404:
                return False
        return True

    async def _render_and_learn(
        self, plain: Plain, need: Need, known: KnownList | None, experience: Experience
    ) -> Completed:
        url = plain.capture.url
        is_expected = need != Need.ROWS or experience.has_gained(need, url, time())
        completed, has_gained = await self._render(plain, known, is_expected)
        if has_gained is None:
            return completed
        if has_gained:
            is_news = experience.note_gain(need, url, time())
        else:
            is_news = experience.note_miss(
                need, url, time(), self._doubt_lasts * bool(completed.lack), completed.lack
            )
        if is_news:
            self._memory.remember(site_of(url), EXPERIENCE, experience)
        return completed if is_expected or has_gained else replace(completed, lack="")

    async def _without_browser(self, plain: Plain, known: KnownList) -> Completed | None:
        harvest, url = self._harvest(plain, known), plain.capture.url
        first_rows = headlines(plain.parsed.all_links, url)
        if known.can_be_repeated(time()):
            html = decode(plain.capture.body)[0]
            repetition = Repetition(self._relay, harvest, html, first_rows)
            try:
                for recipe in known.recipes:
                    await repetition.follow(recipe)
            except Exception as error:
                logger.debug("%s: its requests no longer give the list: %r", url, error)
                return None
            self._stats.inc_value("browser/lists_repeated")
            harvest.add(known.other_links)
            if not known.is_finished:
                self._remember(url, replace(known, is_finished=True))
        elif not known.starts_plain or await harvest.goes_on(first_rows, 0):
            return None
        parsed = _with_links(plain.parsed, harvest)
        return Completed(plain.capture, parsed, is_scripted=True, reached_limit=harvest.reached_limit)

    async def _render(
        self, plain: Plain, known: KnownList | None, is_expected: bool, may_reload: bool = True
    ) -> tuple[Completed, bool | None]:
        """Also whether that gave more than the plain page, or None if there is no browser to tell."""
        try:
            rendered, harvest = await self._drive(plain, known)
        except NoBrowser as absence:
            reason = absence.args[0] if is_expected else ""
            if reason and reason not in self._warned:
                self._warned.add(reason)
                logger.warning("%s: %s", plain.capture.url, words_of(reason))
            return self._failed(plain, known, reason), None
        except BrowserFailed as failure:
            logger.debug("%s: the browser failed twice: %s", plain.capture.url, failure)
            return self._failed(plain, known, Reason.BROWSER_FAILED), False
        if rendered.reload and may_reload and (again := await self._reloaded(plain, rendered.reload)):
            if again.parsed.need not in (Need.SHELL, Need.BODY, Need.MORE):
                return _unchanged(again), True
            completed, has_gained = await self._render(again, known, is_expected, may_reload=False)
            return completed, has_gained or again.parsed.need == Need.MORE
        has_gained = _has_gained(plain.parsed, rendered, harvest)
        is_lacking = rendered.failure is not None and (rendered.is_cut or not has_gained)
        lack = self._lack_of(rendered.failure) if is_lacking else ""
        if rendered.foreign_failures and not (lack or has_gained) and _is_empty(plain.parsed):
            host, cause = next(iter(rendered.foreign_failures.items()))
            lack = self._lack_of(cause, host)
        if not has_gained and plain.parsed.need:
            return (self._failed(plain, known, lack) if lack else _unchanged(plain, bool(known))), False
        parsed = rendered.parsed
        if rendered.forward and parsed.links:
            parsed = replace(parsed, links=replace(parsed.links, refresh=rendered.forward))
        if not parsed.is_only_story:
            self._remember(plain.capture.url, _known_list(rendered, harvest))
            parsed = _with_links(parsed, harvest)
        return Completed(rendered.capture, parsed, True, lack, harvest.reached_limit), has_gained

    async def _drive(
        self, plain: Plain, known: KnownList | None, retries: int = 1
    ) -> tuple[Rendered, Harvest]:
        harvest = self._harvest(plain, known)
        try:
            async with self._pool.tab(site_of(plain.capture.url)) as tab:
                self._stats.inc_value("browser/pages")
                driver = Driver(tab, plain.parse, harvest, plain.capture, plain.parsed)
                return await driver.render(), harvest
        except BrowserFailed as failure:
            if not retries:
                raise
            logger.debug("%s: trying again in a new browser: %s", plain.capture.url, failure)
        self._stats.inc_value("browser/retries")
        return await self._drive(plain, known, retries - 1)

    async def _reloaded(self, plain: Plain, ask: Ask) -> Plain | None:
        """Its cookies stay in the crawl's jar, so the site's other pages need no browser for them."""
        try:
            answer = await self._relay.fetch(ask)
        except Exception:
            return None
        if answer.status != 200 or answer.body == plain.capture.body:
            return None
        headers = [(name, value) for name, value in answer.headers.items() if name != "set-cookie"]
        capture = replace(plain.capture, body=answer.body, headers=headers)
        return replace(plain, capture=capture, parsed=await plain.parse(capture))

    def _lack_of(self, failure: Exception | int | None, host: str = "") -> str:
        reason = self._reason_of(failure) if isinstance(failure, Exception) else Reason.HTTP.of(failure)
        return Reason.SCRIPT_REQUEST.of(Reason.AT_HOST.of(host, reason) if host else reason)

    def _failed(self, plain: Plain, known: KnownList | None, lack: str) -> Completed:
        """Stories may come between the plain page's and the known ones, so the next look goes to the end."""
        if known and known.is_finished:
            self._remember(plain.capture.url, replace(known, is_finished=False))
        return Completed(plain.capture, plain.parsed, is_scripted=bool(lack), lack=lack)

    def _harvest(self, plain: Plain, known: KnownList | None) -> Harvest:
        linked = {link.url for link in plain.parsed.all_links}
        was_finished = bool(known and known.is_finished and not plain.is_first_visit)
        url, period = plain.capture.url, plain.period
        return Harvest(url, period, linked, self._steps, self._tracking, plain.has_unknown, was_finished)

    async def _known(self, plain: Plain) -> KnownList | None:
        url = plain.capture.url
        return await self._memory.recall(site_of(url), _subject(url), load_known_list, afresh=True)

    def _remember(self, url: str, known: KnownList | None) -> None:
        if known:
            self._memory.remember(site_of(url), _subject(url), known)


def _subject(url: str) -> str:
    return f"rendered list {id_of(url)}"


def _unchanged(plain: Plain, is_scripted: bool = False) -> Completed:
    return Completed(plain.capture, plain.parsed, is_scripted)


def _is_empty(plain: Parsed) -> bool:
    """A story with a text or a picture may well be whole, whatever became of its page's counters."""
    page = plain.page
    has_story = plain.is_story and page and (page.images or page.videos or len(page.text) >= EMPTY_TEXT)
    return plain.need in (Need.SHELL, Need.BODY) and not has_story


def _has_gained(plain: Parsed, rendered: Rendered, harvest: Harvest) -> bool:
    before, after = (parsed.page.text if parsed.page else "" for parsed in (plain, rendered.parsed))
    has_new_text = sum(len(line) for line in after.splitlines() if line not in before) >= EMPTY_TEXT
    if rendered.parsed.is_only_story:
        return not plain.is_only_story or has_new_text
    if plain.need == Need.BODY and rendered.failure is not None:
        return False  # Its menus are there, and its text is not.
    is_empty = plain.need in (Need.SHELL, Need.BODY)
    if is_empty and (rendered.forward or has_new_text):
        return rendered.failure is None or bool(harvest.gained)
    if plain.need == Need.SHELL and rendered.failure is None and len(harvest.links) > len(plain.all_links):
        return True
    return len(harvest.gained) >= (1 if plain.need in (Need.SHELL, Need.MORE) else FEW_HEADLINES)


def _known_list(rendered: Rendered, harvest: Harvest) -> KnownList | None:
    if not harvest.gained:
        return None
    return KnownList(
        time(), not rendered.is_cut, rendered.starts_plain, rendered.recipes, rendered.other_links
    )


def _with_links(parsed: Parsed, harvest: Harvest) -> Parsed:
    """The rows count as a JSON list's do, with their days."""
    listing = Listing("json", list(harvest.links.values()))
    return (
        replace(parsed, listing=listing, signs=with_links(parsed.signs, harvest.links))
        if harvest.links
        else parsed
    )
