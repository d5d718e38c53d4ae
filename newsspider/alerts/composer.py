"""Makes the messages: of new stories, of a daily digest, and of changes in a site's health."""

import logging
import math
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection

from newsspider.alerts.schedule import Timing, day_due, local_time
from newsspider.errors import BadInput
from newsspider.library.alerts import channels, messages, outbox
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Message, Paragraph
from newsspider.library.analysis.topics import find_topic
from newsspider.library.database import Database, clock
from newsspider.library.sites.health import Health, all_health
from newsspider.library.stories.story_reader import load_story
from newsspider.parsing.story import Story
from newsspider.reports.digest import make_digest
from newsspider.reports.digest_formats import render_digest
from newsspider.text.display import shortened, wall_clock
from newsspider.text.terminal import printable
from newsspider.text.translation import Translator
from newsspider.urls import without_login
from newsspider.urls.aliases import Move

# Their full-width twins read the same and mean nothing: @all, <at user_id="all">, [text](url), [name]: url.
_MARKUP = re.compile(r"[@<>]|(?<=\])[(:]")
_FULL_WIDTH_OFFSET = 0xFEE0
_URL = re.compile(r"https?://[!-~]+")
_AFTER_HOST = re.compile(r"(\w+://[^/?#]*)?(.*)", re.DOTALL)
_PLAIN_IN_URLS = "%/:?#&=+,;~!$'*()"

_LONGEST_HEADLINE = 120
_LONGEST_FACTS = 80
_REPRINTING_SITES_NAMED = 3

logger = logging.getLogger(__name__)

_HOUR = 3600
_LEAST_HOURS, _MOST_HOURS = 24, 7 * 24


def defused(text: str) -> str:
    """One line."""
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + _FULL_WIDTH_OFFSET), printable(text))


def defused_url(url: str) -> str:
    """It still leads to the same page."""
    origin, rest = _AFTER_HOST.findall(without_login(printable(url)))[0]
    return origin + quote(rest, _PLAIN_IN_URLS)


def defused_line(line: str) -> str:
    """A line of our own, which may be an address."""
    indent, content = line[: len(line) - len(line.lstrip(" "))], line.strip()
    return indent + (defused_url(content) if _URL.fullmatch(content) else defused(content))


def tell_of_a_move(connection: Connection, move: Move) -> None:
    for channel in {c.url: c for c in reversed(channels.all_channels(connection)) if not c.daily}.values():
        words = Translator(channel.language)
        lines = (
            defused(words.t("• {site} has moved, and is now collected at", site=move.old)),
            defused_url(move.new),
        )
        heading, entry = (
            f"newsspider · {words.t('A site has moved')}",
            Paragraph(text="\n".join(lines), stories=[]),
        )
        messages.add(connection, channel.number, Message("move", heading, [entry], clock(connection)))


def batch_stories(database: Database, timing: Timing) -> None:
    with database.reading() as connection:
        if not _ripe(connection, timing):
            return
    with database.writing() as connection:
        now = clock(connection)
        for channel in _ripe(connection, timing):
            if news := outbox.take(connection, channel.number, now, timing.memory):
                messages.add(connection, channel.number, _stories_message(channel, news, now))
        outbox.forget(connection, before=now - timing.memory)


def _ripe(connection: Connection, timing: Timing) -> list[Channel]:
    """While a channel has messages in line, its stories gather, and so need fewer messages."""
    if not (waiting := outbox.waiting(connection)):
        return []
    now, in_line = clock(connection), messages.waiting(connection)
    ripe = {number for number, (_, since) in waiting.items() if not 0 <= now - since < timing.batch_seconds}
    return [
        c for c in channels.all_channels(connection) if c.number in ripe and (c.number, False) not in in_line
    ]


def _stories_message(channel: Channel, news: list[list[Story]], now: float) -> Message:
    words = Translator(channel.language)
    count = words.tn("{n} new story", "{n} new stories", len(news))
    heading = " · ".join(filter(None, ("newsspider", channel.topic, count)))
    entries = [_entry(story, reprints, words) for story, *reprints in news]
    return Message("stories", defused(heading), entries, now)


