"""The tables that hold what was collected. Each other subject has a `schema` in its folder.

Released libraries must open for ever: a change here needs a step in `migrations`, but for a
new field of `Story`.
Instants are seconds since 1970. Paths are relative and use `/`, so a library can move.
"""

import json
from dataclasses import MISSING, Field, fields
from typing import Any, get_args

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    literal,
)

from newsspider.parsing.story import Story

metadata = MetaData()

# SQLite keeps a table in the order of its key only if that is declared INTEGER.
Key = BigInteger().with_variant(Integer, "sqlite")
Json = JSON(none_as_null=True)

properties = Table(
    "properties",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("command", Text, nullable=False),  # news, boards or reparse
    Column("crawl_id", Integer),
    Column("arguments", Json, nullable=False),
    Column("machine", Text, nullable=False),
    Column("lock", Text, nullable=False, server_default=""),  # the lock file that it holds, and where
    Column("started_at", Double, nullable=False),
    Column("lease_until", Double, nullable=False),  # renewed while the run lives
    Column("finished_at", Double),
    Column("outcome", Text),  # finished, limit, stopped, killed or failed; null while running
    Column("error", Json),  # why it failed: a template and its values
    Column("queued", Integer),  # pages waiting, at the last renewal
    Index("runs_by_end", "finished_at"),
    sqlite_autoincrement=True,
)

run_counts = Table(
    "run_counts",
    metadata,
    Column("run_id", ForeignKey("runs.id"), primary_key=True),
    Column("site", Text, primary_key=True),
    Column("outcome", Text, primary_key=True),  # an `Outcome`
    Column("reason", Text, primary_key=True),  # a short phrase from a small set; may be empty
    Column("count", Integer, nullable=False),
)

_STORED_OTHERWISE = (
    *("id", "text", "attachments", "image_urls", "images", "image_failures"),
    *("fetched_at", "gone_at", "group", "topics", "event"),
)
_PLAIN_TYPES: dict[Any, Any] = {str: Text, bool: Boolean, int: BigInteger, float: Double}


def _column_for(field: Field[Any]) -> Column[Any]:
    """Its default is also what the stories get that were stored before there was such a field."""
    if field.default_factory is not MISSING:
        return Column(field.name, Json, nullable=False, server_default=json.dumps(field.default_factory()))
    kind, *or_none = get_args(field.type) or [field.type]
    default = None if field.default in (None, MISSING) else literal(field.default)
    return Column(field.name, _PLAIN_TYPES[kind], nullable=bool(or_none), server_default=default)


stories = Table(
    "stories",
    metadata,
    Column("number", Key, primary_key=True),  # internal; other tables refer to it
    Column("id", Text, nullable=False, unique=True),
    *(_column_for(field) for field in fields(Story) if field.name not in _STORED_OTHERWISE),
    Column("day", Text),  # see `story_day`
    Column("moment", Double, nullable=False),  # for ordering: publication, or else the fetch
    Column("group_id", Text, nullable=False),  # shared with its reprints
    Column("twin_key", BigInteger, nullable=False),  # site and headline: finds it at another URL
    Column("fetched_at", Double, nullable=False),
    Column("gone_at", Double),
    Column("run_id", Integer),
    Column("outlet", Text),  # one name for the spellings of a source
    Index("stories_by_outlet", "outlet"),
    Index("stories_by_section", "section"),
    Index("stories_by_moment", "moment"),
    Index("stories_by_day", "day"),
    Index("stories_by_site", "site", "moment"),
    Index("stories_by_source", "source"),
    Index("stories_by_group", "group_id"),
    Index("stories_by_twin_key", "twin_key"),
    sqlite_autoincrement=True,
)

# Apart from `stories`, so that scanning those stays quick.
story_texts = Table(
    "story_texts",
    metadata,
    Column("story", Key, ForeignKey("stories.number"), primary_key=True, autoincrement=False),
    Column("text", Text, nullable=False),
    Column("attachments", Json, nullable=False, server_default="[]"),
)

