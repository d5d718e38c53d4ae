"""The OpenAI-compatible service that the user has named, and the extra that it takes."""

import ipaddress
import math
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from newsspider.errors import BadInput
from newsspider.text.terminal import quoted

# Of a story's text, in characters.
MOST_SENT = 4000
DAILY_REQUESTS, TIMEOUT = 1000, 60
_ADDRESS = re.compile(r"https?://(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?(/[^\s?#]*)?", re.IGNORECASE)
_RELEASES = {"mcp": "mcp>=2.4,<3", "openai": "openai>=3.76,<4"}


@dataclass(frozen=True)
class ModelService:
    url: str
    model: str
    key: str = field(default="", repr=False)
    daily_requests: int = DAILY_REQUESTS
    timeout: float = TIMEOUT

    @property
    def host(self) -> str:
        """All of the address that is ever shown: a path may hold a token."""
        return urlsplit(self.url).netloc

    @property
    def may_use_proxy(self) -> bool:
        """Only where a proxy could read nothing, and could reach the service."""
        address = urlsplit(self.url)
        try:
            is_public = ipaddress.ip_address(address.hostname or "").is_global
        except ValueError:
            is_public = "." in (address.hostname or "")
        return is_public and address.scheme == "https"


def named_service(settings: Mapping[Any, Any]) -> ModelService | None:
    """These are not in `settings.py`, where `scrapy settings` would print the environment's key."""
    url, model, key, daily, timeout = (
        str(os.environ.get(name, "") if settings.get(name) is None else settings[name]).strip()
        for name in (f"NEWS_MODEL{end}" for end in ("_URL", "", "_KEY", "_DAILY", "_TIMEOUT"))
    )
    if not url:
        return None
    if not _ADDRESS.fullmatch(url):
        raise BadInput("NEWS_MODEL_URL must be an address such as http://127.0.0.1:8080/v1, without a key")
    if not model:
        raise BadInput("NEWS_MODEL must name one of the service's models")
    if not re.fullmatch("[!-~]*", key):
        raise BadInput("NEWS_MODEL_KEY holds a blank or a character that no key has")
    return ModelService(
        url.rstrip("/").removesuffix("/chat/completions"),
        model,
        key,
        int(_number("NEWS_MODEL_DAILY", daily or DAILY_REQUESTS)),
        _number("NEWS_MODEL_TIMEOUT", timeout or TIMEOUT),
    )


def require(package: str) -> None:
    """Without loading it. The command works in any folder, whether or not the environment is active."""
    if not find_spec(package):
        command = f'{quoted(sys.executable)} -m pip install "{_RELEASES[package]}"'
        raise BadInput("this needs the extra [ai]; install what is missing with: {command}", command=command)


def _number(name: str, value: str | int) -> float:
    try:
        if 0 <= (number := float(value)) < math.inf:
            return number
    except ValueError:
        pass
    raise BadInput("{name} must be a number, not {value!r}", name=name, value=value)
