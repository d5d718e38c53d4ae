"""Sources, read and changed. A function that changes them runs inside `Database.writing`."""

import json
import re
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, select

from newsspider.config.periods import parse_period
from newsspider.config.seeds import Guessed
from newsspider.errors import BadInput
from newsspider.library.database import chunks, replace_rows
from newsspider.library.schema import properties
from newsspider.library.sites import health
from newsspider.library.sources.schema import sources
from newsspider.rules import Rules
from newsspider.text.hashing import id_of, key_of
from newsspider.urls import site_of

DEFAULT_SINCE = "30d"

_VERSION = "sources"
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")


@dataclass(frozen=True, slots=True)
class Source:
    number: int
    url: str
    is_board: bool
    guessed: bool
    since: date
    # May hold cookies and proxy passwords: show the names only.
    rules: dict[str, str] = field(repr=False)
    rules_at: float
    paused: bool
    added_at: float

    @property
    def site(self) -> str:
        return site_of(self.url)

    @property
    def key(self) -> int:
        """Its pages carry this. With another first day or other rules, they are weighed afresh."""
        return key_of(json.dumps([self.url, self.since.isoformat(), list(self.rules.values())]))

    @property
    def shown_url(self) -> str:
        return without_login(self.url)


@dataclass(frozen=True, slots=True)
class Watched:
    """What the sources that are not paused ask of a crawl."""

    version: str
    seeds: dict[str, Source]
    rules: Rules
    # The paused ones too.
    known: list[Source]


def without_login(url: str) -> str:
    return _LOGIN.sub("", url, count=1)


def check(
    seeds: Sequence[str], now: datetime, *, since: str | None = None, rules: Mapping[str, str] | None = None
) -> list[str]:
    """The addresses that `add` would take, or its error."""
    _first_day(since, now)
    boards = _parse(rules or {}).boards
    if not (seeds or boards):
        raise BadInput("give the address of a site, a section or a feed")
    return list(dict.fromkeys(seeds or (board.url for board in boards)))


def add(
    connection: Connection,
    seeds: Sequence[str],
    now: datetime,
    *,
    since: str | None = None,
    rules: Mapping[str, str] | None = None,
) -> list[Source]:
    """The new sources. Known ones are resumed, and take `since` and `rules` where those are given.

    Boards belong to the seeds that they come with. Without seeds, each board is a source.
    """
    urls = check(seeds, now, since=since, rules=rules)
    changes: dict[str, Any] = {"paused": False}
    first_day = _first_day(since, now)
    if since and since.strip():
        changes["since"] = first_day
    if rules:
        changes |= {"rules": dict(rules), "rules_at": now.timestamp()}

    is_board = not seeds
    before = all_sources(connection)
    known = {source.url: source.number for source in before if source.is_board == is_board}
    defaults = {"is_board": is_board, "since": first_day, "rules": {}, "rules_at": 0}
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
    after = all_sources(connection)
    if rules:
        _forget_health(connection, before, after)
    return after[len(before) :]


def pause(connection: Connection, numbers: Collection[int]) -> None:
    _update(connection, numbers, {"paused": True})


def resume(connection: Connection, numbers: Collection[int]) -> None:
    _update(connection, numbers, {"paused": False})


def remove(connection: Connection, numbers: Collection[int]) -> None:
    """Their stories stay."""
    before = all_sources(connection)
    for chunk in chunks(numbers):
        connection.execute(sources.delete().where(sources.c.number.in_(chunk)))
    _forget_health(connection, before, all_sources(connection))
    _note_change(connection)


def all_sources(connection: Connection) -> list[Source]:
    rows = connection.execute(select(sources).order_by(sources.c.number))
    return [replace(Source(**row._asdict()), since=date.fromisoformat(row.since)) for row in rows]


def version(connection: Connection) -> str:
    """Differs after every change, and costs one look-up."""
    return connection.scalar(select(properties.c.value).filter_by(name=_VERSION)) or ""


def watched(connection: Connection) -> Watched:
    read_at = version(connection)  # First, so that a change in between is read again.
    known = all_sources(connection)
    active = [source for source in known if not source.paused]
    seeds = {
        Guessed(source.url) if source.guessed else source.url: source
        for source in active
        if not source.is_board
    }
    return Watched(read_at, seeds, _merged_rules(active), known)


def _forget_health(connection: Connection, before: list[Source], after: list[Source]) -> None:
    """What is no longer followed would stay in trouble for ever."""

    def names(found: list[Source]) -> set[str]:
        boards = {f"{board.portal} {board.name}" for board in _merged_rules(found).boards}
        return boards | {source.site for source in found if not source.is_board}

    for chunk in chunks(names(before) - names(after)):
        health.forget(connection, chunk)


def _merged_rules(active: list[Source]) -> Rules:
    parsed: dict[str, Rules] = {}
    boards = {}
    for source in sorted(active, key=lambda source: -source.rules_at):
        if not source.rules:
            continue
        if (texts := json.dumps(source.rules)) not in parsed:
            parsed[texts] = _parse(source.rules)
        for board in parsed[texts].boards:
            if (board.url == source.url or not source.is_board) and (board.portal, board.name) not in boards:
                boards[board.portal, board.name] = board
    # Of two site rules that fit alike, `Rules` takes the first.
    sites = [site for rules in parsed.values() for site in rules.sites]
    digests = " ".join(rules.digest for rules in parsed.values())
    return Rules(sites, list(boards.values()), digests and id_of(digests))


def _parse(texts: Mapping[str, str]) -> Rules:
    if not texts:
        return Rules()
    from newsspider.rules.loading import parse_rules

    return Rules(*parse_rules(texts, ", ".join(texts)))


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
