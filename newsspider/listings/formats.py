"""Tells a listing by its first bytes, whatever its content type says, and reads it."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date

from newsspider.listings.feeds import MAX_FEED_BYTES, read_feed
from newsspider.listings.json_lists import read_json_list
from newsspider.listings.jsonp import starts_like_json
from newsspider.listings.markup import outlines, root_of
from newsspider.listings.model import ListedLink, Listing, Sieve
from newsspider.listings.sitemaps import is_text_sitemap, read_text_sitemap, read_xml_sitemap
from newsspider.listings.stream import Stream

_SNIFFED_BYTES = 16_384
_PLAIN_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:!doctype html|html)", re.IGNORECASE)


def read_listing(
    content: bytes,
    url: str,
    extra_parameters: tuple[str, ...] = (),
    since: date | None = None,
    until: date | None = None,
    with_texts: bool = False,
    meant_by: Callable[[str], str] = str,
) -> Listing | None:
    """None if this is no feed, sitemap or JSON list."""
    if _PLAIN_HTML.match(content):
        return None
    stream = Stream(content)
    listing = _read(stream, Sieve(url, extra_parameters, since, until, with_texts, meant_by))
    return listing and replace(listing, problem=stream.problem or listing.problem)


def _read(stream: Stream, sieve: Sieve) -> Listing | None:
    head = stream.head(_SNIFFED_BYTES)
    root = root_of(head)
    if root is None:
        if is_text_sitemap(head):
            return read_text_sitemap(stream, sieve)
        return read_json_list(stream, sieve) if starts_like_json(head) else None
    if root.name in ("urlset", "sitemapindex"):
        return read_xml_sitemap(stream, root, sieve)
    if root.name == "opml":
        feeds = (ListedLink(href) for _, href, _ in outlines(stream.text(MAX_FEED_BYTES)))
        return sieve.listing("feed", feeds, is_index=True)
    return read_feed(stream, sieve) if root.name in ("rss", "feed", "rdf") else None
