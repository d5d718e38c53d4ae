"""RSS and Atom."""

import html
import io
import re
from dataclasses import replace
from typing import Any

from newsspider.listings.markup import root_of
from newsspider.listings.model import ListedLink, Listing, Sieve
from newsspider.listings.stream import Stream
from newsspider.listings.texts import FeedText
from newsspider.page.dates import stamped_day

MAX_FEED_BYTES = 10_000_000
MAX_FEED_TAGS = 60_000
# Most of a feed, and of the time that parsing it takes, is its texts. So they are set aside, and their
# numbers stand in.
_BODY = re.compile(
    r"<(description|content:encoded|content|summary)(\s[^<>]*+)?(?<!/)>(.*?)(?:</\1>|\Z)", re.DOTALL
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
# feedparser reads the `&copy` of `?a=1&copy=2` as a copyright sign, so a private character stands in.
_PARAMETER_START = re.compile(r"&(?:amp;)*+(?=[\w.-]{1,50}+=)")
_STAND_IN = "\U000f0026"
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")


def read_feed(stream: Stream, sieve: Sieve) -> Listing:
    text = stream.text(MAX_FEED_BYTES)
    root = root_of(text)
    bodies: dict[str, str] = {}

    def set_aside(found: re.Match[str]) -> str:
        bodies[number := str(len(bodies))] = _markup_of(found[3], found[2] or "")
        return f"<{found[1]}>{number}</{found[1]}>"

    # Declarations are cut off, and disarmed where they are out of place: feedparser would expand entities.
    markup = _BODY.sub(set_aside, text[root.start if root else 0 :]).replace("<!ENTITY", "&lt;!ENTITY")
    *tags, rest = markup.split("<", MAX_FEED_TAGS)
    if len(tags) == MAX_FEED_TAGS:
        stream.problem = f"only the first {MAX_FEED_TAGS:,} tags were read"
        markup = markup.removesuffix(rest)
    parsed = _parse(_PARAMETER_START.sub(_STAND_IN, markup), sieve.url)
    if parsed is None:
        return Listing("feed", problem="the XML is broken")
    name = parsed["feed"].get("title", "")
    listing = sieve.feed([_entry(item, name, bodies) for item in parsed["entries"]])
    related = {link.get("rel"): _restored(link.get("href")) for link in parsed["feed"].get("links", ())}
    return replace(
        listing,
        next=sieve.address(related.get("next") or related.get("prev-archive")),
        home=sieve.address(_restored(parsed["feed"].get("link"))),
        problem=listing.problem or ("the XML is broken" if parsed["bozo"] else None),
    )


def _parse(text: str, url: str) -> Any:
    import feedparser

    try:
        # A stream, because feedparser would open a string or bytes as a URL or a path.
        return feedparser.parse(
            io.BytesIO(text.encode("utf-8", "replace")),
            response_headers={"content-type": "application/xml; charset=utf-8", "content-location": url},
            resolve_relative_uris=False,
            sanitize_html=False,
        )
    except Exception:  # On broken input its lenient reader fails in many ways.
        return None


def _markup_of(written: str, attributes: str) -> str:
    """HTML is escaped, or in CDATA, or stands there as it is."""
    if re.search(r"""type=["']text["']""", attributes):
        return _CDATA.sub(lambda found: html.escape(found[1]), written)
    parts = enumerate(_CDATA.split(written))
    return "".join(part if number % 2 or "<" in part else html.unescape(part) for number, part in parts)


def _entry(item: Any, feed_name: str, bodies: dict[str, str]) -> tuple[ListedLink, FeedText]:
    fields = dict(item)  # Without the aliases that pass one date off as another.
    href = _restored(fields.get("feedburner_origlink") or fields.get("link"))
    content = max(
        (bodies.get(one.get("value"), "") for one in fields.get("content", ())), key=len, default=""
    )
    title = html.unescape(_TAG.sub("", _restored(fields.get("title"))[:2000]))
    days = (stamped_day(fields.get(key), title + feed_name) for key in ("published", "updated"))
    markup, stamp = (
        content or bodies.get(fields.get("summary", ""), ""),
        fields.get("published") or fields.get("updated"),
    )
    text = FeedText(
        title, markup, stamp or "", _restored(fields.get("author")), _restored(fields.get("id")), not content
    )
    return ListedLink(href, title, next(days), next(days)), text


def _restored(text: str | None) -> str:
    return (text or "").replace(_STAND_IN, "&")
