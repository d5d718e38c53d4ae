"""The digest, to read and to download."""

import io
from typing import Any

from flask import Blueprint, Response, render_template, request, send_file
from markupsafe import Markup

from newsspider.library.stories import lookups
from newsspider.library.stories.query import storable
from newsspider.reports.digest import TOPICS_ON_SCREEN, Digest, make_digest
from newsspider.reports.digest_formats import Layout, render_digest
from newsspider.reports.documents import html_of
from newsspider.web import freshness
from newsspider.web.context import argument, link, storage
from newsspider.web.language import chosen

pages = Blueprint("digest", __name__)


@pages.get("/digest")
def index() -> str:
    backlog, dates = freshness.catch_up(), freshness.recent_dates()
    with storage().database.reading() as connection:
        names = lookups.topic_names(connection)
    digest = _digest(dates, on_screen=True)
    is_partial = digest.is_abridged and not digest.stories.of.topics
    layout = Layout(digest, lambda figure: link("results.index", figure.filters, reprints="show"))
    return render_template(
        "digest.html",
        body=Markup(html_of(layout.in_full())),
        period=digest.period,
        is_abridged=digest.is_abridged,
        further=[one.name for one in digest.topics[TOPICS_ON_SCREEN:] if is_partial and one.stories.count],
        choices=_choices(),
        topics=names,
        dates=dates,
        backlog=backlog,
    )


@pages.get("/digest.<any(docx, html, md):kind>")
def download(kind: str) -> Response:
    freshness.catch_up()
    digest = _digest(freshness.recent_dates())
    content, name = io.BytesIO(render_digest(digest, kind)), f"{digest.file_stem}.{kind}"
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=name)


def _choices() -> dict[str, Any]:
    topics = [storable(topic).strip() for topic in request.args.getlist("topic")]
    return {"topic": list(filter(None, topics)), "starred": argument("starred")}


def _digest(dates: dict[str, str], on_screen: bool = False) -> Digest:
    since, until = dates["since"], dates["until"]
    return make_digest(
        storage().database, since=since, until=until, language=chosen(), on_screen=on_screen, **_choices()
    )
