"""Events: the main ones of a period, one with its timeline, and merging and splitting them."""

from flask import Blueprint, abort, redirect, render_template, request
from werkzeug import Response

from newsspider.library.analysis import decisions, events
from newsspider.library.stories import lookups, query
from newsspider.reports.highlights import sentences_of
from newsspider.web import freshness, searches
from newsspider.web.context import argument, count_pages, link, page_number, reader, storage
from newsspider.web.forms import done, field
from newsspider.web.language import t, tn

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
        alike = decisions.alike(connection, event) if reader().edit else []
    return render_template(
        "event.html",
        alike=alike,
        event=event,
        topic=topic,
        sentences=sentences,
        timeline=event.reports[(page - 1) * _REPORTS_A_PAGE : page * _REPORTS_A_PAGE],
        page=page,
        last_page=count_pages(len(event.reports), _REPORTS_A_PAGE),
    )


@pages.post("/events/merge")
def merge() -> Response:
    if len(ids := request.form.getlist("event") + request.form.getlist("into")) < 2:
        return done(t("Tick the events to merge first."), link("events.index"), failed=True)
    event = decisions.merge(storage().database, ids)
    note = tn(
        "Merged into an event of {n:,} story.", "Merged into an event of {n:,} stories.", len(event.reports)
    )
    return done(note, link("events.show", id=event.id))


@pages.post("/events/split")
def split() -> Response:
    if not (ids := request.form.getlist("story")):
        return done(t("Tick the stories to split off first."), link("events.index"), failed=True)
    event = decisions.split(storage().database, ids)
    note = tn(
        "{n:,} story is now an event of its own.",
        "{n:,} stories are now an event of their own.",
        len(event.reports),
    )
    undo = link("events.merge"), {"event": event.id, "into": field("event")}
    return done(note, link("events.show", id=event.id), undo if event.id != field("event") else None)
