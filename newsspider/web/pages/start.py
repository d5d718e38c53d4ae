"""First use: from an empty library to the first stories and a test alert."""

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from newsspider.library.alerts import channels, messages
from newsspider.library.analysis import topics
from newsspider.library.sites import health
from newsspider.library.sources import sources
from newsspider.library.stories import lookups
from newsspider.library.stories.story_reader import load_stories
from newsspider.web.context import link, reader, storage
from newsspider.web.freshness import is_idle

pages = Blueprint("start", __name__)

_STORIES_SHOWN = 5


@pages.get("/start")
def show() -> str | Response:
    if not reader().edit:
        if request.endpoint == "start.show":  # Today comes back here if the library is empty.
            return redirect(link("today.index"))
        return render_template("empty.html", has_database=bool(reader().settings.get("NEWS_DATABASE")))
    with storage().database.reading() as connection:
        followed = sources.all_sources(connection)
        return render_template(
            "start.html",
            sources=followed,
            idle=is_idle(followed),
            troubles=[found for found in health.all_health(connection) if not found.healthy],
            count=lookups.count_after(connection, 0),
            stories=load_stories(connection, lookups.after(connection, 0, _STORIES_SHOWN)),
            topics=topics.all_topics(connection),
            channels=channels.all_channels(connection),
            standings=messages.standings(connection),
        )
