"""Scrapy's own middlewares, corrected."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

from newsspider.crawl.scrapy_internals import UnwarnedRedirects, use_suffix_list
from newsspider.urls.sites import suffix_list


class Cookies(CookiesMiddleware):
    """The stock one downloads the public suffix list at the first cookie, blocking."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        use_suffix_list(lambda domain: suffix_list()(domain))
        return super().from_crawler(crawler)


class Redirects(UnwarnedRedirects):
    """Keeps the Referer, as a browser does: pictures behind a redirect often need it."""

    has_referer_middleware = False

    def handle_referer(self, request: Request, response: Response) -> None:
        if self.has_referer_middleware:
            super().handle_referer(request, response)