# Earlier texts of stories that changed.
story_versions = Table(
    "story_versions",
    metadata,
    Column("number", Key, primary_key=True),
    Column("story", Key, ForeignKey("stories.number"), nullable=False, index=True),
    Column("fetched_at", Double, nullable=False),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# Stories that would be read otherwise today, until they are corrected.
stale_stories = Table(
    "stale_stories",
    metadata,
    Column("id", Text, primary_key=True),
    Column("text_path", Text, nullable=False),  # then; a correction may move the file
)

# The name of the first list that linked to a story, stored or not.
listed_sections = Table(
    "listed_sections",
    metadata,
    Column("id", Text, primary_key=True),
    Column("section", Text, nullable=False),
)

pictures = Table(
    "pictures",
    metadata,
    Column("story", Key, ForeignKey("stories.number"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("caption", Text, nullable=False),
    Column("line", Integer, nullable=False),  # lines of text above it
    Column("path", Text),  # under the images store; null if it was not saved
    Column("checksum", Text),
    Column("width", Integer),
    Column("height", Integer),
    Column("error", Text),
    sqlite_with_rowid=False,
)

story_topics = Table(
    "story_topics",
    metadata,
    Column("story", Key, ForeignKey("stories.number"), primary_key=True),
    Column("topic", Text, primary_key=True),  # its name, or else its text
    Column("terms", Json, nullable=False),
    Column("relevance", Double, nullable=False),
    Column("reason", Text),  # a language model's, where the topic has a question
    Index("story_topics_by_topic", "topic", "story"),
    sqlite_with_rowid=False,
)

# Stories that were added, changed or deleted since they were last analysed. A queue, where a cursor would
# miss those that several writers commit out of order.
story_changes = Table(
    "story_changes",
    metadata,
    Column("number", Key, primary_key=True),
    Column("story", Key, nullable=False),
    Column("announce", Boolean, nullable=False),  # it is news, and not part of a back catalogue
    Column("version", Key),  # its site edited it, and this is how it was
    Column("gone", Boolean),  # its site took it down
    sqlite_autoincrement=True,
)

reprint_keys = Table(
    "reprint_keys",
    metadata,
    Column("key", BigInteger, primary_key=True),
    Column("story", Key, primary_key=True),
    sqlite_with_rowid=False,
)

# Stories that are stored, but have not yet been compared with their possible reprints.
ungrouped_stories = Table(
    "ungrouped_stories",
    metadata,
    Column("number", Key, primary_key=True),
    Column("story", Key, nullable=False),
)

board_snapshots = Table(
    "board_snapshots",
    metadata,
    Column("number", Key, primary_key=True),
    Column("portal", Text, nullable=False),
    Column("board", Text, nullable=False),
    Column("day", Text, nullable=False),  # YYYY-MM-DD in the board's time zone
    Column("period", Text, nullable=False),  # when the period starts, HH:MM
    Column("fetched_at", Double, nullable=False),
    Column("run_id", Integer),
    Index("board_snapshots_by_period", "portal", "board", "day", "period", unique=True),
)

board_rows = Table(
    "board_rows",
    metadata,
    Column("snapshot", Key, ForeignKey("board_snapshots.number"), primary_key=True),
    Column("rank", Integer, primary_key=True),
    Column("title", Text),
    Column("url", Text),
    Column("fields", Json, nullable=False),  # the other fields, as text
    Column("numbers", Json, nullable=False),  # those of them that are counts, as numbers
    Index("board_rows_by_url", "url"),
    sqlite_with_rowid=False,
)

# By id, so that a story that is deleted and collected again is still starred.
stars = Table(
    "stars",
    metadata,
    Column("story_id", Text, primary_key=True),
    Column("starred_at", Double, nullable=False),
    sqlite_with_rowid=False,
)
