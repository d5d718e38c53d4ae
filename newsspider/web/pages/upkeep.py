"""Deleting a site's stories, and backing the library up. Both are slow, so they go on beside the page."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from time import time
from typing import NamedTuple

from flask import Blueprint, abort, current_app, render_template
from flask.blueprints import BlueprintSetupState
from werkzeug import Response

from newsspider.config.periods import parse_period
from newsspider.errors import BadInput, NewsError
from newsspider.library.backup import back_up
from newsspider.library.deletion import eraser
from newsspider.library.stories.query import Selection
from newsspider.library.time_zone import now_of
from newsspider.text.translation import Phrase, Remark
from newsspider.web.context import argument, link, names, reader, storage
from newsspider.web.forms import done, field
from newsspider.web.language import t

logger = logging.getLogger(__name__)

pages = Blueprint("upkeep", __name__)

_SECONDS_SHOWN = 6 * 3600


class Job(NamedTuple):
    doing: Remark
    started_at: float
    result: Future[Remark]


_starting = threading.Lock()


@pages.record
def _offer_to_the_sites_page(state: BlueprintSetupState) -> None:
    state.app.jinja_env.globals.update(last_job=_last_job, backup_folder=_backup_folder)


@pages.get("/site/delete")
def count() -> tuple[str, int]:
    if not reader().edit:
        abort(403)
    form = _form(argument)
    try:
        with storage().database.reading() as connection:
            shown = {
                "count": eraser.count(connection, _selection(form)),
                "unfinished": eraser.is_unfinished(connection),
            }
    except BadInput as error:
        return render_template("delete.html", form=form, error=error), 400
    return render_template("delete.html", form=form, error=None, **shown), 200


@pages.post("/site/delete")
def delete() -> Response:
    form, opened = _form(field), storage()
    selection, name = _selection(form), names()(form["name"])

    def work() -> Remark:
        return Remark(
            Phrase("Stories of {site} deleted: {n:,}."), {"site": name, "n": eraser.delete(opened, selection)}
        )

    # Without its stories, a site that is no source has no page.
    return _start(
        Remark(Phrase("Deleting stories of {site}. That can take minutes."), {"site": name}),
        work,
        link("sources.index"),
    )


@pages.post("/backup")
def backup() -> Response:
    opened, folder = storage(), _backup_folder()

    def work() -> Remark:
        copy = back_up(opened, folder)
        words = Phrase("The backup in {folder} was checked. Stories in it: {n:,}.")
        if copy.files_missing:
            words = Phrase(
                "The backup in {folder} has {n:,} stories, but the library has lost {lost:,} files."
            )
        return Remark(words, {"folder": folder, "n": copy.stories, "lost": copy.files_missing})

    return _start(
        Remark(Phrase("Backing the library up. That can take minutes.")), work, link("sources.index")
    )


def _form(given: Callable[[str], str]) -> dict[str, str]:
    return {name: given(name) for name in ("name", "since", "until")} if given("name") else abort(404)


def _selection(form: dict[str, str]) -> Selection:
    with storage().database.reading() as connection:
        return Selection(
            site=form["name"], period=parse_period(form["since"], form["until"], now_of(connection))
        )


def _backup_folder() -> Path:
    """Whoever started the reader chooses it. A visitor must not write where they please."""
    return Path(reader().settings.get("NEWS_BACKUP") or f"{storage().folder}-backup").expanduser().resolve()


def _last_job() -> Job | None:
    job = current_app.extensions.get("upkeep")
    return job if job and (not job.result.done() or time() - job.started_at < _SECONDS_SHOWN) else None


def _start(doing: Remark, work: Callable[[], Remark], back: str) -> Response:
    """One at a time. Neither is harmed by a kill, so the reader need not wait for it when it stops."""
    with _starting:
        if (last := _last_job()) and not last.result.done():
            return done(
                t("A deletion or a backup is still going on. Try again when it is over."), back, failed=True
            )
        job = current_app.extensions["upkeep"] = Job(doing, time(), Future())
    threading.Thread(target=_run, args=[work, job.result], daemon=True).start()
    return done("", back)


def _run(work: Callable[[], Remark], result: Future[Remark]) -> None:
    try:
        result.set_result(work())
    except NewsError as error:
        result.set_exception(error)
    except Exception:
        logger.exception("A deletion or a backup failed")
        result.set_exception(NewsError(Phrase("Something went wrong; the reader's log has the cause")))
