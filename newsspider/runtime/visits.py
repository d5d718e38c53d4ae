"""The one owner of each page's state, from its lease to its acknowledgement. Others tell it what they saw."""

import logging
from collections.abc import Callable
from time import time

from newsspider.frontier.entries import Entry, Kind, ListView, Place, Visit
from newsspider.frontier.health import State, state_for
from newsspider.frontier.outcomes import Outcome
from newsspider.library.stories.story_writer import MarkGone
from newsspider.parsing.capture import Capture
from newsspider.parsing.parser import Parsed
from newsspider.runtime.batching import BatchWriter
from newsspider.runtime.counts import Counts
from newsspider.runtime.failures import Cause, cause_of_status
from newsspider.runtime.host_queues import HostQueues
from newsspider.runtime.host_slots import HostSlots
from newsspider.runtime.stories import Pending
from newsspider.runtime.story_pages import StoryPages
from newsspider.text.reasons import SHELL_REASONS, Reason, code_of, words_of
from newsspider.urls import host_of

logger = logging.getLogger(__name__)

UNREACHED = (Outcome.DEAD, Outcome.FAILED, Outcome.SKIPPED)
STORED = (Outcome.SAVED, Outcome.UPDATED, Outcome.KNOWN)
# The host was being left alone, so these say nothing about the page.
_NOT_ASKED = (Reason.HOST_BLOCKS, Reason.HOST_SILENT, Reason.LONG_WAIT)
_LED_ON = (Reason.REDIRECT, Reason.NO_HTTPS)
_GONE = (Reason.HTTP.of(404), Reason.HTTP.of(410))
_MAY_BE_GONE = (Reason.SOFT_404, Reason.REDIRECTS_HOME)
_NOT_THERE = (*_GONE, *_MAY_BE_GONE, Reason.NO_LINKS)
ANSWERS_TO_BELIEVE_GONE = 3


