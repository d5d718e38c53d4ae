"""What a run has done so far: in Scrapy's stats, and site by site in the library."""

from __future__ import annotations

from typing import TYPE_CHECKING

from newsspider.frontier.outcomes import Outcome
from newsspider.runtime.batching import BatchWriter
from newsspider.text.reasons import words_of
from newsspider.urls import site_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class Counts:
    def __init__(self, crawler: Crawler, batches: BatchWriter) -> None:
        self._crawler, self._batches = crawler, batches

    def add(self, url: str, outcome: Outcome, reason: str = "", times: int = 1) -> None:
        self._batches.batch.counts[site_of(url), outcome, reason] += times
        self.note(f"{outcome}/{words_of(reason)}" if reason else outcome, times)

    def note(self, name: str, times: int = 1) -> None:
        """For a figure of the whole run, such as `pages`."""
        self._crawler.stats.inc_value(f"news/{name}", times)

    def __getitem__(self, name: str) -> int:
        return self._crawler.stats.get_value(f"news/{name}", 0)

    def reasons(self, *outcomes: str) -> list[tuple[str, int]]:
        """In words, the commonest first."""
        starts = tuple(f"news/{outcome}/" for outcome in outcomes)
        stats = self._crawler.stats.get_stats()
        found = [(name.split("/", 2)[2], count) for name, count in stats.items() if name.startswith(starts)]
        return sorted(found, key=lambda reason: -reason[1])
