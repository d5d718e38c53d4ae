"""Sends a channel's waiting messages: in order, within the service's pace, and again until it takes them."""

import logging
from collections.abc import Mapping

from sqlalchemy import Connection

from newsspider.alerts.apprise_service import ThroughApprise
from newsspider.alerts.robots import DingTalk, Feishu, Webhook, WeCom
from newsspider.alerts.schedule import LONGEST_WAIT, Timing, is_ahead, is_quiet
from newsspider.alerts.service import (
    Failure,
    Objection,
    PartlyRefused,
    Refused,
    Service,
    Throttled,
    TooLong,
    split,
)
from newsspider.errors import NewsError
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.channels import Channel, sender_lock
from newsspider.library.alerts.messages import ATTEMPTS_TO_BE_FAILING, Message, Paragraph
from newsspider.library.database import Database, clock
from newsspider.text.translation import Translator

logger = logging.getLogger(__name__)

_MINUTE = 62  # With time for a request to arrive.

SERVICES: dict[str, type[Service]] = {
    "webhook": Webhook,
    "wecom": WeCom,
    "dingtalk": DingTalk,
    "feishu": Feishu,
    "apprise": ThroughApprise,
}
# The ids of messages that a service took while the library could not note it.
_unnoted: set[str] = set()


def may_send(
    channel: Channel, every: list[Channel], waiting: Mapping[tuple[int, bool], int], now: float
) -> bool:
    in_line, aside = ((channel.number, set_aside) in waiting for set_aside in (False, True))
    is_due = in_line or (aside and not is_ahead(channel.aside_until, now))
    is_held = channel.holds or is_quiet(channel, now) or is_ahead(channel.wait_until, now)
    return bool(channel.url) and is_due and not is_held and has_room(channel, every, now)


def has_room(channel: Channel, every: list[Channel], now: float) -> bool:
    """A service counts the messages to an address, whichever of our channels they come from."""
    service = SERVICES[channel.kind]
    ages = [now - at for other in every if other.url == channel.url for at in _lately(other, now)]
    is_full = service.most_a_minute is not None and len(ages) >= service.most_a_minute
    return not is_full and min(ages, default=_MINUTE) >= service.least_gap_seconds


def note_attempt(connection: Connection, channel: Channel) -> None:
    """Before sending, so that it counts even if the process is killed."""
    if SERVICES[channel.kind].most_a_minute and (latest := channels.current(connection, channel)):
        now = clock(connection)
        channels.update(connection, latest, tried_at=[*_lately(latest, now), now])


def send_next(database: Database, channel: Channel, timing: Timing) -> bool:
    """One step. False when there is nothing to do now, or another process is doing it."""
    with sender_lock(database, channel.url) as is_ours:
        if not is_ours:
            return False
        with database.reading() as connection:
            every = channels.all_channels(connection)
            latest = next((c for c in every if (c.number, c.url) == (channel.number, channel.url)), None)
            if not (latest and may_send(latest, every, messages.waiting(connection), clock(connection))):
                return False
            found = (messages.first_waiting(connection, latest.number, set_aside=s) for s in (False, True))
            message = next(filter(None, found), None)
        if message:
            _try(database, latest, message, timing)
        return message is not None


def _try(database: Database, channel: Channel, message: Message, timing: Timing) -> None:
    try:
        parts = [] if message.id in _unnoted else _send_or_split(database, channel, message)
    except Failure as failure:
        with database.writing() as connection:
            _note_failure(connection, channel, message, failure, timing)
        return
    with database.writing() as connection:
        if parts:
            messages.replace(connection, channel.number, message, parts)
        else:
            messages.note_sent(connection, channel.number, message.number, clock(connection))
            logger.debug("Alert %s: sent message %s", channel.name, message.id)
    _unnoted.discard(message.id)


def _send_or_split(database: Database, channel: Channel, message: Message) -> list[Message]:
    """No parts if it was sent."""
    service = SERVICES[channel.kind](channel)
    if len(parts := split(message, service)) > 1:
        return parts
    with database.writing() as connection:
        note_attempt(connection, channel)
    try:
        service.send(message)
    except TooLong:
        if len(parts := split(message, service, halve=True)) > 1:
            return parts
        raise
    except Objection as objection:
        if objection.is_certain or message.attempts + 1 == ATTEMPTS_TO_BE_FAILING:
            if half := len(message.entries) // 2:
                return [_with(message, message.entries[:half]), _with(message, message.entries[half:])]
            if objection.is_certain and message.entries[0].get("stand_ins") != []:
                return [_stand_in(database, channel, message, objection)]
        raise
    _unnoted.add(message.id)
    return []


def _with(message: Message, entries: list[Paragraph]) -> Message:
    return Message(message.kind, message.heading, entries, message.created_at)


def _stand_in(database: Database, channel: Channel, message: Message, objection: Objection) -> Message:
    """Names what was refused: by its headline, else by its link, else by its id. The history has it too."""
    [entry], words = message.entries, Translator(channel.language)
    if (texts := entry.get("stand_ins")) is None:
        first, last = entry["text"].partition("\n")[0], entry["text"].rpartition("\n")[2]
        story_id = next((story["id"] for story in entry["stories"]), "")
        said = words.t(
            "The robot would not take this in full ({code}); see the reader.", code=objection.values["code"]
        )
        texts = [f"{name}\n{said}".strip() for name in dict.fromkeys((first, last, story_id))]
        named = {"title": first.removeprefix("• "), "code": objection.values["code"], "story": story_id}
        error = NewsError("the robot refused “{title}” ({code})", **named)
        logger.warning("Alert %s: %s", channel.name, error)
        with database.writing() as connection:
            number = messages.add(connection, channel.number, message, waiting=False)
            messages.note_failure(connection, number, clock(connection), error)
    instead = Paragraph(text=texts[0], stories=entry["stories"], stand_ins=texts[1:])
    return Message(message.kind, "newsspider", [instead], message.created_at)


def _note_failure(
    connection: Connection, channel: Channel, message: Message, failure: Failure, timing: Timing
) -> None:
    now, attempts = clock(connection), message.attempts + 1
    is_refused = isinstance(failure, Refused)
    reached = failure.reached if isinstance(failure, PartlyRefused) else message.reached
    was_aside = message.set_aside or bool(reached)
    set_aside = was_aside or (is_refused and attempts >= ATTEMPTS_TO_BE_FAILING)
    # Where all are refused, each new message waits longer than the last.
    others = messages.waiting(connection).get((channel.number, True), 0) if is_refused else 0
    throttled = (
        timing.throttled * SERVICES[channel.kind].throttled_for if isinstance(failure, Throttled) else 0
    )
    seconds = min(max(timing.retry(attempts + others), throttled, failure.retry_after), LONGEST_WAIT)
    # One that was set aside already must not hold up the others.
    wait = "aside_until" if was_aside and is_refused else "wait_until"
    channels.update(connection, channel, **{wait: now + seconds})
    messages.note_failure(connection, message.number, now, failure, set_aside=set_aside, reached=reached)
    level = logging.WARNING if attempts in (1, ATTEMPTS_TO_BE_FAILING) else logging.DEBUG
    logger.log(level, "Alert %s: %s; trying again in %.0f s", channel.name, failure, seconds)


def _lately(channel: Channel, now: float) -> list[float]:
    return [at for at in channel.tried_at if 0 <= now - at < _MINUTE]
