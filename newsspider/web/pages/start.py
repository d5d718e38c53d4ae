"""First use: from an empty library to the first stories and a test alert."""

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from newsspider.web import guide, source_form
from newsspider.web.context import link, reader

pages = Blueprint("start", __name__)


@pages.get("/start")
def show() -> str | Response:
    if reader().edit:
        return guide.page()
    if request.endpoint == "start.show":  # Today comes back here if the library is empty.
        return redirect(link("today.index"))
    return render_template("empty.html", has_database=bool(reader().settings.get("NEWS_DATABASE")))


@pages.post("/start")
def add() -> tuple[str, int] | Response:
    form = source_form.answer(link("start.show"))
    return form if isinstance(form, Response) else (guide.page(source_form=form), form.status)
