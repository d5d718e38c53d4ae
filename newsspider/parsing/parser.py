"""Everything that the crawl needs from one response, from one parse. Crawling and re-parsing share it."""

from __future__ import annotations

import json
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import TYPE_CHECKING, NamedTuple, Self

from newsspider.browser.needs import Need, need_of
from newsspider.config.periods import Period
from newsspider.layouts.model import Ballot, Layout, Layouts
from newsspider.listings.formats import read_listing
from newsspider.listings.model import Listing
from newsspider.listings.texts import FeedText
from newsspider.notices.signs import Signs, signs_of, with_links
from newsspider.page.dates import day_of
from newsspider.page.document import Document, parse
from newsspider.page.links import Link, Links, read_links
from newsspider.page.links.model import is_headline
from newsspider.page.links.redirects import refresh_target
from newsspider.page.model import Page, Referral
from newsspider.page.paging import ListPaging, StoryPaging, list_paging, may_be_further_page, story_paging
from newsspider.page.paging.issues import Issue, issue_of
from newsspider.parsing.capture import RENDERED, Capture
from newsspider.parsing.judge import Judge
from newsspider.parsing.sections import Filing, filing_of
from newsspider.rules import Rules
from newsspider.search.index_keys import IndexKeys, index_keys_of
from newsspider.text.reasons import Reason
from newsspider.urls import address_of, day_range_in, looks_like_story
from newsspider.urls.aliases import IdleParameters, Moves

if TYPE_CHECKING:
    from newsspider.config.plan import Plan
    from newsspider.parsing.by_rule import RuledAnswer
    from newsspider.rules.list_requests import ListRequest

_SECTION_FRONT = re.compile(r"https?://[^/]+/(?:[a-z]{1,12}/){0,2}(?:index\.\w+)?")
# Zones, and a story that was written on a Friday and went up on the Monday, part two dates by so much.
_DAYS_ASTRAY = timedelta(days=3)
_MARKUP = re.compile(rb"<[a-zA-Z!]|<\0[a-zA-Z!]")


@dataclass(frozen=True, slots=True)
class Context:
    """What the crawl knows of a page from the rest of its site."""

    referral: Referral = field(default_factory=Referral)
    layouts: Layouts = field(default_factory=Layouts)
    is_named: bool = False  # by the user
    moves: Moves = field(default_factory=Moves)
    idle: IdleParameters = field(default_factory=IdleParameters)

    def address(self, url: str) -> str:
        """The one that a link means."""
        return self.moves.current(self.idle.dropped_from(url))

    def with_addresses(self, found: Links) -> Links:
        """Links under different headlines are never taken for one."""
        if not (self.moves.all or self.idle.keys):
            return found
        meant = [link._replace(url=self.address(link.url)) for link in found.links]
        headlines = Counter(url for url, _ in {link[:2] for link in meant if is_headline(link.text)})
        links: dict[str, Link] = {}
        for written, link in zip(found.links, meant, strict=True):
            link = written if headlines[link.url] > 1 and not looks_like_story(link.url) else link
            links[link.url] = max(links.get(link.url, link), link, key=lambda one: is_headline(one.text))
        feeds, frames = (list(map(self.address, urls)) for urls in (found.feeds, found.frames))
        return replace(found, links=list(links.values()), feeds=feeds, frames=frames)


NO_CONTEXT = Context()


class Opened(NamedTuple):
    whole: Document
    # Without what its site's rule removes. Its story is read from this.
    own: Document
    fetched_at: datetime


