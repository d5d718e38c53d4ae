"""Scrapy's default resolver, with a cache that expires, and for hosts that have only IPv6 too."""

from __future__ import annotations

import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING, Any, Self

from scrapy.resolver import CachingThreadedResolver, dnscache
from twisted.internet import defer, threads
from twisted.internet.abstract import isIPv6Address
from twisted.internet.address import IPv6Address
from twisted.internet.error import DNSLookupError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from twisted.python.failure import Failure

LONGEST_MEMORY = 120


def address_lifetime(crawler: Crawler) -> float:
    """A site may move. The system does not tell a name's time to live, but keeps to it when asked again."""
    with suppress(TypeError, ValueError):  # `watch` reports it.
        return min(crawler.settings.getfloat("NEWS_WATCH_MIN"), LONGEST_MEMORY)
    return LONGEST_MEMORY


class DualStackResolver(CachingThreadedResolver):
    _lifetime = _good_until = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler, reactor: Any) -> Self:
        resolver = super().from_crawler(crawler, reactor)
        resolver._lifetime = address_lifetime(crawler)
        return resolver

    def install_on_reactor(self) -> None:
        super().install_on_reactor()
        self.reactor.installNameResolver(_NameResolver(self.reactor.nameResolver))  # type: ignore[arg-type]

    def getHostByName(self, name: str, timeout: Sequence[int] = ()) -> defer.Deferred[str]:
        if isIPv6Address(name):
            return defer.succeed(name)
        if monotonic() > self._good_until:
            dnscache.clear()
            self._good_until = monotonic() + self._lifetime
        return super().getHostByName(name, timeout).addErrback(self._try_ipv6, name)

    def _try_ipv6(self, failure: Failure, name: str) -> defer.Deferred[str]:
        failure.trap(DNSLookupError)
        answers = threads.deferToThread(socket.getaddrinfo, name, None, socket.AF_INET6, socket.SOCK_STREAM)
        answers.addTimeout(self.timeout, self.reactor)  # type: ignore[arg-type]
        return answers.addCallbacks(lambda found: found[0][4][0], lambda _: failure)


@dataclass
class _NameResolver:
    """Twisted takes every answer of a simple resolver for an IPv4 address."""

    simple: Any

    def resolveHostName(self, receiver: Any, *arguments: Any, **named: Any) -> Any:
        return self.simple.resolveHostName(_Receiver(receiver), *arguments, **named)


@dataclass
class _Receiver:
    receiver: Any

    def addressResolved(self, address: Any) -> None:
        is_ipv6 = isIPv6Address(address.host)
        self.receiver.addressResolved(IPv6Address("TCP", address.host, address.port) if is_ipv6 else address)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.receiver, name)
