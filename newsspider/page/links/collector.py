"""Every address that a page leads to. This is the crawl's hot path."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsspider.page.document import Document, parse
from newsspider.page.links.model import Link, link_text
from newsspider.page.links.redirects import forwarding_href
from newsspider.page.links.row_days import row_days
from newsspider.page.links.scripted import (
    ADDRESS_VALUE,
    cdata_rows,
    data_links,
    handler_target,
    quoted_addresses,
    record_link,
    unescaped,
)
from newsspider.urls import (
    MAX_URL_LENGTH,
    address_of,
    day_range_in,
    is_download,
    looks_like_story,
    normalise,
    resolve,
    site_of,
)
from newsspider.urls.hrefs import route_of, split

MAX_LINKS = 10_000
# With room for padding and a fragment.
_MAX_HREF = 2 * MAX_URL_LENGTH
_MAX_FEEDS = _MAX_FRAMES = 50
# A longer text is a summary, which is worth less than a headline and more than "详细" or "More".
_MAX_HEADLINE = 120
_SUMMARY_WORTH = 6
_LONGEST_MENU = 40
_PLACEHOLDER = re.compile(r"""\{[{$%#=]|\$\{|\{\w++\}|@@|<%|<\?|"\s*+\+|'\s*+\+""")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
_COMMENT_FEED = re.compile(
    r"\bcomments\b|评论 ?feed|的评论|的留言|kommentar|comentarios|commentaires", re.IGNORECASE
)
_WRITTEN_LINK = re.compile(r"<a\s[^<>]{1,2000}+>[^<]{0,200}+")
_MARKUP_START = re.compile(r"\s*+<(?!!--)")
_TEMPLATE_TAG = re.compile(r"</?template\b[^<>]*+>")
_ASSET = re.compile(
    r"\.(?:js|mjs|json|xml|map|wasm)(?:\?|$)|\.(?:jpe?g|png)|/(?:api|img|images?|assets|static)/"
)
# A button hands a page's address to a service. A link that only counts clicks has no such word.
_SHARING = re.compile(r"shar(?:e|ing)|intent/|/submit|/pin/|/send|/bookmark|sign-?in|log-?in", re.IGNORECASE)
_HANDS_OVER = re.compile(r"=https?(?::|%3A)", re.IGNORECASE)
_LOCALE = re.compile(r"\?\w+=[A-Za-z]{2}(?:[_-][A-Za-z]{2,4})?$")
_WIDGET = re.compile(
    r"(?<![a-z])(?:ads?|pagead|adv|advert\w*|banner|embed|player|plugins?|widgets?|login|signin|passport"
    r"|comments?|share|vote|weather|stats?|counter|track\w*|pixel|blank|avatar)(?![a-z])",
    re.IGNORECASE,
)
_NO_WIDTH = re.compile(r"(?<![\w-])width:\s*[01](?:px)?\s*(?:;|!|$)")


@dataclass(frozen=True, slots=True)
class Links:
    # Normalised, each once, in the page's order.
    links: list[Link]
    # Whether the page has more than MAX_LINKS.
    truncated: bool
    # The feeds and sitemaps that it announces.
    feeds: list[str]
    frames: list[str]
    # Where it forwards the reader to.
    refresh: str | None
    canonical: str | None

    def __reduce__(self) -> tuple[Any, ...]:
        """Columns of strings pass between processes three times as fast as a tuple for each link."""
        rest = self.truncated, self.feeds, self.frames, self.refresh, self.canonical
        return _from_columns, (tuple(zip(*self.links, strict=True)), *rest)


def _from_columns(columns: tuple[tuple[Any, ...], ...], *rest: Any) -> Links:
    return Links(list(map(partial(tuple.__new__, Link), zip(*columns, strict=True))), *rest)


def read_links(
    document: Document,
    extra_parameters: tuple[str, ...] = (),
    fetched_at: datetime | None = None,
    with_days: bool = False,
    plain_only: bool = False,
) -> Links:
    """`with_days` looks for the day in each link's list row; `fetched_at` completes relative ones.

    `plain_only` is for stories, whose scripts, menus, frames and feeds lead to adverts, players and what
    the site's lists offer anyway.
    """
    found = _Collector(document, extra_parameters, fetched_at, with_days)
    found.add_elements(document, plain_only=plain_only)
    if not plain_only:
        found.add_hidden()
    tree = document.tree
    relations = [node.attributes for node in tree.tags("link")]
    feeds = (link.get("href") for link in relations if _is_feed(link))
    canonicals = found.addresses(link.get("href") for link in relations if "canonical" in _rels(link))
    refresh = found.address(forwarding_href(document))
    return Links(
        links=list(islice(found.links.values(), MAX_LINKS)),
        truncated=len(found.links) > MAX_LINKS,
        feeds=[] if plain_only else found.addresses(feeds)[:_MAX_FEEDS],
        frames=[] if plain_only else found.frames()[:_MAX_FRAMES],
        refresh=None if refresh == normalise(document.url, extra_parameters) else refresh,
        canonical=canonicals[0] if canonicals else None,
    )


def target_of(node: LexborNode) -> str | None:
    """The href that a click on an element leads to, be it in an attribute or in a handler."""
    attributes = node.attributes
    href = (attributes.get("href") or "").strip()
    is_script = href[:11].lower() == "javascript:"
    if href and (href[0] != "#" or route_of(href)) and not is_script:
        return href
    script = f"{href if is_script else ''};{attributes.get('onclick') or ''}"
    target = handler_target(script) if "'" in script or '"' in script else None
    value = attributes.get("value" if node.tag == "option" else "data-href") or ""
    return target or (value if value and ADDRESS_VALUE.match(value.strip()) else None)


@dataclass
class _Collector:
    _document: Document
    _extra_parameters: tuple[str, ...]
    _fetched_at: datetime | None
    _with_days: bool

    def __post_init__(self) -> None:
        self._root = resolve(self._document.base_url, "/") or ""
        self.links: dict[str, Link] = {}

    def address(self, href: str | None) -> str | None:
        if not href or len(href) > _MAX_HREF:
            return None
        # The less of the base an href needs, the more pages share its answer.
        base = self._root if href.startswith(("/", "http://", "https://")) else self._document.base_url
        return _page_address(base, href, self._document.encoding, self._extra_parameters)

    def addresses(self, hrefs: Iterable[str | None]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.address, hrefs))))

    def frames(self) -> list[str]:
        nodes = self._document.tree.css("frame, iframe")
        urls = self.addresses(node.attrs.get("src") for node in nodes if not is_unseen(node))
        return [url for url in urls if not is_widget(url)]

    def add_elements(self, document: Document, stories_only: bool = False, plain_only: bool = False) -> None:
        links, anchors = self.links, []
        found = self._clicked(document, plain_only)
        for url, node, label in found if plain_only else chain(found, self._in_data_attributes(document)):
            if stories_only and not looks_like_story(url):
                continue
            text, known = _text_of(node, label), links.get(url)
            if self._with_days:
                anchors.append((url, text, node))
            if known is None:
                links[url] = Link(url, text)
                if len(links) > MAX_LINKS:
                    break
            elif text != known.text and _worth(text) > _worth(known.text):
                links[url] = Link(url, text, known.day)
        if self._with_days:
            for url, day in row_days(anchors, self._fetched_at).items():
                links[url] = links[url]._replace(day=day)

    def _clicked(self, document: Document, plain_only: bool) -> Iterator[tuple[str, LexborNode, str]]:
        pickers = set() if plain_only else _picker_options(document.tree)
        for node, label in document.clickables:
            href = node.attrs.get("href")
            if plain_only and not href:
                continue
            url = self.address(href if href and href[0] in "h/." else target_of(node))
            if url and (href or not _is_a_setting(url, node, pickers)):
                yield url, node, label

    def _in_data_attributes(self, document: Document) -> Iterator[tuple[str, LexborNode, str]]:
        """Rows and tabs. Beside a real link, such an address is there to count clicks."""
        for href, label, node, is_more in data_links(document):
            url = self.address(href) if label and not is_more and not target_of(node) else None
            if url and not _ASSET.search(url):
                yield url, node, label

    def add_hidden(self) -> None:
        """Rows kept in CDATA and templates, links that scripts write, and addresses in their data."""
        tree = self._document.tree
        rows = list(cdata_rows(self._document.html))
        rows += (node.text() for node in tree.tags("textarea"))
        rows += (node.html or "" for node in tree.tags("template"))
        programs: list[str] = []
        for node in tree.tags("script"):
            script = node.text()
            (rows if _MARKUP_START.match(script) else programs).append(script)
        code = "\n".join(programs)
        self._add_markup(rows)
        self._add_markup([f"{unescaped(tag)}</a>" for tag in _WRITTEN_LINK.findall(code)], stories_only=True)
        self._add_data(code)

    def _add_markup(self, pieces: list[str], stories_only: bool = False) -> None:
        markup = "".join(f"<div>{_TEMPLATE_TAG.sub('', piece)}</div>" for piece in pieces if "href" in piece)
        if markup and len(self.links) <= MAX_LINKS:
            self.add_elements(parse(markup, self._document.url), stories_only)

    def _add_data(self, script: str) -> None:
        for quoted in quoted_addresses(script):
            if len(self.links) > MAX_LINKS:
                return
            url = self.address(unescaped(quoted[1]))
            if url and url not in self.links and looks_like_story(url) and not _ASSET.search(url):
                link = record_link(url, quoted)
                if link.text or (site_of(url) == site_of(self._document.url) and not is_widget(url)):
                    self.links[url] = link if self._with_days else link._replace(day=None)


