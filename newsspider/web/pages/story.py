"""One story: its text and pictures, its reprints, its ranks and its earlier versions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from flask import Blueprint, abort, render_template
from sqlalchemy import Row
from werkzeug import Response

from newsspider.errors import BadInput
from newsspider.library.boards import board_history
from newsspider.library.stars import starring
from newsspider.library.stories import browsing
from newsspider.library.stories.loading import load_story
from newsspider.library.stories.query import LONGEST_QUERY, storable
from newsspider.parsing.story import Story
from newsspider.text.snippets import mark
from newsspider.text.topics import Term, parse_topic
from newsspider.web.charts import rank_chart
from newsspider.web.context import argument, link, storage
from newsspider.web.editing import done, field

pages = Blueprint("story", __name__)


@pages.get("/story/<id>")
def show(id: str) -> str:
    with storage().database.reading() as connection:
        story = load_story(connection, storable(id)) or abort(404)
        members = browsing.group_members(connection, story.group)
        starred = bool(starring.starred_among(connection, [story.id]))
        versions = browsing.earlier_versions(connection, story.id)
        rankings = [
            (found, rank_chart(history))
            for found in board_history.boards_with(connection, [story.url, story.canonical_url or story.url])
            if (history := board_history.Board(connection, found.portal, found.board).history(found.url))
        ]
    terms = _sought_terms()
    return render_template(
        "story.html",
        story=story,
        title=mark(story.title, terms),
        blocks=_blocks(story, [term for term in terms if not term.title_only]),
        members=members,
        starred=starred,
        rankings=rankings,
        versions=list(_changes(story, versions)),
    )


@pages.post("/story/<id>/star")
def star(id: str) -> Response:
    with storage().database.writing() as connection:
        if not browsing.is_stored(connection, storable(id)):
            abort(404)
        starring.set_star(connection, id, bool(field("starred")))
    return done("", link("story.show", id=id))


def _sought_terms() -> Sequence[Term]:
    try:
        return parse_topic(argument("q")[:LONGEST_QUERY]).wanted
    except BadInput:
        return ()


def _blocks(story: Story, terms: Sequence[Term]) -> Iterator[tuple[str, Any]]:
    """Paragraphs, with each picture where it stood among them."""
    lines = story.text.split("\n")
    pictures_above = defaultdict(list)
    for index, picture in enumerate(story.images):
        pictures_above[min(picture["line"], len(lines))].append(("picture", (index, picture)))
    for number, line in enumerate(lines):
        yield from pictures_above[number]
        yield "paragraph", mark(line, terms)
    yield from pictures_above[len(lines)]


def _changes(story: Story, versions: Sequence[Row]) -> Iterator[tuple[float, list[tuple[str, str]]]]:
    """When each earlier version was fetched, and its lines beside those of the version that followed it."""
    after = [story.title, *story.text.split("\n")]
    for version in versions:
        before = [version.title, *version.text.split("\n")]
        lines = []
        for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
            lines += [("same" if kind == "equal" else "removed", line) for line in before[start:end]]
            lines += [("added", line) for line in after[new_start:new_end] if kind != "equal"]
        yield version.fetched_at, lines
        after = before
