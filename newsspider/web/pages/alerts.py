"""Alerts: adding, changing, testing and removing channels. No address or secret is ever shown."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, render_template, request
from werkzeug import Response

from newsspider.alerts import setup
from newsspider.alerts.apprise_service import mail_address
from newsspider.alerts.preview import Preview, digest_example, preview
from newsspider.errors import BadInput, NewsError
from newsspider.library.alerts import channels, messages
from newsspider.library.alerts.channels import Channel
from newsspider.library.analysis import topics
from newsspider.library.runs import run_reports
from newsspider.library.stories.query import storable
from newsspider.text.durations import duration_text
from newsspider.web import freshness, guide
from newsspider.web.context import argument, link, reader, storage, zone
from newsspider.web.forms import done, field
from newsspider.web.language import chosen, t, translator

pages = Blueprint("alerts", __name__)

_SINGLE = (
    "name",
    "kind",
    "sites",
    "within",
    "quiet_from",
    "quiet_to",
    "daily",
    "weekday",
    "weekly_time",
    "timezone",
    "language",
)
_OF_MAIL = ("server", "port", "account", "password", "to", "sender", "security")


@pages.get("/alerts")
def index() -> str:
    return _page({})


@pages.get("/alert")
def edit() -> str:
    with storage().database.reading() as connection:
        channel = channels.find(connection, argument("name"))
    start, _, end = (channel.quiet or "").partition("-")
    form = {name: getattr(channel, name, "") or "" for name in (*_SINGLE, "topics", "tell")}
    form["weekday"], _, form["weekly_time"] = (channel.weekly or "").partition(" ")
    form["timezone"] *= channel.timezone != zone().key  # Or it would stop following the library.
    return _page(
        form
        | {"was": channel.name, "within": duration_text(channel.within), "quiet_from": start, "quiet_to": end}
    )


@pages.post("/alerts")
def save() -> tuple[str, int] | Response:
    database, shown_again = storage().database, {*_SINGLE, *_OF_MAIL, "was"} - {"password"}
    form: dict[str, Any] = {name: field(name) for name in shown_again}
    form |= {name: list(map(storable, request.form.getlist(name))) for name in ("topics", "tell")}
    if field("preview"):
        freshness.catch_up()
    try:
        with database.reading() as connection:
            if field("preview"):
                values = setup.check_choices(**_choices(form))
                values["timezone"] = values["timezone"] or zone().key
                channel = Channel("", "", "", None, **values)
                seconds = float(reader().settings.get("NEWS_ALERT_SECONDS", 60))
                found = preview(connection, channel, seconds)
                found = replace(found, examples=[*found.examples, *digest_example(database, channel)])
                return _page(form, preview=found), 200
            if form["name"] in {channel.name for channel in channels.all_channels(connection)} - {
                form["was"]
            }:
                raise BadInput("there is already an alert called {name}", name=form["name"])
        if form["kind"] == "mail":
            kind, url, secret = "apprise", mail_address(*map(field, _OF_MAIL)), None
        else:
            kind, url, secret = form["kind"], field("url"), field("secret")
        setup.add_channel(database, form["name"], kind, url, was=form["was"], secret=secret, **_choices(form))
    except BadInput as error:
        return guide.page(alert_form=form, error=error) if guide.has_sent_the_form() else _page(
            form, error
        ), 400
    if form["was"]:
        return done(t("Saved the alert {name}.", name=form["name"]), link("alerts.index"))
    return done(t("Added the alert {name}. Now send it a test.", name=form["name"]), link("alerts.index"))


def _choices(form: dict[str, Any]) -> dict[str, Any]:
    quiet = f"{form['quiet_from']}-{form['quiet_to']}" if form["quiet_from"] or form["quiet_to"] else None
    choices = {"topic": form["topics"], "tell": form["tell"], "quiet": quiet, "daily": form["daily"]}
    choices |= {
        "weekly": form["weekday"] and f"{form['weekday']} {form['weekly_time'] or '08:00'}",
        "timezone": (quiet or form["daily"] or form["weekday"]) and form["timezone"],
        "language": form["language"] or chosen(),
    }
    return choices | {name: form[name] for name in ("sites", "within") if "spread" in form["tell"]}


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


def _page(form: dict[str, Any], error: BadInput | None = None, preview: Preview | None = None) -> str:
    with storage().database.reading() as connection:
        found = {
            "channels": channels.all_channels(connection),
            "standings": messages.standings(connection),
            "history": messages.history(connection),
            "topics": topics.all_topics(connection),
        }
    idle = bool(found["channels"]) and not run_reports.is_watching(storage())
    return render_template("alerts.html", form=form, error=error, preview=preview, idle=idle, **found)
