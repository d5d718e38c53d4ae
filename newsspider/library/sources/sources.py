"""Sources, read and changed. A function that changes them runs inside `Database.writing`."""

import json
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from newsspider.config import catalogue
from newsspider.config.addresses import Guessed
from newsspider.config.periods import parse_period
from newsspider.config.source_lists import Listed
from newsspider.errors import BadInput
from newsspider.library.database import chunks, replace_rows
from newsspider.library.schema import properties
from newsspider.library.sites import health, names
from newsspider.library.sites import rules as stored_rules
from newsspider.library.sources.schema import sources
from newsspider.library.time_zone import zone_of
from newsspider.rules import Rules
from newsspider.rules.written import Written, digest_of
from newsspider.text.ids import key_of
from newsspider.urls import site_of

DEFAULT_SINCE = "30d"

_VERSION = "sources"


@dataclass(frozen=True, slots=True)
class Source:
    number: int
    url: str
    is_board: bool
    guessed: bool
    since: date
    boards: list[str]
    paused: bool
    added_at: float
    moved_from: str | None = None
    key_offset: int = 0
    # The library's rules for its site, and its boards.
    written: list[Written] = field(default_factory=list)

    @property
    def site(self) -> str:
        return site_of(self.url)

    @property
    def rules(self) -> list[str]:
        """The names of their files."""
        return list(dict.fromkeys(rule.file_name for rule in self.written))

    @property
    def key(self) -> int:
        """Its pages carry this. With another first day or other rules, they are weighed afresh."""
        digest = digest_of(self.written)
        return (
            key_of(json.dumps([self.url, self.since.isoformat(), [digest] if digest else []]))
            ^ self.key_offset
        )


@dataclass(frozen=True, slots=True)
class Watched:
    """What the sources that are not paused ask of a crawl."""

    version: str
    seeds: dict[str, Source]
    rules: Rules
    # The paused ones too.
    known: list[Source]


class Added(NamedTuple):
    new: list[Source]
    resumed: list[Source]
    known: int  # the others that were there already


def check(
    seeds: Sequence[str], now: datetime, *, since: str | None = None, rules: Sequence[Written] = ()
) -> list[str]:
    """The addresses that `add` would take, or its error."""
    _first_day(since, now)
    boards = Rules.of(rules).boards
    if not (seeds or boards):
        raise BadInput("give the address of a site, a section or a feed, or an outlet's name")
    return list(dict.fromkeys(seeds or (board.url for board in boards)))


def add(
    connection: Connection,
    seeds: Sequence[str],
    now: datetime,
    *,
    since: str | None = None,
    rules: Sequence[Written] = (),
) -> list[Source]:
    """The new sources. Known ones are resumed, and take `since` and `rules` where those are given.

    Boards belong to the seeds that they come with. Without seeds, each board is a source.
    """
    now = now.astimezone(zone_of(connection))
    urls = check(seeds, now, since=since, rules=rules)
    changes: dict[str, Any] = {"paused": False}
    first_day = _first_day(since, now)
    if since and since.strip():
        changes["since"] = first_day
    stored_rules.add(connection, rules)

    is_board = not seeds
    before = all_sources(connection)
    known = {source.url: source.number for source in before if source.is_board == is_board}
    defaults = {"is_board": is_board, "since": first_day, "boards": []}
    rows = [
        defaults
        | changes
        | {"url": str(url), "guessed": isinstance(url, Guessed), "added_at": now.timestamp()}
        for url in urls
        if url not in known
    ]
    if rows:
        connection.execute(sources.insert(), rows)
    _update(connection, [known[url] for url in urls if url in known], changes)
    if rules:
        boards = boards_of(rules)
        for url in urls:
            given_with = sources.update().filter_by(url=str(url), is_board=is_board)
            connection.execute(given_with.values(boards=boards_of(rules, url) if is_board else boards))
    after = all_sources(connection)
    _forget_health(connection, before, after)
    return after[len(before) :]


def add_listed(
    connection: Connection,
    listed: Sequence[Listed],
    now: datetime,
    *,
    since: str | None = None,
    rules: Sequence[Written] = (),
) -> Added:
    """With their names. Where the user did not choose between http and https, either is that source."""
    before = [source for source in all_sources(connection) if source.is_board == (not listed)]
    by_rest = {source.url.partition(":")[2]: source.url for source in before}
    exact, urls = {source.url for source in before}, []
    for url, name in listed:
        if url not in exact and (isinstance(url, Guessed) or catalogue.at(url)):
            url = by_rest.get(url.partition(":")[2], url)
        urls.append(url)
        if name:
            names.give(connection, site_of(url), name, url)
    given = set(check(urls, now, since=since, rules=rules))
    new = add(connection, urls, now, since=since, rules=rules)
    resumed = [source for source in before if source.paused and source.url in given]
    return Added(new, resumed, len(given) - len(new) - len(resumed))


