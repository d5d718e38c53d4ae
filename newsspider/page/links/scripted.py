"""Links that only a script would show: in handlers, `data-` attributes and embedded JSON. Nothing is run."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from newsspider.page.dates import stamped_day
from newsspider.page.document import Document, label_of
from newsspider.page.links.model import Link, link_text
from newsspider.page.state.literals import string_of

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
ADDRESS_VALUE = re.compile(
    r"https?://|//\w|\.{0,2}/[\w?]|\?\w+=|#!?/\w|[\w/{}-]+\.(?:s?html?|php|aspx?|jsp|json)\b"
)
_ATTRIBUTE = re.compile(r"""data-([\w-]{2,30}+)=["']?(?:[h/.?#]|[\w/{}-]{1,200}+\.[shpaj])""")
_ONWARD_NAME = re.compile(r"(?:load|ajax)?[_-]?(?:next|more)(?:[_-]?(?:page|url|link|href))*")
_LOADED_NAME = re.compile(r"(?:api|ajax)(?:[_-]?url)?|endpoint|src")
_OF_A_WIDGET = re.compile(r"share|social|tweet|embed|player|analytics|canonical|(?:^|[_-])ads?(?:$|[_-])")
_MORE_LABEL = re.compile(
    r"\W*(?:.{0,4}(?:加[载載]|[载載]入)(?:更多.{0,4}|下一[页頁])?|.{0,4}更多.{0,2}|[下后後]一?[页頁]"
    r"|(?:load|show|view|see)?\s?(?:more|older).{0,10}|next(?: page)?)\W*",
    re.IGNORECASE,
)
_LONGEST_LABEL = 30
_PAGE_GAP = re.compile(r"\{+\s?(?:page|p|n|0)\s?\}+|%d|(?<==)$", re.IGNORECASE)
_MOST_NAMES = 20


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
        is_page = found[1].rstrip("\\").endswith(("htm", "html"))
        if is_page if in_array else meaning_of(key[::-1]) == "address":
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
    return string_of(string_of(literal.replace("\\/", "/"))).rstrip("\\")


@lru_cache(maxsize=4096)
def meaning_of(key: str) -> Literal["address", "title", "published"] | None:
    name = key.lower().replace("_", "").replace("-", "")
    if _ADDRESS.search(name):
        return None if _NOT_A_PAGE.search(name) else "address"
    if _TITLE.fullmatch(name):
        return "title"
    return "published" if _PUBLISHED.fullmatch(name) else None


class DataLink(NamedTuple):
    href: str
    label: str
    node: LexborNode
    # It says that it loads more of the list.
    is_more: bool


def data_links(document: Document) -> Iterator[DataLink]:
    names = [name for name in dict.fromkeys(_ATTRIBUTE.findall(document.html)) if _may_hold_a_page(name)]
    for name in names[:_MOST_NAMES]:
        for node in document.tree.css(f"[data-{name}]:not(img, script, iframe, source, video, body, html)"):
            attributes = node.attributes
            href = (attributes.get(f"data-{name.lower()}") or "").strip()
            if not ADDRESS_VALUE.match(href) or _OF_A_WIDGET.search(attributes.get("class") or ""):
                continue
            label = (attributes.get("data-title") or label_of(node)).strip()
            is_more = bool(_ONWARD_NAME.fullmatch(name.lower())) or _says_more(label)
            if is_more and (attributes.get("data-method") or "get").lower() == "get":
                yield DataLink(_with_page(href, attributes), label, node, True)
            elif not is_more and meaning_of(name) == "address":
                yield DataLink(href, label, node, False)


def _may_hold_a_page(name: str) -> bool:
    name = name.lower()
    is_named = meaning_of(name) == "address" or _ONWARD_NAME.fullmatch(name) or _LOADED_NAME.fullmatch(name)
    return bool(is_named) and name.isascii() and not _OF_A_WIDGET.search(name)


def _says_more(label: str) -> bool:
    return len(label) <= _LONGEST_LABEL and bool(_MORE_LABEL.fullmatch(label))


def _with_page(href: str, attributes: dict[str, str | None]) -> str:
    """`data-page` may be this page's number or the next one's, and a script puts it into a gap."""
    given = attributes.get("data-next-page") or attributes.get("data-page") or ""
    number = max(int(given), 2) if given.isdecimal() and len(given) < 6 else 2
    is_cursor = href.endswith("=") and not re.search(r"(?:page|p|pn|no)=$", href, re.IGNORECASE)
    return href + (attributes.get("data-cursor") or "") if is_cursor else _PAGE_GAP.sub(str(number), href)
