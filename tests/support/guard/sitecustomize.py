"""Loaded by every Python process that the tests start: nothing but loopback can be reached."""

import gc
import ipaddress
import os
import sys


def _is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost")


def refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if not _is_loopback(host):
        if log := os.environ.get("TEST_REFUSED_HOSTS"):
            with open(log, "a", encoding="utf-8") as file:  # noqa: PTH123
                file.write(f"{host}\n")
        raise OSError(f"the tests may not reach {host}")


def _resolve_test_names():
    """TEST_HOSTS holds name=address pairs, so that sites on loopback can have real-looking names."""
    import socket

    names = dict(pair.split("=") for pair in os.environ["TEST_HOSTS"].split())
    by_name, address_info = socket.gethostbyname, socket.getaddrinfo
    socket.gethostbyname = lambda host: by_name(names.get(host, host))
    socket.getaddrinfo = lambda host, *rest, **named: address_info(names.get(host, host), *rest, **named)


gc.set_threshold(20_000)  # As `newsspider` does, which `scrapy` loads only after its own imports.
sys.addaudithook(refuse_other_hosts)
if os.environ.get("TEST_HOSTS"):
    _resolve_test_names()
