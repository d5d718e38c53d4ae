"""The frontier's key for a plain GET. Libraries store it, and a test holds it to Scrapy's fingerprint."""

import json
import re
from functools import lru_cache
from hashlib import sha1

from w3lib.url import canonicalize_url

from newsspider.text.ids import key_of
from newsspider.urls.hrefs import route_of

_CANONICAL = re.compile(r"https?://[a-z0-9.-]+(?::\d+)?/[\w/.~-]*", re.ASCII)


@lru_cache(maxsize=16_384)
def url_key(url: str) -> int:
    """A fragment counts only where it is a script's route, such as `#/story/12`."""
    canonical = (
        url if _CANONICAL.fullmatch(url) else canonicalize_url(url, keep_fragments=bool(route_of(url)))
    )
    described = {"body": "", "headers": {}, "method": "GET", "url": canonical}
    return key_of(sha1(json.dumps(described).encode()).digest())
