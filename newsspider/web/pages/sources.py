"""Sources: adding, pausing and removing them, and each site's health and coverage."""

from datetime import datetime
from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.blueprints import BlueprintSetupState
from werkzeug import Response

from newsspider.config.seeds import seeds_in_text, seeds_in_upload
from newsspider.errors import BadInput
from newsspider.library.sites import coverage, gaps, health
from newsspider.library.sources import sources
from newsspider.library.stories.query import storable
from newsspider.text.translation import Phrase
from newsspider.web.charts import month_charts
from newsspider.web.context import argument, count_pages, link, page_number, storage
from newsspider.web.forms import done, field
from newsspider.web.freshness import is_idle
from newsspider.web.language import t, tn

pages = Blueprint("sources", __name__)

MOST_BYTES = 2_000_000
MOST_ADDRESSES = 1000
_ROWS_A_PAGE = 50


@pages.record
def _offer_limits(state: BlueprintSetupState) -> None:
    state.app.jinja_env.globals.update(most_bytes=MOST_BYTES, most_addresses=MOST_ADDRESSES)


@pages.get("/sources")
def index() -> str:
    return _list({"url": "", "since": ""})


@pages.post("/sources")
def add() -> tuple[str, int] | Response:
    try:
        seeds = _given_seeds()
        with storage().database.writing() as connection:
            added = len(sources.add(connection, seeds, datetime.now(), since=field("since")))
    except BadInput as error:
        return _list({"url": field("url"), "since": field("since")}, error), 400
    note = tn("Added {n:,} source.", "Added {n:,} sources.", added)
    if known := len(seeds) - added:
        note += " " + tn("{n:,} was already there.", "{n:,} were already there.", known)
    return done(note, link("sources.index"))


@pages.post("/sources/<int(max=2147483647):number>/<any(pause, resume, remove):change>")
def change(number: int, change: str) -> Response:
    act, note = {
        "pause": (sources.pause, Phrase("Paused {url}")),
        "resume": (sources.resume, Phrase("Resumed {url}")),
        "remove": (sources.remove, Phrase("Removed {url}. Its stories stay.")),
    }[change]
    with storage().database.writing() as connection:
        source = next((found for found in sources.all_sources(connection) if found.number == number), None)
        if not source:
            abort(404)
        act(connection, [number])
    return done(t(note, url=source.url), link("sources.index"))


@pages.get("/site")
def site() -> str:
    name = argument("name")
    with storage().database.reading() as connection:
        followed = [source for source in sources.all_sources(connection) if source.site == name]
        its_health, months = health.health_of(connection, name), coverage.by_month(connection, name)
        if not (followed or its_health or months):
            abort(404)
        return render_template(
            "site.html",
            name=name,
            sources=followed,
            health=its_health,
            next_look=coverage.next_look(connection, name),
            idle=is_idle(followed),
            months=months,
            charts=month_charts(dict(months)),
            gaps=gaps.all_gaps(connection, name),
            missing=coverage.missing(connection, name),
            list_ends=coverage.list_ends(connection, name),
            examples=coverage.examples(connection, name),
        )


def _given_seeds() -> list[str]:
    seeds = seeds_in_text(field("url"), Phrase("the list")) if field("url") else []
    if (upload := request.files.get("file")) and upload.filename:
        name, content = storable(upload.filename)[-100:], upload.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise BadInput("{name} is larger than {size} MB", name=name, size=MOST_BYTES // 1_000_000)
        seeds += seeds_in_upload(content, name)
    seeds = list(dict.fromkeys(seeds))
    if len(seeds) > MOST_ADDRESSES:
        raise BadInput(
            "that is {count:,} addresses; add at most {most:,} at a time",
            count=len(seeds),
            most=MOST_ADDRESSES,
        )
    return seeds


def _list(form: dict[str, str], error: BadInput | None = None) -> str:
    """A row for each source, and for each other site that a crawl has met. Those in trouble come first."""
    page = page_number()
    with storage().database.reading() as connection:
        followed = sources.all_sources(connection)
        by_site = {found.site: found for found in health.all_health(connection)}
        others = sorted(set(by_site) - {source.site for source in followed})
        rows: list[dict[str, Any]] = [
            {
                "source": source,
                "site": site,
                "health": own.of_source(source.url) if (own := by_site.get(site)) and source else own,
            }
            for source, site in [
                *((source, source.site) for source in followed),
                *((None, s) for s in others),
            ]
        ]
        rows.sort(key=lambda row: not row["health"] or row["health"].healthy)
        shown = rows[(page - 1) * _ROWS_A_PAGE : page * _ROWS_A_PAGE]
        looks = {row["site"]: coverage.next_look(connection, row["site"]) for row in shown if row["source"]}
    return render_template(
        "sources.html",
        form=form,
        error=error,
        rows=shown,
        looks=looks,
        idle=is_idle(followed),
        page=page,
        last_page=count_pages(len(rows), _ROWS_A_PAGE),
    )
