"""Makes a message of the digest for each daily channel whose hour has come."""

import logging
import math

from newsspider.alerts.daily import day_due, local_time
from newsspider.alerts.defusing import defused, defused_line
from newsspider.alerts.new_stories import record_of
from newsspider.errors import BadInput
from newsspider.exports.digest import make_digest
from newsspider.exports.digest_formats import render_digest
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.channels import Channel
from newsspider.library.alerts.messages import Entry, Message
from newsspider.library.analysis.topics import find_topic
from newsspider.library.database import Database, clock
from newsspider.library.stories.loading import load_story

logger = logging.getLogger(__name__)

_HOUR = 3600
_LEAST_HOURS, _MOST_HOURS = 24, 7 * 24


def queue_digests(database: Database) -> None:
    """Call it when analysis has caught up."""
    with database.reading() as connection:
        now, every = clock(connection), channels.all_channels(connection)
    for channel in every:
        if not (day := day_due(channel, now)):
            continue
        try:
            message = _message(database, channel, now)
        except BadInput as error:  # Its topic was removed; `status` says so too.
            logger.warning("Alert %s: no digest: %s", channel.name, error)
            message = None
        with database.writing() as connection:
            # Another machine may have made it meanwhile.
            if (latest := channels.current(connection, channel)) and day_due(latest, now):
                channels.update(connection, latest, digest_day=day.isoformat(), digest_at=now)
                if message:
                    messages.add(connection, latest.number, message)


def _message(database: Database, channel: Channel, now: float) -> Message:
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
    entries = [Entry(text=paragraph, stories=[]) for paragraph in paragraphs if paragraph]
    with database.reading() as connection:
        leads = (load_story(connection, story_id) for story_id in dict.fromkeys(digest.story_ids))
        entries[0]["stories"] = [record_of(story, []) for story in leads if story]
    return Message("digest", defused(f"newsspider · {digest.title}"), entries, now)
