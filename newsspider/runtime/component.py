"""The base of Scrapy components that need nothing but the job."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from newsspider.runtime.job import Job

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class JobComponent:
    def __init__(self, job: Job) -> None:
        self._job = job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Job.of(crawler))