@dataclass(slots=True)
class Parsed:
    # None for anything but an HTML page.
    page: Page | None = None
    links: Links | None = None
    listing: Listing | None = None
    story_paging: StoryPaging | None = None
    list_paging: ListPaging | None = None
    # What a site rule calls the URL, and its fields that found nothing.
    ruled: str | None = None
    rule_misses: list[str] = field(default_factory=list)
    accepted: bool = False  # by the judge
    was_list: bool = False  # in an earlier run
    is_feed_text: bool = False  # in place of its page
    digest: IndexKeys | None = None
    signs: Signs = field(default_factory=Signs)
    need: Need | None = None  # for a browser
    # Rows that are stories themselves.
    items: list[Page] = field(default_factory=list)
    # By a rule: this list's next page, and the other lists that begin here.
    next_request: ListRequest | None = None
    first_requests: list[ListRequest] = field(default_factory=list)
    # Of a newspaper's front page.
    issue: Issue | None = None
    # The name of the layout that it was read with.
    layout: str = ""
    # The fields that a mend gave, and `remove` if one left something out.
    mended: frozenset[str] = frozenset()
    # What it says of its site's layouts.
    ballot: Ballot | None = None
    # Of a list: its name, and the stories that take it as their section.
    list_name: str | None = None
    filing: Filing | None = None
    # What the page calls its site.
    site_name: str = ""

    @property
    def all_links(self) -> list[Link]:
        return [*(self.listing.entries if self.listing else ()), *(self.links.links if self.links else ())]

    @property
    def is_story(self) -> bool:
        """Whatever the judge says."""
        return self.page is not None and (self.ruled == "story" or (self.page.is_news and not self.ruled))

    @property
    def is_only_story(self) -> bool:
        """A section's front may read like a story today and list others tomorrow."""
        is_front = self.was_list or (self.page and _SECTION_FRONT.fullmatch(self.page.url))
        return self.is_story and (self.ruled == "story" or not is_front)