@lru_cache(maxsize=16384)
def _page_address(base: str, href: str, encoding: str, extra_parameters: tuple[str, ...]) -> str | None:
    """Remembered, since most of a page's links are on the site's other pages too."""
    url = address_of(base, href, encoding, extra_parameters)
    if url is None or is_download(url) or is_button(url) or _PLACEHOLDER.search(href):
        return None
    return url


def _picker_options(tree: LexborHTMLParser) -> set[int]:
    """A very long menu picks a country or repeats the site's navigation, unless it lists stories or days."""
    menus = (select.css("option") for select in tree.tags("select"))
    return {option.mem_id for options in menus if len(options) > _LONGEST_MENU for option in options}


def _is_a_setting(url: str, node: LexborNode, pickers: set[int]) -> bool:
    is_picked = node.mem_id in pickers or (node.tag == "option" and _LOCALE.search(url))
    return bool(is_picked) and not (looks_like_story(url) or day_range_in(url))


def _text_of(node: LexborNode, text: str) -> str:
    if len(text) > _MAX_HEADLINE or "  " in text or not text.isprintable():
        text = link_text(text)
    if text and not text.endswith(("...", "…")):
        return text
    image = None if text or node.tag != "a" else node.css_first("img")
    described = node.attrs.get("title") or (image or node).attrs.get("alt")
    return link_text(described) if described else text


