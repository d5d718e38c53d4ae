"""Which of a page's links are followed, and at what depth."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import Any, Self
from urllib.parse import urljoin

from newsspider.config.plan import Plan
from newsspider.frontier import guesses
from newsspider.frontier.entries import FEWEST_HEADLINES, Doubt, Entry, Guess, Kind, Lead, Paging
from newsspider.frontier.priorities import Priorities, of_seed
from newsspider.page.dates import day_of
from newsspider.page.links.model import Link, is_headline, is_promising
from newsspider.parsing.assembly import JoinedStory
from newsspider.parsing.parser import Parsed
from newsspider.text.reasons import Reason
from newsspider.urls import Scope, day_range_in, family_of, looks_like_story
from newsspider.urls.day_templates import days_of

# This many pages in a row without a story make the next one doubtful, wherever it is.
DRY_SPELL = 3
MAX_REMEMBERED_LINKS, MOST_ROWS = 400, 10_000
MOST_NESTED = 2
# While a list's page could not be had, new stories may have pushed its own onto those after it.
PAGES_TO_CATCH_UP = 5

Allows = Callable[[str], bool]
_NOTHING = Parsed()


@dataclass(frozen=True, slots=True)
class Route:
    """Where one page leads."""

    entries: tuple[Entry, ...] = ()
    # URL and reason, for links in scope that are left alone.
    skipped: tuple[tuple[str, Reason], ...] = ()
    # By a meta refresh, a Refresh header or a script.
    forward: Entry | None = None
    # The rest is for a page that is no story, since that may list new ones next time.
    headlines: int | None = None
    # Its links that the list page before it did not have.
    rows: tuple[Link, ...] = ()
    next_page: Entry | None = None
    ending: str = Reason.LAST_PAGE  # why there is no next page
    priority: int | None = None  # of its own next look, if that changes
    finds_news: bool = False

    @property
    def lists_new_stories(self) -> bool:
        """Links that were met lately are neither entered nor skipped again."""
        return bool(self.headlines and (self.skipped or any(entry.lead.promising for entry in self.entries)))

    def without_next_page(self, ending: str) -> Self:
        entries = tuple(entry for entry in self.entries if entry is not self.next_page)
        return replace(self, entries=entries, next_page=None, ending=ending)


def count_headlines(here: Entry, result: Parsed) -> int:
    """How many of a page's links look like those to stories, up to the few that make a list."""
    if result.is_only_story:
        return 0
    found = (link for link in result.all_links if is_promising(link) and link.url != here.url)
    return min(len(list(islice(found, FEWEST_HEADLINES))) + len(result.items), FEWEST_HEADLINES)


