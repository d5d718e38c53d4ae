"""How a reader is to run, as the command line says. Every command imports this module."""

import argparse
import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from newsspider.errors import BadInput
from newsspider.text.terminal import typed_program


@dataclass(frozen=True)
class Reader:
    folder: str = "library"
    settings: dict[str, Any] = field(default_factory=dict)
    host: str = "127.0.0.1"
    port: int = 8000
    password: str | None = None
    edit: bool = False
    program: str = "scrapy"  # as the user types it, for advice
    public_url: str = ""  # behind a proxy


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 is any")
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a password"
    )
    parser.add_argument("--password", help="ask readers for it (default: NEWS_PASSWORD)")


def from_options(folder: str, settings: Mapping[Any, Any], opts: argparse.Namespace, *, edit: bool) -> Reader:
    password = opts.password or settings.get("NEWS_PASSWORD") or os.environ.get("NEWS_PASSWORD")
    if not 0 <= opts.port <= 65535:
        raise BadInput("--port must be from 0 to 65535")
    if not (password or is_loopback(opts.host)):
        raise BadInput(f"serving on {opts.host} needs a password: set NEWS_PASSWORD or give --password")
    public_url = str(settings.get("NEWS_PUBLIC_URL") or "").strip()
    if public_url and not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", public_url):
        raise BadInput("NEWS_PUBLIC_URL must be an address such as https://desk.example/news/")
    if public_url and not password:
        raise BadInput("serving behind a proxy needs a password: set NEWS_PASSWORD or give --password")
    plain = {name: value for name, value in settings.items() if isinstance(value, (str, int, float, Path))}
    return Reader(folder, plain, opts.host, opts.port, password, edit, typed_program(), public_url)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
