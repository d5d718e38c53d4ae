"""A search, as the arguments of a request give it."""

from sqlalchemy import Connection

from newsspider.library.stories import query
from newsspider.library.stories.query import Selection
from newsspider.web.context import argument, storage

FILTERS = ("topic", "site", "source", "since", "until", "starred")


def typed() -> dict[str, str]:
    return {name: argument(name) for name in ("q", *FILTERS, "sort", "reprints")}


def selection(form: dict[str, str]) -> Selection:
    return query.choose(
        storage().database,
        query=form["q"],
        topic=form["topic"],
        site=form["site"],
        source=form["source"],
        since=form["since"],
        until=form["until"],
    )


def listed(connection: Connection, chosen: Selection, form: dict[str, str], limit: int) -> list[int]:
    """Story numbers, as the form sorts and folds them."""
    rank = query.best if form["reprints"] == "show" else query.best_of_each_group
    return rank(connection, chosen, limit, by_date=form["sort"] == "newest")
