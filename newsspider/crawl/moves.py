"""Notices that a site has moved: pages from all over it redirect for good to one other server."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from newsspider.alerts.composer import tell_of_a_move
from newsspider.config.plan import Plan
from newsspider.crawl.batches import Batches
from newsspider.crawl.downloads import Fetcher
from newsspider.crawl.failures import Refused
from newsspider.crawl.memory import SiteMemory
from newsspider.crawl.readers import Readers
from newsspider.frontier.answers import Fate
from newsspider.frontier.entries import Entry, Kind
from newsspider.library.sites import moves, rules
from newsspider.notices.judgement import ALIKE, likeness
from newsspider.page.likeness import letters
from newsspider.page.links.model import is_promising
from newsspider.page.model import Page
from newsspider.parsing.parser import Parsed, Parser
from newsspider.rules import Rules
from newsspider.urls import family_of, site_of
from newsspider.urls.aliases import Move, rest_of
from newsspider.urls.day_templates import has_date
from newsspider.urls.sites import server_of

logger = logging.getLogger(__name__)

MOST_FOLDERS_TRIED = 8
PATIENCE_IN_LEAST = 15


class Movers:
    def __init__(
        self, plan: Plan, batches: Batches, memory: SiteMemory, fetcher: Fetcher, readers: Readers
    ) -> None:
        self._plan, self._batches, self._memory = plan, batches, memory
        self._fetcher, self._readers = fetcher, readers
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._checked_at: dict[object, float] = {}

    async def note_redirect(self, entry: Entry, url: str) -> None:
        """For a permanent one, before it is followed."""
        known, server = self._plan.moves.latest_from(server_of(entry.url)), server_of(url)
        is_expected = known and server_of(self._plan.moves.current(known.new)) == server
        # A source stays behind for as long as it answers there.
        if server != server_of(entry.url) and (not is_expected or (entry.kind == Kind.SEED and entry.source)):
            await self._check(entry.url, (entry.kind, server), known if is_expected else None)

    async def note_list(self, entry: Entry, result: Parsed) -> None:
        """A home page or a feed may stay, and lead to the new server."""
        if (
            entry.kind == Kind.SEED
            and entry.was_list
            and not self._plan.moves.latest_from(server_of(entry.url))
        ):
            sites = [site_of(link.url) for link in result.all_links if is_promising(link)]
            if 2 * sites.count(site_of(entry.url)) < len(sites):
                await self._check(entry.url, (entry.kind, None), None)

    async def _check(self, url: str, sign: tuple[Kind, str | None], known: Move | None) -> None:
        """Where the new server cannot be asked, the next sign leads to another try."""
        server, store = server_of(url), self._batches.store
        before = self._plan.moves.latest_from(server)
        async with self._locks[server]:
            latest = monotonic() - PATIENCE_IN_LEAST * store.schedule.least
            is_due = self._checked_at.get((server, sign), latest) <= latest
            if store.crawl and is_due and self._plan.moves.latest_from(server) == before:
                with suppress(Refused):
                    if move := known or await self._find_move(url):
                        await self._record(move)
                    self._checked_at[server, sign] = monotonic()

    async def _find_move(self, url: str) -> Move | None:
        targets, witness = {}, None
        sample = _sample(await self._batches.read(partial(moves.known_pages, url=url)), server_of(url))
        for row in sample:
            if target := await self._fetcher.lasting_address(row.url):
                targets[row.url] = target
                if set(map(server_of, targets.values())) != {server_of(target)} - {server_of(url)}:
                    return None
                if witness is None and (row.title or (row.trail or {}).get("promising")):
                    if not (row.title or target.endswith(rest_of(row.url))):
                        return None  # A forwarding service, which never served the story itself.
                    witness = row
        if witness is None:
            return await self._find_bare_move(url, [row for row in sample if row.title])
        target, roots = targets[witness.url], {new.removesuffix(rest_of(old)) for old, new in targets.items()}
        keeps_paths = len(roots) == 1 and target.endswith(rest_of(witness.url))
        page, headline = await self._story_at(target), witness.title or (witness.trail or {}).get("label")
        if not (page and (likeness(headline, page) >= ALIKE if headline else keeps_paths)):
            return None
        return Move(
            server_of(url), roots.pop() if keeps_paths else target.removesuffix(rest_of(target)), keeps_paths
        )

    async def _find_bare_move(self, url: str, stored: list[Any]) -> Move | None:
        """Only this page redirects. The stories are gone from the old server, and stand alike on the new."""
        target = await self._fetcher.lasting_address(url) if stored else None
        if not target or server_of(target) == server_of(url):
            return None
        way = rest_of(url) if target.endswith(rest_of(url)) else rest_of(target)
        move = Move(server_of(url), target.removesuffix(way), keeps_paths=True)
        pages = [await self._story_at(move.of(row.url)) for row in stored]
        alike = sum(
            letters(row.title) == letters(page.title) for row, page in zip(stored, pages, strict=True) if page
        )
        return move if 2 * alike >= len(stored) else None

    async def _story_at(self, url: str) -> Page | None:
        try:
            result = await self._read(url)
        except Refused as refusal:
            if refusal.cause.fate != Fate.DEAD:
                raise
            return None
        return result.page if result.is_story else None

    async def _record(self, move: Move) -> None:
        plan, database = self._plan, self._batches.store.storage.database
        theirs = [source.url for source in plan.sources.values() if server_of(source.url) == move.old]
        new_urls = {url: new for url in theirs if (new := await self._new_address(move, url))}

        def write() -> Rules:
            with database.writing() as connection:
                if moves.record(connection, move, new_urls):
                    logger.warning("%s has moved to %s, and is collected there", move.old, move.new)
                    tell_of_a_move(connection, move)
                self._batches.store.leave_old_servers(connection)
                known, written = moves.stored(connection), rules.stored(connection)
            plan.moves = known
            plan.sources = {
                key: one._replace(url=new_urls.get(one.url, one.url)) for key, one in plan.sources.items()
            }
            return Rules.of([rule for rule in written if not rule.board or rule in plan.rules.written])

        await self._batches.committed()  # So that the stories in hand move too.
        plan.rules = await self._batches.call(write)
        self._readers.use(Parser.of(plan))
        self._memory.forget(site_of(move.new))

    async def _new_address(self, move: Move, url: str) -> str | None:
        """Where a source leads, or else its place on the new server if that lists what it does."""
        if has_date(url):
            return move.of(url) if move.keeps_paths else None
        if (target := await self._fetcher.lasting_address(url)) and server_of(target) == server_of(move.new):
            return target
        before, after = await self._headlines(move, url), await self._headlines(move, move.of(url))
        return move.of(url) if move.keeps_paths and after and 2 * len(before & after) >= len(before) else None

    async def _headlines(self, move: Move, url: str) -> set[str]:
        with suppress(Refused):
            return {move.of(link.url) for link in (await self._read(url)).all_links if is_promising(link)}
        return set()

    async def _read(self, url: str) -> Parsed:
        return await self._readers.read(await self._fetcher.fetch(url))


def _sample(rows: list[Any], server: str) -> list[Any]:
    """The newest and the oldest story, and a page of each folder, since one section alone may have moved."""
    rows = [row for row in rows if server_of(row.url) == server and rest_of(row.url) != "/"]
    stories = [row for row in rows if row.title]
    by_folder = list({family_of(row.url): row for row in reversed(rows)}.values())
    return list(
        {row.url: row for row in (*stories[:1], *stories[-1:], *by_folder[:MOST_FOLDERS_TRIED])}.values()
    )
