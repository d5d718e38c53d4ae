"""Sources: finding, adding, pausing and removing them, and each site's health and coverage."""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import NamedTuple

from flask import Blueprint, abort, jsonify, render_template, request
from flask.blueprints import BlueprintSetupState
from sqlalchemy import Connection
from werkzeug import Response

from newsspider.config import catalogue
from newsspider.config.periods import parse_period
from newsspider.errors import BadInput
from newsspider.library.sites import coverage, gaps, health, wholeness
from newsspider.library.sites.health import Health
from newsspider.library.sites.names import give
from newsspider.library.sources import sources
from newsspider.library.sources.sources import Source
from newsspider.library.time_zone import now_of
from newsspider.text.characters import fold
from newsspider.text.translation import Phrase
from newsspider.urls import host_of
from newsspider.web import source_form
from newsspider.web.charts import month_charts
from newsspider.web.context import argument, count_pages, link, names, page_number, storage
from newsspider.web.forms import done, field
from newsspider.web.freshness import is_idle
from newsspider.web.language import t, tn
from newsspider.web.source_form import MOST_ADDRESSES, MOST_BYTES, SourceForm

pages = Blueprint("sources", __name__)

_ROWS_A_PAGE = 50
_SUGGESTED = 7
_FIRST_MONTH = date(1971, 1, 1)
_CHANGES = {"pause": sources.pause, "resume": sources.resume, "remove": sources.remove}


class _Row(NamedTuple):
    name: str
    site: str
    source: Source | None
    health: Health | None

    def fits(self, sought: Mapping[str, str]) -> bool:
        is_paused = bool(self.source and self.source.paused)
        states = {
            "paused": is_paused,
            "active": self.source and not is_paused,
            "trouble": self.health and not self.health.healthy and not is_paused,
        }
        url = self.source.url if self.source else self.site
        texts, outlet = [self.name, names()(self.site), url], catalogue.at(url)
        texts += [*outlet.other_names, outlet.kind, t(catalogue.KINDS[outlet.kind])] if outlet else []
        text = fold(" ".join(texts))
        return bool(states.get(sought["state"], True)) and all(
            word in text for word in fold(sought["q"]).split()
        )


@pages.record
def _offer_to_the_form(state: BlueprintSetupState) -> None:
    state.app.jinja_env.globals.update(
        most_bytes=MOST_BYTES, most_addresses=MOST_ADDRESSES, kinds=catalogue.KINDS
    )


@pages.get("/sources")
def index() -> str:
    return _list(SourceForm())


@pages.post("/sources")
def add() -> tuple[str, int] | Response:
    form = source_form.answer(link("sources.index"))
    return form if isinstance(form, Response) else (_list(form), form.status)


@pages.get("/sources/suggestions")
def suggestions() -> Response:
    words = argument("q")[:100]
    if "/" in words or not catalogue.name_key(words):
        return jsonify([])
    kinds = [
        {
            "name": t(catalogue.KINDS[kind]),
            "note": tn("{n:,} outlet", "{n:,} outlets", len(catalogue.of_kind(kind))),
        }
        for kind in catalogue.kinds_like(words)
    ]
    outlets = [
        {"name": outlet.name, "note": " · ".join([*outlet.other_names[:1], host_of(outlet.url)])}
        for outlet in catalogue.find(words) or catalogue.nearest(words)
    ]
    return jsonify([*kinds, *outlets][:_SUGGESTED])


@pages.post("/sources/<int(max=2147483647):number>/<any(pause, resume, remove):change>")
def change(number: int, change: str) -> Response:
    note = {
        "pause": Phrase("Paused {url}"),
        "resume": Phrase("Resumed {url}"),
        "remove": Phrase("Removed {url}. Its stories stay."),
    }[change]
    with storage().database.writing() as connection:
        source = next((found for found in sources.all_sources(connection) if found.number == number), None)
        if not source:
            abort(404)
        _CHANGES[change](connection, [number])
    return done(t(note, url=source.url), link("sources.index"))


