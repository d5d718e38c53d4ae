"""JSON Feed, and the JSON or JSONP lists from which sites draw their own pages."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from newsspider.listings.jsonp import load_json
from newsspider.listings.model import ListedLink, Listing, Sieve
from newsspider.listings.stream import Stream
from newsspider.listings.texts import FeedText
from newsspider.page.dates import stamped_day
from newsspider.page.document import parse
from newsspider.page.links import read_links
from newsspider.page.links.scripted import meaning_of
from newsspider.page.paging.markers import json_page_after
from newsspider.urls import MAX_URL_LENGTH, looks_like_story

MAX_JSON_BYTES = 10_000_000
_MAX_KEY = 40
_ADDRESS = re.compile(
    r"(?:https?:|\.{0,2})/[^\s<>\"]+|[\w/-]+\.(?:s?html?|php|aspx?|jsp)(?:\?\S*)?", re.ASCII
)
_MARKUP = re.compile(r"<a |<\w+ [^<>]{0,200}?data-(?:url|link|href)=")
_NEXT_KEYS = ("next_url", "nextUrl", "next", "next_page", "nextPage", "next_page_url", "nextPageUrl", "more")
# A cursor in Base64 may hold a slash too.
_NEXT_HREF = re.compile(r"https?:|[/.]|.*(?:\?|\.\w{3,5}$)|[a-z_/-]+/\d+/?$")
_WRAPPER_KEYS = ("data", "result", "links", "paging", "pagination", "meta")


def read_json_list(stream: Stream, sieve: Sieve) -> Listing | None:
    """None if it is no JSON, or names no story."""
    data = load_json(stream.text(MAX_JSON_BYTES))
    if data is None:
        return Listing("json") if stream.problem else None
    if isinstance(data, dict) and "jsonfeed.org" in str(data.get("version")):
        return _read_json_feed(data, sieve)
    listing = sieve.listing("json", _entries(data, sieve.url))
    if not (rows := len(listing.entries) + listing.outside):
        return None
    named = _next_href(data)
    following = sieve.address(named or json_page_after(sieve.url, data, rows))
    if following and listing.outside and sieve.until:  # The period may lie further down the list.
        listing = replace(sieve, since=None, until=None).listing("json", _entries(data, sieve.url))
    return replace(listing, next=following, is_next_a_guess=not named)


def _read_json_feed(feed: dict[str, Any], sieve: Sieve) -> Listing:
    items = feed["items"] if isinstance(feed.get("items"), list) else []
    listing = sieve.feed([_feed_entry(item) for item in items if isinstance(item, dict)])
    next_page, home = sieve.address(feed.get("next_url")), sieve.address(feed.get("home_page_url"))
    return replace(listing, next=next_page, home=home)


def _feed_entry(item: dict[str, Any]) -> tuple[ListedLink, FeedText]:
    hrefs = filter(_is_address, map(item.get, ("url", "external_url", "id")))
    said = defaultdict(str, {key: value for key, value in item.items() if isinstance(value, str)})
    title, markup = said["title"], said["content_html"] or html.escape(said["content_text"])
    published, modified = (stamped_day(item.get(f"date_{key}"), title) for key in ("published", "modified"))
    text = FeedText(title, markup, said["date_published"], guid=said["id"])
    return ListedLink(next(hrefs, None) or "", title, published, modified), text


def _entries(data: object, url: str) -> Iterator[ListedLink]:
    pending = [data]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            entry = _record_entry(value)
            if entry:
                yield entry
            # Markup beside a story's address is its body; elsewhere it is the rows of a list.
            pending += (
                part
                for part in reversed(value.values())
                if not isinstance(part, str) or (not entry and _MARKUP.search(part))
            )
        elif isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, str):
            yield from _string_entries(value, url)


def _string_entries(value: str, url: str) -> Iterator[ListedLink]:
    if _MARKUP.search(value):
        links = read_links(parse(value, url)).links
        yield from (ListedLink(link.url, link.text) for link in links if looks_like_story(link.url))
    elif _is_address(value) and looks_like_story(value):
        yield ListedLink(value)


def _record_entry(record: dict[str, Any]) -> ListedLink | None:
    hrefs, titles, stamps = [], {}, []
    for key, value in record.items():
        meaning = meaning_of(key[:_MAX_KEY])
        if meaning == "address" and _is_address(value):
            hrefs.append((key.lower() != "url", value))
        elif meaning == "title":
            title = value.get("rendered") if isinstance(value, dict) else value  # As WordPress nests it.
            if isinstance(title, str):
                titles[key] = title
        elif meaning == "published":
            stamps.append(value)
    is_titled = bool(titles.keys() - {"name"})
    addresses = [href for _, href in sorted(hrefs, key=lambda pair: pair[0])]
    href = next(filter(looks_like_story, addresses), addresses[0] if addresses and is_titled else None)
    if href is None:
        return None
    title = max(titles.values(), key=len, default="")
    days = (stamped_day(stamp, title) for stamp in stamps)
    return ListedLink(href, html.unescape(title[:2000]), next(filter(None, days), None))


def _is_address(value: object) -> bool:
    return isinstance(value, str) and len(value) <= MAX_URL_LENGTH and bool(_ADDRESS.fullmatch(value))


def _next_href(data: object) -> str | None:
    if not isinstance(data, dict):
        return None
    holders = [holder for holder in (data, *map(data.get, _WRAPPER_KEYS)) if isinstance(holder, dict)]
    values = (holder.get(key) for holder in holders for key in _NEXT_KEYS)
    return next((value for value in values if isinstance(value, str) and _NEXT_HREF.match(value)), None)
