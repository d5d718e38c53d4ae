"""Makes one message of the stories that have waited long enough."""

from typing import Any

from sqlalchemy import Connection

from newsspider.alerts.defusing import defused, defused_url
from newsspider.alerts.timing import Timing
from newsspider.library.alerts import channels, messages, outbox
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Entry, Message
from newsspider.library.database import Database, clock
from newsspider.parsing.story import Story
from newsspider.text.translation import Translator

_LONGEST_HEADLINE = 120
_LONGEST_FACTS = 80
_REPRINTING_SITES_NAMED = 3


def batch_stories(database: Database, timing: Timing) -> None:
    with database.reading() as connection:
        if not _due(connection, timing):
            return
    with database.writing() as connection:
        now = clock(connection)
        for channel in _due(connection, timing):
            if news := outbox.take(connection, channel.number, now, timing.memory):
                messages.add(connection, channel.number, _message(channel, news, now))
        outbox.forget(connection, before=now - timing.memory)


def _due(connection: Connection, timing: Timing) -> list[Channel]:
    """While a channel has messages in line, its stories gather, and so need fewer messages."""
    if not (waiting := outbox.waiting(connection)):
        return []
    now, in_line = clock(connection), messages.waiting(connection)
    ripe = {number for number, (_, since) in waiting.items() if not 0 <= now - since < timing.batch_seconds}
    return [
        c for c in channels.all_channels(connection) if c.number in ripe and (c.number, False) not in in_line
    ]


def _message(channel: Channel, news: list[list[Story]], now: float) -> Message:
    words = Translator(channel.language)
    count = words.tn("{n} new story", "{n} new stories", len(news))
    heading = " · ".join(filter(None, ("newsspider", channel.topic, count)))
    entries = [_entry(story, reprints, words) for story, *reprints in news]
    return Message("stories", defused(heading), entries, now)


def _entry(story: Story, reprints: list[Story], words: Translator) -> Entry:
    published = (story.published or "")[:16].replace("T", " ")
    facts = (published, story.source or story.site, *(topic["name"] for topic in story.topics))
    lines = [
        f"• {defused(_shortened(story.title, _LONGEST_HEADLINE))}",
        defused(_shortened(" · ".join(filter(None, facts)), _LONGEST_FACTS)),
        defused_url(story.url),
    ]
    if reprints:
        sites = list(dict.fromkeys(reprint.site for reprint in reprints))
        named = ", ".join(sites[:_REPRINTING_SITES_NAMED] + ["…"] * (len(sites) > _REPRINTING_SITES_NAMED))
        lines.append(
            defused(words.tn("{n} reprint: {sites}", "{n} reprints: {sites}", len(reprints), sites=named))
        )
    return Entry(text="\n".join(lines), stories=[record_of(story, reprints)])


def record_of(story: Story, reprints: list[Story]) -> dict[str, Any]:
    brief = [{"id": r.id, "url": r.url, "site": r.site, "title": r.title} for r in reprints]
    return vars(story) | {"reprints": brief}


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
