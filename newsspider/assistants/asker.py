"""Asks about a library's pending stories, one at a time and within the day's cap. Safe to kill."""

import logging
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row

from newsspider.alerts.schedule import Timing
from newsspider.assistants.failures import Blame, Unanswered
from newsspider.config.model_service import ModelService, require
from newsspider.library.analysis import answers, questions
from newsspider.library.analysis.tagger import parse_stored
from newsspider.library.database import Database, clock
from newsspider.library.sources.sources import all_sources
from newsspider.library.stories.story_reader import load_stories
from newsspider.library.time_zone import now_of
from newsspider.text.reasons import Reason, words_of

logger = logging.getLogger(__name__)


class Asker:
    def __init__(self, database: Database, service: ModelService, timing: Timing) -> None:
        self._database, self._service, self._timing = database, service, timing
        self._is_new = True
        self._with_options, self._has_answered = True, False
        self._failures = self._pauses = 0

    def step(self) -> float:
        """Gives the seconds until the next, which are 0 while it is getting on."""
        with self._database.reading() as connection:
            if not answers.pending_counts(connection):
                return self._timing.tick
        require("openai")
        with self._database.turn("model") as is_ours:
            if not is_ours:
                return self._timing.tick
            if self._is_new:
                with self._database.writing() as connection:
                    questions.wake(connection)
                self._is_new = False
            return self._take_next()

    def _take_next(self) -> float:
        with self._database.reading() as connection:
            if not (pending := questions.next_pending(connection)):
                return self._timing.tick
            answer = answers.known(connection, pending.question, [pending.group_id]).get(pending.group_id)
            ledger, most = _todays(connection), self._allowance(connection, pending)
        if answer:
            with self._database.writing() as connection:
                questions.settle(connection, pending, answer)
            return 0
        if ledger.requests < most:
            return self._ask(pending)
        is_half = most < self._service.daily_requests
        if ledger.trouble != (reason := (Reason.MODEL_HALF_CAP if is_half else Reason.MODEL_CAP).of(most)):
            with self._database.writing() as connection:
                _note(connection, reason)
        return 5 * self._timing.tick

    def _allowance(self, connection: Connection, pending: Row[Any]) -> int:
        """A long past must not use up, each night, what the day's news will need."""
        expects_news = any(not source.paused for source in all_sources(connection))
        is_past = pending.news_since is None and not pending.overdue
        return -(-self._service.daily_requests // (2 if expects_news and is_past else 1))

    def _ask(self, pending: Row[Any]) -> float:
        from newsspider.assistants import chat

        with self._database.writing() as connection:  # It is counted first, since a kill may follow.
            if not (found := load_stories(connection, [pending.story])):
                return 0
            topic, ledger = parse_stored(connection, pending.query, pending.topic), _todays(connection)
            counted = replace(ledger, requests=ledger.requests + 1, asked_at=clock(connection))
            answers.keep_ledger(connection, counted)
        story = chat.quoted_story(found[0], topic)
        try:
            answer = chat.ask(self._service, pending.question, story, with_options=self._with_options)
        except Unanswered as failure:
            if not self._has_answered:  # Until then, a request that is refused is tried once more, plainer.
                self._with_options = not (self._with_options and failure.may_be_the_options)
                if not self._with_options:
                    return 0
            return self._fail(pending, failure)
        self._has_answered, self._failures, self._pauses = True, 0, 0
        with self._database.writing() as connection:
            questions.settle(connection, pending, answer)
            _note(connection, "")
        return 0

    def _fail(self, pending: Row[Any], failure: Unanswered) -> float:
        blame = failure.blame
        with self._database.writing() as connection:
            rest = max(self._timing.throttled, 1) * 2 ** min(pending.tries, 30)
            if blame.longest_rest:
                questions.postpone(connection, pending, min(rest, blame.longest_rest))
            if blame is Blame.STORY and pending.tries:  # That it fails again says nothing of the service.
                return 0
            _note(connection, failure.reason)
        self._failures += 1
        if self._failures < blame.failures_borne:
            return 0
        self._pauses += 1
        return self._timing.retry(self._pauses)


def _todays(connection: Connection) -> answers.Ledger:
    ledger, day = answers.ledger(connection), now_of(connection).date().isoformat()
    return ledger if ledger.day == day else replace(ledger, day=day, requests=0)


def _note(connection: Connection, trouble: str) -> None:
    ledger = answers.ledger(connection)
    if trouble and trouble != ledger.trouble:
        logger.info("Stories wait for the model: %s", words_of(trouble))
    since = (ledger.since or clock(connection)) if trouble else None
    answers.keep_ledger(connection, replace(ledger, trouble=trouble, since=since))