@dataclass(frozen=True, slots=True)
class Parser:
    judge: Judge
    rules: Rules
    period: Period
    tracking_parameters: tuple[str, ...] = ()
    render: str = "auto"
    zone: tzinfo = UTC  # the library's

    @classmethod
    def of(cls, plan: Plan) -> Self:
        judge = Judge(plan.arguments.judge, plan.arguments.words)
        render = getattr(plan.arguments, "render", "no")
        return cls(judge, plan.rules, plan.period, plan.tracking_parameters, render, plan.zone)

    def read(self, capture: Capture, part_number: int | None = None, context: Context = NO_CONTEXT) -> Parsed:
        """`part_number` says which page of its story another page took this one for."""
        if capture.is_feed_text:
            page = FeedText(**json.loads(capture.body)).page(capture.url)
            return Parsed(page, ruled="story", accepted=True, is_feed_text=True)
        answer = self._ruled_answer(capture)
        if answer and (story := self._read_json_story(answer)):
            return story
        reading = self._read_listing(capture, context) or self._read_html(capture, part_number, context)
        if answer and not part_number:
            self._read_items(answer, reading)
            self._follow_list_rule(answer, reading)
        if (pager := reading.list_paging) and not reading.listing:
            following, others = (
                pager.next and context.address(pager.next),
                list(map(context.address, pager.others)),
            )
            reading.list_paging = replace(pager, next=following, others=others)
        if listing := reading.listing:
            reading.items = reading.items or [text.page(url) for url, text in listing.briefs.items()]
            reading.signs = with_links(
                reading.signs, [*(link.url for link in listing.entries), *listing.children, *listing.briefs]
            )
        return reading

    def _read_listing(self, capture: Capture, context: Context) -> Parsed | None:
        days = self.period.since, self.period.until
        content_type = capture.header("content-type")
        listing = read_listing(
            capture.body, capture.url, self.tracking_parameters, *days, context.is_named, context.address
        )
        if listing:
            paging = ListPaging(listing.next, [], listing.is_next_a_guess) if listing.next else None
            return Parsed(listing=listing, list_paging=paging)
        is_html = "html" in (content_type or "").lower() or _MARKUP.search(capture.body, 0, 2000)
        return None if is_html else Parsed()

    def open(self, capture: Capture) -> Opened:
        rule = self.rules.site_for(capture.url)
        encoding = rule.encoding if rule and not capture.body.startswith(RENDERED) else None
        document = parse(capture.body, capture.url, encoding=encoding)
        cleaned = rule.clean(document.html) if rule else document.html
        own = document if cleaned is document.html else parse(cleaned, capture.url)
        return Opened(
            document, own, datetime.fromtimestamp(capture.fetched_at, (rule and rule.timezone) or UTC)
        )

    def layouts_for(self, url: str, context: Context) -> list[Layout]:
        """In the order in which they are tried."""
        return [*self.rules.layouts_for(url), *context.layouts.all]

    def _read_html(self, capture: Capture, part_number: int | None, context: Context) -> Parsed:
        rule, is_rendered = self.rules.site_for(capture.url), capture.body.startswith(RENDERED)
        document, own, fetched_at = self.open(capture)
        reading = self._read_story(own, fetched_at, context)
        if rule:
            page, reading.ruled = reading.page, rule.kind_of(capture.url)
            assert page is not None
            html = own.html
            if rule.text and "remove" in reading.mended:
                from newsspider.layouts.omissions import html_without

                html = html_without(own, self.rules.mends_for(own.url))
            misses = rule.apply(page, html, document.base_url, fetched_at, but=reading.mended)
            if rule.title and rule.text and not page.is_news and {"title", "text"}.isdisjoint(misses):
                page.is_news = True
                page.reasons.insert(0, "the rule finds both its title and its text")
            reading.rule_misses = [f"{rule.name}: {name}" for name in misses if reading.is_story]
        assert reading.page is not None
        reading.accepted = self.judge.objection(reading.page, reading.ruled) is None
        with_days = bool(self.period) and not reading.is_story
        reading.links = read_links(
            document, self.tracking_parameters, fetched_at, with_days, reading.is_only_story
        )
        reading.links = context.with_addresses(reading.links)
        if refresh := self._refresh_header(capture):
            reading.links = replace(reading.links, refresh=refresh)
        reading.filing = (
            None if reading.is_story else filing_of(document.url, reading.list_name, reading.links.links)
        )
        reading.signs = signs_of(
            document, reading.page, reading.is_story, reading.links, context.referral.text
        )
        self._read_paging(document, reading, part_number)
        # A notice or a forwarding page gives nothing more in a browser, and a rule knows its list best.
        # A banner that asks for consent may be all the text of a page that scripts fill.
        is_framed = reading.story_paging and reading.story_paging.is_framed
        is_settled = is_framed or reading.links.refresh or (rule and rule.is_list_page(capture.url))
        may_render = ((rule and rule.render) or self.render) != "no"
        if (
            may_render
            and not (is_rendered or is_settled)
            and (reading.is_story or reading.signs.obstacle in (None, Reason.SHELL, Reason.CONSENT))
        ):
            has_pager = reading.list_paging is not None
            reading.need = need_of(
                document, reading.page, reading.links.links, reading.is_only_story, has_pager
            )
        if reading.accepted and reading.story_paging is None:
            reading.digest = index_keys_of(reading.page.title, reading.page.text)
        return reading

    def _read_story(self, document: Document, fetched_at: datetime, context: Context) -> Parsed:
        # Only the workers need these, and they are slow to load.
        from newsspider.layouts.mends import read_mended
        from newsspider.layouts.pages import read_by_layout
        from newsspider.page.entries import read_entry
        from newsspider.page.fields.section import find_list_name
        from newsspider.page.fields.titles import site_name_of
        from newsspider.page.metadata import read_metadata
        from newsspider.page.paging.frames import text_frame

        is_entry = self.judge.entry_words and self.judge.seeks_entry(read_metadata(document).window_title)
        entry = read_entry(document, fetched_at) if is_entry else None
        # A judge of titles takes the site's other pages too.
        if entry and (entry.is_news or self.judge.method == "auto"):
            return Parsed(entry)
        label, listed = context.referral.text, context.referral.published
        read = read_by_layout(document, fetched_at, self.layouts_for(document.url, context), label)
        page, mended = read_mended(read, fetched_at, self.rules.mends_for(document.url))
        found, reading = read.findings, Parsed(page, mended=mended)
        is_pinned = bool(read.layout and read.layout.is_written)
        if (
            listed
            and "published" not in mended
            and (not _has_own_date(page, listed) or (not is_pinned and _is_outvoted(page, listed)))
        ):
            page.published, page.origins["published"] = listed, "the list or feed that led to it"
        if "text" not in mended and (frame := text_frame(found, label, self.tracking_parameters)):
            page.is_news, page.text, page.reasons = True, "", ["its text stands in a frame"]
            reading.story_paging = StoryPaging(1, page.url, {2: frame}, is_framed=True)
        elif read.ballot and not is_pinned:
            reading.ballot = read.ballot._replace(edition=context.layouts.edition)
        reading.layout = read.layout.name if read.layout else ""
        reading.site_name = site_name_of(found.metadata, page.title)
        if not page.is_news:
            reading.list_name = find_list_name(document, found.metadata, found.lines, found.headline)
        return reading

    def _refresh_header(self, capture: Capture) -> str | None:
        href = refresh_target(capture.header("refresh") or "")
        url = href and address_of(capture.url, href, extra_parameters=self.tracking_parameters)
        return url if url and url != capture.url else None

    def _read_paging(self, document: Document, reading: Parsed, part_number: int | None) -> None:
        assert reading.page is not None
        has_text = reading.accepted and len(reading.page.text) >= 100
        if reading.is_story or has_text or part_number or may_be_further_page(document.url):
            paging = reading.story_paging or story_paging(document, self.tracking_parameters, part_number)
            reading.story_paging = paging
        if not (reading.is_story or part_number):
            reading.list_paging = list_paging(document, self.tracking_parameters)
            reading.issue = issue_of(document.url, reading.all_links, document.html)

    def _ruled_answer(self, capture: Capture) -> RuledAnswer | None:
        rule = self.rules.site_for(capture.url)
        if rule is None or not (rule.links or rule.paging or rule.api or rule.items):
            return None
        from newsspider.parsing.by_rule import RuledAnswer  # Slow to load.

        return RuledAnswer(rule, capture)

    def _read_json_story(self, answer: RuledAnswer) -> Parsed | None:
        if not (found := answer.story_in_json()):
            return None
        page, misses = found
        named = [f"{answer.rule.name}: {name}" for name in misses]
        if not (page.title and page.text):  # An error in JSON, most likely.
            return Parsed(rule_misses=named)
        return Parsed(page, ruled="story", rule_misses=named, accepted=True)

    def _read_items(self, answer: RuledAnswer, reading: Parsed) -> None:
        was_story = reading.is_story
        reading.items = answer.items(was_story)
        if reading.items:
            reading.ruled, reading.accepted, reading.need, reading.rule_misses = "list", False, None, []
            reading.story_paging = reading.digest = None
            reading.signs = with_links(Signs(), (item.url for item in reading.items))
            if reading.page is None:  # Its rows' own addresses are those of the items.
                reading.listing = Listing("json")
                reading.list_paging = reading.list_paging or answer.json_paging(len(reading.items))
            elif was_story:
                reading.list_paging = answer.html_paging(self.tracking_parameters)

    def _follow_list_rule(self, answer: RuledAnswer, reading: Parsed) -> None:
        rule, url = answer.rule, answer.capture.url
        if reading.is_story:
            return
        found = answer.links(self.tracking_parameters)
        if found:
            reading.listing, reading.need = Listing("json", found), None
        elif reading.listing:
            reading.listing = replace(reading.listing, entries=answer.as_pages(reading.listing.entries))
        if found == [] and rule.is_list_page(url) and not (reading.items or answer.request):
            reading.rule_misses.append(f"{rule.name}: links")
        reading.next_request, reading.first_requests = answer.requests(self.period, self.zone)
        if reading.next_request or reading.first_requests or answer.is_filled_by_rule:
            reading.need = None
            if reading.signs.obstacle == Reason.SHELL:
                reading.signs = replace(reading.signs, obstacle=None)
        is_guess = reading.list_paging and reading.list_paging.is_guess
        if following := rule.next_list_page(url):
            reading.list_paging = ListPaging(following, [])
        elif (answer.request and answer.request.is_paged) or (is_guess and rule.pages_through(url)):
            reading.list_paging = None  # The rule says where it goes on, and where it ends.


def _has_own_date(page: Page, listed: date) -> bool:
    """A feed's date may be that of an update, so it beats only a guess."""
    if page.published is None or page.origins.get("published") == "line below the text":
        return page.published is not None and day_of(page.published) == day_of(listed)
    return page.origins.get("published") != "URL" or day_of(page.published) != day_of(listed)


def _is_outvoted(page: Page, listed: date) -> bool:
    """Its list and its address agree, and its own date is far from both."""
    if not (page.published and (spelled := day_range_in(page.url))):
        return False
    first, last = spelled
    return (
        first <= listed <= last and not first - _DAYS_ASTRAY <= day_of(page.published) <= last + _DAYS_ASTRAY
    )
