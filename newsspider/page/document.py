"""A page decoded and parsed once, for every reader of it. Readers never change the tree."""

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
    html, used = (content, "utf-8") if isinstance(content, str) else decode(content, content_type, encoding)
    html, markup = _cleaned(html.removeprefix("\ufeff"))
    tree = LexborHTMLParser(tamed(markup), options=LexborDocumentOptions.WO_EVENTS)
    return Document(url, _base_url(tree, url), html, used, tree)


def _cleaned(html: str) -> tuple[str, bytes]:
    """Without NULs and lone surrogates, as text and as UTF-8."""
    try:
        markup = html.encode()
        if b"\0" not in markup:
            return html, markup
    except UnicodeEncodeError:
        markup = html.encode(errors="ignore")
    markup = markup.replace(b"\0", b"")
    return markup.decode(), markup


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
