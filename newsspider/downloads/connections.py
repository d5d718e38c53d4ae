"""Scrapy's HTTP/1.1 handler, with a bound on open sockets and a browser's patience with headers.

Neither Scrapy nor Twisted has a public way to do this, so their private names stand here.
"""

from __future__ import annotations

import asyncio
import re
import sys
from time import monotonic
from typing import TYPE_CHECKING, Any, cast

from scrapy.core.downloader.handlers import http11
from twisted.web.client import HTTPConnectionPool

from newsspider.crawl.resolver import address_lifetime
from newsspider.downloads.tls import TlsPolicy

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response

# For the database, the archive, name look-ups and the pipes of other processes.
RESERVED_FILES = 96
FEWEST_SOCKETS = 16
MOST_IDLE = 512
_SELECT_LIMIT = 512
_HEADER_NAME = re.compile(rb"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


class BoundedHandler(http11.HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        sockets = max(_open_files_allowed() - RESERVED_FILES, FEWEST_SOCKETS)
        idle = min(sockets // 4, MOST_IDLE)
        # Pictures and robots.txt do not wait for CONCURRENT_REQUESTS.
        self._busy = asyncio.Semaphore(sockets - idle)
        self._pool = _Pool(self._pool, idle, address_lifetime(crawler))
        self._tls = TlsPolicy(crawler.settings)
        self._contextFactory = cast("Any", self._tls)

    async def download_request(self, request: Request) -> Response:
        self._tls.note(request)
        async with self._busy:
            return await super().download_request(request)


def _open_files_allowed() -> int:
    if sys.platform == "win32":
        return _SELECT_LIMIT
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if allowed == resource.RLIM_INFINITY else allowed


class _Pool(HTTPConnectionPool):
    """Twisted's keeps a few idle connections for each host, however many hosts there are."""

    def __init__(self, stock: HTTPConnectionPool, most_idle: int, lifetime: float) -> None:
        super().__init__(stock._reactor)
        self.maxPersistentPerHost = stock.maxPersistentPerHost
        self._factory = _Factory
        self._most_idle, self._lifetime = most_idle, lifetime

    def _putConnection(self, key: Any, connection: Any) -> None:
        super()._putConnection(key, connection)
        # One that is always in use would stay with an address that its site has left.
        if timeout := self._timeouts.get(connection):
            timeout.reset(max(connection.opened_at + self._lifetime - monotonic(), 0))
        if len(self._timeouts) > self._most_idle:
            oldest = next(iter(self._timeouts.values()))
            arguments = oldest.args
            oldest.cancel()
            self._removeConnection(*arguments)

    def _removeConnection(self, key: Any, connection: Any) -> None:
        super()._removeConnection(key, connection)
        connection.transport.abortConnection()  # A polite end to TLS would wait for the server.
        if not self._connections[key]:
            del self._connections[key]


class _Parser(http11._LenientHTTPClientParser):
    def headerReceived(self, name: bytes, value: bytes) -> None:
        if _HEADER_NAME.fullmatch(name := name.strip()):
            super().headerReceived(name, value)

    def statusReceived(self, status: bytes) -> None:
        super().statusReceived(status)
        self._partialHeader = [b""]  # So that an indented first line has something to continue.


class _Protocol(http11._LenientHTTP11ClientProtocol):
    def connectionMade(self) -> None:
        super().connectionMade()
        self.opened_at = monotonic()

    def request(self, request: Any) -> Any:
        response = super().request(request)
        self._parser.__class__ = _Parser
        return response


class _Factory(http11._LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:
        return _Protocol(self._quiescentCallback)
