"""A site's move: its stories, entries, sources, rules and all that was learned of it go with it."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, exists, select

from newsspider.frontier.budget import RECHECK
from newsspider.frontier.entries import Kind, State
from newsspider.frontier.keys import url_key
from newsspider.library.database import insert_missing
from newsspider.library.frontier import addresses
from newsspider.library.frontier.schema import crawls, frontier, pages
from newsspider.library.schema import stories
from newsspider.library.sites import rules
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.sites.schema import ballots, gaps, site_health, site_knowledge
from newsspider.library.sources import sources
from newsspider.library.stories.story_writer import twin_key_at
from newsspider.rules.written import Written
from newsspider.urls import host_of, site_of
from newsspider.urls.aliases import Move, Moves, rest_of
from newsspider.urls.sites import server_of

MOST_SAMPLED = 500
_EVERY_SITE, _SUBJECT = "*", "moves"
# A redirect must not carry one site's credentials, or what its server was excused, to another.
_LEFT_BEHIND = ("headers", "tls")

_row = frontier.c


def stored(connection: Connection) -> Moves:
    return Moves(tuple(Move(*one) for one in recall(connection, _EVERY_SITE, _SUBJECT) or ()))


def left_behind(connection: Connection) -> frozenset[tuple[int, str]]:
    """Each moved source's key, with each server that it has left."""
    former = stored(connection).former
    return frozenset(
        (source.key, server_of(url))
        for source in sources.all_sources(connection)
        for url in former(source.url)
        if server_of(url) != server_of(source.url)
    )


def known_pages(connection: Connection, url: str) -> list[Any]:
    """The newest and the oldest of its host's pages, from new to old, with any stored story's title."""
    found = select(_row.url, _row.trail, stories.c.title).select_from(frontier)
    found = found.outerjoin(pages, pages.c.key == _row.key).outerjoin(
        stories, stories.c.id == pages.c.story_id
    )
    found = found.where(
        _row.crawl.in_(select(crawls.c.id)), _row.state.in_([State.DONE, State.QUEUED, State.LEASED])
    )
    found = found.where(_row.host == host_of(url), _row.kind == Kind.PAGE).limit(MOST_SAMPLED)
    newest, oldest = (
        connection.execute(found.order_by(by)).all() for by in (_row.number.desc(), _row.number)
    )
    return [*newest, *reversed(oldest)]


def record(connection: Connection, move: Move, new_urls: Mapping[str, str]) -> bool:
    """`new_urls` are those of its sources that have one. True if the move was not known."""
    known, before = stored(connection), sources.all_sources(connection)
    if is_new := known.latest_from(move.old) != move:
        Remember(_EVERY_SITE, _SUBJECT, [*known.all, move]).apply(connection)
        _move_stories(connection, move)
        _copy_rules(connection, move)
    sources.move(connection, before, new_urls)
    moved = {source.key for source in before if source.url in new_urls}

    def address_of(row: Row[Any]) -> str | None:
        if server_of(row.url) != move.old or (row.kind == Kind.SEED and row.source not in moved):
            return row.url
        return new_urls.get(row.url) or (
            move.of(row.url) if move.keeps_paths or row.priority == RECHECK else None
        )

    addresses.change(connection, address_of, _row.host.in_([(host := _host_of(move)), f"www.{host}"]))
    _move_memory(connection, move)
    return is_new


def _move_stories(connection: Connection, move: Move) -> None:
    """They keep their ids and their files. A page's old row stays, for the archive that has it under that."""
    site, changes = site_of(move.new), []
    theirs = select(*stories.c["number", "url", "title", "canonical_url", "page_urls"])
    for row in connection.execute(theirs.where(_may_be_on(move, stories.c.url))).all():
        if server_of(row.url) == move.old:
            addressed = {"url": move.of(row.url), "page_urls": list(map(move.of, row.page_urls))}
            addressed["canonical_url"] = row.canonical_url and move.of(row.canonical_url)
            changes.append(
                addressed
                | {"of": row.number, "site": site, "twin_key": twin_key_at(move.new, site, row.title)}
            )
    if changes:
        connection.execute(stories.update().where(stories.c.number == bindparam("of")), changes)
    read = select(pages).where(_may_be_on(move, pages.c.url), pages.c.verdict.is_not(None))
    own = [row for row in connection.execute(read) if server_of(row.url) == move.old]
    copies = [row._asdict() | {"url": move.of(row.url), "key": url_key(move.of(row.url))} for row in own]
    insert_missing(connection, pages, list({row["key"]: row for row in copies}.values()), "key")
    voters = connection.scalars(select(ballots.c.key).filter_by(site=site_of(f"http://{move.old}")))
    connection.execute(
        ballots.update().where(ballots.c.key.in_({*voters} & {row.key for row in own})).values(site=site)
    )


def _copy_rules(connection: Connection, move: Move) -> None:
    """The old ones stay, for the archive."""
    old, written = _host_of(move), rules.stored(connection)

    def naming(host: str, rule: Written) -> list[str]:
        return [
            name for name in rule.hosts if name and not rule.board and f".www.{host}".endswith(f".{name}")
        ]

    copies = []
    for rule in written:
        if names := naming(old, rule):
            table = _renamed(
                {key: rule.table[key] for key in rule.table if key not in _LEFT_BEHIND}, move, names
            )
            matches = [new for one in rule.matches if (new := _renamed(one, move, names)) != one]
            copies += [replace(rule, table=table | {"match": matches}, hosts=[host_of(move.new)])] * bool(
                matches
            )
    if copies and not any(naming(host_of(move.new), rule) for rule in written):
        rules.keep(connection, [*written, *copies])


def _move_memory(connection: Connection, move: Move) -> None:
    """Its health goes too, once nothing is left of the old site."""
    old, new = site_of(f"http://{move.old}"), site_of(move.new)
    for row in connection.execute(select(site_knowledge).filter_by(site=old)).all() if old != new else ():
        if not recall(connection, new, row.subject):
            Remember(new, row.subject, _renamed(row.value, move, [old])).apply(connection)
    is_left = any(source.site == old for source in sources.all_sources(connection))
    if not (is_left or connection.scalar(select(exists().where(stories.c.site == old)))):
        connection.execute(gaps.update().filter_by(site=old).values(site=new))
        for row in connection.execute(site_health.delete().filter_by(site=old).returning(site_health)).all():
            insert_missing(
                connection, site_health, [_renamed(row._asdict(), move, []) | {"site": new}], "site"
            )


def _renamed(value: Any, move: Move, names: Collection[str]) -> Any:
    """With the new address wherever the old server is named, or one of these domains that it lies in."""
    hosts = "|".join(map(re.escape, {_host_of(move), *names}))
    named = re.compile(rf"(?<![\w.@-])(https?://)?(?:www\.|\*\.)?(?:{hosts})(?::\d+)?(?![\w.-])")
    bare = host_of(move.new) + rest_of(move.new)
    return json.loads(
        named.sub(lambda found: json.dumps(move.new if found[1] else bare)[1:-1], json.dumps(value))
    )


def _host_of(move: Move) -> str:
    return host_of(f"http://{move.old}")


def _may_be_on(move: Move, url: ColumnElement[str]) -> ColumnElement[bool]:
    return url.contains(_host_of(move), autoescape=True)
