"""The lines that `scrapy explain` prints."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from typing import Any

from newsspider.frontier.entries import Kind, State
from newsspider.frontier.schedule import NEVER, NEXT_RUN
from newsspider.library.frontier.history import UrlHistory
from newsspider.library.storage import Storage
from newsspider.library.time_zone import zone_of
from newsspider.parsing.parser import Parsed
from newsspider.parsing.story import why_no_text
from newsspider.text.display import shortened
from newsspider.text.reasons import words_of
from newsspider.urls import Scope, is_download

Line = tuple[str, str]

STATES = {
    State.QUEUED: "queued; the crawl's next run fetches it",
    State.LEASED: "in the hands of a run that is going on or was killed",
    State.PAUSED: "queued, but its source is paused",
    State.SUSPECT: "in hand at several crashes; it will be tried last, alone",
}
SHOWN_LINES = 3


def tell_history(url: str, history: UrlHistory, storage: Storage) -> Iterator[Line]:
    with storage.database.reading() as connection:
        zone = zone_of(connection)
    yield "URL", url
    for run, row in history.crawls:
        arguments = " ".join(f"{name}={value}" for name, value in run.arguments.items() if name != "library")
        yield "Crawl", f"{run.command} {arguments} (last run {_when(run.started_at, zone)})"
        if row is None:
            yield (
                "Never fetched",
                _why_not_met(url, run.seeds, run.arguments) if history.page is None else "by this crawl",
            )
            continue
        yield "Found", f"on {row.found_on}, at depth {row.depth}" if row.found_on else _origin(row)
        yield _fate(row, zone)
    if not history.crawls and history.page is None:
        yield "Never fetched", "no crawl has run in this library"
    if history.page:
        yield from _tell_fetch(history.page, zone)
    if story := history.story:
        yield "Story", story.title
        if story.incomplete_reason:
            yield "Incomplete", story.incomplete_reason
        if reason := why_no_text(story):
            yield "No text", reason.words
        yield "File", f"{storage.files.location}/{story.text_path}"
        for failure in story.image_failures:
            yield "No picture", f"{failure['url']}: {failure['error']}"


def tell_reading(reading: Parsed, objection: str | None) -> Iterator[Line]:
    """Each field, and where it came from."""
    if page := reading.page:
        lines = page.text.splitlines()
        shown = lines if len(lines) <= 2 * SHOWN_LINES else [*lines[:SHOWN_LINES], "…", *lines[-SHOWN_LINES:]]
        fields = {
            "title": [page.title],
            "published": [page.published.isoformat() if page.published else ""],
            "source": [page.source or ""],
            "authors": [", ".join(page.authors)],
            "language": [page.language or ""],
            **{name: [value] for name, value in (page.further | page.extra).items()},
            "images": [f"{picture.url} {picture.caption}".strip() for picture in page.images],
            "text": [
                f"{len(page.text)} characters in {len(lines)} lines",
                *(shortened(line, 100) for line in shown),
            ],
        }
        for name, values in fields.items():
            first, *rest = values or [""]
            origin = f"    <- {page.origins[name]}" if first and name in page.origins else ""
            yield name, (first or "(none)") + origin
            yield from (("", value) for value in rest)
        yield from tell_layout(reading)
        yield "verdict", f"{words_of(objection) if objection else 'a story'}, score {page.score:.2f}"
        yield from (("", reason) for reason in page.reasons)
    if reading.story_paging:
        yield (
            "paging",
            f"page {reading.story_paging.number} of a story that starts at {reading.story_paging.first}",
        )
    if reading.list_paging and reading.list_paging.next:
        yield "paging", f"a list that goes on at {reading.list_paging.next}"
    if reading.listing:
        yield "entries", str(len(reading.listing.entries))
        yield from (("", f"{link.url} {link.text}") for link in reading.listing.entries[:SHOWN_LINES])
    yield from (("found nothing", miss) for miss in reading.rule_misses)


def tell_layout(reading: Parsed) -> Iterator[Line]:
    yield (
        "layout",
        f"{reading.layout}, which `rules show` prints" if reading.layout else "none fits; read alone",
    )
    for number, removal in enumerate(reading.page.removed if reading.page else ()):
        yield "" if number else "removed", f"{shortened(removal.text, 100)}    <- {', '.join(removal.signs)}"


def _tell_fetch(page: Any, zone: tzinfo) -> Iterator[Line]:
    yield "Last tried", _when(page.fetched_at, zone) + (f", HTTP status {page.status}" if page.status else "")
    yield "Outcome", ": ".join(filter(None, (page.outcome, words_of(page.reason), page.detail)))
    if page.verdict and "is_news" in page.verdict:
        yield (
            "Verdict",
            f"{'news' if page.verdict['is_news'] else 'not news'}, score {page.verdict['score']:.2f}",
        )
        yield from (("", reason) for reason in page.verdict["reasons"])
    if page.archive_path:
        yield "Archive", f"{page.archive_path} at byte {page.archive_offset}"


def _origin(row: Any) -> str:
    return "it is a seed" if row.kind == Kind.SEED else "on a board"


def _fate(row: Any, zone: tzinfo) -> Line:
    if row.state == State.DEEP:
        return "Never fetched", f"depth {row.depth} is beyond the crawl's `depth`"
    if row.state in (State.PARKED, State.ASIDE):
        return "Never fetched", f"set aside: {words_of(row.reason)}"
    if row.state == State.DONE:
        return "State", ": ".join(filter(None, (row.outcome, words_of(row.reason or "")))) + _next_look(
            row, zone
        )
    return "State", STATES[row.state]


def _next_look(row: Any, zone: tzinfo) -> str:
    if row.due_at is None or row.due_at >= NEVER:
        return f"; given up after {row.failures} such answers" if row.failures and row.due_at else ""
    if row.due_at != NEXT_RUN:
        return f"; due again at {_when(row.due_at, zone)}"
    return "; one of the next two runs tries it again" if row.failures else "; each new run looks at it again"


def _why_not_met(url: str, seeds: list[str], arguments: dict[str, Any]) -> str:
    scope = arguments.get("scope", "site")
    if seeds and not Scope(scope, seeds).allows(url):
        return f"it is outside the crawl's scope ({scope})"
    if is_download(url):
        return "its name is that of a download, not of a page"
    dated = (
        arguments.get("since") or arguments.get("until")
    ) and ", or its date there is outside `since` and `until`"
    ruled = arguments.get("rules") and ", or a rule says never to fetch it"
    return f"no page that was read links to it{dated or ''}{ruled or ''}"


def _when(instant: float, zone: tzinfo) -> str:
    return datetime.fromtimestamp(instant, zone).isoformat(" ", "seconds")
