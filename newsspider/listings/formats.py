"""Tells a listing by its first bytes, whatever its content type says, and reads it."""

import re
from datetime import date

from newsspider.listings.feeds import MAX_FEED_BYTES, read_feed
from newsspider.listings.json_lists import read_json_list
from newsspider.listings.jsonp import starts_like_json
from newsspider.listings.markup import outlines, root_of
from newsspider.listings.model import ListedLink, Listing, Selector
from newsspider.listings.sitemaps import is_text_sitemap, read_text_sitemap, read_xml_sitemap
from newsspider.listings.source import Source

_SNIFFED_BYTES = 16_384
_PLAIN_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:!doctype html|html)", re.IGNORECASE)


def read_listing(
    content: bytes,
    url: str,
    extra_parameters: tuple[str, ...] = (),
    since: date | None = None,
    until: date | None = None,
) -> Listing | None:
    """None if this is no feed, sitemap or JSON list."""
    if _PLAIN_HTML.match(content):
        return None
    source = Source(content)
    selector = Selector(url, extra_parameters, since, until)
    head = source.head(_SNIFFED_BYTES)
    root = root_of(head)
    if root is None:
        if is_text_sitemap(head):
            return read_text_sitemap(source, selector)
        return read_json_list(source, selector) if starts_like_json(head) else None
    if root.name in ("urlset", "sitemapindex"):
        return read_xml_sitemap(source, root, selector)
    if root.name in ("rss", "feed", "rdf"):
        return read_feed(source, selector)
    return _read_opml(source, selector) if root.name == "opml" else None


def _read_opml(source: Source, selector: Selector) -> Listing:
    feeds = (ListedLink(href) for _, href in outlines(source.text(MAX_FEED_BYTES)))
    links, outside, problem = selector.select(feeds)
    return Listing(
        "feed", children=[link.url for link in links], outside=outside, problem=source.problem or problem
    )
