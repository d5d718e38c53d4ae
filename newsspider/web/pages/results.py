"""The newest stories, searches, and their download."""

import tempfile
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from flask import Blueprint, Response, abort, render_template
from sqlalchemy import Connection

from newsspider.config.periods import Period
from newsspider.errors import BadInput
from newsspider.exports.cells import Cells
from newsspider.exports.formats import WRITERS
from newsspider.exports.records import story_records
from newsspider.library.analysis import trends
from newsspider.library.stories import lookups, query
from newsspider.library.stories.query import Selection
from newsspider.library.stories.story_reader import load_stories
from newsspider.topics.query import hints
from newsspider.web import freshness, searches
from newsspider.web.charts import bar_charts
from newsspider.web.context import EmptyLibrary, count_pages, download_of, page_number, storage, today
from newsspider.web.searches import PAGE_SIZE, hits_of

pages = Blueprint("results", __name__)

_DAYS_ON_START_PAGE = 30
_MOST_STORIES_GROUPED = 5000


@pages.get("/")
def index() -> tuple[str, int]:
    form = searches.typed()
    backlog = freshness.catch_up() if form["topic"] else 0
    try:
        selection = searches.selection(form)
    except BadInput as error:
        with storage().database.reading() as connection:
            return render_template("results.html", form=form, error=error, **_choices(connection)), 400
    with storage().database.reading() as connection:
        found = _overview(connection, selection) | _choices(connection, selection.site)
        found |= _page(connection, selection, form, found["total"], found["groups"])
        found["outlets"] = lookups.outlets_like(connection, form["source"]) if form["source"] else []
    found |= {
        "backlog": backlog,
        "hints": hints(form["q"]) if form["q"] else [],
        "period": selection.period,
        "days": selection.days,
        "formats": WRITERS,
    }
    return render_template("results.html", form=form, error=None, **found), 200


@pages.get("/download.<kind>")
def download(kind: str) -> Response:
    write = WRITERS.get(kind) or abort(404)
    form, database = searches.typed(), storage().database
    if form["topic"]:
        freshness.catch_up()
    selection = searches.selection(form)
    with database.reading() as connection:
        numbers = query.best(connection, selection, None, by_date=form["sort"] == "newest")
    records = replace(
        story_records(database, selection), rows=map(vars, query.load_lazily(database, numbers))
    )
    file = tempfile.TemporaryFile()  # noqa: SIM115 The response closes it.
    try:
        write(records, file, Cells())
    except BaseException:
        file.close()
        raise
    file.seek(0)
    period = selection.period
    days = dict.fromkeys(str(day) for day in (period.since, period.until or (period and today())) if day)
    return download_of(file, [*(searches.subject(form) or ["stories"]), "~".join(days)], kind)


def _choices(connection: Connection, site: str | None = None) -> dict[str, Any]:
    return {
        "sites": lookups.sites(connection),
        "sections": lookups.sections(connection, site),
        "topics": lookups.topic_names(connection),
        "sources": lookups.recent_sources(connection),
    }


def _overview(connection: Connection, selection: Selection) -> dict[str, Any]:
    filtered = selection != Selection()
    few = lookups.days_and_groups(connection, selection, _MOST_STORIES_GROUPED)
    if filtered:
        drawn = selection.period
        counts = query.count_by_day(connection, selection) if few is None else Counter(day for day, _ in few)
        total, undated = sum(counts.values()), counts.get(None, 0)
        if drawn.is_in_hours and total:  # By their pages' clocks, its stories may be of other days.
            drawn = Period(date.fromisoformat(min(filter(None, counts))), selection.days.until)
    else:
        total, undated = query.count(connection, selection), lookups.count_undated(connection)
        if not total:
            raise EmptyLibrary
        # Only the last weeks are drawn, so that the start page stays quick in a large library.
        last = trends.last_day(connection) or today()
        drawn = Period(last - timedelta(days=_DAYS_ON_START_PAGE - 1), last)
        counts = query.count_by_day(connection, Selection(period=drawn))
    return {
        "filtered": filtered,
        "total": total,
        "undated": undated,
        "groups": None if few is None else len({group for _, group in few}),
        "charts": bar_charts(counts, drawn),
    }


def _page(
    connection: Connection, selection: Selection, form: dict[str, str], total: int, groups: int | None
) -> dict[str, Any]:
    """`folded`, and so `rows` and `last_page`, are None where it would take too long to count them."""
    page = page_number()
    end = page * PAGE_SIZE
    numbers = searches.listed(connection, selection, form, min(end, total) + 1) if total else []
    listed = total if form["reprints"] == "show" else groups
    rows = len(numbers) if len(numbers) <= end else listed
    groups = groups if form["reprints"] == "show" else rows
    folded = None if groups is None else total - groups
    stories = load_stories(connection, numbers[end - PAGE_SIZE : end])
    hits = hits_of(connection, stories, selection.query.wanted if selection.query else ())
    last_page = None if rows is None else count_pages(rows, PAGE_SIZE)
    return {"hits": hits, "page": page, "last_page": last_page, "rows": rows, "folded": folded}
