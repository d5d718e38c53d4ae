"""A page decoded and parsed once, for every reader of it. Readers never change the tree."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from newsspider.page.decoding import decode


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
    html, used = (content, "utf-8") if isinstance(content, str) else decode(content, content_type, encoding)
    return Document(url, url, html, used, LexborHTMLParser(html))