def _worth(text: str) -> int:
    return len(text) if len(text) <= _MAX_HEADLINE else _SUMMARY_WORTH


def _rels(link: dict[str, str | None]) -> list[str]:
    return (link.get("rel") or "").lower().split()


def _is_feed(link: dict[str, str | None]) -> bool:
    rels = _rels(link)
    if "alternate" not in rels and "feed" not in rels:
        return "sitemap" in rels
    kind, label = (link.get("type") or "").strip().lower(), f"{link.get('title')} {link.get('href')}".lower()
    is_json_feed = kind == "application/json" and "feed" in label and "wp-json" not in label
    return (kind.startswith(_FEED_TYPES) or is_json_feed) and not _COMMENT_FEED.search(label)


def is_button(url: str) -> bool:
    """It shares a page, or signs in and comes back to one."""
    address, _, query = url.partition("?")
    return bool(query and _HANDS_OVER.search(query) and _SHARING.search(split(address)[2]))


def is_widget(url: str) -> bool:
    """For an address in a frame or a script, where a word like "player" is no part of a headline."""
    return bool(_WIDGET.search(split(url)[2]))


def is_unseen(frame: LexborNode) -> bool:
    """A frame that is hidden or has no height may be a tab, or wait for a script to size it."""
    attributes = frame.attributes
    if frame.parent is not None and frame.parent.tag == "noscript":
        return True
    return attributes.get("width") in ("0", "1") or bool(_NO_WIDTH.search(attributes.get("style") or ""))
