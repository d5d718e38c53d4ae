"""Adding a channel and trying it, for the command and the reader. No error repeats an address."""

import re
import unicodedata
from datetime import timedelta
from time import time
from typing import Any
from zoneinfo import ZoneInfo

from newsspider.alerts import delivery
from newsspider.alerts.composer import defused
from newsspider.alerts.delivery import SERVICES
from newsspider.alerts.schedule import local_time
from newsspider.alerts.service import Failure
from newsspider.errors import BadInput, NewsError
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.messages import Message, Paragraph
from newsspider.library.analysis.topics import find_topic
from newsspider.library.database import Database, clock
from newsspider.text.translation import LANGUAGES, Translator

KINDS = tuple(SERVICES)

_LONGEST_NAME = 60
_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")


def add_channel(database: Database, name: str, kind: str, url: str, **options: str | None) -> bool:
    """Takes what `check_channel` does. True if the name is new; otherwise that channel is changed."""
    values = check_channel(name, kind, url, **options)
    with database.writing() as connection:
        if values["topic"]:
            topic = find_topic(connection, values["topic"])
            if topic.from_crawl:
                raise BadInput(
                    "{name} is known only from a crawl; store it as a topic first", name=topic.name
                )
            values["topic"] = topic.name
        return channels.save(connection, **values)


def check_channel(
    name: str,
    kind: str,
    url: str,
    *,
    secret: str | None = None,
    topic: str | None = None,
    daily: str | None = None,
    timezone: str | None = None,
    language: str | None = None,
) -> dict[str, Any]:
    """The values to store. What is empty counts as not given."""
    name, url, language = name.strip(), url.strip(), language or "zh"
    secret, topic, daily = ((value or "").strip() or None for value in (secret, topic, daily))
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or "://" in name:
        raise BadInput(
            "an alert needs a name of at most {count} characters, not an address", count=_LONGEST_NAME
        )
    if kind not in SERVICES:
        raise BadInput("the kind must be one of {kinds}", kinds=", ".join(KINDS))
    if not (url + (secret or "")).isprintable():
        raise BadInput("the address or the secret holds a line break or another invisible character")
    SERVICES[kind].check(url)
    if secret and not SERVICES[kind].takes_secret:
        raise BadInput("the kind {kind} takes no secret; its key is part of the address", kind=kind)
    if language not in LANGUAGES:
        raise BadInput("the language must be one of {languages}", languages=", ".join(LANGUAGES))
    if timezone and not daily:
        raise BadInput("a time zone goes with a daily digest")
    values = {"name": name, "kind": kind, "url": url, "secret": secret, "topic": topic, "language": language}
    return values | (_daily(daily, timezone) if daily else dict.fromkeys(("daily", "timezone", "digest_day")))


def send_test(database: Database, name: str) -> None:
    """Sends at once, and is not tried again."""
    with database.writing() as connection:
        channel, now = channels.find(connection, name), clock(connection)
        if not channel.url:
            raise NewsError("{name} did not get the message: {cause}", name=name, cause=messages.locked())
        if not delivery.has_room(channel, channels.all_channels(connection), now):
            raise NewsError(
                "{name} has had as many messages as it takes for now; try again in a minute", name=name
            )
        words = Translator(channel.language)
        text = defused(words.t("The alert {name} works.", name=name))
        message = Message(
            "test", f"newsspider · {words.t('Test message')}", [Paragraph(text=text, stories=[])], now
        )
        delivery.note_attempt(connection, channel)
        number = messages.add(connection, channel.number, message, waiting=False)
    try:
        SERVICES[channel.kind](channel).send(message)
    except Failure as failure:
        with database.writing() as connection:
            messages.note_failure(connection, number, now, failure)
        raise NewsError("{name} did not get the message: {cause}", name=name, cause=failure) from None
    with database.writing() as connection:
        messages.note_sent(connection, channel.number, number, clock(connection))
        channels.update(connection, channel, wait_until=0, aside_until=0)  # What waits can go now.


def _daily(daily: str, timezone: str | None) -> dict[str, str | None]:
    if not (found := _TIME_OF_DAY.fullmatch(unicodedata.normalize("NFKC", daily))):
        raise BadInput("{time} is not a time of day like 08:00", time=daily[:20])
    if timezone and not _is_zone(timezone):
        raise BadInput("{zone} is not a time zone like Asia/Shanghai", zone=timezone[:40])
    timezone = timezone or _zone_here()
    # So today's is sent, even if its hour has passed.
    yesterday = local_time(time(), timezone).date() - timedelta(days=1)
    return {"daily": f"{found[1]:0>2}:{found[2]}", "timezone": timezone, "digest_day": yesterday.isoformat()}


def _zone_here() -> str | None:
    """By name, so that the hour means the same on whichever machine sends."""
    from babel.localtime import get_localzone

    try:
        name = str(get_localzone())
    except (LookupError, ValueError, OSError):
        return None
    now = time()
    is_right = _is_zone(name) and local_time(now, name).utcoffset() == local_time(now, None).utcoffset()
    return name if is_right else None


def _is_zone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return False
    return True
