"""The first-use guide. A form that was sent from it is answered on it."""

from flask import render_template

from newsspider.library.alerts import channels, messages
from newsspider.library.analysis import topics
from newsspider.library.sites import health
from newsspider.library.sources import sources
from newsspider.library.stories import lookups
from newsspider.library.stories.story_reader import load_stories
from newsspider.web.context import link, storage
from newsspider.web.forms import field
from newsspider.web.freshness import is_idle
from newsspider.web.source_form import SourceForm

_STORIES_SHOWN = 5


def has_sent_the_form() -> bool:
    return field("back") == link("start.show")


def page(**sent: object) -> str:
    """`sent` is a `source_form`, or a `topic_form` or an `alert_form` with its `error`."""
    with storage().database.reading() as connection:
        followed = sources.all_sources(connection)
        return render_template(
            "start.html",
            **{"source_form": SourceForm(), "topic_form": {}, "alert_form": {}, "error": None} | sent,
            sources=followed,
            idle=is_idle(followed),
            troubles=[found for found in health.all_health(connection) if not found.healthy],
            count=lookups.count_after(connection, 0),
            stories=load_stories(connection, lookups.after(connection, 0, _STORIES_SHOWN)),
            topics=topics.all_topics(connection),
            channels=channels.all_channels(connection),
            standings=messages.standings(connection),
        )
