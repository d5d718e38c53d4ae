"""The start page, searches, and their download."""

import tempfile
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from flask import Blueprint, Response, abort, render_template, send_file
from sqlalchemy import Connection

from newsspider.config.periods import Period
from newsspider.errors import BadInput
from newsspider.exports.cells import Cells
from newsspider.exports.formats import WRITERS
from newsspider.exports.records import story_records
from newsspider.library.stories import browsing, query
from newsspider.library.stories.loading import load_stories
from newsspider.library.stories.query import Selection
from newsspider.parsing.story import Story
from newsspider.text.snippets import Marked, mark, snippet
from newsspider.web.charts import bar_chart
from newsspider.web.context import EmptyLibrary, argument, page_number, storage

pages = Blueprint("results", __name__)

PAGE_SIZE = 20
_FIELDS = ("q", "topic", "site", "source", "since", "until", "sort", "reprints")
_DAYS_ON_START_PAGE = 30


@dataclass(frozen=True)
class Hit:
    story: Story
    title: Marked
    snippet: Marked
    copies: int  # the others in its group


@pages.get("/")
def index() -> tuple[str, int]:
    form = {name: argument(name).strip() for name in _FIELDS}
    try:
        selection = _selection()
    except BadInput as error:
        with storage().database.reading() as connection:
            return render_template("results.html", form=form, error=error, **_choices(connection)), 400
    days = {"since": selection.period.since, "until": selection.period.until}
    with storage().database.reading() as connection:
        found = _overview(connection, selection) | _page(connection, selection, form) | _choices(connection)
    return render_template("results.html", form=form, error=None, days=days, formats=WRITERS, **found), 200


@pages.get("/download.<kind>")
def download(kind: str) -> Response:
    write = WRITERS.get(kind) or abort(404)
    records = story_records(storage().database, _selection())
    file = tempfile.TemporaryFile()  # noqa: SIM115 The response closes it.
    try:
        write(records, file, Cells())
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return send_file(file, "application/octet-stream", as_attachment=True, download_name=f"stories.{kind}")


def _selection() -> Selection:
    filters: dict[str, Any] = {name: argument(name) for name in ("topic", "site", "source", "since", "until")}
    return query.choose(storage().database, query=argument("q"), **filters)


def _choices(connection: Connection) -> dict[str, Any]:
    return {
        "sites": browsing.sites(connection),
        "topics": browsing.topic_names(connection),
        "sources": browsing.recent_sources(connection),
    }


def _overview(connection: Connection, selection: Selection) -> dict[str, Any]:
    if selection != Selection():
        counts = query.count_by_day(connection, selection)
        return {"filtered": True, "total": sum(counts.values()), "chart": bar_chart(counts)}
    total = query.count(connection, selection)
    if not total:
        raise EmptyLibrary
    # Only the last weeks are drawn, so that the start page stays quick in a large library.
    today = date.today()
    last = min(today, date.fromisoformat(browsing.last_day(connection) or today.isoformat()))
    weeks = Period(last - timedelta(days=_DAYS_ON_START_PAGE - 1), last + timedelta(days=1))
    counts = query.count_by_day(connection, Selection(period=weeks))
    return {"filtered": False, "total": total, "chart": bar_chart(counts)}


def _page(connection: Connection, selection: Selection, form: dict[str, str]) -> dict[str, Any]:
    page = page_number()
    end = page * PAGE_SIZE
    rank = query.best if form["reprints"] == "show" else query.best_of_each_group
    numbers = rank(connection, selection, end + 1, by_date=form["sort"] == "newest")
    stories = load_stories(connection, numbers[end - PAGE_SIZE : end])
    sizes = browsing.group_sizes(connection, {story.group for story in stories})
    terms = selection.query.wanted if selection.query else ()
    in_body = [term for term in terms if not term.title_only]
    hits = [
        Hit(s, mark(s.title, terms), snippet(s.text, in_body), sizes.get(s.group, 1) - 1) for s in stories
    ]
    return {"hits": hits, "page": page, "more": len(numbers) > end}
