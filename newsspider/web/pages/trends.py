"""Trends: how much was written on each of several queries, as a share of all that was read."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from flask import Blueprint, render_template, request

from newsspider.config.periods import Period, parse_period
from newsspider.errors import BadInput
from newsspider.library.analysis import trends
from newsspider.library.stories import lookups, query
from newsspider.topics.query import hints
from newsspider.web import freshness
from newsspider.web.charts import line_chart
from newsspider.web.context import argument, storage, today, zone

pages = Blueprint("trends", __name__)

MOST_LINES = 6
_DAYS_BY_DEFAULT = 30
_MOST_POINTS = 400


@pages.get("/trends")
def index() -> tuple[str, int]:
    backlog = freshness.catch_up()
    with storage().database.reading() as connection:
        names, sites = lookups.topic_names(connection), lookups.sites(connection)
    form: dict[str, Any] = {name: argument(name) for name in ("site", "since", "until", "by", "measure")}
    for name in ("q", "topic"):
        form[name] = [text for typed in request.args.getlist(name) if (text := query.storable(typed).strip())]
    if not (form["q"] or form["topic"] or "by" in request.args):
        form["topic"] = list(names[: MOST_LINES - 2])
    shown = {"form": form, "topics": names, "sites": sites, "backlog": backlog, "most_lines": MOST_LINES}
    try:
        return render_template("trends.html", error=None, **shown, **_compare(form)), 200
    except BadInput as error:
        return render_template("trends.html", error=error, **shown), 400


def _compare(form: dict[str, Any]) -> dict[str, Any]:
    database = storage().database
    searches = [{name: text} for name in ("topic", "q") for text in dict.fromkeys(form[name])]
    if len(searches) > MOST_LINES:
        raise BadInput("compare at most {most} at a time", most=MOST_LINES)
    everything = query.choose(database, site=form["site"], since=form["since"], until=form["until"])
    period, by = _span(everything.period, "month" if form["by"] == "month" else "day")
    everything = replace(everything, period=period)
    chosen = [query.choose(database, query=found.get("q"), topic=found.get("topic")) for found in searches]
    with database.reading() as connection:
        series = [trends.trend(connection, everything.of_topic(one), by) for one in chosen]
        narrowing = trends.narrowing_topics(connection, everything)
    values = [
        [point.count if form["measure"] == "count" and point.total else point.share for point in points]
        for points in series
    ]
    spans = [_within(period, point.period) for point in series[0]] if series else []
    return {
        "periods": [label for label, _ in spans],
        "spans": [days for _, days in spans],
        "lines": list(zip(searches, series, strict=True)),
        "chart": line_chart(values, whole=form["measure"] == "count"),
        "period": period,
        "narrowing": narrowing,
        "hints": [hint for typed in form["q"] for hint in hints(typed)],
    }


def _within(period: Period, label: str) -> tuple[str, Period]:
    """A day or a month, as far as the period has it. A part of a month is named by its days."""
    whole = parse_period(label, label, datetime.now(zone()))
    assert whole.since and whole.until and period.since and period.until
    part = Period(max(whole.since, period.since), min(whole.until, period.until))
    return label if part == whole else f"{part.since} – {part.until:%m-%d}", part


def _span(asked: Period, by: str) -> tuple[Period, str]:
    """Whole days with both ends given, and months where days would be too many."""
    with storage().database.reading() as connection:
        last = asked.until or trends.last_day(connection) or today()
        earliest = lookups.first_day(connection) or last
    usual = (
        (last - timedelta(days=365)).replace(day=1)
        if by == "month"
        else last - timedelta(_DAYS_BY_DEFAULT - 1)
    )
    first = asked.since or min(last, max(earliest, usual))
    days = (last - first).days
    if days > _MOST_POINTS * 30:
        raise BadInput("choose a period of at most {years} years", years=_MOST_POINTS // 13)
    return Period(first, max(first, last)), "month" if days > _MOST_POINTS else by
