"""Adding a channel and trying it, for the command and the reader. No error repeats an address."""

import re
from collections.abc import Sequence
from datetime import timedelta
from time import time
from typing import Any

from sqlalchemy import Connection

from newsspider.alerts import delivery
from newsspider.alerts.delivery import SERVICES
from newsspider.alerts.paragraphs import defused
from newsspider.alerts.schedule import local_time
from newsspider.alerts.service import Failure
from newsspider.errors import BadInput, NewsError
from newsspider.library import time_zone
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.messages import Message, Paragraph
from newsspider.library.analysis.topics import find_topic
from newsspider.library.database import Database, clock
from newsspider.text.durations import parse_duration, tidy
from newsspider.text.times import time_of_day, time_of_week
from newsspider.text.translation import LANGUAGES, Translator

KINDS = tuple(SERVICES)
SITES, WITHIN = 3, "1h"

_LONGEST_NAME = 60


def add_channel(
    database: Database, name: str, kind: str | None, url: str, *, was: str | None = None, **options: Any
) -> bool:
    """Takes what `check_channel` does. True if it is new.

    Otherwise the one that is or `was` so called is changed, and keeps its address unless one is given.
    """
    with database.writing() as connection:
        known = {channel.name: channel for channel in channels.all_channels(connection)}
        if not url.strip() and (old := known.get(was or name.strip())):
            url, kind, options["secret"] = old.url, kind or old.kind, options.get("secret") or old.secret
        values = check_channel(name, kind, url, **options)
        values["topics"] = stored_topics(connection, values["topics"])
        today = local_time(time(), values["timezone"] or time_zone.zone_of(connection).key).date()
        # So today's digest is sent, even if its hour has passed.
        values["digest_day"] = values["weekly_day"] = str(today - timedelta(days=1))
        return channels.save(connection, was=was, **values)


def change_channel(database: Database, name: str, kind: str | None, **options: Any) -> None:
    """What is None stays as it is, and what is empty is cleared."""
    with database.reading() as connection:
        old = next((one for one in channels.all_channels(connection) if one.name == name.strip()), None)
        zone = time_zone.zone_of(connection).key
    if old is None:
        raise BadInput("an alert needs an address")
    given = {option: value for option, value in options.items() if value is not None}
    kept = {option: getattr(old, option) for option in ("tell", "quiet", "daily", "weekly", "language")}
    choices: dict[str, Any] = kept | {"topic": old.topics} | given
    # These two groups are refused without what they go with.
    if "spread" in tidy(str(choices["tell"])):
        choices = {"sites": old.sites, "within": f"{old.within:.0f}s"} | choices
    if old.timezone != zone and (choices["quiet"] or choices["daily"] or choices["weekly"]):
        choices = {"timezone": old.timezone} | choices
    add_channel(database, name, kind, "", **choices)


def stored_topics(connection: Connection, names: Sequence[str]) -> list[str]:
    topics = [find_topic(connection, name) for name in names]
    if crawled := [topic.name for topic in topics if topic.from_crawl]:
        raise BadInput("{name} is known only from a crawl; store it as a topic first", name=crawled[0])
    return list(dict.fromkeys(topic.name for topic in topics))


def check_channel(
    name: str, kind: str | None, url: str, *, secret: str | None = None, **choices: Any
) -> dict[str, Any]:
    """The values to store. What is empty counts as not given, and the kind can be told from the address."""
    name, url, secret = name.strip(), url.strip(), (secret or "").strip() or None
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or "://" in name:
        raise BadInput(
            "an alert needs a name of at most {count} characters, not an address", count=_LONGEST_NAME
        )
    if not url:
        raise BadInput("an alert needs an address")
    robot = channels.robot_at(url)
    kind = kind or robot or ("webhook" if url.lower().startswith("http") else "apprise")
    if kind not in SERVICES:
        raise BadInput("the kind must be one of {kinds}", kinds=", ".join(KINDS))
    if robot not in (None, kind):
        raise BadInput("for this robot choose the kind {kind}, with its https address", kind=robot)
    if not (url + (secret or "")).isprintable():
        raise BadInput("the address or the secret holds a line break or another invisible character")
    SERVICES[kind].check(url)
    if secret and not SERVICES[kind].takes_secret:
        raise BadInput("the kind {kind} takes no secret; its key is part of the address", kind=kind)
    return {"name": name, "kind": kind, "url": url, "secret": secret} | check_choices(**choices)


def check_choices(
    *,
    topic: str | Sequence[str] | None = None,
    tell: str | Sequence[str] | None = None,
    sites: str | int | None = None,
    within: str | None = None,
    quiet: str | None = None,
    daily: str | None = None,
    weekly: str | None = None,
    timezone: str | None = None,
    language: str | None = None,
) -> dict[str, Any]:
    """What is told, and when."""
    topics = [name for name in ([topic] if isinstance(topic, str) else topic or ()) if name.strip()]
    typed = tidy(tell if isinstance(tell, str) else ",".join(tell or ()))
    told = re.findall(r"[^\s,;、]+", typed) if tell is not None else [] if daily or weekly else ["stories"]
    if not (set(told) <= set(channels.TELLS) and (told or daily or weekly)):
        raise BadInput("choose what to tell, of {kinds}", kinds=", ".join(channels.TELLS))
    if (sites or within) and "spread" not in told:
        raise BadInput("a number of sites and a time go with telling of spread")
    if not re.fullmatch("[2-9]|[1-9][0-9]{1,2}", count := tidy(str(sites or SITES))):
        raise BadInput("a spread takes 2 to 999 sites")
    if not timedelta(seconds=1) <= (span := parse_duration(within or WITHIN)) <= timedelta(days=7):
        raise BadInput("the time for a spread must be from a second to a week")
    if (language := language or "zh") not in LANGUAGES:
        raise BadInput("the language must be one of {languages}", languages=", ".join(LANGUAGES))
    values = {
        "topics": topics,
        "tell": [kind for kind in channels.TELLS if kind in told],
        "language": language,
    }
    return (
        values
        | {"sites": int(count), "within": span.total_seconds()}
        | _hours(quiet, daily, weekly, timezone)
    )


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


def _hours(
    quiet: str | None, daily: str | None, weekly: str | None, timezone: str | None
) -> dict[str, str | None]:
    if timezone and not (daily or weekly or quiet):
        raise BadInput("a time zone goes with a digest or quiet hours")
    if quiet:
        ends = re.split(r"[-–—~至到]+", tidy(quiet).replace("24:00", "00:00"))
        if len(ends) != 2 or not all(ends) or len(set(ends := list(map(time_of_day, ends)))) != 2:
            raise BadInput("quiet hours need two different times, like 22:00-07:00")
        quiet = "-".join(ends)
    return {
        "quiet": quiet or None,
        "daily": time_of_day(daily) if daily else None,
        "weekly": time_of_week(weekly) if weekly else None,
        "timezone": time_zone.named(timezone).key if timezone else None,
    }