class Follower:
    def __init__(self, plan: Plan, is_new: Callable[[str, int, int], bool]) -> None:
        """`is_new` is asked about a URL with its depth and priority, before any work is spent on it."""
        self.plan, self.is_new = plan, is_new
        # `watch` has no seeds yet, so each of its entries carries its own home.
        self.in_scope = lru_cache(maxsize=8192)(Scope(plan.scope, plan.seeds).allows)  # Menus repeat.
        # Feeds and sitemaps often lie outside the seed's folder or host; their entries must not.
        self.may_be_a_feed = Scope("web" if plan.scope == "web" else "site", plan.seeds).allows

    def starts(self, seed: str, today: date, source: int | None = None) -> Iterator[Entry]:
        """The seed, on each day if it has {date}, and the lists that its rule asks for."""
        plan, period = self.plan, self.plan.period_for(source)
        start = Entry(seed, Kind.SEED, hop=0, priority=of_seed(plan), source=source)
        for url, guess in guesses.seed_on_each_day(seed, period, today):
            yield replace(start, url=url, guess=guess, home="" if self.in_scope(url) else url)
        rule = plan.rules.site_for(seed)
        is_dated = rule and any(paging.is_dated for paging in rule.paging)
        days = days_of(period.since, period.until, today) if is_dated else []
        for request in rule.first_requests(seed, days) if rule else ():
            paging, guess = guesses.requested(request, is_first=True)
            yield replace(start, url=request.url, home=seed, paging=paging, guess=guess)

    def route(
        self,
        here: Entry,
        result: Parsed,
        forward: Entry | None = None,
        story: JoinedStory | None = None,
        parts: Sequence[Parsed | None] = (),
    ) -> Route:
        """`parts` are the story's other pages. Their links count as this page's."""
        may_list = (result.page or result.listing) and not result.is_only_story
        own_urls = story.named_urls if story else frozenset()
        page, *others = (_Page(self, here, one, own_urls) for one in (result, *parts) if one)
        rows = page.rows() if may_list else ()
        further, next_page, ending = page.further_pages(rows)
        entries = [
            *page.links(),
            *further,
            *page.guesses(),
            *(one for part in others for one in part.links()),
        ]
        return Route(
            entries=(forward, *entries) if forward else tuple(entries),
            skipped=tuple(link for one in (page, *others) for link in one.skipped),
            forward=forward,
            headlines=count_headlines(here, result) if may_list else None,
            rows=rows,
            next_page=next_page,
            ending=ending,
            priority=page.priorities.of_next_look() if may_list else None,
            finds_news=page.priorities.finds_news,
        )

    def redirected(self, here: Entry, url: str) -> Entry | None:
        """None if the target is out of scope. Wherever a seed leads is in scope."""
        is_allowed = self.allows_for(here)(url)
        if not (is_allowed or here.lead.fed or here.kind in (Kind.SEED, Kind.FEED)):
            return None
        home = url if here.kind == Kind.SEED and not is_allowed else here.home
        way = {name: getattr(here, name) for name in ("priority", "lead", "doubt", "paging", "guess")}
        way["lead"] = here.lead._replace(leaf=True) if here.lead.fed and not is_allowed else here.lead
        return here.leading_to(url, here.kind, home=home, via=(*here.via, here.url), **way)

    def announced(self, here: Entry, sitemaps: list[str]) -> list[Entry]:
        """The sitemaps that a seed's robots.txt names. It speaks for its site, wherever they are kept."""
        if not sitemaps or self.section_of(here, _NOTHING):
            return []
        beside = Priorities(self.plan, here, _NOTHING, []).beside
        return [here.leading_to(url, Kind.FEED, priority=beside(n)) for n, url in enumerate(sitemaps, 1)]

    def to_fetch(self, here: Entry, rows: Sequence[Link]) -> list[str]:
        """The rows that may be a list's news, wherever they stand. A sitemap has its newest first."""
        return [link.url for link in rows[:MOST_ROWS] if not self.reason_to_skip(here, link)]

    def after_overrun(self, here: Entry, result: Parsed, sitemaps: list[str]) -> list[Entry]:
        """The site's sitemaps, which may have what fell off a list."""
        guess = Guess(guessed=not sitemaps, stands_in=self.section_of(here, result) is not None)
        urls = sitemaps or [urljoin(here.url, "/sitemap.xml")]
        return [here.leading_to(url, Kind.FEED, priority=here.priority, guess=guess) for url in urls]

    def goes_towards(self, here: Entry, link: Link) -> bool:
        """Whether the crawl wants the link, or what lies further down its list."""
        return self.allows_for(here)(link.url) and self.reason_to_skip(here, link) in (None, Reason.TOO_NEW)

    def reason_to_skip(self, here: Entry, link: Link) -> Reason | None:
        if self.kind_by_rule(link.url) == "never":
            return Reason.BY_RULE
        period = self.plan.period_for(here.source)
        days = _days_of(link) if period else None
        if days and period.excludes(*days):
            return Reason.TOO_OLD if period.place(days[1]) < 0 else Reason.TOO_NEW
        return None

    def kind_by_rule(self, url: str) -> str | None:
        rule = self.plan.rules.site_for(url)
        return rule.kind_of(url) if rule else None

    def allows_for(self, here: Entry, result: Parsed = _NOTHING) -> Allows:
        scopes = [self.in_scope, *([_scope_of(self.plan.scope, here.home)] if here.home else ())]
        if (listing := result.listing) and _is_listed_seed(here, result) and here.depth == 0:
            # A feed given as a seed speaks for its site, wherever the feed itself is kept.
            outlines = listing.children if listing.kind == "feed" else []
            scopes.append(Scope("site", [here.url, *filter(None, [listing.home]), *outlines]).allows)
        is_plain = len(scopes) == 1
        return self._across_moves(self.in_scope if is_plain else lambda url: any(one(url) for one in scopes))

    def section_of(self, here: Entry, result: Parsed) -> Allows | None:
        """Under `watch`, a source that is a section or a feed does not stand for its whole site."""
        source = self.plan.sources.get(here.source or 0)
        if source is None:
            return None
        if _is_listed_seed(here, result) or here.guess.stands_in:
            return lambda url: False
        # A source with {date} stands for the folder that holds every day's.
        start, is_dated, _ = source.url.partition("{date")
        in_folder = _scope_of("path", urljoin(start, ".") if is_dated else source.url)
        return None if in_folder(urljoin(source.url, "/")) else self._across_moves(in_folder)

    def _across_moves(self, allows: Allows) -> Allows:
        moves = self.plan.moves
        return (lambda url: allows(url) or any(map(allows, moves.former(url)))) if moves.all else allows


