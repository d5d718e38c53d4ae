"""A search, as the arguments of a request give it, and its hits as lists show them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flask import request
from sqlalchemy import Connection

from newsspider.library.stories import lookups, query
from newsspider.library.stories.query import Selection
from newsspider.parsing.story import Story, searched_text
from newsspider.search.snippets import Marked, mark, snippet
from newsspider.topics.terms import Term
from newsspider.web.context import argument, names, storage
from newsspider.web.language import t

# Those that `choose` takes by the same name, and the others.
_FILTERS = ("topic", "site", "section", "source", "since", "until")
_FIELDS = ("q", *_FILTERS, "event", "hours", "days", "starred", "sort", "reprints")

PAGE_SIZE = 20


def typed() -> dict[str, str]:
    """`topic` may be repeated. The others are then kept in `also`, one a line."""
    first, *others = [" ".join(query.storable(topic).split()) for topic in request.args.getlist("topic")] or [
        ""
    ]
    also = "\n".join(filter(None, [*others, *argument("also").splitlines()]))
    return {name: argument(name) for name in _FIELDS} | {"topic": first, "also": also}


def selection(given: Mapping[str, str]) -> Selection:
    """With `hours`, as from Today, a span such as 24h is exact also for times that name no zone."""
    form = defaultdict(str, given)
    filters: dict[str, Any] = {name: form[name] for name in _FILTERS}
    filters["topic"] = [form["topic"], *form["also"].splitlines()]
    chosen = query.choose(storage().database, query=form["q"], starred=bool(form["starred"]), **filters)
    first, _, last = form["days"].partition("..")
    days = query.choose(storage().database, since=first, until=last).period if form["days"] else chosen.days
    return replace(
        chosen, days=days, to_the_hour=bool(form["hours"] and chosen.period), event=form["event"] or None
    )


def subject(form: Mapping[str, str]) -> list[str]:
    """The words that say what a search is for."""
    form = {**form, "site": names()(form["site"])}
    named = [form[name] for name in ("topic", "also", "q", "site", "section", "source") if form[name]]
    return named + [t("Starred")] * bool(form["starred"])


def listed(connection: Connection, chosen: Selection, form: dict[str, str], limit: int) -> list[int]:
    """Story numbers, as the form sorts and folds them."""
    rank = query.best if form["reprints"] == "show" else query.best_of_each_group
    return rank(connection, chosen, limit, by_date=form["sort"] == "newest")


@dataclass(frozen=True)
class Hit:
    story: Story
    title: Marked
    snippet: Marked
    copies: int  # the others in its group
    starred: bool
    marks: dict[str, bool]  # by topic
    reports: int  # the stories of its event


def hits_of(connection: Connection, stories: Sequence[Story], terms: Sequence[Term] = ()) -> list[Hit]:
    sizes = lookups.group_sizes(connection, {story.group for story in stories})
    starred = lookups.starred_among(connection, [story.id for story in stories])
    marks = lookups.marks(connection, [story.id for story in stories])
    reports = lookups.event_sizes(connection, {story.event for story in stories if story.event})
    in_body = [term for term in terms if not term.title_only]
    return [
        Hit(
            story,
            mark(story.title, terms),
            snippet(searched_text(story), in_body),
            sizes.get(story.group, 1) - 1,
            story.id in starred,
            marks.get(story.id, {}),
            reports.get(story.event or "", 1),
        )
        for story in stories
    ]
