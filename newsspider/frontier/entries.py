"""A URL in the frontier: how it was found, and what its earlier answers were. Libraries store these names."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple

from newsspider.frontier.budget import RECHECK
from newsspider.frontier.rates import Rate
from newsspider.page.model import Referral
from newsspider.page.paging.markers import has_cursor
from newsspider.parsing.capture import Place

# Fewer headlines than this are a menu's, and make no list.
FEWEST_HEADLINES = 3
DEEPEST_MENU = 2
# Some servers say "not modified" whatever happens, so a list is asked outright after so many of these.
MOST_UNCHANGED = 4
_SECTION = re.compile(r"(?:/|/(?:index|list|node|channel|default)[\w.-]*|/[a-z]{2,16})(?:\?.*)?$", re.I)


class Kind(StrEnum):
    SEED = "seed"
    PAGE = "page"
    MORE = "more"  # a list's further page
    FEED = "feed"  # or a sitemap


class State(StrEnum):
    QUEUED = "queued"
    LEASED = "leased"
    DONE = "done"
    DEEP = "deep"  # beyond `depth`, unless a shorter way to it turns up
    PARKED = "parked"  # its pattern was given up, unless that leads to a story after all
    SUSPECT = "suspect"  # in hand at several crashes, so it is tried last and alone
    ASIDE = "aside"  # crashed the process even alone
    PAUSED = "paused"  # its source is


class Lead(NamedTuple):
    """What the link to it said."""

    label: str = ""  # a headline
    day: str = ""
    promising: bool = False  # it looks like a story
    news: bool = False  # it turned up on a list that had been read before
    leaf: bool = False  # a story that a section or a feed lists, and no way into the rest of the site
    fed: bool = False  # a feed that the user named lists it, so it is followed to whichever site
    text: str = ""  # the whole of it from that feed, as a `FeedText` in JSON, until its page has answered

    @property
    def referral(self) -> Referral:
        """A day without a headline comes from a sitemap, where it is that of the last change."""
        return Referral(self.label, date.fromisoformat(self.day) if self.label and self.day else None)


class Doubt(NamedTuple):
    """The signs that it belongs to an endless space."""

    dry: int = 0  # pages without a story since the seed, or since the last story
    nested: int = 0  # sitemaps that led to this one
    doubtful: bool = False
    patient: bool = False  # ... but the list page before it had new headlines
    probe: bool = False  # it was parked, and is tried all the same


class Paging(NamedTuple):
    """Its place in a list of several pages."""

    previous: tuple[int, ...] = ()  # checksums of the links on the page before it
    behind: int = 0  # so many more pages are read again, news or not
    seen: int | None = None  # `History.seen` of the first page
    request: str = ""  # the `ListRequest` that it is, as JSON


class Guess(NamedTuple):
    guessed: bool = False  # no link leads to it, so it may well not be there
    dated: str = ""  # the day whose stories it lists
    floor: str = ""  # the day back to which a newspaper's issues are tried
    stands_in: bool = False  # a sitemap that is read only for what fell off a section's list


class History(NamedTuple):
    """What its latest answers said."""

    # Links like those to stories (up to a few), when it was last read as no story, and what it showed then.
    headlines: int | None = None
    signature: int = 0
    read_at: float | None = None
    news_at: float | None = None  # when it last had a link that was new
    seen: int | None = None  # the frontier's highest row number at the last look
    ending: str | None = None  # why the list goes no further than this page: a `Reason`
    rate: Rate | None = None
    marks: tuple[int, ...] = ()  # of the stories that it listed; see `gaps`
    doubted: int | None = None  # the signature of a page that was not believed
    is_unconfirmed: bool = False  # what is stored of it may be a notice
    was_bad: bool = False  # it had failed in another crawl, so its failing says nothing new of its site
    unchanged: int = 0  # answers of "not modified" in a row
    hides_changes: bool = False  # it had news under the same ETag and Last-Modified
    # Of a story that `watch` rechecks.
    stored_at: float | None = None
    rechecks: int = 0
    seemed_gone: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    kind: Kind = Kind.PAGE
    key: int = 0
    depth: int = 0
    hop: int = 1  # what it adds to its parent's depth
    priority: int = 0
    parent: int | None = None
    source: int | None = None  # under `watch`
    home: str = ""  # where its seed led, outside the scope; counts as a seed
    via: tuple[str, ...] = ()  # the redirects so far
    lead: Lead = Lead()
    doubt: Doubt = Doubt()
    paging: Paging = Paging()
    guess: Guess = Guess()
    request: dict[str, Any] | None = None  # whatever sets its request apart from a plain GET
    # The rest is known of an entry that comes out of the frontier.
    referer: str | None = None
    from_pager: bool = False  # found on a list's further page
    first_visit: bool = True
    failures: int = 0  # bad answers in a row
    was_cut_off: bool = False  # a run died with it in hand
    history: History = History()
    etag: str | None = None
    modified: str | None = None
    story_id: str | None = None
    archived: Place | None = None  # a story that need not be fetched again
    last_place: Place | None = None  # of its last capture, whatever it was

    def leading_to(self, url: str, kind: Kind = Kind.PAGE, hop: int = 0, **fields: Any) -> Entry:
        inherited: dict[str, Any] = {"parent": self.key, "source": self.source, "home": self.home}
        return Entry(url, kind, depth=self.depth + hop, hop=hop, **inherited | fields)

    @property
    def is_named(self) -> bool:
        """A seed, where it leads, or one of its further pages."""
        return self.kind in (Kind.SEED, Kind.MORE) and self.depth == 0

    @property
    def is_recheck(self) -> bool:
        return self.priority == RECHECK

    @property
    def is_conditional(self) -> bool:
        return self.history.unchanged < MOST_UNCHANGED and not self.history.hides_changes

    @property
    def was_list(self) -> bool:
        """Anything that was once read and is no story may list some."""
        return self.history.headlines is not None

    @property
    def is_list(self) -> bool:
        return self.kind != Kind.PAGE or bool(self.history.headlines)

    @property
    def should_be_a_list(self) -> bool:
        return self.kind == Kind.MORE or (self.history.headlines or 0) >= FEWEST_HEADLINES

    @property
    def should_be_a_story(self) -> bool:
        return self.kind == Kind.PAGE and bool(self.story_id) and not self.was_list

    @property
    def may_hold_stories(self) -> bool:
        if self.is_list or self.was_list or self.story_id or self.lead.promising or self.request:
            return True
        return self.depth <= DEEPEST_MENU and bool(_SECTION.search(self.url.partition("://")[2]))

    @property
    def is_guess(self) -> bool:
        """Until it has listed stories."""
        return self.guess.guessed and not self.history.headlines

    @property
    def has_cursor(self) -> bool:
        return has_cursor(self.url) or bool(json.loads(self.paging.request or "{}").get("next_cursor"))

    @property
    def is_unfiltered(self) -> bool:
        return bool(self.request and self.request.get("dont_filter"))
