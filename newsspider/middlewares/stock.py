"""Scrapy's own middlewares, corrected."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from scrapy.downloadermiddlewares import cookies, redirect

from newsspider.urls.sites import suffix_list

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response


class Cookies(cookies.CookiesMiddleware):
    """The stock one downloads the public suffix list at the first cookie, blocking."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        cookies._split_domain = suffix_list()
        return super().from_crawler(crawler)


class Redirects(redirect.RedirectMiddleware):
    """Keeps the Referer, as a browser does: pictures behind a redirect often need it."""

    def handle_referer(self, request: Request, response: Response) -> None:
        pass

    def _engine_started(self) -> None:
        pass
