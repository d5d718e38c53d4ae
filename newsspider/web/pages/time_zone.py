"""The library's time zone: shown on every page, and changed here."""

from contextlib import suppress

from flask import Blueprint, render_template, request
from werkzeug import Response

from newsspider.errors import BadInput
from newsspider.library import time_zone
from newsspider.library.sources import sources
from newsspider.library.stories import lookups
from newsspider.web.context import link, storage
from newsspider.web.forms import done, field
from newsspider.web.language import t, translator

pages = Blueprint("time_zone", __name__)

_BROWSERS_ZONE = "newsspider-zone"  # a cookie that reader.js sets


@pages.get("/timezone")
def index() -> str:
    storage()
    return render_template("time_zone.html", names=sorted(time_zone.names().values()))


@pages.post("/timezone")
def save() -> Response:
    try:
        zone = time_zone.named(field("zone"))
    except BadInput as error:
        return done(translator().error(error), link("time_zone.index"), failed=True)
    time_zone.choose(storage().database, zone)
    return done(t("Times are now in {zone}.", zone=zone.key), link("time_zone.index"))


@pages.before_app_request
def take_the_browsers() -> None:
    """A library that is set up in the reader starts in its user's zone, wherever the server stands."""
    if request.method != "POST" or not request.endpoint or _BROWSERS_ZONE not in request.cookies:
        return
    with storage().database.reading() as connection:
        if (
            time_zone.chosen_zone(connection)
            or lookups.after(connection, 0, 1)
            or sources.all_sources(connection)
        ):
            return
    with suppress(BadInput):
        time_zone.choose(storage().database, time_zone.named(request.cookies[_BROWSERS_ZONE]))