def boards_of(rules: Sequence[Written], url: str | None = None) -> list[str]:
    """The labels of all their boards, or of those at this address."""
    boards = Rules.of([rule for rule in rules if rule.board]).boards
    return [board.label for board in boards if url in (None, board.url)]


def pause(connection: Connection, numbers: Collection[int]) -> None:
    _update(connection, numbers, {"paused": True})
    _forget_troubles(connection, all_sources(connection), numbers)


def resume(connection: Connection, numbers: Collection[int]) -> None:
    _update(connection, numbers, {"paused": False})


def remove(connection: Connection, numbers: Collection[int]) -> None:
    """Their stories stay."""
    before = all_sources(connection)
    for chunk in chunks(numbers):
        connection.execute(sources.delete().where(sources.c.number.in_(chunk)))
    _forget_health(connection, before, all_sources(connection))
    _forget_troubles(connection, before, numbers)
    _note_change(connection)


def move(connection: Connection, before: Sequence[Source], new_urls: Mapping[str, str]) -> None:
    """Each keeps the key that it had `before`, though its address and its site's rules may have changed."""
    keys = {source.number: source.key for source in before}
    taken = {source.url: source.number for source in before if not source.is_board}
    for source in (source for source in before if source.url in new_urls and not source.is_board):
        if (heir := taken.setdefault(new_urls[source.url], source.number)) != source.number:
            connection.execute(sources.delete().filter_by(number=source.number))
            resume(connection, [] if source.paused else [heir])
        moved = {"url": new_urls[source.url], "moved_from": source.moved_from or source.url, "guessed": False}
        _update(connection, [source.number], moved)
    for source in all_sources(connection):
        if change := source.key ^ keys[source.number]:
            _update(connection, [source.number], {"key_offset": source.key_offset ^ change})
    _note_change(connection)


def all_sources(connection: Connection) -> list[Source]:
    rows = connection.execute(select(sources).order_by(sources.c.number))
    found = [replace(Source(**row._asdict()), since=date.fromisoformat(row.since)) for row in rows]
    for rule in stored_rules.stored(connection):
        for source in found:
            if rule.board in source.boards if rule.board else rule.concerns(source.site):
                source.written.append(rule)
    return found


def version(connection: Connection) -> str:
    """Differs after every change to the sources or the rules, and costs one look-up."""
    versions = select(properties.c.value).where(properties.c.name.in_((_VERSION, stored_rules.VERSION)))
    return " ".join(sorted(connection.scalars(versions)))


def watched(connection: Connection, given: Sequence[Written] = ()) -> Watched:
    """The boards among the rules that were `given` to the run are taken too."""
    read_at = version(connection)  # First, so that a change in between is read again.
    known = all_sources(connection)
    active = [source for source in known if not source.paused]
    seeds = {
        Guessed(source.url) if source.guessed else source.url: source
        for source in active
        if not source.is_board
    }
    boards = {board for source in active for board in source.boards} | {rule.board for rule in given}
    rules = [rule for rule in stored_rules.stored(connection) if not rule.board or rule.board in boards]
    return Watched(read_at, seeds, Rules.of(rules), known)


def _forget_health(connection: Connection, before: list[Source], after: list[Source]) -> None:
    """What is no longer followed would stay in trouble for ever."""

    def subjects(found: list[Source]) -> set[str]:
        boards = {board for source in found for board in source.boards}
        return boards | {source.site for source in found if not source.is_board}

    for chunk in chunks(subjects(before) - subjects(after)):
        health.forget(connection, chunk)


def _forget_troubles(connection: Connection, known: list[Source], numbers: Collection[int]) -> None:
    health.forget_sources(
        connection, {one.url for one in known if one.number in numbers and not one.is_board}
    )


def _first_day(since: str | None, now: datetime) -> str:
    day = parse_period((since or "").strip() or DEFAULT_SINCE, None, now).since
    assert day
    if day > now.date():
        raise BadInput("since ({since}) is in the future", since=since)
    return day.isoformat()


def _update(connection: Connection, numbers: Collection[int], changes: Mapping[str, Any]) -> None:
    for chunk in chunks(numbers):
        connection.execute(sources.update().where(sources.c.number.in_(chunk)).values(**changes))
    _note_change(connection)


def _note_change(connection: Connection) -> None:
    replace_rows(connection, properties, [{"name": _VERSION, "value": secrets.token_hex(8)}])
