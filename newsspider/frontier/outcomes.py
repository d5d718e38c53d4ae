"""The decision on a page: from its entry, its answer and its stories' receipts to all that is written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from newsspider.frontier.answers import (
    STORED,
    UNREACHED,
    Answer,
    Believed,
    Cause,
    Fate,
    Moved,
    NoPage,
    Part,
    Reading,
    Receipt,
    cause_of_status,
    worst,
)
from newsspider.frontier.budget import RECHECK, is_unread_section
from newsspider.frontier.entries import Entry, History, Kind
from newsspider.frontier.gaps import Overrun, marks_of
from newsspider.frontier.routes import Route
from newsspider.frontier.schedule import RECHECKS_IN_LEAST, Due, Look, Schedule, next_due
from newsspider.page.links.model import Link
from newsspider.parsing.capture import Place
from newsspider.parsing.parser import Parsed
from newsspider.text.reasons import Reason, words_of
from newsspider.urls import site_of

ANSWERS_TO_BELIEVE_GONE = 3
# A story whose picture or attachment is not there is tried so many more times, and then only rechecked.
TRIES_FOR_DEAD_FILES = 2
# The host was being left alone, so these say nothing about the page.
_NOT_ASKED = (Reason.HOST_BLOCKS, Reason.HOST_SILENT, Reason.LONG_WAIT)
_GONE = (Reason.HTTP.of(404), Reason.HTTP.of(410))
_MAY_BE_GONE = (Reason.SOFT_404, Reason.REDIRECTS_HOME)
SIGNS_OF_A_TAKE_DOWN = (*_GONE, *_MAY_BE_GONE)
_NOT_THERE = (*SIGNS_OF_A_TAKE_DOWN, Reason.NO_LINKS)


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    # The entry as it was leased, and as it goes back.
    entry: Entry
    after: Entry
    due: Due
    fate: Fate
    reason: str
    detail: str | None
    lack: Cause | None
    # What `explain` tells.
    fetched_at: float
    status: int | None
    verdict: dict[str, Any] | None
    archived: Place | None
    is_story: bool  # wanted or not
    story_id: str | None
    is_gone: bool | None  # None if the answer does not say
    # What its site's health and its URL's patterns learn.
    was_asked: bool
    fruitful: bool  # it gave a story, or showed that there are some
    shows_stories: bool  # also outside the crawl's dates, or on another site
    is_section: bool  # `watch` read it for the first time, and it lists stories that no other page did
    headlines: int | None  # of a page that is no story
    ailment: str
    rows: tuple[Link, ...]
    overrun: Overrun | None
    # What else is queued.
    redirect: Entry | None
    again: Entry | None  # a list's next page or a seed's target, for which no clock is set
    news: tuple[int, ...]  # the keys of links that must not wait among the back catalogue
    parts: tuple[Outcome, ...]

    @property
    def wanted(self) -> bool:
        return self.fate in STORED


def decide(
    entry: Entry, answer: Answer, receipts: Sequence[Receipt], schedule: Schedule, now: float
) -> Outcome:
    case = _Case(entry, answer, receipts)
    look, result, route, news = case.look(), case.result, case.route, case.count_news()
    after = case.entry_after(look, schedule, now)
    if entry.lead.text and not isinstance(answer, NoPage):
        after = replace(after, lead=after.lead._replace(text=""))
    story_ids = [receipt.story_id for receipt in receipts if receipt.story_id and not result.items]
    story_id = story_ids[-1] if story_ids else None
    return Outcome(
        entry=entry,
        after=after,
        due=next_due(after, look, schedule, now),
        fate=case.cause.fate,
        reason=case.cause.reason,
        detail=case.cause.detail,
        lack=case.lack,
        fetched_at=answer.at,
        status=answer.status,
        verdict=_verdict(result) if case.page else None,
        archived=answer.archived,
        is_story=result.is_only_story,
        story_id=story_id,
        is_gone=case.is_gone(),
        was_asked=look != Look.NOT_ASKED,
        fruitful=case.is_fruitful(),
        shows_stories=case.shows_stories(),
        is_section=is_unread_section(entry.priority) and route.lists_new_stories,
        headlines=route.headlines,
        ailment=answer.ailment if isinstance(answer, Reading) else "",
        rows=route.rows,
        overrun=answer.overrun if isinstance(answer, Reading) else None,
        redirect=case.redirect,
        again=case.to_follow_again(has_news=news > 0),
        news=answer.news if isinstance(answer, Reading) and route.finds_news else (),
        parts=tuple(_of_part(part, story_id, schedule, now) for part in case.parts if not part.is_borrowed),
    )


def _of_part(part: Part, story_id: str | None, schedule: Schedule, now: float) -> Outcome:
    cause = Cause(Fate.PASSED, Reason.STORY_PAGE) if isinstance(part.answer, Believed) else None
    return decide(part.entry, part.answer, [Receipt(cause, story_id)], schedule, now)


class _Case:
    """Any kind of answer, seen alike."""

    def __init__(self, entry: Entry, answer: Answer, receipts: Sequence[Receipt]) -> None:
        self.entry, self.answer, self.receipts = entry, answer, receipts
        reading = answer if isinstance(answer, Reading) else None
        self.page = reading.page if reading else answer if isinstance(answer, Believed) else None
        self.result = self.page.result if self.page else Parsed()
        self.route, self.parts = (reading.route, reading.parts) if reading else (Route(), ())
        forward = self.route.forward if entry.kind == Kind.SEED else None
        self.redirect = answer.target if isinstance(answer, Moved) else forward
        self.causes = [receipt.cause for receipt in receipts if receipt.cause]
        errors = [cause for cause in self.causes if cause.fate in UNREACHED]
        stored = [cause for fate in STORED for cause in self.causes if cause.fate == fate]
        # Of a page with several stories, the best counts.
        self.cause = next(iter(stored or errors or self.causes[::-1]), None) or self._own_cause()
        self.lack = worst(
            answer.lack if isinstance(answer, (Reading, Believed)) else None,
            *(receipt.lack for receipt in receipts),
            *(errors if self.page or stored else ()),
            self.cause if self.cause.reason == Reason.EMPTY and self.result.is_only_story else None,
        )

    def _own_cause(self) -> Cause:
        answer, result = self.answer, self.result
        if isinstance(answer, NoPage):
            if self.entry.is_guess and answer.cause.reason in _NOT_THERE:
                return Cause(Fate.DEAD, Reason.NO_SUCH_PAGE, words_of(answer.cause.reason))
            return answer.cause
        if isinstance(answer, Moved):
            return Cause(Fate.PASSED, answer.reason, answer.target.url)
        if self.page is None:
            is_error = answer.status and answer.status >= 400
            return (
                cause_of_status(answer.status or 0) if is_error else Cause(Fate.PASSED, Reason.OWN_CALLBACK)
            )
        if result.page:
            return Cause(Fate.REJECTED, Reason.DROPPED_BY_MIDDLEWARE)
        if result.listing:
            return Cause(Fate.PASSED, Reason.LISTING, result.listing.problem)
        return Cause(Fate.SKIPPED, Reason.NOT_A_PAGE)

    def look(self) -> Look:
        fate, reason, _ = self.cause
        if reason in _NOT_ASKED:
            return Look.NOT_ASKED
        if fate == Fate.FAILED or (reason == Reason.FORBIDDEN and self.entry.is_list):
            return Look.FAILED
        if fate in UNREACHED or self._may_lead_to_a_notice() or self._is_barren_leaf():
            return Look.DEAD
        if self.lack:
            return Look.FAILED if self.lack.fate == Fate.FAILED else Look.DEAD
        if self.answer.doubted:
            return Look.DEAD
        return Look.OPEN if self.entry.kind == Kind.SEED or self._may_change() else Look.SETTLED

    def _may_change(self) -> bool:
        if isinstance(self.answer, Moved):
            return not self.answer.is_permanent or self.entry.was_list
        return (
            self.route.headlines is not None
            or self.cause.reason in (Reason.NOT_MODIFIED, Reason.OWN_CALLBACK)
            or any(receipt.may_be_wanted_later for receipt in self.receipts)
        )

    def _may_lead_to_a_notice(self) -> bool:
        """The frontier settles such a redirect once its target turns out to be a story or a list."""
        entry = self.entry
        if not self.redirect or entry.kind == Kind.SEED:
            return False
        is_looked_at_anyway = entry.was_list or (self._may_change() and not entry.lead.promising)
        return entry.kind == Kind.MORE or (entry.may_hold_stories and not is_looked_at_anyway)

    def _is_barren_leaf(self) -> bool:
        """Its links are not followed, so it has nothing to offer but a story."""
        return self.entry.lead.leaf and self.route.headlines is not None and self.cause.fate not in STORED

    def entry_after(self, look: Look, schedule: Schedule, now: float) -> Entry:
        entry = self.entry
        if entry.is_recheck:
            return entry if look == Look.NOT_ASKED else self._after_recheck()
        if schedule.rechecks and self._has_its_story(look):
            history = History(
                stored_at=entry.history.stored_at or (self.answer.at if entry.archived else now),
                is_unconfirmed=self.result.is_feed_text,
            )
            return replace(self._with_validators(), priority=RECHECK, failures=0, history=history)
        changes: dict[str, Any] = dict(zip(("etag", "modified"), self._validators(), strict=True))
        if self.route.priority is not None:
            changes["priority"] = self.route.priority
        if look in (Look.DEAD, Look.FAILED):
            changes |= {"failures": entry.failures + 1, "history": self._history_after_setback()}
        elif look != Look.NOT_ASKED:
            history = self._history_after_look(schedule, now) if look == Look.OPEN else History()
            paging = entry.paging._replace(previous=(), behind=0)
            changes |= {"failures": 0, "history": history, "paging": paging}
        return replace(entry, **changes)

    def _has_its_story(self, look: Look) -> bool:
        lacks_only_files = self.lack and not (
            isinstance(self.answer, Reading) and (self.answer.doubted or self.answer.lack)
        )
        is_tried = look == Look.DEAD and lacks_only_files and self.entry.failures >= TRIES_FOR_DEAD_FILES
        return (
            self.cause.fate in STORED and self.result.is_only_story and bool(look == Look.SETTLED or is_tried)
        )

    def _after_recheck(self) -> Entry:
        """It has no failures: whatever the answer, the story is not missing, and no retry is made."""
        before, is_stored = self.entry.history, self.cause.fate in STORED
        history = before._replace(
            rechecks=before.rechecks + 1,
            seemed_gone=self.cause.reason in _MAY_BE_GONE and not self.is_gone(),
            is_unconfirmed=before.is_unconfirmed and not is_stored,
        )
        keeps_validators = not (is_stored or self.cause.reason in SIGNS_OF_A_TAKE_DOWN)
        return replace(self.entry if keeps_validators else self._with_validators(), history=history)

    def _with_validators(self) -> Entry:
        answer = self.answer
        etag, modified = answer.validators if isinstance(answer, Reading) and not self.lack else (None, None)
        return replace(self.entry, etag=etag, modified=modified)

    def _hides_changes(self) -> bool:
        """A list that has news, though its ETag and Last-Modified are as they were."""
        before, answer = (self.entry.etag, self.entry.modified), self.answer
        is_as_before = isinstance(answer, Reading) and any(before) and answer.validators == before
        return self.entry.history.hides_changes or (is_as_before and self.count_news() > 0)

    def _validators(self) -> tuple[str | None, str | None]:
        if self.cause.reason == Reason.NOT_MODIFIED:
            return self.entry.etag, self.entry.modified
        is_whole_list = self.route.headlines and not self.lack
        return self.answer.validators if isinstance(self.answer, Reading) and is_whole_list else (None, None)

    def _history_after_setback(self) -> History:
        history, doubted = self.entry.history, self.answer.doubted
        if not doubted:
            return history
        is_cut = self.lack is not None and self.lack.reason == Reason.CUT_OFF
        is_unconfirmed = history.is_unconfirmed or (self.result.is_only_story and not is_cut)
        return history._replace(doubted=doubted, is_unconfirmed=is_unconfirmed)

    def _history_after_look(self, schedule: Schedule, now: float) -> History:
        before, route, news = self.entry.history, self.route, self.count_news()
        history = before._replace(
            read_at=now,
            news_at=now if news or before.news_at is None else before.news_at,
            rate=None if self.entry.kind == Kind.MORE else schedule.rate_after(before, news, now),
            doubted=None,
            is_unconfirmed=False,
            was_bad=False,
            unchanged=before.unchanged + 1 if self.cause.reason == Reason.NOT_MODIFIED else 0,
            hides_changes=self._hides_changes(),
        )
        if route.headlines is None:
            return history
        signature, marks = self.result.signs.signature, marks_of(route.rows * (self.entry.kind != Kind.MORE))
        return history._replace(
            headlines=route.headlines, signature=signature, ending=route.ending, marks=marks
        )

    def count_news(self) -> int:
        """Items have no rows. Once only stored ones turn up, the rest was had."""
        has_new_items = bool(self.result.items) and self.cause.fate != Fate.KNOWN
        return has_new_items + (len(self.answer.news) if isinstance(self.answer, Reading) else 0)

    def to_follow_again(self, has_news: bool) -> Entry | None:
        if self.redirect and self.entry.kind in (Kind.SEED, Kind.MORE):
            return self.redirect
        following = self.route.next_page
        if following and (has_news or following.paging.behind):
            return replace(following, priority=self.entry.priority) if self.route.finds_news else following
        return None

    def is_gone(self) -> bool | None:
        entry, reason, history = self.entry, self.cause.reason, self.entry.history
        is_believed = entry.failures + 1 >= ANSWERS_TO_BELIEVE_GONE
        if entry.is_recheck:
            if reason == Reason.NOT_MODIFIED:
                return False
            if history.is_unconfirmed:  # Its page may never have been there.
                return None
            is_believed = history.seemed_gone or history.rechecks + 1 >= len(RECHECKS_IN_LEAST)
        return bool(entry.story_id and (reason in _GONE or (reason in _MAY_BE_GONE and is_believed))) or None

    def is_fruitful(self) -> bool:
        if any(cause.reason == Reason.SAME_STORY for cause in self.causes):
            return False  # A story that links to itself under ever new URLs is an endless space.
        leads_to_wanted_days = any(reason == Reason.TOO_NEW for _, reason in self.route.skipped)
        return bool(self.page and self.page.has_new_text) or bool(self.result.items) or leads_to_wanted_days

    def shows_stories(self) -> bool:
        if self.redirect:
            return site_of(self.redirect.url) != site_of(self.entry.url)
        if self.cause.reason == Reason.LISTING and self.route.headlines:
            return True
        is_list = self.route.headlines is not None
        return is_list and any(why in (Reason.TOO_OLD, Reason.TOO_NEW) for _, why in self.route.skipped)


def _verdict(result: Parsed) -> dict[str, Any]:
    if page := result.page:
        return {name: getattr(page, name) for name in ("title", "is_news", "score", "reasons")}
    if listing := result.listing:
        return {"listing": listing.kind, "entries": len(listing.entries) + len(listing.children)}
    return {"listing": None}
