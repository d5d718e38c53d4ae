"""The names that sites give to a story's address, headline and time in JSON."""

import re
from functools import lru_cache
from typing import Literal

_ADDRESS = re.compile(r"url|link|href|uri$|path$")
_NOT_A_PAGE = re.compile(
    r"im(?:g|age)|pic(?!k)|photo|thumb|cover|icon|logo|avatar|poster|video|audio|media|src|api|ajax|comment|author"
    r"|track|click|login|callback|next|prev|download|attach"
)
_TITLE = re.compile(r"(?:news|art|article|doc|content|main|list|full)?(?:title|headline|subject)|name|bt")
_PUBLISHED = re.compile(
    r"(?:doc|news|first)?(?:pub|publish|published|release|rel|post|issue|focus|news|display|p|c)(?:date|time|datetime|at)"
    r"|datepublished|published|date|time|datetime"
)


@lru_cache(maxsize=4096)
def meaning_of(key: str) -> Literal["address", "title", "published"] | None:
    name = key.lower().replace("_", "").replace("-", "")
    if _ADDRESS.search(name):
        return None if _NOT_A_PAGE.search(name) else "address"
    if _TITLE.fullmatch(name):
        return "title"
    return "published" if _PUBLISHED.fullmatch(name) else None
