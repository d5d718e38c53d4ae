"""The digest, to read and to download."""

import io

from flask import Blueprint, Response, render_template, send_file

from newsspider.library.stories import lookups
from newsspider.reports.digest import Digest, make_digest
from newsspider.reports.digest_formats import blocks_of, render_digest
from newsspider.web import freshness
from newsspider.web.context import argument, storage
from newsspider.web.language import chosen

pages = Blueprint("digest", __name__)


@pages.get("/digest")
def index() -> str:
    backlog, dates = freshness.catch_up(), freshness.recent_dates()
    with storage().database.reading() as connection:
        names = lookups.topic_names(connection)
    return render_template(
        "digest.html",
        blocks=blocks_of(_digest(dates)),
        topic=argument("topic"),
        topics=names,
        dates=dates,
        backlog=backlog,
    )


@pages.get("/digest.<any(docx, html, md):kind>")
def download(kind: str) -> Response:
    freshness.catch_up()
    content = io.BytesIO(render_digest(_digest(freshness.recent_dates()), kind))
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=f"digest.{kind}")


def _digest(dates: dict[str, str]) -> Digest:
    topic, until = argument("topic") or None, dates["until"] or None
    return make_digest(storage().database, topic=topic, since=dates["since"], until=until, language=chosen())
