"""Sitemaps: XML, indexes, news sitemaps and plain text, read as a stream.

They are scanned rather than parsed: an XML parser stops at the first bare `&`, which many sitemaps hold.
"""

import re
from collections.abc import Iterator
from itertools import chain

from newsspider.listings.markup import Root, text_of
from newsspider.listings.model import ListedLink, Listing, Sieve
from newsspider.listings.stream import Stream
from newsspider.page.dates import stamped_day

_MAX_RECORD = 1_000_000
_CONTENT = r"\s*+(<!\[CDATA\[(?:[^\]<]++|\](?!\]>)|<(?!!\[))*+\]\]>|[^<]*+)"
_REST_OF_TAG = r"(?:\s[^<>]{0,500}+)?(?<!/)>"
_OWN_TAG = r"<(?!image:|video:)(?:[\w.-]{1,20}+:)?"
_LOCATION = re.compile(rf"{_OWN_TAG}loc{_REST_OF_TAG}{_CONTENT}\s*+</")
_MODIFIED, _PUBLISHED, _TITLE = (
    re.compile(_OWN_TAG + name + _REST_OF_TAG + _CONTENT) for name in ("lastmod", "publication_date", "title")
)
# A picture or a video has a title, a place and a date of its own, under whatever prefix.
_MEDIA = re.compile(r"<((?:[\w.-]{1,20}+:)?(?:image|video))(?:\s[^<>]*+)?(?<!/)>.*?(?:</\1>|\Z)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)[A-Za-z_][\w.-]{0,40};")
_URL_LINE = re.compile(r"https?://\S+", re.IGNORECASE)


def read_xml_sitemap(stream: Stream, root: Root, sieve: Sieve) -> Listing:
    is_index = root.name == "sitemapindex"
    return sieve.listing("sitemap", _entries(stream, root, "sitemap" if is_index else "url"), is_index)


def is_text_sitemap(head: str) -> bool:
    lines = [line.strip() for line in head.strip().splitlines()[:3]]
    return bool(lines) and all(_URL_LINE.fullmatch(line) for line in lines if line)


def read_text_sitemap(stream: Stream, sieve: Sieve) -> Listing:
    words = chain.from_iterable(line.split() for line in _pieces(stream, "\n"))
    return sieve.listing("sitemap", map(ListedLink, filter(_URL_LINE.fullmatch, words)))


def _entries(stream: Stream, root: Root, tag: str) -> Iterator[ListedLink]:
    record = ""
    for record in _pieces(stream, f"</{root.prefix}{tag}>"):
        own = _COMMENT.sub("", record) if "<!--" in record else record
        own = _MEDIA.sub("", own) if "image" in own or "video" in own else own
        found = _LOCATION.search(own)
        if found and not _ENTITY.search(found[1]):
            published, modified = _field(_PUBLISHED, own), _field(_MODIFIED, own)
            title = _field(_TITLE, own)
            days = stamped_day(published, title), stamped_day(modified, title)
            yield ListedLink(text_of(found[1]), title, *days, is_sitemap=tag == "sitemap")
    if f"</{root.prefix}{root.name}" not in record.lower() and not record.rstrip().endswith("/>"):
        stream.problem = stream.problem or "the XML ends early"


def _field(pattern: re.Pattern[str], record: str) -> str:
    found = pattern.search(record)
    return text_of(found[1][:2000]) if found else ""


def _pieces(stream: Stream, separator: str) -> Iterator[str]:
    """What str.split would give, except that an overlong piece loses its middle."""
    rest = ""
    for chunk in stream.chunks():
        *pieces, rest = (rest + chunk).split(separator)
        yield from pieces
        if len(rest) > _MAX_RECORD:
            rest = f"{rest[: _MAX_RECORD // 2]} {rest[-len(separator) :]}"
    yield rest