def _entry(story: Story, reprints: list[Story], words: Translator) -> Paragraph:
    facts = (
        wall_clock(story.published),
        story.source or story.site,
        *(topic["name"] for topic in story.topics),
    )
    lines = [
        f"• {defused(shortened(story.title, _LONGEST_HEADLINE))}",
        defused(shortened(" · ".join(filter(None, facts)), _LONGEST_FACTS)),
        defused_url(story.url),
    ]
    if reprints:
        sites = list(dict.fromkeys(reprint.site for reprint in reprints))
        named = ", ".join(sites[:_REPRINTING_SITES_NAMED] + ["…"] * (len(sites) > _REPRINTING_SITES_NAMED))
        lines.append(
            defused(words.tn("{n} reprint: {sites}", "{n} reprints: {sites}", len(reprints), sites=named))
        )
    return Paragraph(text="\n".join(lines), stories=[record_of(story, reprints)])


def record_of(story: Story, reprints: list[Story]) -> dict[str, Any]:
    brief = [{"id": r.id, "url": r.url, "site": r.site, "title": r.title} for r in reprints]
    return vars(story) | {"reprints": brief}


def queue_digests(database: Database) -> None:
    """Call it when analysis has caught up."""
    with database.reading() as connection:
        now, every = clock(connection), channels.all_channels(connection)
    for channel in every:
        if not (day := day_due(channel, now)):
            continue
        try:
            message = _digest_message(database, channel, now)
        except BadInput as error:  # Its topic was removed; `status` says so too.
            logger.warning("Alert %s: no digest: %s", channel.name, error)
            message = None
        with database.writing() as connection:
            # Another machine may have made it meanwhile.
            if (latest := channels.current(connection, channel)) and day_due(latest, now):
                channels.update(connection, latest, digest_day=day.isoformat(), digest_at=now)
                if message:
                    messages.add(connection, latest.number, message)


def _digest_message(database: Database, channel: Channel, now: float) -> Message:
    """It goes back to the last one, so that days on which `watch` was down are covered."""
    if channel.topic:
        with database.reading() as connection:
            find_topic(connection, channel.topic)  # Or its name would be taken for a query.
    hours = math.ceil(round((now - (channel.digest_at or now)) / _HOUR, 1))
    digest = make_digest(
        database,
        topic=channel.topic,
        since=f"{min(max(hours, _LEAST_HOURS), _MOST_HOURS)}h",
        language=channel.language,
        now=local_time(now, channel.timezone),
    )
    text = render_digest(digest, "txt").decode().strip().removeprefix(digest.title).strip()
    paragraphs = ("\n".join(map(defused_line, paragraph.split("\n"))) for paragraph in text.split("\n\n"))
    entries = [Paragraph(text=paragraph, stories=[]) for paragraph in paragraphs if paragraph]
    with database.reading() as connection:
        leads = (load_story(connection, story_id) for story_id in dict.fromkeys(digest.story_ids))
        entries[0]["stories"] = [record_of(story, []) for story in leads if story]
    return Message("digest", defused(f"newsspider · {digest.title}"), entries, now)


def tell_health_changes(database: Database) -> None:
    with database.reading() as connection:
        if not any(_health_changes(connection)):
            return
    with database.writing() as connection:
        for channel, changed in list(_health_changes(connection)):
            troubled = set(channel.troubled) ^ {health.site for health in changed}
            channels.update(connection, channel, troubled=sorted(troubled))
            messages.add(connection, channel.number, _health_message(channel, changed, clock(connection)))


def _health_changes(connection: Connection) -> Iterator[tuple[Channel, list[Health]]]:
    listening = channels.health_listeners(connection)
    sites = all_health(connection) if listening else []
    for channel in listening:
        troubled = set(channel.troubled)
        changed = [
            health
            for health in sites
            # What a crawl found before the channel was added is no news.
            if health.healthy == (health.site in troubled) and health.checked_at >= channel.added_at
        ]
        if changed:
            yield channel, changed


def _health_message(channel: Channel, changed: list[Health], now: float) -> Message:
    words = Translator(channel.language)
    well = sum(health.healthy for health in changed)
    counts = [
        words.tn("{n} source in trouble", "{n} sources in trouble", len(changed) - well)
        * (well < len(changed)),
        words.tn("{n} source recovered", "{n} sources recovered", well) * (well > 0),
    ]
    heading = " · ".join(filter(None, ("newsspider", *counts)))
    return Message(
        "health", heading, [Paragraph(text=_health_text(h, words), stories=[]) for h in changed], now
    )


def _health_text(health: Health, words: Translator) -> str:
    if health.healthy:
        return defused(words.t("• {site} is being collected again", site=health.site))
    cause = words.reason(health.reason) or health.state
    lines = [
        defused(words.t("• {site} is in trouble: {cause}", site=health.site, cause=cause)),
        words.t(health.advice),
        health.example and defused_url(health.example),
    ]
    return "\n".join(filter(None, lines))
