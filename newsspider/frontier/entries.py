"""A URL on its way through the frontier, and what came of it. Libraries store the enums' values."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict

from newsspider.frontier.outcomes import Outcome
from newsspider.frontier.rates import Rate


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


class Trail(TypedDict, total=False):
    """What the way to a URL says about it."""

    dry: int  # pages without a story since the seed, or since the last story
    doubtful: bool  # it may belong to an endless space
    patient: bool  # ... but the list page before it had new headlines
    promising: bool  # it looks like a story
    probe: bool  # it was parked, and is tried all the same
    nested: int  # sitemaps that led to this one
    home: str  # where a seed led, outside the scope; counts as a seed
    via: list[str]  # the redirects so far
    previous: list[int]  # checksums of the links on the list page before it
    behind: int  # so many more of its list's pages are read again, news or not
    label: str  # the headline that its link or its feed gave it
    day: str  # and the day
    news: bool  # it turned up on a list that had been read before
    leaf: bool  # a story that a section or a feed lists, and no way into the rest of the site
    request: str  # the `ListRequest` that it is, as JSON
    guessed: bool  # no link leads to it, so it may well not be there
    dated: str  # the day whose stories it lists
    floor: str  # the day back to which a newspaper's issues are tried
    seen: int  # in a list with cursors: `History.seen` of its first page
    was_bad: bool  # it had failed in another crawl already, so its failing says nothing new of its site
    recheck: bool  # what is stored of it may be a notice


class History(TypedDict, total=False):
    """What the latest answers at a URL say about it."""

    headlines: int  # links like those to stories (up to a few), when it was last read as no story
    signature: int  # of what it showed then
    read_at: float
    news_at: float  # when it last had a link that was new
    seen: int  # the frontier's highest row number then
    ending: str  # why the list goes no further than this page: a `Reason`
    rate: Rate
    doubted: int  # the signature of a page that was not believed


class Place(NamedTuple):
    """Where a record starts in the archive."""

    path: str
    offset: int


@dataclass(slots=True)
class Entry:
    url: str
    kind: Kind = Kind.PAGE
    depth: int = 0
    hop: int = 1  # what it adds to its parent's depth
    priority: int = 0
    parent: int | None = None
    trail: Trail = field(default_factory=Trail)
    key: int = 0
    # Whatever sets its request apart from a plain GET, as JSON.
    request: dict[str, Any] | None = None
    # Under `watch`, the source that led to it.
    source: int | None = None
    # The frontier fills these in when it leases the URL.
    referer: str | None = None
    from_pager: bool = False  # found on a list's further page
    first_visit: bool = True
    failures: int = 0  # bad answers in a row
    history: History = field(default_factory=History)
    etag: str | None = None
    modified: str | None = None
    story_id: str | None = None
    archived: Place | None = None  # a story that need not be fetched again
    last_place: Place | None = None  # of its last capture, whatever it was

    @property
    def was_list(self) -> bool:
        """Anything that was once read and is no story may list some."""
        return "headlines" in self.history

    @property
    def is_guess(self) -> bool:
        """Until it has listed stories."""
        return self.trail.get("guessed", False) and not self.history.get("headlines")

    @property
    def may_be_a_notice(self) -> bool:
        """What is stored of it, if anything."""
        return "recheck" in self.trail

    @property
    def is_unfiltered(self) -> bool:
        return bool(self.request and self.request.get("dont_filter"))


@dataclass(slots=True)
class ListView:
    """What a page that is no story showed."""

    headlines: int = 0
    signature: int = 0
    # The keys of its links that the list page before it did not have.
    own_links: list[int] = field(default_factory=list)
    # A later look follows the next page only if one of those links is new.
    next_page: Entry | None = None
    ending: str = ""
    # It lists stories that the crawl passes over for their dates.
    shows_stories: bool = False


@dataclass(slots=True, eq=False, weakref_slot=True)
class Visit:
    """One attempt at an entry. In a run, only `Visits` changes it."""

    entry: Entry
    fetched_at: float = 0.0
    status: int | None = None
    # None leaves the entry in the frontier.
    outcome: Outcome | None = None
    reason: str = ""  # a `Reason`
    detail: str | None = None
    was_asked: bool = True  # False where the host was being left alone
    verdict: dict[str, Any] | None = None
    is_story: bool = False  # wanted or not
    has_items: bool = False  # a list whose rows are stories themselves
    story_id: str | None = None
    fruitful: bool = False  # it gave a story, or showed that there are some
    # It was read, but something of it was not had: whether that failed or is dead, and why.
    lacks: tuple[Outcome, str] | None = None
    # Why its site is unhealthy, though the page gave what it could: a `Reason`.
    ailment: str = ""
    revisit: bool = False  # it may say something else next time
    view: ListView | None = None
    redirect: Entry | None = None
    doubted: int | None = None
    etag: str | None = None
    modified: str | None = None
    archived: Place | None = None
    # A story's other pages, fetched along with this one.
    parts: list[Visit] = field(default_factory=list)

    @property
    def wanted(self) -> bool:
        return self.outcome in (Outcome.SAVED, Outcome.KNOWN, Outcome.UPDATED)
