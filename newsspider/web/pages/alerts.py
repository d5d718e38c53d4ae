"""Alerts: adding, testing and removing channels, and what was sent. No address or secret is ever shown."""

from flask import Blueprint, render_template
from werkzeug import Response

from newsspider.alerts import setup
from newsspider.errors import BadInput, NewsError
from newsspider.library.alerts import channels, messages
from newsspider.library.analysis import topics
from newsspider.library.runs import run_reports
from newsspider.web.context import link, storage
from newsspider.web.forms import done, field
from newsspider.web.language import chosen, t, translator

pages = Blueprint("alerts", __name__)

_SHOWN_AGAIN = ("name", "kind", "topic", "daily")


@pages.get("/alerts")
def index() -> str:
    return _list(dict.fromkeys(_SHOWN_AGAIN, ""))


@pages.post("/alerts")
def add() -> tuple[str, int] | Response:
    database, form = storage().database, {name: field(name) for name in _SHOWN_AGAIN}
    try:
        with database.reading() as connection:
            if any(channel.name == form["name"] for channel in channels.all_channels(connection)):
                raise BadInput("there is already an alert called {name}", name=form["name"])
        options = {name: field(name) or None for name in ("secret", "topic", "daily")}
        setup.add_channel(database, form["name"], form["kind"], field("url"), language=chosen(), **options)
    except BadInput as error:
        return _list(form, error), 400
    return done(t("Added the alert {name}. Now send it a test.", name=form["name"]), link("alerts.index"))


@pages.post("/alerts/test")
def test() -> Response:
    try:
        setup.send_test(storage().database, field("name"))
    except NewsError as error:
        return done(translator().error(error), link("alerts.index"), failed=True)
    return done(t("{name} took the test message.", name=field("name")), link("alerts.index"))


@pages.post("/alerts/remove")
def remove() -> Response:
    with storage().database.writing() as connection:
        channels.remove(connection, field("name"))
    return done(t("Removed the alert {name}.", name=field("name")), link("alerts.index"))


def _list(form: dict[str, str], error: BadInput | None = None) -> str:
    with storage().database.reading() as connection:
        found = {
            "channels": channels.all_channels(connection),
            "standings": messages.standings(connection),
            "history": messages.history(connection),
            "topics": topics.all_topics(connection),
        }
    idle = bool(found["channels"]) and not run_reports.is_watching(storage())
    return render_template("alerts.html", form=form, error=error, idle=idle, **found)
