"""Which of a page's links are followed, and at what depth."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import islice
from urllib.parse import urljoin

from newsspider.config.plan import Plan
from newsspider.frontier import guessing
from newsspider.frontier.entries import Entry, Kind, Trail
from newsspider.frontier.notices import FEWEST_HEADLINES
from newsspider.frontier.priorities import LIST_UNDER_WATCH, Priorities, is_news_on
from newsspider.page.dates import day_of
from newsspider.page.links.model import Link, is_headline, is_promising
from newsspider.parsing.parser import Parsed
from newsspider.text.reasons import Reason
from newsspider.urls import Scope, day_range_in, family_of, looks_like_story
from newsspider.urls.day_templates import days_of

# This many pages in a row without a story make the next one doubtful, wherever it is.
DRY_SPELL = 3
MAX_REMEMBERED_LINKS = 400
MOST_NESTED = 2
# While a list's page could not be had, new stories may have pushed its own onto those after it.
PAGES_TO_CATCH_UP = 5


@dataclass(slots=True)
class Route:
    """Where one page leads."""

    entries: list[Entry] = field(default_factory=list)
    # URL and reason, for links in scope that are left alone.
    skipped: list[tuple[str, Reason]] = field(default_factory=list)
    # Its links that the list page before it did not have.
    own_links: list[Link] = field(default_factory=list)
    next_page: Entry | None = None
    # Why a list goes no further.
    ending: str = Reason.LAST_PAGE


class Follower:
    def __init__(self, plan: Plan, is_new: Callable[[str, int, int], bool]) -> None:
        """`is_new` is asked about a URL with its depth and priority, before any work is spent on it."""
        self._plan, self._is_new = plan, is_new
        seeds = [] if plan.pace else plan.seeds  # Under `watch`, each entry carries its own.
        self._scope = Scope(plan.scope, seeds)
        # Feeds and sitemaps often lie outside the seed's folder or host; their entries must not.
        self._feed_scope = Scope("web" if plan.scope == "web" else "site", seeds)
        self._in_scope = lru_cache(maxsize=8192)(self._scope.allows)  # Menus repeat on every page.

    def seed(self, url: str, source: int | None = None) -> Entry:
        trail = Trail() if self._scope.allows(url) else Trail(home=url)
        priority = LIST_UNDER_WATCH if self._plan.pace else 0
        return Entry(url, Kind.SEED, hop=0, priority=priority, trail=trail, source=source)

    def starts(self, seed: str, today: date, source: int | None = None) -> Iterator[Entry]:
        """The seed, on each day if it has {date}, and the lists that its rule asks for."""
        period = self._plan.period_for(source)
        for url, trail in guessing.seed_on_each_day(seed, period, today):
            entry = self.seed(url, source)
            entry.trail |= trail
            yield entry
        rule = self._plan.rules.site_for(seed)
        is_dated = rule and any(paging.is_dated for paging in rule.paging)
        days = days_of(period.since, period.until, today) if is_dated else []
        for request in rule.first_requests(seed, days) if rule else ():
            entry = self.seed(request.url, source)
            entry.trail = guessing.requested(request, True)[1] | Trail(home=seed)
            yield entry

    def headlines(self, here: Entry, parsed: Parsed) -> int:
        """How many of a page's links look like those to stories, up to the few that make a list."""
        found = (link for link in parsed.all_links if is_promising(link) and link.url != here.url)
        return min(len(list(islice(found, FEWEST_HEADLINES))) + len(parsed.items), FEWEST_HEADLINES)

    def route(self, here: Entry, parsed: Parsed, parts: frozenset[str] = frozenset()) -> Route:
        """`parts` are the story's own pages, which are fetched along with it."""
        route = Route()
        if here.trail.get("leaf"):
            return route
        allows = self._allows_for(here, parsed)
        paging = parsed.list_paging
        pager = list(dict.fromkeys(filter(None, [paging.next, *paging.others]))) if paging else []
        not_onward = parts.union(pager, [here.url])
        links = [link for link in parsed.all_links if link.url not in not_onward and allows(link.url)]
        section = self._section_of(here, parsed)
        if section and not (parsed.listing and parsed.page is None):  # A feed's entries are all its own.
            links = [
                link for link in links if section(link.url) or (is_promising(link) and not parsed.is_story)
            ]
        priorities = Priorities(self._plan, here, parsed, links)
        trail = self._trail(here, parsed)
        for url, kind, rank in _same_depth(here, parsed):
            entry = Entry(url, kind, here.depth, 0, priorities.beside(rank), here.key, source=here.source)
            is_allowed = allows(url) or (kind == Kind.FEED and self._feed_scope.allows(url))
            if is_allowed and (parsed.listing or not section or section(url)) and self._is_new_entry(entry):
                entry.trail = self._doubt(trail, here, url) if kind == Kind.PAGE else _nested(trail, here)
                route.entries.append(entry)
        # Without a depth limit, a nearer way to a known page changes nothing worth the work.
        depth, is_best = here.depth + 1 if self._plan.depth else 0, self._plan.order == "best"
        for rank, link in enumerate(links):
            if self._is_new(link.url, depth, priorities.of_link(link, rank) if is_best else 0):
                own = trail | Trail(leaf=True) if section and not section(link.url) else trail
                self._add_link(route, here, link, own, priorities.of_link(link, rank))
        if parsed.items:  # They are the list's rows, though there is nothing to follow.
            links = [
                Link(one.url, one.title, one.published and day_of(one.published)) for one in parsed.items
            ]
        if not parsed.is_only_story:
            previous = set(here.trail.get("previous", ()))
            # Menus and sidebars repeat on every page of a list; what does not repeat is the page's own.
            route.own_links = (
                [link for link in links if _checksum(link.url) not in previous] if previous else links
            )
        pages = [
            url for url in pager if url != here.url and (allows(url) or self._kind_by_rule(url) == "list")
        ]
        if parsed.next_request:
            url, trail = guessing.requested(parsed.next_request, False)
            self._add_pages(route, here, links, [url], url, priorities.of_next_page(), trail)
        elif paging and pages:
            trail = Trail(guessed=True) if paging.is_guess else Trail()
            self._add_pages(route, here, links, pages, paging.next, priorities.of_next_page(), trail)
        self._add_guesses(route, here, parsed, priorities.of_next_page())
        return route

    def goes_towards(self, here: Entry, link: Link) -> bool:
        """Whether the crawl wants the link, or what lies further down its list."""
        is_allowed = self._allows_for(here, Parsed())(link.url)
        return is_allowed and self._reason_to_skip(here, link) in (None, Reason.TOO_NEW)

    def redirected(self, here: Entry, url: str) -> Entry | None:
        """None if the target is out of scope. Wherever a seed leads is in scope."""
        trail = here.trail | Trail(via=[*here.trail.get("via", ()), here.url])
        if not self._allows_for(here, Parsed())(url):
            if here.kind == Kind.SEED:
                trail["home"] = url
            elif here.kind != Kind.FEED:
                return None
        return Entry(url, here.kind, here.depth, 0, here.priority, here.key, trail, source=here.source)

    def announced(self, here: Entry, sitemaps: list[str]) -> list[Entry]:
        """The sitemaps that a seed's robots.txt names. It speaks for its site, wherever they are kept."""
        if not sitemaps or self._section_of(here, Parsed()):
            return []
        priorities, trail = Priorities(self._plan, here, Parsed(), []), _inherited(here)
        return [
            Entry(
                url,
                Kind.FEED,
                here.depth,
                0,
                priorities.beside(rank + 1),
                here.key,
                trail,
                source=here.source,
            )
            for rank, url in enumerate(sitemaps)
        ]

    def _section_of(self, here: Entry, parsed: Parsed) -> Callable[[str], bool] | None:
        """Under `watch`, a source that is a section or a feed does not stand for its whole site."""
        source = self._plan.sources.get(here.source or 0)
        if source is None:
            return None
        if here.kind in (Kind.SEED, Kind.MORE) and parsed.listing and parsed.page is None:
            return lambda url: False
        # A source with {date} stands for the folder that holds every day's.
        start, is_dated, _ = source.url.partition("{date")
        folder = _scope_of("path", urljoin(start, ".") if is_dated else source.url)
        return None if folder.allows(urljoin(source.url, "/")) else folder.allows

    def _allows_for(self, here: Entry, parsed: Parsed) -> Callable[[str], bool]:
        scopes = [self._scope]
        if home := here.trail.get("home"):
            scopes.append(_scope_of(self._plan.scope, home))
        listing = parsed.listing
        if listing and parsed.page is None and here.depth == 0 and here.kind in (Kind.SEED, Kind.MORE):
            # A feed given as a seed speaks for its site, wherever the feed itself is kept.
            outlines = listing.children if listing.kind == "feed" else []
            scopes.append(Scope("site", [here.url, *filter(None, [listing.home]), *outlines]))
        return self._in_scope if len(scopes) == 1 else lambda url: any(s.allows(url) for s in scopes)

    def _trail(self, here: Entry, parsed: Parsed) -> Trail:
        trail = _inherited(here)
        if here.kind != Kind.SEED and not (parsed.is_story or parsed.accepted or parsed.listing):
            trail["dry"] = here.trail.get("dry", 0) + 1
        return trail

    def _doubt(self, trail: Trail, here: Entry, url: str) -> Trail:
        """Endless spaces breed from their own kind. What a seed or a feed links to is finite."""
        same_family = here.kind in (Kind.PAGE, Kind.MORE) and family_of(url) == family_of(here.url)
        return trail | Trail(doubtful=True) if same_family or trail.get("dry", 0) >= DRY_SPELL else trail

    def _is_new_entry(self, entry: Entry) -> bool:
        return self._is_new(entry.url, entry.depth, entry.priority)

    def _add_link(self, route: Route, here: Entry, link: Link, trail: Trail, priority: int) -> None:
        if reason := self._reason_to_skip(here, link):
            route.skipped.append((link.url, reason))
            return
        trail = self._doubt(trail, here, link.url).copy()
        if is_promising(link):
            trail["promising"] = True
        if is_headline(link.text):
            trail["label"] = link.text
        if link.day:
            trail["day"] = link.day.isoformat()
        if self._plan.pace and is_news_on(here):
            trail["news"] = True
        if "home" not in trail and not self._in_scope(link.url):
            trail["home"] = link.url
        entry = Entry(link.url, Kind.PAGE, here.depth + 1, 1, priority, here.key, trail, source=here.source)
        route.entries.append(entry)

    def _kind_by_rule(self, url: str) -> str | None:
        rule = self._plan.rules.site_for(url)
        return rule.kind_of(url) if rule else None

    def _reason_to_skip(self, here: Entry, link: Link) -> Reason | None:
        if self._kind_by_rule(link.url) == "never":
            return Reason.BY_RULE
        period = self._plan.period_for(here.source)
        days = _days_of(link) if period else None
        if days and period.excludes(*days):
            return Reason.TOO_OLD if period.place(days[1]) < 0 else Reason.TOO_NEW
        return None

    def _add_guesses(self, route: Route, here: Entry, parsed: Parsed, priority: int) -> None:
        guesses = [guessing.requested(request, True) for request in parsed.first_requests]
        if parsed.issue:
            allows, period = self._allows_for(here, parsed), self._plan.period_for(here.source)
            for url, trail in guessing.earlier_issues(here, parsed.issue, period):
                if (
                    allows(url)
                    and self._kind_by_rule(url) != "never"
                    and self._is_new(url, here.depth, priority)
                ):
                    guesses.append((url, trail))
            for entry in route.entries:  # The issue's other pages age with it.
                if "promising" not in entry.trail and day_range_in(entry.url) == (parsed.issue.day,) * 2:
                    entry.trail = entry.trail | Trail(dated=parsed.issue.day.isoformat())
        route.entries += (
            Entry(
                url,
                Kind.PAGE,
                here.depth,
                0,
                priority,
                here.key,
                _inherited(here) | trail,
                source=here.source,
            )
            for url, trail in guesses
        )

    def _add_pages(
        self,
        route: Route,
        here: Entry,
        links: list[Link],
        pages: list[str],
        following: str | None,
        priority: int,
        given: Trail,
    ) -> None:
        own, period = route.own_links, self._plan.period_for(here.source)
        if here.kind == Kind.MORE and not own:
            route.ending = Reason.PAGE_REPEATS
            return
        if period.since:
            days = [days for link in own if (days := _days_of(link))]
            if len(days) > 1 and all(period.place(last) < 0 for _, last in days):
                route.skipped.append((pages[0], Reason.PAST_SINCE))
                route.ending = Reason.PAST_SINCE
                return
            pages = [following] if following in pages else pages
        trail = _inherited(here) | Trail(
            previous=[_checksum(link.url) for link in links[:MAX_REMEMBERED_LINKS]]
        )
        trail |= Trail(doubtful=True, patient=sum(map(is_promising, own)) >= FEWEST_HEADLINES)
        trail |= given
        if self._plan.pace and is_news_on(here):
            trail["news"] = True
        if (
            behind := PAGES_TO_CATCH_UP
            if here.failures and here.kind == Kind.MORE
            else max(here.trail.get("behind", 0) - 1, 0)
        ):
            trail["behind"] = behind
        if seen := here.trail.get("seen") if here.kind == Kind.MORE else here.history.get("seen"):
            trail["seen"] = seen
        for url in pages:
            entry = Entry(url, Kind.MORE, here.depth, 0, priority, here.key, trail, source=here.source)
            if "request" in trail or self._is_new_entry(entry):  # The pages of a POST have one URL.
                route.entries.append(entry)
            if url == following:
                route.next_page, route.ending = entry, ""


