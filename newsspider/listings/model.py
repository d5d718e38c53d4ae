"""What a feed, a sitemap or a JSON list holds, and the choice of its entries."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from html import escape
from typing import Literal, NamedTuple
from urllib.parse import quote

from newsspider.listings.texts import FeedText
from newsspider.page.links import Link, link_text
from newsspider.text.ids import id_of
from newsspider.urls import address_of, day_range_in, is_download, looks_like_story

MAX_ENTRIES = 50_000
# A listing and its stories may tell the time in different zones.
_SLACK_DAYS = 1
_DAY_IN_NAME = re.compile(r"(?<!\d)\d{4}-?\d\d-?\d\d(?!\d)")

Format = Literal["feed", "sitemap", "json"]


@dataclass(frozen=True, slots=True)
class Listing:
    kind: Format
    # Newest first. Those that are clearly outside the period are gone already.
    entries: list[Link] = field(default_factory=list)
    # The sitemaps of an index, newest first, or the feeds of an OPML file.
    children: list[str] = field(default_factory=list)
    next: str | None = None
    is_next_a_guess: bool = False
    # The site that a feed speaks for.
    home: str | None = None
    # How many entries or children were clearly outside the period.
    outside: int = 0
    # Why some of it may be missing.
    problem: str | None = None
    # Of a feed, by address: its entries' whole texts, and the entries that have no page of their own.
    texts: dict[str, FeedText] = field(default_factory=dict)
    briefs: dict[str, FeedText] = field(default_factory=dict)


class ListedLink(NamedTuple):
    """An entry as it was written."""

    href: str
    title: str = ""
    published: date | None = None
    # Only an upper bound of the publication.
    modified: date | None = None
    is_sitemap: bool = False


@dataclass(frozen=True, slots=True)
class Sieve:
    """Turns the entries of the listing at `url` into the links that a crawl wants."""

    url: str
    extra_parameters: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    # Only a feed that the user named is read for its texts. Any other may be one of comments.
    with_texts: bool = False
    meant_by: Callable[[str], str] = str  # for an address that is an alias

    def address(self, href: object) -> str | None:
        if not isinstance(href, str) or not href.strip():
            return None
        url = address_of(self.url, href, extra_parameters=self.extra_parameters)
        return url and self.meant_by(url)

    def listing(self, kind: Format, entries: Iterable[ListedLink], is_index: bool = False) -> Listing:
        """The newest entries that may be in the period, in memory that does not grow with their number."""
        newest: list[tuple[date, int, ListedLink]] = []
        inside = outside = 0
        for entry in entries:
            earliest, latest = _bounds(entry)
            if self._is_outside(earliest, latest):
                outside += 1
                continue
            inside += 1
            push = heapq.heappush if inside <= MAX_ENTRIES else heapq.heappushpop
            push(newest, (latest or date.min, -inside, entry))
        links = self._links(entry for *_, entry in sorted(newest, reverse=True))
        cut = (
            f"only the newest {MAX_ENTRIES:,} of {inside:,} entries were kept"
            if inside > MAX_ENTRIES
            else None
        )
        children = [link.url for link in links] if is_index else []
        return Listing(kind, [] if is_index else links, children, outside=outside, problem=cut)

    def feed(self, entries: Sequence[tuple[ListedLink, FeedText]]) -> Listing:
        """Entries with a text and no link, or one that they share, are briefs: each is a story itself."""
        if not self.with_texts:
            return self.listing("feed", (link for link, _ in entries))
        urls = [self.address(link.href) or self.url for link, _ in entries]
        headlines = Counter(
            url
            for url, _ in {
                (url, one.title or one.markup) for url, (_, one) in zip(urls, entries, strict=True)
            }
        )
        hrefs, guids = Counter(link.href for link, _ in entries), Counter(text.guid for _, text in entries)
        links, texts, briefs = [], dict[str, FeedText](), {}
        for url, (link, text) in zip(urls, entries, strict=True):
            fragment = link.href.strip().partition("#")[2] if hrefs[link.href] == 1 else ""
            # A story may be listed a second time, under a new headline.
            most = 2 if looks_like_story(url) and not fragment else 1
            if headlines[url] > 2 and not text.markup.strip():
                text = text._replace(markup=escape(text.title))
            if not text.markup.strip() or (url != self.url and headlines[url] <= most):
                links.append(link)
                texts.setdefault(url, text)
            elif not self._is_outside(*_bounds(link)):
                own_guid = text.guid if guids[text.guid] == 1 and text.guid != link.href else ""
                name = quote(fragment, safe="%") or id_of(own_guid or text.title or text.markup)
                briefs[f"{url.partition('#')[0]}#{name}"] = text
        whole = {url: text for url, text in texts.items() if text.is_whole}
        return replace(self.listing("feed", links), texts=whole, briefs=briefs)

    def _is_outside(self, earliest: date | None, latest: date | None) -> bool:
        too_old = self.since and latest and (self.since - latest).days > _SLACK_DAYS
        too_new = self.until and earliest and (earliest - self.until).days > _SLACK_DAYS
        return bool(too_old or too_new)

    def _links(self, entries: Iterable[ListedLink]) -> list[Link]:
        links: dict[str, Link] = {}
        for entry in entries:
            url = self.address(entry.href)
            if url and url not in links and not is_download(url):
                links[url] = Link(url, link_text(entry.title), self._day(entry))
        return list(links.values())

    def _day(self, entry: ListedLink) -> date | None:
        """A change after the period is not passed off as the day: the story may well be from within it."""
        earliest, latest = _bounds(entry)
        if earliest and earliest == latest:
            return earliest
        return None if self.until and entry.modified and entry.modified > self.until else entry.modified


def _bounds(entry: ListedLink) -> tuple[date | None, date | None]:
    """The earliest and the latest day on which it can have been published."""
    if entry.published:
        return entry.published, entry.published
    if entry.is_sitemap:
        return _sitemap_bounds(entry)
    if in_url := day_range_in(entry.href):
        first, last = in_url
        return first, entry.modified if entry.modified and first <= entry.modified < last else last
    return None, entry.modified


def _sitemap_bounds(entry: ListedLink) -> tuple[date | None, date | None]:
    """A day in a sitemap's file name may be the first of many, or the one on which the file was made.

    A folder's month or day is taken at its word, unless the sitemap has changed since.
    """
    folder, _, name = entry.href.partition("?")[0].rpartition("/")
    named = [days[0] for text in _DAY_IN_NAME.findall(name) if (days := day_range_in(f"/{text}/1"))]
    if len(named) > 1:
        return min(named), max(*named, entry.modified or date.min)
    if in_folder := day_range_in(f"{folder}/1"):
        return in_folder[0], max(in_folder[1], entry.modified or date.min)
    return None, entry.modified
