"""Links that only a script would show: in handlers, templates and embedded JSON. Nothing is ever run."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Literal

from newsspider.page.dates import stamped_day
from newsspider.page.links.model import Link, link_text

_MAX_HANDLER = 4000
# A literal that is added to is only part of an address.
NAVIGATION = re.compile(
    r"""(?:\blocation(?:\.href)?\s*+=|\b(?:location\.(?:replace|assign)|open|navigate)\s*+\()
        \s*+["']([^"'\n]++)["'](?!\s*+\+)""",
    re.VERBOSE,
)
_PAGE_ARGUMENT = re.compile(
    r"""[(,]\s*+["']([^"'\s]{1,500}?\.(?:s?html?|jhtml|php|aspx?|jsp)(?:\?[^"'\s]*+)?)["']\s*+[,)]"""
)
# One pattern for each quote: a search for a fixed character is several times faster than for either.
_QUOTED_ADDRESSES = [
    re.compile(
        rf"""{quote}(?=[h/.\\])((?:https?:|\.\.?)?(?:\\{{0,3}}/|\\{{1,2}}u002[fF])[^"'\s<>{{}}]{{4,2000}}+)"""
        rf"""(?<!\.jpg)(?<!\.png)(?<!\.js){quote}(?!\s*+\+)"""
    )
    for quote in "\"'"
]
_KEY_BACKWARDS = re.compile(r"""[\\\s]*+(?:([\[,])|:\s*+["']?\\*+([\w$-]++))""")
_FIELD = re.compile(r"""\b(\w{2,30}+)["']?\s*+:\s*+(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|(\d++))""")
_ESCAPE = re.compile(r"\\++(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.|$))", re.DOTALL)
_RECORD_REACH = 600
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


def handler_target(script: str) -> str | None:
    """Where an onclick or a javascript: link leads."""
    script = script[:_MAX_HANDLER]
    found = NAVIGATION.search(script) or _PAGE_ARGUMENT.search(script)
    return unescaped(found[1]) if found else None


def cdata_rows(page: str) -> Iterator[str]:
    """The CDATA sections that hold links. An HTML parser takes them for comments or for script."""
    end = 0
    while (start := page.find("<![CDATA[", end)) >= 0 and (end := page.find("]]>", start)) >= 0:
        section = page[start + len("<![CDATA[") : end]
        if "href" in section and section.lstrip().startswith("<"):
            yield section


def quoted_addresses(script: str) -> Iterator[re.Match[str]]:
    """The addresses that a script holds as data: under a key such as "url", or in an array."""
    for found in chain.from_iterable(pattern.finditer(script) for pattern in _QUOTED_ADDRESSES):
        start = found.start()
        before = _KEY_BACKWARDS.match(script[max(0, start - 40) : start][::-1])
        if not before:
            continue
        in_array, key = before.groups()
        if (
            found[1].rstrip("\\").endswith(("htm", "html"))
            if in_array
            else meaning_of(key[::-1]) == "address"
        ):
            yield found


def record_link(url: str, address: re.Match[str]) -> Link:
    """A link with the headline and day that stand between the same braces as its quoted address."""
    script = address.string
    before = script[max(0, address.start() - _RECORD_REACH) : address.start()]
    after = script[address.end() : address.end() + _RECORD_REACH]
    record = before[max(map(before.rfind, "{}")) + 1 :] + '""' + re.split("[{}]", after, maxsplit=1)[0]
    title, stamps = "", []
    for key, double, single, number in _FIELD.findall(record):
        meaning = meaning_of(key)
        if meaning == "title":
            title = max(title, link_text(html.unescape(unescaped(double or single))), key=len)
        elif meaning == "published":
            stamps.append(unescaped(double or single or number))
    return Link(url, title, next(filter(None, (stamped_day(stamp, title) for stamp in stamps)), None))


def unescaped(literal: str) -> str:
    """The text of a string literal, also one that was quoted twice."""
    literal = literal.replace("\\/", "/").replace("\\u002F", "/")
    if "\\" not in literal:
        return literal
    text = _ESCAPE.sub(_unescape, literal)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins surrogate pairs.


def _unescape(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16))
    return " " if escape[3] in ("n", "r", "t") else escape[3]


@lru_cache(maxsize=4096)
def meaning_of(key: str) -> Literal["address", "title", "published"] | None:
    name = key.lower().replace("_", "").replace("-", "")
    if _ADDRESS.search(name):
        return None if _NOT_A_PAGE.search(name) else "address"
    if _TITLE.fullmatch(name):
        return "title"
    return "published" if _PUBLISHED.fullmatch(name) else None
