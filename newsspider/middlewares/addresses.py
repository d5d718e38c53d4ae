"""The address guard: private and loopback addresses are fetched only where the user asked for them."""

from collections.abc import Container, Sequence
from time import monotonic
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, NotConfigured
from twisted.internet.defer import Deferred
from twisted.internet.error import DNSLookupError

from newsspider.crawl.failures import Refused
from newsspider.crawl.resolver import DualStackResolver
from newsspider.crawl.run import run_of
from newsspider.frontier.answers import Fate
from newsspider.text.reasons import Reason
from newsspider.urls import host_of
from newsspider.urls.sites import is_private

# A process has one resolver, which no crawler owns. These are the names that it must check, and those
# that it has refused, each until when.
_guarded: set[str] = set()
_refused: dict[str, float] = {}
# A captive portal or a VPN may give a private address for a while.
REFUSED_SECONDS = 60


class GuardedResolver(DualStackResolver):
    """Checks the very answer that is connected to, so a name cannot change its address in between."""

    def getHostByName(self, name: str, timeout: Sequence[int] = ()) -> Deferred[str]:
        return super().getHostByName(name, timeout).addCallback(self._check, name.lower().rstrip("."))

    def _check(self, address: str, name: str) -> str:
        if name in _guarded and is_private(address):
            _refused[name] = monotonic() + REFUSED_SECONDS
            raise DNSLookupError(name)
        return address


class AddressGuard:
    """Sees every request: pages, pictures, robots.txt and each hop of a redirect."""

    def __init__(self, seed_hosts: Container[str]) -> None:
        self._seed_hosts = seed_hosts

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings.getbool("NEWS_ALLOW_PRIVATE"):
            raise NotConfigured
        return cls(run_of(crawler).plan.seed_hosts)

    def process_request(self, request: Request) -> None:
        # The downloader's own parser, so that the host that is checked is the one that is asked.
        host = (urlsplit(request.url).hostname or "").rstrip(".")
        if host in self._seed_hosts:
            _guarded.discard(host)  # It may have become a source since.
            return
        if _is_refused(host) or is_private(host):
            raise Refused(Fate.SKIPPED, Reason.PRIVATE)
        _guarded.add(host)

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, CannotResolveHostError) and _is_refused(host_of(request.url)):
            raise Refused(Fate.SKIPPED, Reason.PRIVATE)


def _is_refused(host: str) -> bool:
    return _refused.get(host, 0) > monotonic()