@lru_cache(maxsize=1024)
def _scope_of(kind: str, seed: str) -> Scope:
    return Scope(kind, [seed])


def _same_depth(here: Entry, parsed: Parsed) -> Iterator[tuple[str, Kind, int]]:
    """What belongs to the page rather than lying a hop beyond it, each with its rank."""
    if listing := parsed.listing:
        kind = (
            Kind.SEED if here.kind == Kind.SEED and here.trail.get("nested", 0) < MOST_NESTED else Kind.FEED
        )
        yield from ((url, kind, rank) for rank, url in enumerate(listing.children))
    if parsed.links:
        yield from ((url, Kind.PAGE, 0) for url in parsed.links.frames)
        yield from ((url, Kind.FEED, 1) for url in parsed.links.feeds)
    if parsed.story_paging and parsed.story_paging.number > 1 and not parsed.accepted:
        yield (
            parsed.story_paging.pages.get(1, parsed.story_paging.first),
            Kind.PAGE,
            0,
        )  # Its first page may be judged better.


def _nested(trail: Trail, here: Entry) -> Trail:
    """Indexes of indexes are rare, and may go on for ever."""
    nested = here.trail.get("nested", 0) + 1
    return trail | Trail(nested=nested, doubtful=nested > MOST_NESTED)


def _inherited(here: Entry) -> Trail:
    return Trail(home=here.trail["home"]) if "home" in here.trail else Trail()


def _days_of(link: Link) -> tuple[date, date] | None:
    """Only for links to stories: a list's own address may hold the day on which it was made."""
    if link.day and is_promising(link):
        return link.day, link.day
    return day_range_in(link.url) if looks_like_story(link.url) else None


def _checksum(url: str) -> int:
    return zlib.crc32(url.encode())
