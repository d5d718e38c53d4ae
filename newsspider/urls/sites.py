"""Hosts, sites, and the part of the web that a crawl may visit."""

import ipaddress
import socket
from collections.abc import Iterable
from enum import StrEnum
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from newsspider.urls.hrefs import split

if TYPE_CHECKING:
    from tldextract import TLDExtract

# Proxy tools that are common in China answer every name with an address from this range.
_STAND_INS = ipaddress.ip_network("198.18.0.0/15")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def host_of(url: str) -> str:
    """In lower case, without port or brackets; empty if there is none."""
    return _host_and_port(split(url)[1])[0]


def site_of(url: str) -> str:
    """The registrable domain; for an IP address or a name like localhost, the host."""
    return site_of_host(host_of(url))


def server_of(url: str) -> str:
    """The host and any unusual port, alike with or without www and for http and https."""
    host, port = _host_and_port(split(url)[1])
    return host.removeprefix("www.") + ("" if port in ("", "80", "443") else f":{port}")


def has_public_suffix(host: str) -> bool:
    return bool(suffix_list()(host).suffix)


class Scope:
    """Says which addresses a crawl may visit, in a time that does not grow with the number of seeds."""

    def __init__(self, kind: str, seeds: Iterable[str]) -> None:
        self._kind = kind
        place_of = {"site": site_of, "host": server_of}.get(kind, _folder_of)
        self._places = set(map(place_of, seeds))

    def allows(self, url: str) -> bool:
        if self._kind == "site":
            return site_of(url) in self._places
        if self._kind == "host":
            return server_of(url) in self._places
        folders = accumulate((f"{segment}/" for segment in split(url)[2].split("/")), initial=server_of(url))
        return self._kind == "web" or not self._places.isdisjoint(folders)


def _folder_of(seed: str) -> str:
    folder, _, name = split(seed)[2].rpartition("/")
    return server_of(seed) + (f"{folder}/{name}/" if name and "." not in name else f"{folder}/")


@lru_cache(maxsize=8192)
def _host_and_port(authority: str) -> tuple[str, str]:
    address = authority.rpartition("@")[2].lower()
    if address.startswith("["):
        host, _, rest = address[1:].partition("]")
        return host, rest.removeprefix(":")
    host, _, port = address.partition(":")
    return host.rstrip("."), port


@lru_cache(maxsize=8192)
def site_of_host(host: str) -> str:
    if ":" in host or "." not in host or host.rpartition(".")[2].isdigit():
        return host
    parts = suffix_list()(host)
    if not parts.suffix:
        return ".".join(host.split(".")[-2:])  # The list's own default: an unknown ending is a suffix.
    return f"{parts.domain}.{parts.suffix}" if parts.domain else host


@cache
def suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def is_private(host: str) -> bool:
    """For an address in any of its spellings, or localhost. Other names must be resolved first."""
    host = host.strip("[]").rstrip(".").lower()
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return False
    if isinstance(address, ipaddress.IPv6Address):
        inside = address.ipv4_mapped or address.sixtofour
        address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else inside or address
    return (not address.is_global or address.is_multicast) and address not in _STAND_INS


class Allowance(StrEnum):
    OLD_VERSIONS = "old-versions"
    OLD_RENEGOTIATION = "old-renegotiation"
    INCOMPLETE_CHAIN = "incomplete-chain"
    ANY_CERTIFICATE = "any-certificate"
