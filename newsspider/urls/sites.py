"""Hosts, sites, and the part of the web that a crawl may visit."""

import ipaddress
import socket
from collections.abc import Iterable
from enum import StrEnum
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from newsspider.errors import BadInput
from newsspider.urls.hrefs import split

if TYPE_CHECKING:
    from tldextract import TLDExtract

SCOPES = ("path", "host", "site", "web")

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
    return _server(split(url)[1])


def has_public_suffix(host: str) -> bool:
    return bool(suffix_list()(host).suffix)


class Scope:
    """Says which addresses a crawl may visit, in a time that does not grow with the number of seeds."""

    def __init__(self, kind: str, seeds: Iterable[str]) -> None:
        if kind not in SCOPES:
            raise BadInput(f"scope must be one of {', '.join(SCOPES)}, not {kind!r}")
        self.kind = kind
        self._places: set[str] = set()
        for seed in seeds:
            self.add(seed)

    def add(self, seed: str) -> None:
        """Takes in one more seed, such as the address that a seed redirects to."""
        if self.kind == "site":
            self._places.add(site_of(seed))
        elif self.kind == "host":
            self._places.add(server_of(seed))
        elif self.kind == "path":
            self._places.add(server_of(seed) + _folder_meant_by(split(seed)[2]))

    def allows(self, url: str) -> bool:
        if self.kind == "site":
            return site_of(url) in self._places
        if self.kind == "host":
            return server_of(url) in self._places
        return self.kind == "web" or self._is_under_a_folder(url)

    def _is_under_a_folder(self, url: str) -> bool:
        _, authority, path, _ = split(url)
        place = _server(authority)
        for segment in path.split("/"):
            place += segment + "/"
            if place in self._places:
                return True
        return False


def _folder_meant_by(path: str) -> str:
    folder, _, name = path.rpartition("/")
    return f"{folder}/{name}/" if name and "." not in name else f"{folder}/"


@lru_cache(maxsize=8192)
def _host_and_port(authority: str) -> tuple[str, str]:
    address = authority.rpartition("@")[2].lower()
    if address.startswith("["):
        host, _, rest = address[1:].partition("]")
        return host, rest.removeprefix(":")
    host, _, port = address.partition(":")
    return host.rstrip("."), port


def _server(authority: str) -> str:
    host, port = _host_and_port(authority)
    host = host.removeprefix("www.")
    return host if port in ("", "80", "443") else f"{host}:{port}"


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
