"""A story's traces in the database."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypedDict
from urllib.parse import urljoin

from sqlalchemy import Connection, Table, exists, select, true

from newsspider.frontier.entries import Kind
from newsspider.frontier.keys import url_key
from newsspider.library.alerts import messages
from newsspider.library.analysis import groupings
from newsspider.library.analysis.schema import event_number, learned, topics
from newsspider.library.database import chunks, insert_missing
from newsspider.library.deletion.schema import tombstones
from newsspider.library.deletion.tombstones import digests_of
from newsspider.library.frontier.schema import crawls, frontier, pages
from newsspider.library.migrations import all_tables
from newsspider.library.schema import board_rows, board_snapshots, stories, story_changes, story_versions
from newsspider.library.sites.schema import ballots, site_health, site_knowledge
from newsspider.library.stories.story_reader import load_stories
from newsspider.library.stories.story_writer import Delete
from newsspider.library.values import json_text
from newsspider.parsing.story import Story
from newsspider.text.reasons import Reason
from newsspider.urls import normalise

# Rows go with a story if their column `story` has its number or `story_id` its id, or by one of these.
BY_ID = {"stale_stories": "id", "listed_sections": "id"}
BY_PAGE_KEY = {"pages": "key", "ballots": "key"}
# Rows about other pages go if they name it, and are learned again.
BY_MENTION = {ballots: true(), site_knowledge: site_knowledge.c.subject.startswith("rendered list ")}
# In these, its address gives way to its site's.
BY_ADDRESS = (site_health,)
# `Delete` needs these, and empties them itself.
_INDEXED = ("story_texts", "pictures", "reprint_keys")

_SHORTEST_NAME = 6
_ADDRESS = re.compile(r'https?://[^"\\]+')
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})")
_MARKS = re.compile(r'[^\w<>"\n\[\]]+')
_BORDERS = re.compile(r'[<>"\n\[\]]+')


class Remains(TypedDict):
    """What is needed to find the rest of a story once its rows are gone."""

    id: str
    urls: list[str]
    keys: list[int]
    headlines: list[str]  # also its earlier ones, and the texts of the links to it
    text_path: str
    pictures: list[str]
    attachments: list[str]
    event: int | None


class Names:
    """Finds any of many headlines and addresses, where it stands by itself in HTML, XML or JSON."""

    def __init__(self, remains: Iterable[Remains]) -> None:
        names = (max(_pieces(name), key=len) for one in remains for name in (*one["headlines"], *one["urls"]))
        self._names = {name for name in names if len(name) >= _SHORTEST_NAME}

    def are_in(self, text: str) -> bool:
        return not self._names.isdisjoint(_pieces(text))


def _pieces(text: str) -> list[str]:
    plain = html.unescape(_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text))
    return _BORDERS.split(_MARKS.sub("", plain))


def erase(connection: Connection, numbers: Sequence[int]) -> dict[int, Remains]:
    """Their own rows, a few hundred stories at a time."""
    by_id: dict[str, int] = dict(
        connection.execute(select(*stories.c["id", "number"]).where(stories.c.number.in_(numbers))).all()
    )
    found = load_stories(connection, list(by_id.values()))
    remains = {story.id: _remains_of(story) for story in found}
    owners = _owners_of_pages(connection, found, remains)
    for keys in chunks(owners):
        # A source stays, even if it was once taken for a story.
        links = (
            frontier.c.crawl.in_(select(crawls.c.id)),
            frontier.c.key.in_(keys),
            frontier.c.kind == Kind.PAGE,
        )
        for key, trail in connection.execute(
            frontier.delete().where(*links).returning(*frontier.c["key", "trail"])
        ):
            owners[key]["headlines"].append((trail or {}).get("label", ""))
    earlier = select(stories.c.id, story_versions.c.title).join(story_versions)
    for story_id, title in connection.execute(earlier.where(stories.c.number.in_(numbers))):
        remains[story_id]["headlines"].append(title)
    by_url = {url: one for one in remains.values() for url in one["urls"]}
    for urls in chunks(by_url):
        ranked = board_rows.delete().where(board_rows.c.url.in_(urls))
        for url, title in connection.execute(ranked.returning(*board_rows.c["url", "title"])):
            by_url[url]["headlines"].append(title or "")
    messages.withdraw(connection, found)
    for table in reversed(all_tables().sorted_tables):
        columns = ("story", "story_id", BY_ID.get(table.name), BY_PAGE_KEY.get(table.name))
        theirs: tuple[Iterable[Any], ...] = numbers, by_id, by_id, owners
        for column, values in zip(columns, theirs, strict=True):
            if column and column in table.c and table.name not in _INDEXED:
                _delete(connection, table, column, values)
    for story in found:
        Delete(story.id).apply(connection)
    digests = [one for s in found for one in digests_of(s.id, s.url, s.title, s.published, s.text)]
    insert_missing(connection, tombstones, [{"digest": one} for one in {*digests, *owners}], "digest")
    return {by_id[story_id]: one for story_id, one in remains.items()}


def erase_mentions(connection: Connection, remains: Sequence[Remains]) -> None:
    """What other rows say of them. This reads whole tables, so it is done once."""
    names = Names(remains)
    groupings.rebuild(connection, {one["event"] for one in remains if one["event"] is not None})
    # What was learned from samples of the stories is learned again, at the next analysis.
    connection.execute(learned.delete())
    connection.execute(topics.update().filter_by(match="about").values(learn_in=0))
    connection.execute(story_changes.insert().values(story=0, announce=False))
    has_rows = exists().where(board_rows.c.snapshot == board_snapshots.c.number)
    connection.execute(board_snapshots.delete().where(~has_rows))
    for table, condition in BY_MENTION.items():
        for key, row in _rows(connection, table, condition):
            if names.are_in(row):
                connection.execute(table.delete().filter_by(**key))
    homes = {url: urljoin(url, "/") for one in remains for url in one["urls"]}
    for table in BY_ADDRESS:
        for key, row in _rows(connection, table, true()):
            if (plain := _ADDRESS.sub(lambda url: homes.get(url[0], url[0]), row)) != row:
                connection.execute(table.update().filter_by(**key).values(json.loads(plain)))
    # A list may have been given the headline of its first story.
    for headlines in chunks({headline for one in remains for headline in one["headlines"] if headline}, 5000):
        is_named = pages.c.verdict["title"].as_string().in_(headlines) | pages.c.detail.in_(headlines)
        lists = pages.update().where(pages.c.story_id.is_(None), is_named)
        connection.execute(lists.values(verdict=None, detail=None))


def _rows(connection: Connection, table: Table, condition: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Each row's key, and the row as JSON."""
    for row in connection.execute(select(table).where(condition)).mappings().all():
        yield {column.name: row[column.name] for column in table.primary_key}, json_text(dict(row))


