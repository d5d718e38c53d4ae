"""A URL on its way through the frontier, and what came of it. Libraries store the enums' values."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict

from newsspider.frontier.outcomes import Outcome

TOO_OLD = "before `since`"
TOO_NEW = "after `until`"
UNDATED = "no date (undated=yes keeps these)"
OFF_TOPIC = "off topic"
REDIRECT = "redirect"
STORY_PAGE = "another page of a story"
PAST_SINCE = "list is past `since`"
BY_RULE = "never fetched, by a rule"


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


class Place(NamedTuple):
    """Where a record starts in the archive."""

    path: str
    offset: int


@dataclass(slots=True)
class Lead:
    url: str
    kind: Kind = Kind.PAGE
    depth: int = 0
    hop: int = 1  # what it adds to its parent's depth
    priority: int = 0
    parent: int | None = None
    trail: Trail = field(default_factory=Trail)
    key: int = 0
    # The frontier fills these in when it leases the URL.
    referer: str | None = None
    from_pager: bool = False  # found on a list's further page
    first_visit: bool = True
    was_list: bool = False  # when it was last visited
    etag: str | None = None
    modified: str | None = None
    story_id: str | None = None
    archived: Place | None = None  # a story that need not be fetched again


@dataclass(slots=True, eq=False)
class Visit:
    """One attempt at a URL. It is written down once everything that it produced is stored."""

    lead: Lead
    fetched_at: float = 0.0
    status: int | None = None
    # None leaves the URL in the frontier.
    outcome: Outcome | None = None
    reason: str = ""  # from a small set, for counting
    detail: str | None = None
    verdict: dict[str, Any] | None = None
    is_story: bool = False  # wanted or not
    story_id: str | None = None
    fruitful: bool = False  # it gave a story, or showed that there are some
    revisit: bool = False
    etag: str | None = None
    modified: str | None = None
    archived: Place | None = None
    # A story's other pages, fetched along with this one.
    parts: list[Visit] = field(default_factory=list)
    # A list's next page, which a later round follows only if one of `own_links` is new.
    next_page: Lead | None = None
    own_links: list[int] = field(default_factory=list)
    # The callback, and each of its requests that the scheduler has yet to get.
    unread: int = 1
    # All of those together, and each of its items that is still in the pipelines.
    unsettled: int = 1

    def end(self, outcome: Outcome, reason: str = "", detail: str | None = None) -> None:
        self.outcome, self.reason, self.detail = outcome, reason, detail

    @property
    def wanted(self) -> bool:
        return self.outcome in (Outcome.SAVED, Outcome.KNOWN, Outcome.UPDATED)
