"""“This is wrong”: a click on a story's archived page, what it changes, and keeping or undoing it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from flask import Blueprint, abort, make_response, render_template, request
from flask.blueprints import BlueprintSetupState
from werkzeug import Response

from newsspider.layouts.model import Layout
from newsspider.library.mends import changes, rereading
from newsspider.library.mends.changes import Choice
from newsspider.library.sites import rules
from newsspider.library.stories.originals import Original
from newsspider.library.stories.query import storable
from newsspider.library.stories.story_reader import load_story
from newsspider.parsing.story import Story
from newsspider.text.differences import lost_and_gained
from newsspider.text.translation import Phrase
from newsspider.web import access, inert
from newsspider.web.context import argument, link, storage
from newsspider.web.forms import done, field
from newsspider.web.language import t

if TYPE_CHECKING:
    from newsspider.library.mends.trials import Comparison, Trial

pages = Blueprint("mend", __name__)

FIELDS = {
    "title": Phrase("Headline"),
    "published": Phrase("Time"),
    "source": Phrase("Source"),
    "text": Phrase("Body"),
    "remove": Phrase("Leave out"),
}
_NO_VALUE = {
    "title": Phrase(
        "This is no headline: it is too long, or has no words. Narrow it, or click another part."
    ),
    "published": Phrase(
        "There is no date in this, or too much else. Widen or narrow it, or click another part."
    ),
    "source": Phrase(
        "There is no name in this, or too much else. Widen or narrow it, or click another part."
    ),
    "text": Phrase("There is no text or picture of a story in this. Widen it, or click another part."),
    "remove": Phrase("Leaving this out changes nothing: it is not in the story, or it is all of it."),
}
_NO_POSITION = Phrase("Nothing tells this part from the rest of the page. Widen it, or click another part.")
_REWORDED = Phrase("This story has been changed since it was read from this page, so it is left as it is.")


@dataclass(frozen=True, slots=True)
class Tried:
    # The numbers of its extent, of the widest one, and of its element.
    extent: int
    widest: int
    element: int
    problem: Phrase | None = None
    choice: Choice | None = None
    own: Comparison | None = None
    others: tuple[Comparison, ...] = ()
    may_be_whole: bool = False


@pages.record
def _offer_mends(state: BlueprintSetupState) -> None:
    offered = {"mends_of": _mends_of, "rereading_of": _rereading_of, "lost_and_gained": lost_and_gained}
    state.app.jinja_env.globals.update(offered, mended_fields=FIELDS)


@pages.get("/story/<id>/mend")
def show(id: str) -> Response:
    trial, name = _trial(id), _field_name(argument("field") or "title")
    original, clicked = trial.original, request.args.get("at", type=int)
    is_shown = original.is_archived and (clicked is not None or trial.is_one_web_page)
    response = make_response(
        render_template(
            "mend.html",
            story=original.story,
            is_shown=is_shown,
            field=name,
            part=trial.part,
            parts_count=len(original.captures),
            clicked=clicked,
            start=_start(trial, name) if is_shown else 0,
            tried=_try(trial, name, clicked) if is_shown and clicked is not None else None,
        )
    )
    response.headers["Content-Security-Policy"] = f"{access.POLICY}; frame-src 'self'"
    return response


@pages.get("/story/<id>/archived")
def archived(id: str) -> Response:
    trial = _trial(id)
    if not trial.original.is_archived:
        abort(404)
    story = trial.original.story
    address = link("mend.show", id=id, field=_field_name(argument("field") or "title"), part=trial.part)
    pictures = {
        one["url"]: link("pictures.whole", id=id, index=index) for index, one in enumerate(story.images)
    }
    content = inert.inert(
        trial.page.own, trial.elements, pictures, lambda at: f"{address}&at={at}", t("picture")
    )
    response = make_response(render_template("archived.html", story=story, content=content))
    response.headers["Content-Security-Policy"] = inert.POLICY
    return response


@pages.post("/story/<id>/mend")
def save(id: str) -> Response:
    trial, name = _trial(id), _field_name(field("field"))
    where = tuple(map(storable, request.form.getlist("where")))
    choice, site = Choice(name, field("position"), where, bool(field("whole"))), trial.original.story.site
    if not (choice.position and where):
        abort(400)
    with storage().database.writing() as connection:
        mend = changes.save(connection, trial.sites, choice, id)
    rereading.read_first(storage(), site, id)
    undoing = {"site": site, "name": mend.name, "field": name, "position": choice.position, "story": id}
    return done(t("Saved as the site's rule."), link("story.show", id=id), (link("mend.undo"), undoing))


@pages.post("/mends/undo")
def undo() -> Response:
    site = field("site")
    with storage().database.writing() as connection:
        is_undone = changes.undo(connection, site, field("name"), field("field"), field("position"))
    if is_undone:
        rereading.read_first(storage(), site, field("story"))
    note = t("The mend is undone.") if is_undone else t("That mend is no longer there.")
    return done(note, link("sources.site", name=site))


def _trial(story_id: str) -> Trial:
    from newsspider.library.mends.trials import Trial  # Slow to load.

    original = Original.load(storage(), storable(story_id)) or abort(404)
    part = request.args.get("part", 0, int)
    return Trial(storage(), original, min(max(part, 0), max(len(original.captures) - 1, 0)))


def _field_name(name: str) -> str:
    return name if name in FIELDS else abort(400)


def _try(trial: Trial, name: str, clicked: int) -> Tried:
    from newsspider.layouts.clicks import Click

    if not 0 <= clicked < len(trial.elements):
        abort(400)
    click = Click(name, trial.elements[clicked], trial.page.fetched_at)
    widest = len(click.extents) - 1
    extent = min(max(request.args.get("extent", click.likeliest, int), 0), widest)
    tried = Tried(extent, widest, trial.number_of(click.extents[extent][0]))
    if not click.value(extent):
        return replace(tried, problem=_NO_VALUE[name])
    if (usual := trial.choose(click, extent)) is None:
        return replace(tried, problem=_NO_POSITION)
    choices = [usual, replace(usual, is_whole=True)] if name in ("title", "text") else [usual]
    results, which = list(map(trial.on_this_page, choices)), -1 if argument("whole") else 0
    choice, values = choices[which], {getattr(one.page, name, None) for one in results}
    tried = replace(tried, choice=choice, may_be_whole=len(values) > 1)
    if (own := trial.on_this_story(choice)) is None:
        return replace(tried, problem=_REWORDED)
    if name not in results[which].mended or (name == "remove" and own.before == own.after):
        return replace(tried, problem=_NO_VALUE[name])
    return replace(tried, own=own, others=tuple(trial.on_other_stories(choice)))


def _start(trial: Trial, name: str) -> int:
    """The element that is read as that field now, or else the headline's."""
    found = trial.reading.findings
    line = {"published": found.published.line, "source": found.source.line}.get(name)
    first = (
        found.body.start if name in ("text", "remove") or found.headline.line is None else found.headline.line
    )
    line = line or (None if first is None else found.lines[first])
    return trial.number_of(line.opening.parent) if line and line.opening.parent else 0


def _mends_of(site: str, story: Story | None = None) -> list[tuple[Layout, Story | None]]:
    """All the site's, or those of this story's layout. Each comes with the story that it was made on."""
    with storage().database.reading() as connection:
        mends = changes.mends_of(rules.stored(connection), site)
        found = [(mend, load_story(connection, mend.example)) for mend in mends]
    if story and found:
        fitting = _trial(story.id).fitting(mends)
        return [one for one in found if one[0] in fitting]
    return found


def _rereading_of(site: str) -> rereading.Progress | None:
    with storage().database.reading() as connection:
        return rereading.progress(connection, site)
