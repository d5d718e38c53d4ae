"""Topics: the list, an edit with its preview, and the marks that teach one."""

from typing import Any

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from newsspider.config.model_service import MOST_SENT, named_service, require
from newsspider.errors import BadInput
from newsspider.library.analysis import advice, answers, topics
from newsspider.library.analysis.schema import named_queries
from newsspider.library.analysis.tagger import parse_stored
from newsspider.library.analysis.topic_names import rename_topic
from newsspider.library.stories import lookups
from newsspider.library.stories.query import storable
from newsspider.library.stories.story_reader import load_story
from newsspider.text.ids import id_of
from newsspider.topics.query import hints
from newsspider.topics.syntax import RISK, risk_query
from newsspider.web import freshness, guide
from newsspider.web.context import argument, link, reader, storage
from newsspider.web.forms import done, field
from newsspider.web.language import t, translator
from newsspider.web.searches import hits_of

pages = Blueprint("topics", __name__)

_ASKED = 10
_MARKS_SHOWN, _LEFT_OUT_SHOWN = 50, 20
_MARKS = {"yes": True, "no": False}


@pages.get("/topics")
def index() -> str | Response:
    if argument("name") == RISK:  # The shipped list, ready to be changed and stored in its place.
        with storage().database.reading() as connection:
            if RISK in named_queries(connection):
                return redirect(link("topics.show", name=RISK))
        return _list({"name": RISK, "query": risk_query(), "match": "mention"})
    return _list({"name": "", "query": argument("query"), "match": "mention"})


@pages.post("/topics")
def add() -> tuple[str, int] | Response:
    form = {name: field(name) for name in ("name", "query", "match", "question")}
    try:
        with storage().database.reading() as connection:
            topics.check_new_name(connection, form["name"])
        return (_list(**shown), 200) if (shown := _preview(form)) else _save(form)
    except BadInput as error:
        return guide.page(topic_form=form, error=error) if guide.has_sent_the_form() else _list(
            form, error=error
        ), 400


@pages.get("/topic")
def show() -> str:
    return _topic(None)


@pages.post("/topic")
def change() -> tuple[str, int] | Response:
    form = {"name": argument("name"), **{name: field(name) for name in ("query", "match", "question")}}
    try:
        return (_topic(**shown), 200) if (shown := _preview(form)) else _save(form)
    except BadInput as error:
        return _topic(form, error=error), 400


@pages.get("/topic/teach")
def teach() -> str | Response:
    """The address names the stories, so that they stay while they are marked."""
    database, name, story_ids = storage().database, argument("name"), request.args.getlist("story")[:_ASKED]
    if not story_ids:
        freshness.catch_up()
    if not story_ids and (asked := advice.ask(database, name, _ASKED)):
        return redirect(link("topics.teach", name=name, story=[story.id for story in asked]))
    with database.reading() as connection:
        topic = topics.find_topic(connection, name)
        stories = [story for found in story_ids if (story := load_story(connection, storable(found)))]
        hits = hits_of(connection, stories, parse_stored(connection, topic.query, topic.name).wanted)
    return render_template("teach.html", topic=topic, hits=hits)


@pages.post("/topic/rename")
def rename() -> Response:
    try:
        name = rename_topic(storage().database, field("name"), field("new_name"))
    except BadInput as error:
        return done(translator().error(error), link("topics.show", name=field("name")), failed=True)
    return done(t("Saved the topic {name}.", name=name), link("topics.show", name=name))


@pages.post("/topic/remove")
def remove() -> Response:
    topics.remove_topic(storage().database, field("name"))
    return done(t("Removed the topic {name}. Its stories stay.", name=field("name")), link("topics.index"))


@pages.post("/topic/mark")
def mark() -> Response:
    database, name, story_id, fits = (
        storage().database,
        field("name"),
        field("story"),
        _MARKS.get(field("fits")),
    )
    with database.reading() as connection:
        before = topics.marks_of(connection, story_id).get(name)
    topics.mark(database, name, story_id, fits)
    note = {
        True: t("Marked as right for {name}.", name=name),
        False: t("Marked as wrong for {name}.", name=name),
        None: t("The mark for {name} is taken off.", name=name),
    }[fits]
    undo = {
        "name": name,
        "story": story_id,
        "fits": {True: "yes", False: "no", None: ""}[before],
        "undoing": "yes",
    }
    return done(
        note, link("story.show", id=story_id), None if field("undoing") else (link("topics.mark"), undo)
    )


@pages.app_template_global()
def model_service() -> dict[str, Any]:
    """Without its key."""
    try:
        service = named_service(reader().settings)
    except BadInput as error:
        return {"error": error}
    told = {"host": service.host, "model": service.model, "cap": service.daily_requests} if service else {}
    return {"error": None, "host": None, "most": MOST_SENT} | told


@pages.app_template_global()
def model_standing() -> answers.Standing:
    with storage().database.reading() as connection:
        return answers.standing(connection)


def _save(form: dict[str, str]) -> Response:
    topics.set_topic(
        storage().database, form["name"], form["query"], form["match"] or "mention", form["question"]
    )
    return done(t("Saved the topic {name}.", name=form["name"]), link("topics.show", name=form["name"]))


def _preview(form: dict[str, str]) -> dict[str, Any] | None:
    """None if the form is to be saved now. Before stories go to a model, it has said how many."""
    query, match, question = form["query"], form["match"] or "mention", form["question"]
    consent = id_of(f"{query}\n{match}\n{question}")
    if question:
        require("openai")
    if not (field("preview") or (question and field("consent") != consent)):
        return None
    freshness.catch_up()
    preview = advice.preview(storage().database, form["name"], query, match, question=question)
    sending = {"consent": consent, "unasked": preview.unasked, "among": preview.among} if question else {}
    if not field("preview"):
        return {"form": form | sending} if preview.unasked else None
    return {"form": form | sending, "preview": preview, "hints": hints(query)}


def _list(form: dict[str, str], **more: Any) -> str:
    backlog = freshness.catch_up()
    with storage().database.reading() as connection:
        found = {"topics": topics.all_topics(connection), "counts": topics.topic_counts(connection)}
    unless_given: dict[str, Any] = {"error": None, "preview": None, "hints": []}
    return render_template("topics.html", form=form, backlog=backlog, **found, **unless_given | more)


def _topic(form: dict[str, str] | None, **more: Any) -> str:
    database, name, backlog = storage().database, argument("name"), freshness.catch_up()
    with database.reading() as connection:
        topic = topics.find_topic(connection, name)
        name, marks = topic.name, topics.marked(connection, name)
        found = {
            "count": lookups.count_after(connection, 0, name),
            "marks": marks,
            "marked": lookups.headlines(connection, list(marks)[-_MARKS_SHOWN:]),
            "pending": answers.latest_pending(connection, topic.name, _LEFT_OUT_SHOWN),
            "refused": answers.latest_refused(connection, topic.question, _LEFT_OUT_SHOWN),
        }
    form = form or {"name": name, "query": topic.query, "match": topic.match, "question": topic.question}
    unless_given = {"error": None, "preview": None, "hints": hints(topic.query)}
    return render_template(
        "topic.html", topic=topic, form=form, backlog=backlog, **found, **unless_given | more
    )
