"""One story: its text and pictures, its reprints, its ranks and its earlier versions."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any

from flask import Blueprint, abort, render_template, send_file
from sqlalchemy import Row
from werkzeug import Response

from newsspider.errors import BadInput
from newsspider.library.analysis import advice, topics
from newsspider.library.boards import board_history
from newsspider.library.stories import lookups
from newsspider.library.stories.query import choose, storable
from newsspider.library.stories.story_reader import load_story
from newsspider.parsing.story import Story, why_no_text
from newsspider.search.snippets import mark
from newsspider.text.differences import Compared, compare
from newsspider.text.terminal import printable
from newsspider.topics.terms import Term
from newsspider.web.charts import rank_chart
from newsspider.web.context import argument, link, storage
from newsspider.web.forms import done, field
from newsspider.web.searches import hits_of

pages = Blueprint("story", __name__)


@pages.get("/story/<id>")
def show(id: str) -> str:
    with storage().database.reading() as connection:
        story = load_story(connection, storable(id)) or abort(404)
        members = lookups.group_members(connection, story.group)
        [hit] = hits_of(connection, [story])
        why = {
            topic.name: advice.why(connection, topic.name, story) for topic in topics.all_topics(connection)
        }
        versions = lookups.earlier_versions(connection, story.id)
        rankings = [
            (found, rank_chart(history))
            for found in board_history.boards_with(connection, [story.url, story.canonical_url or story.url])
            if (history := board_history.Board(connection, found.portal, found.board).history(found.url))
        ]
    terms = _sought_terms()
    return render_template(
        "story.html",
        story=story,
        no_text=why_no_text(story),
        title=mark(story.title, terms),
        blocks=_blocks(story, [term for term in terms if not term.title_only]),
        members=members,
        hit=hit,
        why=why,
        rankings=rankings,
        versions=list(_changes(story, versions)),
    )


@pages.get("/story/<id>/attachment/<int(max=99999):index>")
def attachment(id: str, index: int) -> Response:
    """Always as a download: a site's file must never open as one of the reader's pages."""
    with storage().database.reading() as connection:
        story = load_story(connection, storable(id)) or abort(404)
    found = story.attachments[index] if index < len(story.attachments) else {}
    try:
        with closing(storage().files.open(found.get("path") or abort(404))) as file:
            content = io.BytesIO(file.read())
    except (OSError, ValueError):
        abort(404)
    ending = PurePosixPath(found["path"]).suffix
    name = printable(found["name"]).removesuffix(ending) + ending
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=name)


@pages.post("/story/<id>/star")
def star(id: str) -> Response:
    with storage().database.writing() as connection:
        if not lookups.is_stored(connection, storable(id)):
            abort(404)
        lookups.set_star(connection, id, bool(field("starred")))
    return done("", link("story.show", id=id))


def _sought_terms() -> Sequence[Term]:
    try:
        sought = choose(storage().database, query=argument("q")).query
    except BadInput:
        return ()
    return sought.wanted if sought else ()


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


def _changes(story: Any, versions: Sequence[Row]) -> Iterator[tuple[float, list[Compared]]]:
    """When each earlier version was fetched, and how it differs from the version that followed it."""
    for after, before in pairwise([story, *versions]):
        lines = [
            *compare([before.title], [after.title]),
            *compare(before.text.split("\n"), after.text.split("\n")),
        ]
        yield before.fetched_at, lines