class _Page:
    """The ways on from one page."""

    def __init__(self, follower: Follower, here: Entry, result: Parsed, parts: frozenset[str]) -> None:
        result = _NOTHING if here.lead.leaf else result
        self._follower, self._plan, self._here, self._result = follower, follower.plan, here, result
        self._allows, self._section = follower.allows_for(here, result), follower.section_of(here, result)
        paging = result.list_paging
        self._pager = list(dict.fromkeys(filter(None, [paging.next, *paging.others]))) if paging else []
        not_onward, allows = parts.union(self._pager, [here.url]), self._allows
        self._feed = (
            result.listing if here.is_named and result.listing and result.listing.kind == "feed" else None
        )
        links = [
            link
            for link in result.all_links
            if link.url not in not_onward and (self._feed or allows(link.url))
        ]
        self._links = list(filter(self._is_for_its_section, links)) if self._section else links
        is_wet = here.kind == Kind.SEED or result.is_story or result.accepted or result.listing
        self._dry = 0 if is_wet else here.doubt.dry + 1
        self.priorities = Priorities(self._plan, here, result, self._links)
        self.skipped: list[tuple[str, Reason]] = []

    def links(self) -> Iterator[Entry]:
        return map(self._dated_with_its_issue, (*self._beside(), *self._onward()))

    def _beside(self) -> Iterator[Entry]:
        """What belongs to the page rather than lying a hop beyond it."""
        here = self._here
        for url, kind, rank in _same_depth(here, self._result):
            is_allowed = self._allows(url) or (kind == Kind.FEED and self._follower.may_be_a_feed(url))
            priority = self.priorities.beside(rank)
            is_wanted = is_allowed and (self._result.listing or not self._is_outside_section(url))
            if is_wanted and self._follower.is_new(url, here.depth, priority):
                # Indexes of indexes are rare, and may go on for ever.
                nested = Doubt(self._dry, here.doubt.nested + 1, doubtful=here.doubt.nested >= MOST_NESTED)
                doubt = self._doubt(url) if kind == Kind.PAGE else nested
                guess = Guess(stands_in=here.guess.stands_in)
                yield here.leading_to(url, kind, priority=priority, doubt=doubt, guess=guess)

    def _onward(self) -> Iterator[Entry]:
        # Without a depth limit, a nearer way to a known page changes nothing worth the work.
        depth, is_best = self._here.depth + 1 if self._plan.depth else 0, self._plan.order == "best"
        for rank, link in enumerate(self._links):
            if self._follower.is_new(link.url, depth, self.priorities.of_link(link, rank) if is_best else 0):
                if reason := self._follower.reason_to_skip(self._here, link):
                    self.skipped.append((link.url, reason))
                else:
                    yield self._entry_for(link, self.priorities.of_link(link, rank))

    def rows(self) -> tuple[Link, ...]:
        """Menus and sidebars repeat on every page of a list; what does not repeat is the page's own."""
        previous = set(self._here.paging.previous)
        return tuple(link for link in self._listed() if not previous or _checksum(link.url) not in previous)

    def further_pages(self, rows: tuple[Link, ...]) -> tuple[list[Entry], Entry | None, str]:
        """Those to queue, the next one, and why there is none."""
        here, period = self._here, self._plan.period_for(self._here.source)
        pages, following, request, guess = self._named_pages()
        if not pages:
            return [], None, Reason.LAST_PAGE
        if here.kind == Kind.MORE and not rows:
            return [], None, Reason.PAGE_REPEATS
        if period.since:
            days = list(filter(None, map(_days_of, rows)))
            if len(days) > 1 and all(period.place(last) < 0 for _, last in days):
                self.skipped.append((pages[0], Reason.PAST_SINCE))
                return [], None, Reason.PAST_SINCE
            pages = [following] if following in pages else pages
        is_further, priority = here.kind == Kind.MORE, self.priorities.of_next_page()
        paging = Paging(
            previous=tuple(_checksum(link.url) for link in islice(self._listed(), MAX_REMEMBERED_LINKS)),
            behind=PAGES_TO_CATCH_UP if is_further and here.failures else max(here.paging.behind - 1, 0),
            seen=here.paging.seen if is_further else here.history.seen,
            request=request,
        )
        doubt = Doubt(doubtful=True, patient=sum(map(is_promising, rows)) >= FEWEST_HEADLINES)
        way: dict[str, Any] = {"priority": priority, "paging": paging, "doubt": doubt, "guess": guess}
        way["lead"] = Lead(news=self.priorities.finds_news)
        entries = {url: self._dated_with_its_issue(here.leading_to(url, Kind.MORE, **way)) for url in pages}
        # The pages of a POST have one URL.
        new = [entries[url] for url in pages if request or self._follower.is_new(url, here.depth, priority)]
        return new, entries.get(following or ""), "" if following in entries else Reason.LAST_PAGE

    def guesses(self) -> Iterator[Entry]:
        here, follower, priority = self._here, self._follower, self.priorities.of_next_page()
        for request in self._result.first_requests:
            paging, guess = guesses.requested(request, is_first=True)
            yield here.leading_to(request.url, priority=priority, paging=paging, guess=guess)
        if issue := self._result.issue:
            for url, guess in guesses.earlier_issues(here, issue, self._plan.period_for(here.source)):
                is_allowed = self._allows(url) and follower.kind_by_rule(url) != "never"
                if is_allowed and follower.is_new(url, here.depth, priority):
                    yield here.leading_to(url, priority=priority, guess=guess)

    def _dated_with_its_issue(self, entry: Entry) -> Entry:
        """A newspaper's other pages age with its front page."""
        issue = self._result.issue
        if issue and not entry.lead.promising and day_range_in(entry.url) == (issue.day, issue.day):
            return replace(entry, guess=entry.guess._replace(dated=issue.day.isoformat()))
        return entry

    def _entry_for(self, link: Link, priority: int) -> Entry:
        lead = Lead(
            label=link.text if is_headline(link.text) else "",
            day=link.day.isoformat() if link.day else "",
            promising=is_promising(link),
            news=self.priorities.finds_news,
            leaf=self._is_outside_section(link.url) or not self._allows(link.url),
            fed=self._feed is not None,
            text=text.as_json() if self._feed and (text := self._feed.texts.get(link.url)) else "",
        )
        home = self._here.home or ("" if self._follower.in_scope(link.url) else link.url)
        doubt = self._doubt(link.url)
        return self._here.leading_to(link.url, hop=1, priority=priority, lead=lead, doubt=doubt, home=home)

    def _named_pages(self) -> tuple[list[str], str | None, str, Guess]:
        """A list's further pages, the next among them, and how that is asked for."""
        if request := self._result.next_request:
            paging, guess = guesses.requested(request, is_first=False)
            return [request.url], request.url, paging.request, guess
        if not (pager := self._result.list_paging):
            return [], None, "", Guess()
        others = (url for url in self._pager if url != self._here.url)
        pages = [url for url in others if self._allows(url) or self._follower.kind_by_rule(url) == "list"]
        return pages, pager.next, "", Guess(guessed=pager.is_guess)

    def _listed(self) -> Iterable[Link]:
        """Items are a list's rows too, though there is nothing to follow."""
        if items := self._result.items:
            return (Link(one.url, one.title, one.published and day_of(one.published)) for one in items)
        return self._links

    def _doubt(self, url: str) -> Doubt:
        """Endless spaces breed from their own kind. What a seed or a feed links to is finite."""
        here = self._here
        is_own_kind = here.kind in (Kind.PAGE, Kind.MORE) and family_of(url) == family_of(here.url)
        return Doubt(self._dry, doubtful=is_own_kind or self._dry >= DRY_SPELL)

    def _is_outside_section(self, url: str) -> bool:
        return self._section is not None and not self._section(url)

    def _is_for_its_section(self, link: Link) -> bool:
        """A feed's entries are all its own, and so are the stories that a section's lists link to."""
        result = self._result
        is_feed = result.listing is not None and result.page is None
        return (
            is_feed or not self._is_outside_section(link.url) or (is_promising(link) and not result.is_story)
        )


