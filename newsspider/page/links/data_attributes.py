"""Addresses that elements keep in `data-` attributes, for a script to open or to load."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document, label_of
from newsspider.page.links.scripted import meaning_of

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
