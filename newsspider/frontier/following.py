"""Which of a page's links are followed, and at what depth."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from newsspider.config.plan import Plan
from newsspider.frontier.entries import BY_RULE, PAST_SINCE, TOO_NEW, TOO_OLD, Kind, Lead, Trail
from newsspider.frontier.priorities import Priorities, is_promising
from newsspider.frontier.recent import Recent
from newsspider.page.links import Link
from newsspider.parsing.parser import Parsed
from newsspider.urls import Scope, day_range_in, family_of, looks_like_story

# This many pages in a row without a story make the next one doubtful, wherever it is.
DRY_SPELL = 3
MAX_REMEMBERED_LINKS = 400


@dataclass(slots=True)
class Route:
    """Where one page leads."""

    leads: list[Lead] = field(default_factory=list)
    # URL and reason, for links in scope that are left alone.
    skipped: list[tuple[str, str]] = field(default_factory=list)
    next_page: Lead | None = None
    # Its links that the list page before it did not have.
    own_links: list[str] = field(default_factory=list)


class Follower:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._scope = Scope(plan.scope, plan.seeds)
        # Feeds and sitemaps often lie outside the seed's folder or host; their entries must not.
        self._feed_scope = Scope("web" if plan.scope == "web" else "site", plan.seeds)
        self._recent = Recent[str]()
        self._in_scope = lru_cache(maxsize=8192)(self._scope.allows)  # Menus repeat on every page.

    def route(self, here: Lead, reading: Parsed, parts: frozenset[str] = frozenset()) -> Route:
        """`parts` are the story's own pages, which are fetched along with it."""
        route = Route()
        allows = self._allows_for(here, reading)
        paging = reading.list_paging
        pager = list(dict.fromkeys(filter(None, [paging.next, *paging.others]))) if paging else []
        not_onward = parts.union(pager, [here.url])
        links = [link for link in _links_of(reading) if link.url not in not_onward and allows(link.url)]
        priorities = Priorities(self._plan, here, reading, links)
        trail = self._trail(here, reading)
        for url, kind, rank in _same_depth(here, reading):
            lead = Lead(url, kind, here.depth, 0, priorities.beside(rank), here.key)
            if (allows(url) or (kind == Kind.FEED and self._feed_scope.allows(url))) and self._is_new(lead):
                lead.trail = self._doubt(trail, here, url) if kind == Kind.PAGE else _nested(trail, here)
                route.leads.append(lead)
        # Without a depth limit, a nearer way to a known page changes nothing worth the work.
        depth, is_best = here.depth + 1 if self._plan.depth else 0, self._plan.order == "best"
        for rank, link in enumerate(links):
            urgency = self._urgency(priorities.of_link(link, rank)) if is_best else 0
            if self._recent.is_better(link.url, depth, urgency):
                self._add_link(route, here, link, trail, priorities.of_link(link, rank))
        pages = [
            url for url in pager if url != here.url and (allows(url) or self._kind_by_rule(url) == "list")
        ]
        if paging and pages:
            self._add_pages(route, here, links, pages, paging.next, priorities.of_next_page())
        return route

    def redirected(self, here: Lead, url: str) -> Lead | None:
        """None if the target is out of scope. Wherever a seed leads is in scope."""
        trail = here.trail | Trail(via=[*here.trail.get("via", ()), here.url])
        if not self._allows_for(here, Parsed())(url):
            if here.kind == Kind.SEED:
                trail["home"] = url
            elif here.kind != Kind.FEED:
                return None
        return Lead(url, here.kind, here.depth, 0, here.priority, here.key, trail)

    def announced(self, here: Lead, sitemaps: list[str]) -> list[Lead]:
        """The sitemaps that a seed's robots.txt names."""
        allows = self._allows_for(here, Parsed())
        priorities = Priorities(self._plan, here, Parsed(), [])
        return [
            Lead(url, Kind.FEED, here.depth, 0, priorities.beside(rank + 1), here.key, _inherited(here))
            for rank, url in enumerate(sitemaps)
            if allows(url) or self._feed_scope.allows(url)
        ]

    def _allows_for(self, here: Lead, reading: Parsed) -> Callable[[str], bool]:
        scopes = [self._scope]
        if home := here.trail.get("home"):
            scopes.append(Scope(self._plan.scope, [home]))
        listing = reading.listing
        if listing and reading.page is None and here.depth == 0 and here.kind in (Kind.SEED, Kind.MORE):
            # A feed given as a seed speaks for its site, wherever the feed itself is kept.
            outlines = listing.children if listing.kind == "feed" else []
            scopes.append(Scope("site", [here.url, *filter(None, [listing.home]), *outlines]))
        return self._in_scope if len(scopes) == 1 else lambda url: any(s.allows(url) for s in scopes)

    def _trail(self, here: Lead, reading: Parsed) -> Trail:
        trail = _inherited(here)
        if here.kind != Kind.SEED and not (reading.is_story or reading.accepted or reading.listing):
            trail["dry"] = here.trail.get("dry", 0) + 1
        return trail

    def _doubt(self, trail: Trail, here: Lead, url: str) -> Trail:
        """Endless spaces breed from their own kind. What a seed or a feed links to is finite."""
        same_family = here.kind in (Kind.PAGE, Kind.MORE) and family_of(url) == family_of(here.url)
        return trail | Trail(doubtful=True) if same_family or trail.get("dry", 0) >= DRY_SPELL else trail

    def _is_new(self, lead: Lead) -> bool:
        return self._recent.is_better(lead.url, lead.depth, self._urgency(lead.priority))

    def _urgency(self, priority: int) -> int:
        """Only `best` moves a page forward when it is found again."""
        return priority // 100 if self._plan.order == "best" else 0

    def _add_link(self, route: Route, here: Lead, link: Link, trail: Trail, priority: int) -> None:
        if reason := self._reason_to_skip(link):
            route.skipped.append((link.url, reason))
            return
        trail = self._doubt(trail, here, link.url)
        if is_promising(link):
            trail = trail | Trail(promising=True)
        if "home" not in trail and not self._scope.allows(link.url):
            trail = trail | Trail(home=link.url)
        route.leads.append(Lead(link.url, Kind.PAGE, here.depth + 1, 1, priority, here.key, trail))

    def _kind_by_rule(self, url: str) -> str | None:
        rule = self._plan.rules.site_for(url)
        return rule.kind_of(url) if rule else None

    def _reason_to_skip(self, link: Link) -> str | None:
        if self._kind_by_rule(link.url) == "never":
            return BY_RULE
        period = self._plan.period
        days = _days_of(link) if period else None
        if days and period.excludes(*days):
            return TOO_OLD if period.place(days[1]) < 0 else TOO_NEW
        return None

    def _add_pages(
        self,
        route: Route,
        here: Lead,
        links: list[Link],
        pages: list[str],
        following: str | None,
        priority: int,
    ) -> None:
        """Menus and sidebars repeat on every page of a list; what does not repeat is the page's own."""
        previous = set(here.trail.get("previous", ()))
        own = [link for link in links if _checksum(link.url) not in previous]
        if here.kind == Kind.MORE and not own:
            return
        if self._plan.period.since:
            days = [days for link in own if (days := _days_of(link))]
            if len(days) > 1 and all(self._plan.period.place(last) < 0 for _, last in days):
                route.skipped.append((pages[0], PAST_SINCE))
                return
            pages = [following] if following in pages else pages
        trail = _inherited(here) | Trail(
            previous=[_checksum(link.url) for link in links[:MAX_REMEMBERED_LINKS]]
        )
        trail |= Trail(doubtful=True, patient=sum(map(is_promising, own)) >= 3)
        for url in pages:
            lead = Lead(url, Kind.MORE, here.depth, 0, priority, here.key, trail)
            if self._is_new(lead):
                route.leads.append(lead)
            if url == following:
                route.next_page = lead
                route.own_links = [link.url for link in own[:MAX_REMEMBERED_LINKS]]


