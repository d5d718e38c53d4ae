"""Gives each request what its site's rule says: headers, proxy, time-out, delay and concurrency."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from scrapy.exceptions import NotConfigured

from newsspider.config.plan import Plan
from newsspider.crawl.failures import Refused
from newsspider.crawl.run import run_of
from newsspider.frontier.answers import Fate
from newsspider.rules.written import HIDDEN
from newsspider.text.reasons import Reason
from newsspider.urls import host_of

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler

    from newsspider.rules.sites import SiteRule


class SiteRules:
    def __init__(self, crawler: Crawler, plan: Plan) -> None:
        self._crawler, self._plan = crawler, plan

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = run_of(crawler)
        if not run.plan.rules.sites and run.store.schedule.ends:  # Under `watch`, rules come and go.
            raise NotConfigured
        return cls(crawler, run.plan)

    def process_request(self, request: Request) -> Request | None:
        self._undo(request)
        rule = self._plan.rules.site_for(request.url)
        tls = self._plan.rules.tls_for(request.url) or None
        if rule is None:
            if tls:
                request.meta.update(tls=tls, from_rule=([], ["tls"]))
            return None
        if rule.kind_of(request.url) == "never" and not request.meta.get("dont_obey_robotstxt"):
            raise Refused(Fate.SKIPPED, Reason.BY_RULE)
        if instead := self._of_its_api(request, rule):
            return instead
        request.headers.update({name: value for name, value in rule.headers.items() if value != HIDDEN})
        meta = {
            "proxy": rule.proxy,
            "tls": tls,
            "download_timeout": rule.timeout,
            "autothrottle_dont_adjust_delay": rule.delay is not None or None,
            # The cookie middleware would replace the rule's own.
            "dont_merge_cookies": any(name.lower() == "cookie" for name in rule.headers) or None,
        }
        given = {name: value for name, value in meta.items() if value is not None}
        request.meta.update(given, from_rule=(list(rule.headers), list(given)))
        self._set_pace(host_of(request.url), rule)
        return None

    def _of_its_api(self, request: Request, rule: SiteRule) -> Request | None:
        """It passes every middleware afresh, and its answer stands for the page."""
        is_own_page = request.meta.get("page") and "shown_at" not in request.meta
        api = rule.api.request_for(request.url) if rule.api and is_own_page else None
        if api is None:
            return None
        meta = request.meta | {"shown_at": request.url, "handle_httpstatus_all": False}
        instead = request.replace(url=api.url, method=api.method, body=api.body, meta=meta)
        instead.headers.update(api.all_headers | {"Accept": "application/json, */*;q=0.8"})
        return instead

    def _undo(self, request: Request) -> None:
        """A redirect must not carry one site's credentials to another."""
        headers, meta = request.meta.pop("from_rule", ((), ()))
        for name in headers:
            request.headers.pop(name, None)
        for name in meta:
            request.meta.pop(name, None)

    def _set_pace(self, host: str, rule: SiteRule) -> None:
        pace = {
            name: value for name in ("delay", "concurrency") if (value := getattr(rule, name)) is not None
        }
        downloader = self._crawler.engine.downloader
        if pace:
            downloader.per_slot_settings[host] = pace
            if slot := downloader.slots.get(host):
                slot.delay = pace.get("delay", slot.delay)
                slot.concurrency = pace.get("concurrency", slot.concurrency)
