"""Frontier entries as Scrapy's requests, and requests as entries."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.utils.request import RequestFingerprinter

from newsspider.crawl.stored_requests import SPENT_META, restored
from newsspider.frontier.entries import Entry, Kind
from newsspider.frontier.keys import url_key
from newsspider.text.ids import key_of
from newsspider.urls import host_of

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from newsspider.crawl.leases import Lease

FEED_BYTES = 55 * 2**20  # The sitemap protocol allows 50 MB.


class Requests:
    def __init__(self, crawler: Crawler, seed_hosts: set[str]) -> None:
        self._crawler, self._seed_hosts = crawler, seed_hosts
        self._unfiltered: WeakKeyDictionary[Any, Counter[int]] = WeakKeyDictionary()

    def key_for(self, target: str | Request) -> int:
        """The first eight bytes of its fingerprint."""
        is_plain = isinstance(target, str) or (target.method == "GET" and not target.body)
        fingerprinter = self._crawler.request_fingerprinter
        if is_plain and type(fingerprinter) is RequestFingerprinter:
            return url_key(target if isinstance(target, str) else target.url)
        return key_of(fingerprinter.fingerprint(Request(target) if isinstance(target, str) else target))

    def keyed(self, entry: Entry) -> Entry:
        return replace(entry, key=self.key_for(self.to_enqueue(entry) if entry.paging.request else entry.url))

    def to_enqueue(self, entry: Entry, **attributes: Any) -> Request:
        """What the spider yields. `attributes` are those of a `Request`, such as `method` and `body`."""
        meta = attributes.pop("meta", {}) | {"entry": entry, "depth": entry.depth}
        if note := entry.paging.request:
            from newsspider.rules.list_requests import ListRequest  # Slow to load.

            listed, meta["note"] = ListRequest.from_json(json.loads(note)), note
            attributes |= {"method": listed.method, "body": listed.body, "headers": listed.all_headers}
        return Request(entry.url, priority=entry.priority, meta=meta, **attributes)

    def entry_for(self, request: Request, found_by: Lease | None = None) -> Entry:
        """A request of a user's own lies one hop beyond the page that made it, or is a seed."""
        meta = request.meta
        if "lease" in meta:  # It was copied from a response's.
            found_by = found_by or meta["lease"]
            if meta.get("_scheme_proxy"):
                meta.pop("proxy", None)
            for name in SPENT_META | {"is_start_request"}:
                meta.pop(name, None)
        entry = meta.get("entry")
        if entry is None and found_by:
            entry = found_by.entry.leading_to(request.url, hop=1)
        elif entry is None:
            entry = Entry(request.url, Kind.SEED, hop=0, home=request.url)
            if meta.get("is_start_request"):
                self._seed_hosts.add(host_of(request.url))
        key = self._own_key(request, entry, found_by) if request.dont_filter else self.key_for(request)
        entry = replace(entry, url=request.url, key=key, priority=request.priority)
        meta["entry"], meta["depth"] = entry, entry.depth
        return entry

    def to_download(self, lease: Lease, made: Request | None = None) -> Request:
        """The request as its maker made it, with what a page of the spider's own needs."""
        entry, spider = lease.entry, self._crawler.spider
        assert spider is not None
        request = made or restored(entry.url, entry.priority, entry.request, spider)
        request.meta.pop("entry", None)
        request.meta.update(lease=lease, depth=entry.depth)
        if referer := self.referer(entry.referer, entry.url):
            request.headers.setdefault("Referer", referer)
        if request.callback not in (None, spider.parse):
            return request
        request.errback = request.errback or getattr(spider, "failed", None)
        # Redirects come back to the spider, since their targets go through the frontier too.
        request.meta.update(page=True, handle_httpstatus_all=True)
        request.meta.setdefault("archived", entry.archived)
        for name, value in (("If-None-Match", entry.etag), ("If-Modified-Since", entry.modified)):
            if value and value.isprintable() and entry.is_conditional:
                request.headers.setdefault(name, value.encode("latin-1", "replace"))
        if entry.is_recheck:
            request.meta["dont_retry"] = True
        if entry.kind in (Kind.FEED, Kind.SEED):
            request.meta["may_be_feed"] = True
        if entry.kind == Kind.SEED:
            request.meta["sitemaps"] = []
        if entry.kind == Kind.FEED or (entry.kind == Kind.SEED and entry.url.endswith((".xml", ".gz"))):
            request.meta.setdefault("download_maxsize", FEED_BYTES)
        return request

    def referer(self, page_url: str | None, url: str, is_embedded: bool = False) -> str | None:
        """Unless REFERRER_POLICY is set, another host is told only of the page that shows its picture."""
        if not page_url or not self._crawler.settings.getbool("REFERER_ENABLED"):
            return None
        if self._policy:
            return self._policy.referrer(page_url, url)
        is_told = is_embedded or host_of(page_url) == host_of(url)
        return page_url if is_told and "@" not in page_url.split("/", 3)[2] else None

    @cached_property
    def _policy(self) -> Any:
        settings = self._crawler.settings
        if not settings.getpriority("REFERRER_POLICY"):
            return None
        from scrapy.spidermiddlewares.referer import RefererMiddleware

        return RefererMiddleware(settings).default_policy()

    def _own_key(self, request: Request, entry: Entry, found_by: Lease | None) -> int:
        """An unfiltered request has its own, the same when its page is read again after a crash."""
        key, made = self.key_for(request), self._unfiltered.setdefault(found_by or self, Counter())
        number, made[key] = made[key], made[key] + 1
        if found_by or number:
            return key_of(f"{key} {entry.parent} {number}")
        request.dont_filter = False  # As `start_urls` are: a seed is fetched in every round anyway.
        return key
