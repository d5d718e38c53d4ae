"""What came of asking for an entry, and of offering its stories. Each value is made once."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from newsspider.text.reasons import Reason

if TYPE_CHECKING:
    from newsspider.frontier.entries import Entry
    from newsspider.frontier.gaps import Overrun
    from newsspider.frontier.routes import Route
    from newsspider.parsing.assembly import JoinedStory
    from newsspider.parsing.capture import Place
    from newsspider.parsing.parser import Parsed

# Blocks and rate limits come and go, so they are no word on whether the page exists.
PASSING_STATUSES = (401, 403, 405, 406, 407, 408, 412, 418, 425, 429)


class Fate(StrEnum):
    """What can become of a page or a picture. Libraries store the values."""

    SAVED = "saved"  # a new story
    KNOWN = "known"  # a story that was already stored
    UPDATED = "updated"
    REJECTED = "rejected"  # read, but no story, or not one that was asked for
    PASSED = "passed"  # led elsewhere: a redirect, a feed, a story's further page, an unchanged list
    SKIPPED = "skipped"  # left alone on purpose
    DEAD = "dead"  # not there, by the site's word
    FAILED = "failed"  # not had this time
    PICTURE = "picture"
    PICTURE_FAILED = "picture failed"
    BOARD = "board"  # a snapshot's row
    RULE = "rule"  # a selector found nothing


# The best comes first.
STORED = (Fate.SAVED, Fate.UPDATED, Fate.KNOWN)
UNREACHED = (Fate.FAILED, Fate.DEAD, Fate.SKIPPED)


class Cause(NamedTuple):
    fate: Fate
    reason: str = ""  # a `Reason`
    detail: str | None = None


def cause_of_status(status: int) -> Cause:
    is_passing = status >= 500 or status in PASSING_STATUSES
    return Cause(Fate.FAILED if is_passing else Fate.DEAD, Reason.HTTP.of(status))


@dataclass(frozen=True, kw_only=True)
class Answer:
    """As such, a response that went to a callback of the user's own."""

    at: float
    status: int | None = None
    archived: Place | None = None
    # The signature of a page that is not believed yet.
    doubted: int | None = None

    @property
    def leads(self) -> tuple[Entry, ...]:
        return ()


@dataclass(frozen=True, kw_only=True)
class NoPage(Answer):
    """An error, a notice, or the word that nothing has changed."""

    cause: Cause


@dataclass(frozen=True, kw_only=True)
class Moved(Answer):
    target: Entry
    is_permanent: bool
    reason: str = Reason.REDIRECT

    @property
    def leads(self) -> tuple[Entry, ...]:
        return (self.target,)


@dataclass(frozen=True, kw_only=True)
class Believed(Answer):
    """A page that is what it should be, and no notice."""

    result: Parsed
    # Why some of it was not had.
    lack: Cause | None = None
    has_new_text: bool = False


class Part(NamedTuple):
    """One of a story's other pages. A borrowed one was fetched for another, and is acknowledged there."""

    entry: Entry
    answer: Believed | NoPage
    is_borrowed: bool = False

    @property
    def result(self) -> Parsed | None:
        return self.answer.result if isinstance(self.answer, Believed) else None


@dataclass(frozen=True, kw_only=True)
class Reading(Answer):
    """A believed page, with its story's other pages and where they all lead."""

    page: Believed
    story: JoinedStory | None
    parts: tuple[Part, ...]
    route: Route
    # The keys of the links that a list did not have at its last look.
    news: tuple[int, ...] = ()
    # It shows none of the stories that it had then.
    overrun: Overrun | None = None
    # Its ETag and Last-Modified, where they speak for all of it.
    validators: tuple[str | None, str | None] = (None, None)
    # Whether its site has edited it, if it was compared with the stored story.
    is_edit: bool | None = None
    # Why its site is unhealthy, though the page gave what it could: a `Reason`.
    ailment: str = ""

    @classmethod
    def of(cls, page: Believed, doubted: int | None = None, **fields: Any) -> Reading:
        doubted = page.doubted or doubted
        return cls(
            at=page.at, status=page.status, archived=page.archived, doubted=doubted, page=page, **fields
        )

    @property
    def leads(self) -> tuple[Entry, ...]:
        return self.route.entries

    @property
    def lack(self) -> Cause | None:
        return worst(self.page.lack, *map(_lack_of, self.parts))


class Receipt(NamedTuple):
    """A filter's or a pipeline's word on one of a page's stories."""

    cause: Cause | None = None
    story_id: str | None = None  # under which it is stored, or will be
    lack: Cause | None = None  # a picture or an attachment
    may_be_wanted_later: bool = False


def worst(*lacks: Cause | None) -> Cause | None:
    """What failed is tried again sooner than what is dead, so it counts first."""
    found = [lack for lack in lacks if lack]
    failed = (lack for lack in found if lack.fate == Fate.FAILED)
    return next(failed, found[-1]._replace(fate=Fate.DEAD)) if found else None


def _lack_of(part: Part) -> Cause | None:
    cause = part.answer.cause if isinstance(part.answer, NoPage) else part.answer.lack
    return cause and Cause(cause.fate, Reason.STORY_PAGE_FAILED.of(cause.reason))
