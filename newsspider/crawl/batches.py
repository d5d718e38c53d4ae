"""Collects what the crawl produces and hands it to the database in batches, from a thread of its own."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from newsspider.crawl.failures import Stopped
from newsspider.crawl.supervisor import Supervisor
from newsspider.frontier.answers import Fate
from newsspider.library.runs.batches import Batch, BatchStore, Reply, Write
from newsspider.library.runs.pulse import Part
from newsspider.library.stories.story_writer import Draft
from newsspider.text.reasons import words_of
from newsspider.urls import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

T = TypeVar("T")


@dataclass(slots=True)
class _Exchange:
    batch: Batch = field(default_factory=Batch)
    reply: Reply | None = None
    is_over: asyncio.Event = field(default_factory=asyncio.Event)


class Batches:
    def __init__(self, store: BatchStore, supervisor: Supervisor) -> None:
        self.store, self.supervisor = store, supervisor
        self._next = _Exchange()
        self._changed = asyncio.Event()
        self._thread = ThreadPoolExecutor(1, "database")
        self._questions: list[tuple[Callable[[Connection], Any], asyncio.Future[Any]]] = []
        self._is_answering = False
        # A batch was lost. Later ones could acknowledge pages whose links were in it, so none may follow.
        self.is_broken = False

    @property
    def batch(self) -> Batch:
        """The next batch, to add to."""
        self._changed.set()
        return self._next.batch

    @property
    def has_entries(self) -> bool:
        return bool(self._next.batch.entries)

    def write(self, change: Write) -> None:
        self.batch.writes.append(change)

    def hurry(self) -> None:
        self._changed.set()

    async def wait_for_changes(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()

    async def committed(self) -> Reply:
        """Returns once all that is in the next batch is in the database."""
        exchange = self._next
        self.hurry()
        await exchange.is_over.wait()
        if exchange.reply is None:
            raise Stopped
        return exchange.reply

    def stop_waiting(self) -> None:
        """Only the last batch will follow, and that waits for every task to end."""
        self._next.is_over.set()

    async def save(self, draft: Draft) -> bool:
        """True if the story was new."""
        drafts = self.batch.drafts
        position = len(drafts)
        drafts.append(draft)
        if isinstance(result := (await self.committed()).saved[position], Exception):
            raise result
        return result

    async def read(self, query: Callable[[Connection], T]) -> T:
        """If the database is lost, the run stops and the page is kept."""
        return await self.supervisor.insist(Part.STORAGE, partial(self._ask, query))

    def _ask(self, query: Callable[[Connection], T]) -> asyncio.Future[T]:
        answer = asyncio.get_running_loop().create_future()
        self._questions.append((query, answer))
        if not self._is_answering:
            self._answer_all()
        return answer

    def _answer_all(self) -> None:
        """The queries that gather while some are answered share the next hand-over, and its connection."""
        questions, self._questions = self._questions, []
        self._is_answering = bool(questions)

        def run() -> list[Any]:
            with self.store.storage.database.reading() as connection:
                return [_attempted(query, connection) for query, _ in questions]

        def hand_out(done: asyncio.Future[list[Any]]) -> None:
            results = [done.exception()] * len(questions) if done.exception() else done.result()
            for (_, answer), result in zip(questions, results, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(result, BaseException):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)
            self._answer_all()

        if questions:
            self._attempt(run).add_done_callback(hand_out)

    async def flush(self, complete: Callable[[Batch], None]) -> tuple[Batch, Reply]:
        """`complete` adds the run's wishes to the batch just before it leaves."""
        complete(self._next.batch)
        self._changed.clear()
        exchange, self._next = self._next, _Exchange()

        def run() -> Reply:
            try:
                return self.store.exchange(exchange.batch)
            except Exception:
                exchange.batch.start_over = True
                raise

        try:
            exchange.reply = await self.supervisor.retry(Part.STORAGE, partial(self._attempt, run), Exception)
        except BaseException:
            self.is_broken = True
            self._next.is_over.set()
            raise
        finally:
            exchange.is_over.set()
        return exchange.batch, exchange.reply

    async def call(self, work: Callable[..., T], *arguments: Any) -> T:
        """Run on the database's thread, again and again for as long as the run waits for the database."""
        return await self.supervisor.retry(Part.STORAGE, partial(self._attempt, work, *arguments))

    def try_soon(self, work: Callable[[], object]) -> None:
        """Once, on the database's thread, however busy the reactor is."""
        self._thread.submit(work)

    def _attempt(self, work: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    def close(self) -> None:
        self._thread.shutdown()


def _attempted(query: Callable[[Connection], T], connection: Connection) -> T | Exception:
    """A query's own fault is its asker's alone. The database's is everyone's."""
    try:
        return query(connection)
    except DBAPIError:
        raise
    except Exception as error:
        return error


class Counts:
    """What a run has done so far: in Scrapy's stats, and site by site in the library."""

    def __init__(self, crawler: Crawler, batches: Batches) -> None:
        self._crawler, self._batches = crawler, batches

    def add(self, url: str, fate: Fate, reason: str = "", times: int = 1) -> None:
        self._batches.batch.counts[site_of(url), fate, reason] += times
        self.note(f"{fate}/{words_of(reason)}" if reason else fate, times)

    def note(self, name: str, times: int = 1) -> None:
        """For a figure of the whole run, such as `pages`."""
        self._crawler.stats.inc_value(f"news/{name}", times)

    def note_filtered(self, links: int) -> None:
        if links:
            self._crawler.stats.inc_value("dupefilter/filtered", links)

    def __getitem__(self, name: str) -> int:
        return self._crawler.stats.get_value(f"news/{name}", 0)

    def reasons(self, *fates: str) -> list[tuple[str, int]]:
        """In words, the commonest first."""
        starts = tuple(f"news/{fate}/" for fate in fates)
        stats = self._crawler.stats.get_stats()
        found = [(name.split("/", 2)[2], count) for name, count in stats.items() if name.startswith(starts)]
        return sorted(found, key=lambda reason: -reason[1])
