"""Runs a trial, and reads what it gave: the first few stories, or why there are none."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from sqlalchemy import Connection

from newsspider.config.addresses import Guessed
from newsspider.errors import NewsError, NoLibrary
from newsspider.frontier.health import ADVICE, State, state_for
from newsspider.library.runs import run_reports
from newsspider.library.sites.health import all_health
from newsspider.library.sites.names import site_names
from newsspider.library.storage import Storage
from newsspider.library.stories import query
from newsspider.parsing.story import Story
from newsspider.processes import start_process
from newsspider.rules.written import Written
from newsspider.text.reasons import Reason, code_of
from newsspider.text.translation import Phrase

STORIES = 5
# It stops itself after the first, and is killed after the second.
SECONDS, _MOST_SECONDS = 40, 90
# A site's health knows more: that it once worked, or what a whole crawl gave.
_ADVICE: dict[str, Phrase] = {
    Reason.NO_SUCH_HOST: Phrase("Check how the address is spelled, and that this machine is online."),
    Reason.TIMED_OUT: Phrase(
        "Try again. If the site opens in a browser, it may only be slow or ask for long pauses: add it, and"
        " see its page later."
    ),
    Reason.NO_STORIES: Phrase(
        "Only its first pages were tried. Try the address of its news section or its feed, or write a"
        " site rule."
    ),
    Reason.PRIVATE: Phrase(
        "It leads to an address in a private network. If you trust that, give it instead."
    ),
}
_ADVICE_BY_STATE = ADVICE | {
    State.UNREACHABLE: Phrase("Check the address, your network and your proxy, and try again."),
    State.BROKEN: Phrase("Open the address in a browser: it may be mistyped, or the page may have moved."),
    State.MAINTENANCE: Phrase("Try again later, or add it now: it is collected once it is back."),
}


@dataclass(frozen=True)
class Trial:
    url: str
    # What its pages call it.
    name: str = ""
    stories: Sequence[Story] = field(default_factory=list)
    # Without stories: why, and an address that shows it.
    reason: str = ""
    example: str | None = None

    @property
    def state(self) -> State:
        if self.stories:
            return State.OK
        return State.NO_STORIES if self.reason == Reason.NO_STORIES else state_for(self.reason)

    @property
    def advice(self) -> str:
        return _ADVICE.get(code_of(self.reason)) or _ADVICE_BY_STATE.get(self.state, "")


def try_source(url: str, rules: Sequence[Written], settings: Mapping[str, Any]) -> Trial:
    """`settings` go before the project's."""
    with tempfile.TemporaryDirectory(prefix="newsspider-trial-", ignore_cleanup_errors=True) as folder:
        seed = url.removeprefix("https://") if isinstance(url, Guessed) else url
        trial = {
            "seed": seed,
            "folder": folder,
            "rules": list(map(asdict, rules)),
            "settings": dict(settings),
        }
        complaint = _crawl(json.dumps(trial, default=str).encode())
        with suppress(NoLibrary), Storage(folder) as storage, storage.database.reading() as connection:
            if stories := list(query.stream(storage.database, query.Selection())):
                name = site_names(connection)(stories[0].site)
                return Trial(
                    url, name, sorted(stories, key=lambda story: story.published or "", reverse=True)
                )
            for run in run_reports.recent_runs(storage, connection, 1):
                if cause := _cause(connection, run):
                    return Trial(url, "", [], cause[0], cause[1] or url)
        raise NewsError("the trial could not be made: {cause}", cause=complaint)


def _crawl(trial: bytes) -> str:
    """Gives the process's last words."""
    with start_process("newsspider.trial.spider", "main", stderr=subprocess.PIPE) as child:
        try:
            errors = child.communicate(trial, _MOST_SECONDS)[1]
        except subprocess.TimeoutExpired:
            return Phrase("timed out")
        finally:
            child.kill()
    return errors.decode(errors="replace").strip().rpartition("\n")[2]


def _cause(connection: Connection, run: run_reports.RunReport) -> tuple[str, str | None] | None:
    for health in all_health(connection):
        if not health.healthy and health.state != State.NO_STORIES:
            return health.reason, health.example
    if run.state == "failed":
        return None
    return Reason.NO_STORIES if run.state in ("finished", "limit") else Reason.TIMED_OUT, None
