"""A search, as the arguments of a request give it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import Connection

from newsspider.library.stories import query
from newsspider.library.stories.query import Selection
from newsspider.web.context import argument, storage

_FIELDS = (
    "q",
    "topic",
    "site",
    "section",
    "source",
    "since",
    "until",
    "hours",
    "starred",
    "sort",
    "reprints",
)


def typed() -> dict[str, str]:
    return {name: argument(name) for name in _FIELDS}


def selection(given: Mapping[str, str]) -> Selection:
    """With `hours`, as from Today, a span such as 24h is exact also for times that name no zone."""
    form = defaultdict(str, given)
    chosen = query.choose(
        storage().database,
        query=form["q"],
        topic=form["topic"],
        site=form["site"],
        section=form["section"],
        source=form["source"],
        since=form["since"],
        until=form["until"],
        starred=bool(form["starred"]),
    )
    return replace(chosen, to_the_hour=bool(form["hours"] and chosen.period))


def listed(connection: Connection, chosen: Selection, form: dict[str, str], limit: int) -> list[int]:
    """Story numbers, as the form sorts and folds them."""
    rank = query.best if form["reprints"] == "show" else query.best_of_each_group
    return rank(connection, chosen, limit, by_date=form["sort"] == "newest")