def _remains_of(story: Story) -> Remains:
    return Remains(
        id=story.id,
        urls=list({story.url, *story.page_urls}),
        keys=[],
        headlines=[story.title],
        text_path=story.text_path,
        pictures=[picture["path"] for picture in story.images],
        attachments=[one["path"] for one in story.attachments if "path" in one],
        event=event_number(story.event) if story.event else None,
    )


def _owners_of_pages(
    connection: Connection, found: list[Story], remains: dict[str, Remains]
) -> dict[int, Remains]:
    """By key: their pages, their copies at other addresses, and the redirects that lead to any of these."""
    # A story at an anchor shares its page with others.
    own = ((url, remains[story.id]) for story in found for url in remains[story.id]["urls"])
    owners = {url_key(url): one for url, one in own if "#" not in url or "#" in normalise(url)}
    read = select(*pages.c["key", "url", "story_id", "detail"])
    met = [
        (row, remains[row.story_id]) for row in connection.execute(read.where(pages.c.story_id.in_(remains)))
    ]
    targets = {url: one for one in remains.values() for url in one["urls"]} | {
        row.url: one for row, one in met
    }
    while targets:
        redirects = read.where(pages.c.reason == Reason.REDIRECT)
        rows = [
            row
            for urls in chunks(targets, 5000)
            for row in connection.execute(redirects.where(pages.c.detail.in_(urls)))
        ]
        known = {row.key for row, _ in met}
        onward = [(row, targets[row.detail]) for row in rows if row.key not in known]
        met, targets = met + onward, {row.url: one for row, one in onward}
    for row, one in met:
        owners[row.key] = one
        one["urls"].append(row.url)
    for key, one in owners.items():
        one["keys"].append(key)
    return owners


def _delete(connection: Connection, table: Table, column: str, values: Iterable[Any]) -> None:
    for some in chunks(values):
        connection.execute(table.delete().where(table.c[column].in_(some)))
