"""Events: the main ones of a period, and one with its timeline."""

from flask import Blueprint, abort, redirect, render_template
from werkzeug import Response

from newsspider.library.analysis import events
from newsspider.library.stories import lookups, query
from newsspider.reports.highlights import sentences_of
from newsspider.web import freshness, searches
from newsspider.web.context import argument, count_pages, link, page_number, storage

pages = Blueprint("events", __name__)

_MOST_EVENTS = 30
_REPORTS_A_PAGE = 50


@pages.get("/events")
def index() -> str:
    database, backlog = storage().database, freshness.catch_up()
    dates, topic = freshness.recent_dates(), argument("topic")
    selection = searches.selection(dates | {"topic": topic})
    with database.reading() as connection:
        found, names = (
            events.main_events(connection, selection, _MOST_EVENTS),
            lookups.topic_names(connection),
        )
    return render_template(
        "events.html", events=found, topic=topic, topics=names, dates=dates, backlog=backlog
    )


@pages.get("/event/<id>")
def show(id: str) -> str | Response:
    page, topic = page_number(), argument("topic")
    selection = searches.selection({"topic": topic})
    with storage().database.reading() as connection:
        event = events.find_event(connection, query.storable(id), selection) or abort(404)
        if event.id != id:
            return redirect(link("events.show", id=event.id, topic=topic))
        sentences = sentences_of(connection, event)
    return render_template(
        "event.html",
        event=event,
        topic=topic,
        sentences=sentences,
        timeline=event.reports[(page - 1) * _REPORTS_A_PAGE : page * _REPORTS_A_PAGE],
        page=page,
        last_page=count_pages(len(event.reports), _REPORTS_A_PAGE),
    )