class Visits:
    def __init__(
        self,
        batches: BatchWriter,
        queues: HostQueues,
        slots: HostSlots,
        story_pages: StoryPages,
        counts: Counts,
        on_room: Callable[[], None],
    ) -> None:
        """`on_room` is called when a host can take another page."""
        self._batches, self._queues, self._slots, self._story_pages = batches, queues, slots, story_pages
        self._counts, self._on_room = counts, on_room
        self._open: set[Visit] = set()
        self._abandoned: set[Visit] = set()
        self.failed_seeds: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._open)

    def next(self) -> Visit | None:
        """Of the leased pages, one whose host has room."""
        while visit := self._queues.next_visit():
            self._open.add(visit)
            fetched = self._story_pages.find(visit.entry.key)
            if not (fetched and fetched.is_part):
                self._story_pages.begin(visit, is_part=False)
                return visit
            self.answered(visit, fetched.visit.status)
            self.end(visit, Outcome.PASSED, Reason.STORY_PAGE)
            self.finish(visit)
        return None

    def unleased(self, entry: Entry) -> Visit:
        """For a page that does not come from the frontier."""
        self._open.add(visit := Visit(entry))
        return visit

    def begin_part(self, story: Visit, entry: Entry) -> Visit:
        story.parts.append(part := Visit(entry, fetched_at=time()))
        self._story_pages.begin(part, is_part=True)
        return part

    def answered(self, visit: Visit, status: int | None, archived: Place | None = None) -> None:
        visit.fetched_at, visit.status, visit.archived = time(), status, archived

    def unchanged(self, visit: Visit) -> None:
        self.end(visit, Outcome.PASSED, Reason.NOT_MODIFIED)
        visit.revisit, visit.etag, visit.modified = True, visit.entry.etag, visit.entry.modified

    def redirected(
        self, visit: Visit, target: Entry, is_permanent: bool, reason: str = Reason.REDIRECT
    ) -> None:
        self.end(visit, Outcome.PASSED, reason, target.url)
        visit.redirect, visit.revisit = target, not is_permanent or visit.entry.was_list

    def forwarded(self, visit: Visit, target: Entry) -> None:
        """By a page that was read all the same."""
        visit.redirect = target if visit.entry.kind == Kind.SEED else None

    def read(self, visit: Visit, capture: Capture, parsed: Parsed, is_fruitful: bool) -> None:
        """The page is what it should be, and no notice."""
        self._story_pages.end(visit, parsed)
        visit.fetched_at, visit.status = capture.fetched_at, capture.status
        visit.has_items = bool(parsed.items)
        visit.is_story, visit.fruitful = parsed.is_only_story, is_fruitful or visit.has_items
        if page := parsed.page:
            visit.verdict = {name: getattr(page, name) for name in ("title", "is_news", "score", "reasons")}
        elif listing := parsed.listing:
            visit.verdict = {"listing": listing.kind, "entries": len(listing.entries) + len(listing.children)}
            self.end(visit, Outcome.PASSED, Reason.LISTING, listing.problem)
        else:
            visit.verdict = {"listing": None}
            self.end(visit, Outcome.SKIPPED, Reason.NOT_A_PAGE)

    def archived(self, visit: Visit, place: Place | None) -> None:
        visit.archived = place

    def listed(self, visit: Visit, view: ListView, capture: Capture | None) -> None:
        """Anything but a story may list new ones next time. With `capture`, it is asked conditionally."""
        visit.view, visit.revisit = view, True
        if capture and view.headlines and not visit.lacks:
            visit.etag, visit.modified = capture.header("etag"), capture.header("last-modified")

    def revisit(self, visit: Visit) -> None:
        visit.revisit = True

    def bore_fruit(self, visit: Visit, is_fruitful: bool) -> None:
        visit.fruitful = is_fruitful

    def holds_story(self, visit: Visit, story_id: str) -> None:
        for one in () if visit.has_items else (visit, *visit.parts):
            one.story_id = story_id

    def lacks(self, visit: Visit, cause: Cause) -> None:
        """It is tried again, whatever else comes of it."""
        if not (visit.lacks and visit.lacks[0] == Outcome.FAILED):
            visit.lacks = Outcome.FAILED if cause.outcome == Outcome.FAILED else Outcome.DEAD, cause.reason

    def ails(self, visit: Visit, reason: str) -> None:
        visit.ailment = reason

    def doubt(self, visit: Visit, signature: int) -> None:
        visit.doubted = signature

    def end(self, visit: Visit, outcome: Outcome, reason: str = "", detail: str | None = None) -> None:
        """Of a page with several stories, each is counted, and the page keeps the best outcome."""
        if visit.outcome in STORED and outcome not in UNREACHED:
            if outcome not in STORED or STORED.index(outcome) >= STORED.index(visit.outcome):
                self._counts.add(visit.entry.url, outcome, reason)
                return
            self._counts.add(visit.entry.url, visit.outcome)
        visit.outcome, visit.reason, visit.detail = outcome, reason, detail

    def conclude(self, story: Pending, outcome: Outcome, reason: str = "", detail: str | None = None) -> None:
        story.outcome = outcome
        self.end(story.visit, outcome, reason, detail)

    def fail(self, visit: Visit, cause: Cause) -> None:
        entry = visit.entry
        if entry.is_guess and cause.reason in _NOT_THERE:
            cause = Cause(Outcome.DEAD, Reason.NO_SUCH_PAGE, words_of(cause.reason))
        if visit.outcome not in STORED:
            self.end(visit, *cause)
        if visit.verdict or visit.outcome in STORED:  # A story of it may still be on its way to being stored.
            self.lacks(visit, cause)
        visit.fetched_at, visit.was_asked = visit.fetched_at or time(), cause.reason not in _NOT_ASKED
        visit.etag = visit.modified = None
        is_believed = cause.reason in _MAY_BE_GONE and entry.failures + 1 >= ANSWERS_TO_BELIEVE_GONE
        if entry.story_id and (cause.reason in _GONE or is_believed):
            self._batches.write(MarkGone(entry.story_id, time()))
        is_first = not self._counts[f"{cause.outcome}/{words_of(cause.reason)}"]
        is_loud = cause.reason == Reason.BAD_CERTIFICATE and is_first and entry.kind != Kind.SEED
        logger.log(logging.WARNING if is_loud else logging.DEBUG, "%s: %s", entry.url, words_of(cause.reason))

    def abandon(self, visit: Visit) -> None:
        """The run is ending, so the page goes back to the frontier."""
        if visit in self._open:
            self._abandoned.add(visit)

    def links_queued(self, visit: Visit) -> None:
        """Its host may go on to the next page."""
        self._queues.was_read(visit)
        self._on_room()

    def end_part(self, part: Visit) -> None:
        self._story_pages.end(part, None)

    def finish(self, visit: Visit) -> None:
        """Its links are in the batch and its stories stored, so the page is acknowledged."""
        self._open.discard(visit)
        self._story_pages.end(visit, None)
        self._queues.close(visit)
        self._on_room()
        if visit in self._abandoned:
            self._abandoned.remove(visit)
            self._story_pages.forget(visit)
            self._batches.batch.give_back.append(visit.entry.key)
            return
        if visit.outcome is None:
            self._end_unclaimed(visit)
        assert visit.outcome is not None
        self._batches.batch.visits.append(visit)
        self._counts.add(visit.entry.url, visit.outcome, visit.reason)
        self._counts.note("pages", 1 + len(visit.parts))
        is_unreached = visit.outcome in UNREACHED
        if (not is_unreached and visit.reason not in _LED_ON) or code_of(visit.reason) in SHELL_REASONS:
            self._counts.note("pages_reached")
        if visit.entry.kind == Kind.SEED and is_unreached and visit.reason != Reason.NO_SUCH_PAGE:
            self.failed_seeds[visit.entry.url] = visit.reason
        if visit.status and not visit.entry.archived:
            is_blocked = is_unreached and state_for(visit.reason) in (State.BLOCKED, State.CAPTCHA)
            self._slots.note_page(host_of(visit.entry.url), is_blocked)

    def _end_unclaimed(self, visit: Visit) -> None:
        if visit.verdict:
            self.end(visit, Outcome.REJECTED, Reason.DROPPED_BY_MIDDLEWARE)
        elif visit.status and visit.status >= 400:
            self.end(visit, *cause_of_status(visit.status))
        else:
            self.end(visit, Outcome.PASSED, Reason.OWN_CALLBACK)
            visit.revisit = True
