"""Addresses that a link on a public page must not make the crawler visit."""

import ipaddress
import socket

# Proxy tools that are common in China answer every name with an address from this range.
_STAND_INS = ipaddress.ip_network("198.18.0.0/15")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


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