@pages.post("/sources/chosen")
def change_many() -> Response:
    """The ticked sources, or all that the search found."""
    act, ticked = _CHANGES.get(field("change")) or abort(400), set(request.form.getlist("number", int))
    with storage().database.reading() as connection:
        rows = _rows(connection, sources.all_sources(connection))
    rows = [row for row in rows if row.fits(_sought(field))] if field("all") else rows
    chosen = [
        row.source.number for row in rows if row.source and (field("all") or row.source.number in ticked)
    ]
    if not chosen:
        return done(t("First tick the sources to change."), link("sources.index"), failed=True)
    if field("all") not in ("", str(len(chosen))):
        return done(t("The list has changed meanwhile. Choose again."), link("sources.index"), failed=True)
    with storage().database.writing() as connection:
        act(connection, chosen)
    notes = {
        "pause": tn("Paused {n:,} source.", "Paused {n:,} sources.", len(chosen)),
        "resume": tn("Resumed {n:,} source.", "Resumed {n:,} sources.", len(chosen)),
        "remove": tn(
            "Removed {n:,} source. Its stories stay.",
            "Removed {n:,} sources. Their stories stay.",
            len(chosen),
        ),
    }
    return done(notes[field("change")], link("sources.index"))


@pages.get("/site")
def site() -> str:
    with storage().database.reading() as connection:
        name = argument("name")
        its_health = health.health_of(connection, name)
        if not its_health and (called := names().site_called(name)):
            name, its_health = called, health.health_of(connection, called)
        followed = [source for source in sources.all_sources(connection) if source.site == name]
        months, now = coverage.by_month(connection, name), now_of(connection)
        if not (followed or its_health or months):
            abort(404)
        missing, ends = coverage.missing(connection, name), coverage.list_ends(connection, name, None)
        month = _month(now)
        return render_template(
            "site.html",
            name=name,
            sources=followed,
            health=its_health,
            next_look=coverage.next_looks(connection).get(name),
            idle=is_idle(followed),
            month=f"{month:%Y-%m}",
            this_month=f"{now:%Y-%m}",
            verdict=wholeness.judge(
                connection, wholeness.Collected(name, followed, missing, ends), month, now
            ),
            months=months,
            charts=month_charts(dict(months)),
            gaps=gaps.all_gaps(connection, name),
            missing=missing,
            list_ends=ends[:_ROWS_A_PAGE],
            examples=coverage.examples(connection, name),
        )


@pages.post("/site/name")
def rename() -> Response:
    site = field("site") or abort(404)
    with storage().database.writing() as connection:
        give(connection, site, field("name"))
    return done(
        t("{site} is shown as {name}.", site=site, name=names()(site)), link("sources.site", name=site)
    )


def _month(now: datetime) -> date:
    first = (parse_period(argument("month"), None, now).since or now.date()).replace(day=1)
    if not _FIRST_MONTH <= first <= now.date():
        raise BadInput("give a month that has begun, such as {month}", month=f"{now:%Y-%m}")
    return first


def _sought(given: Callable[[str], str]) -> dict[str, str]:
    return {name: given(name)[:200] for name in ("q", "state")}


def _rows(connection: Connection, followed: list[Source]) -> list[_Row]:
    """One for each source, and for each other site that a crawl has met. Those in trouble come first."""
    by_site = {found.site: found for found in health.all_health(connection)}
    rows = [
        _Row(
            names().of_source(one.url),
            one.site,
            one,
            (own := by_site.get(one.site)) and own.of_source(one.url),
        )
        for one in followed
    ]
    others = sorted(set(by_site) - {row.site for row in rows})
    rows += [_Row(names()(site), site, None, by_site[site]) for site in others]
    return sorted(rows, key=lambda row: not row.health or row.health.healthy)


def _list(form: SourceForm) -> str:
    page, sought = page_number(), _sought(argument)
    with storage().database.reading() as connection:
        followed = sources.all_sources(connection)
        rows, looks = _rows(connection, followed), coverage.next_looks(connection)
    found = [row for row in rows if row.fits(sought)] if any(sought.values()) else rows
    return render_template(
        "sources.html",
        form=form,
        sought=sought,
        has_any=bool(rows),
        found_sources=sum(row.source is not None for row in found),
        rows=found[(page - 1) * _ROWS_A_PAGE : page * _ROWS_A_PAGE],
        looks=looks,
        idle=is_idle(followed),
        page=page,
        last_page=count_pages(len(found), _ROWS_A_PAGE),
    )
