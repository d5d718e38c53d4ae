"""The form that tries and adds sources, on the page of sources and in the first-use guide."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

from flask import request
from werkzeug import Response

from newsspider.config.source_lists import SourceList, list_in_file, typed_list
from newsspider.errors import BadInput, NewsError
from newsspider.library.sites import rules
from newsspider.library.sources import sources
from newsspider.library.stories.query import storable
from newsspider.library.time_zone import now_of
from newsspider.trial.outcome import Trial, try_source
from newsspider.web.context import reader, storage
from newsspider.web.forms import done, field
from newsspider.web.language import tn

MOST_BYTES = 2_000_000
MOST_ADDRESSES = 1000

# Two trials of one site would ask it twice as often, and each holds one of the reader's threads.
_one_trial = threading.Lock()


@dataclass(frozen=True)
class SourceForm:
    url: str = ""
    since: str = ""
    error: NewsError | None = None
    trial: Trial | None = None
    # Of a list with bad rows: what was done with the others, and those.
    note: str = ""
    problems: Sequence[BadInput] = ()

    @property
    def status(self) -> int:
        return 400 if self.error or (self.problems and not self.note) else 200


def answer(back: str) -> SourceForm | Response:
    """The form to show again, unless all is done."""
    form = SourceForm(field("url"), field("since"))
    try:
        found = _given()
        if found.problems and (field("try") or not found.listed):
            return replace(form, problems=found.problems)
        if field("try"):
            return replace(form, trial=_try(found.urls))
        with storage().database.writing() as connection:
            added = sources.add_listed(connection, found.listed, now_of(connection), since=form.since)
    except NewsError as error:
        return replace(form, error=error)
    note = _note(added)
    return replace(form, note=note, problems=found.problems) if found.problems else done(note, back)


def _given() -> SourceList:
    found = typed_list(field("url"))
    if (upload := request.files.get("file")) and upload.filename:
        name, content = storable(upload.filename)[-100:], upload.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise BadInput("{name} is larger than {size} MB", name=name, size=MOST_BYTES // 1_000_000)
        found += list_in_file(content, name)
    if (count := len(found.urls)) > MOST_ADDRESSES:
        raise BadInput(
            "that is {count:,} addresses; add at most {most:,} at a time", count=count, most=MOST_ADDRESSES
        )
    return found


def _try(urls: list[str]) -> Trial:
    if len(urls) != 1:
        raise BadInput("try takes one address, or one outlet's name")
    with storage().database.reading() as connection:
        stored = rules.stored(connection)
    if not _one_trial.acquire(blocking=False):
        raise BadInput("another source is being tried just now; try again in a few seconds")
    try:
        return try_source(urls[0], stored, reader().settings)
    finally:
        _one_trial.release()


def _note(added: sources.Added) -> str:
    notes = [tn("Added {n:,} source.", "Added {n:,} sources.", len(added.new))]
    if added.known:
        notes.append(tn("{n:,} was already there.", "{n:,} were already there.", added.known))
    if count := len(added.resumed):
        notes.append(tn("{n:,} was paused, and is resumed.", "{n:,} were paused, and are resumed.", count))
    return " ".join(notes)