def _links_of(reading: Parsed) -> list[Link]:
    return [
        *(reading.listing.entries if reading.listing else ()),
        *(reading.links.links if reading.links else ()),
    ]


def _same_depth(here: Lead, reading: Parsed) -> Iterator[tuple[str, Kind, int]]:
    """What belongs to the page rather than lying a hop beyond it, each with its rank."""
    if listing := reading.listing:
        kind = Kind.SEED if here.kind == Kind.SEED and here.trail.get("nested", 0) < 2 else Kind.FEED
        yield from ((url, kind, rank) for rank, url in enumerate(listing.children))
    if reading.links:
        yield from ((url, Kind.PAGE, 0) for url in reading.links.frames)
        yield from ((url, Kind.FEED, 1) for url in reading.links.feeds)
    if reading.story_paging and reading.story_paging.number > 1 and not reading.accepted:
        yield (
            reading.story_paging.pages.get(1, reading.story_paging.first),
            Kind.PAGE,
            0,
        )  # Its first page may be judged better.


def _nested(trail: Trail, here: Lead) -> Trail:
    """Indexes of indexes are rare, and may go on for ever."""
    nested = here.trail.get("nested", 0) + 1
    return trail | Trail(nested=nested, doubtful=nested > 2)


def _inherited(here: Lead) -> Trail:
    return Trail(home=here.trail["home"]) if "home" in here.trail else Trail()


def _days_of(link: Link) -> tuple[date, date] | None:
    """Only for links to stories: a list's own address may hold the day on which it was made."""
    if link.day and is_promising(link):
        return link.day, link.day
    return day_range_in(link.url) if looks_like_story(link.url) else None


def _checksum(url: str) -> int:
    return zlib.crc32(url.encode())
