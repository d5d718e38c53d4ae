"""A page decoded and parsed once, for every reader of it. Readers never change the tree."""

import codecs
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import urljoin

from resiliparse.parse.encoding import detect_encoding
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import resolve_encoding

from newsspider.page.markup_limits import tamed
from newsspider.urls import resolve

# What follows this many bytes, or characters of a text, is not read.
MAX_SIZE = 32 * 1024 * 1024
_MAX_LABEL_NODES = 30
# Pages in a standard use its vendors' extensions too.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "cp950": "big5hkscs",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "iso8859_1": "cp1252",
    "ascii": "cp1252",
}


@dataclass(eq=False)
class Document:
    url: str
    # What relative addresses resolve against: <base>, or else the URL.
    base_url: str
    html: str
    encoding: str
    tree: LexborHTMLParser

    @cached_property
    def clickables(self) -> list[tuple[LexborNode, str]]:
        """Each element that may lead somewhere, with its label. Links and pagers both need them."""
        nodes = self.tree.css("a, area, option, [onclick], [data-href]")
        return [(node, label_of(node).strip()) for node in nodes]


def parse(content: bytes | str, url: str, *, encoding: str | None = None) -> Document:
    """`encoding` overrules the bytes."""
    content = content[:MAX_SIZE]
    if isinstance(content, str):
        markup = content.encode(errors="ignore").replace(b"\0", b"").removeprefix(BOM_UTF8)
        html, used = markup.decode(), "utf-8"
    else:
        html, used = decode(content, encoding=encoding)
        if used == "utf-8" and content[-1:].isascii() and b"\0" not in content and "\ufffd" not in html:
            # Whole, clean UTF-8 needs no second copy. The parser would take a byte-order mark for text.
            markup = bytes(content).removeprefix(BOM_UTF8)
        else:
            html = html.replace("\0", "")
            markup = html.encode(errors="ignore")
    tree = LexborHTMLParser(tamed(markup), options=LexborDocumentOptions.WO_EVENTS)
    return Document(url, _base_url(tree, url), html, used, tree)


def _base_url(tree: LexborHTMLParser, url: str) -> str:
    href = next((base.attrs["href"] for base in tree.tags("base") if "href" in base.attrs), None)
    with suppress(ValueError):
        if href and resolve(url, href):
            return urljoin(url, href.strip())
    return url


def ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    """The node and the elements around it, the nearest first."""
    while node is not None and not node.is_document_node:
        yield node
        node = node.parent


def label_of(node: LexborNode) -> str:
    """The text of something clickable. Unlike an anchor, it may hold the rest of the page."""
    if node.tag == "a":
        return node.text()
    nodes = islice(node.traverse(include_text=True), _MAX_LABEL_NODES)
    return "".join(inner.text_content or "" for inner in nodes if inner.is_text_node)


def decode(content: bytes, *, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the Python codec that gave it. `encoding`, if it names a codec, overrules the bytes."""
    if not (codec := _codec(encoding)):
        # Resiliparse takes a UTF-8 page with only a few curly quotes or accents for Latin-1 or Greek.
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig"), "utf-8"
        # By default it reads both ends of a long page, which may be all script.
        codec = _codec(detect_encoding(content, max_len=0, html5_compatible=False)) or "utf-8"
    # Its `bytes_to_str` would read all of a page as Latin-1 for one damaged byte.
    return content.decode(codec, "replace").removeprefix("\ufeff").removesuffix("\ufffd"), codec


def _codec(label: str | None) -> str | None:
    if not label:
        return None
    try:
        # To the web UTF-16 is little-endian, where Python goes by the mark.
        name = codecs.lookup(label if label.lower() == "utf-16" else resolve_encoding(label) or label).name
        b"\xff<".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    name = name if name.startswith("utf") else name.replace("-", "_")
    return _SUPERSETS.get(name, name)
