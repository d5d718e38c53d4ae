"""The stories' share of each migration."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, false, select

from newsspider.library.schema import pictures, reprint_keys, stories, story_changes, story_texts
from newsspider.library.stories import groups, search_index
from newsspider.library.stories.story_writer import index_entries, outlet, twin_key

_STORIES_AT_ONCE = 200
_NEXT_STORIES = (
    select(*stories.c["number", "url", "site", "title", "source"], story_texts.c.text)
    .join_from(stories, story_texts)
    .where(stories.c.number > bindparam("last"))
    .order_by(stories.c.number)
    .limit(_STORIES_AT_ONCE)
)


def from_format_1(connection: Connection) -> None:
    """Format 2 folds more characters and indexes captions, so whatever rests on folded text is made anew."""
    search_index.start_afresh(connection)
    reprint_keys.drop(connection)
    reprint_keys.create(connection)
    last = 0
    while rows := connection.execute(_NEXT_STORIES, {"last": last}).all():
        _index(connection, rows)
        last = rows[-1].number
    everything = select(stories.c.number, false()).order_by(stories.c.number)
    connection.execute(story_changes.insert().from_select(["story", "announce"], everything))


def _index(connection: Connection, rows: Sequence[Row[Any]]) -> None:
    captions = defaultdict(list)
    theirs = select(pictures).where(pictures.c.story.between(rows[0].number, rows[-1].number))
    for picture in connection.execute(theirs.order_by(*pictures.primary_key)):
        captions[picture.story].append(picture.caption)
    sketches, tokens = {}, {}
    for row in rows:
        sketches[row.number], tokens[row.number] = index_entries(
            row.title, row.text, captions[row.number], []
        )
    search_index.add(connection, tokens)
    groups.index(connection, sketches)
    names = [{"story": row.number, "twin_key": twin_key(row), "outlet": outlet(row)} for row in rows]
    connection.execute(stories.update().where(stories.c.number == bindparam("story")), names)
