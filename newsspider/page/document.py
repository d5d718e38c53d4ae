"""A page decoded and parsed once, for every reader of it. Readers never change the tree."""

from codecs import BOM_UTF8
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from newsspider.page.decoding import decode
from newsspider.page.nesting import tamed

# What follows this many bytes, or characters of a text, is not read.
MAX_SIZE = 32 * 1024 * 1024


@dataclass(slots=True)
class Document:
    url: str
    # What relative addresses resolve against: <base>, or else the URL.
    base_url: str
    html: str
    encoding: str
    tree: LexborHTMLParser


def parse(
    content: bytes | str, url: str, content_type: str | None = None, encoding: str | None = None
) -> Document:
    """`encoding` overrules whatever the page claims."""
    content = content[:MAX_SIZE]
    if isinstance(content, str):
        markup = content.encode(errors="ignore").replace(b"\0", b"").removeprefix(BOM_UTF8)
        html, used = markup.decode(), "utf-8"
    else:
        html, used = decode(content, content_type, encoding)
        if used == "utf-8" and content[-1:].isascii() and b"\0" not in content and "\ufffd" not in html:
            # Whole, clean UTF-8 needs no second copy. The parser would take a byte-order mark for text.
            markup = bytes(content).removeprefix(BOM_UTF8)
        else:
            html = html.replace("\0", "")
            markup = html.encode(errors="ignore")
    tree = LexborHTMLParser(tamed(markup), options=LexborDocumentOptions.WO_EVENTS)
    return Document(url, _base_url(tree, url), html, used, tree)


def _base_url(tree: LexborHTMLParser, url: str) -> str:
    for base in tree.tags("base"):
        if "href" in base.attributes:
            try:
                declared = urljoin(url, (base.attributes["href"] or "").strip())
                parts = urlsplit(declared)
            except ValueError:
                break
            return declared if parts.scheme in ("http", "https") and parts.hostname else url
    return url