@lru_cache(maxsize=1024)
def _scope_of(kind: str, seed: str) -> Allows:
    return Scope(kind, [seed]).allows


def _is_listed_seed(here: Entry, result: Parsed) -> bool:
    return here.kind in (Kind.SEED, Kind.MORE) and result.listing is not None and result.page is None


def _same_depth(here: Entry, result: Parsed) -> Iterator[tuple[str, Kind, int]]:
    """Each with its rank."""
    if listing := result.listing:
        kind = Kind.SEED if here.kind == Kind.SEED and here.doubt.nested < MOST_NESTED else Kind.FEED
        yield from ((url, kind, rank) for rank, url in enumerate(listing.children))
    if result.links:
        yield from ((url, Kind.PAGE, 0) for url in result.links.frames)
        yield from ((url, Kind.FEED, 1) for url in result.links.feeds)
    if (paging := result.story_paging) and paging.number > 1 and not result.accepted:
        yield paging.pages.get(1, paging.first), Kind.PAGE, 0  # Its first page may be judged better.


def _days_of(link: Link) -> tuple[date, date] | None:
    """Only for links to stories: a list's own address may hold the day on which it was made."""
    if link.day and is_promising(link):
        return link.day, link.day
    return day_range_in(link.url) if looks_like_story(link.url) else None


def _checksum(url: str) -> int:
    return zlib.crc32(url.encode())
