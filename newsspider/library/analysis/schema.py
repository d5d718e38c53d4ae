"""The tables of topics and events. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    Index,
    Integer,
    Table,
    Text,
    false,
    select,
)

from newsspider.library.schema import Json, Key, metadata

topics = Table(
    "topics",
    metadata,
    Column("name", Text, primary_key=True),
    Column("query", Text, nullable=False),
    Column("match", Text, nullable=False),  # mention or about
    Column("from_crawl", Boolean, nullable=False),  # it only follows the stories that its crawl tags
    Column("made_after", Key, nullable=False),  # the last story that is older than the topic
    Column("retag_below", Key, nullable=False),  # stories with lower numbers wait to be judged again
    Column("retag_all", Boolean, nullable=False),  # ... and not only those that have the tag
    Column("learn_in", Integer),  # its subject is learned again after this many new tags
    Column("question", Text, nullable=False, server_default=""),  # to which a language model must say yes
)

# By id, so that a story that is deleted and collected again keeps its marks.
topic_marks = Table(
    "topic_marks",
    metadata,
    Column("story_id", Text, primary_key=True),
    Column("topic", Text, primary_key=True),
    Column("fits", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

# Stories that fit a topic's query, and wait for the answer to its question.
pending_tags = Table(
    "pending_tags",
    metadata,
    Column("story", Key, primary_key=True),
    Column("topic", Text, primary_key=True),
    Column("terms", Json, nullable=False),
    Column("relevance", Double, nullable=False),
    Column("news_since", Double),  # null for a story that no alert waits for
    Column("overdue", Boolean, nullable=False, server_default=false()),  # its alert did not wait any longer
    Column("tries", Integer, nullable=False, server_default="0"),  # failures that may be its own fault
    Column("retry_at", Double, nullable=False, server_default="0"),
    Index("pending_tags_by_topic", "topic", "story"),
    sqlite_with_rowid=False,
)

# Each holds for the story's reprints too. They were paid for, so they outlast topics and analyses.
model_answers = Table(
    "model_answers",
    metadata,
    Column("story_id", Text, primary_key=True),
    Column("question", BigInteger, primary_key=True),  # a key of its words
    Column("fits", Boolean, nullable=False),
    Column("reason", Text, nullable=False),
    sqlite_with_rowid=False,
)

# The vocabulary, and each topic's subject. All of it can be learned again.
learned = Table(
    "learned",
    metadata,
    Column("name", Text, primary_key=True),
    Column("stamp", Text, nullable=False),  # changes with the value
    Column("last_story", Key, nullable=False),  # in the library at the time
    Column("value", Json, nullable=False),
)

# As `placed_by`: the story waits to be placed anew, and its event has no cluster until one of them is.
UNPLACED = 0

story_events = Table(
    "story_events",
    metadata,
    Column("story", Key, primary_key=True, autoincrement=False),
    Column("event", Text, nullable=False),  # its id
    Column("placed_by", BigInteger, nullable=False),  # a key of the headline, text and date
    Index("story_events_by_event", "event"),
)

events = Table(
    "events",
    metadata,
    Column("number", Key, primary_key=True, autoincrement=False),  # of the change that began it
    Column("merged_into", Key),
    Column("cluster", Json),  # null once it is merged
    Column("decided", Boolean),  # the user has merged or split it
)

# Where the user's last merge or split left a story. By id, as marks are.
event_decisions = Table(
    "event_decisions",
    metadata,
    Column("story_id", Text, primary_key=True),
    Column("event", Key, nullable=False),  # its number
    sqlite_with_rowid=False,
)

# The latest few events that a word was weighty in, for each span of days.
event_keys = Table(
    "event_keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("events", Text, nullable=False),  # their numbers, between blanks
    sqlite_with_rowid=False,
)


def named_queries(connection: Connection) -> dict[str, str]:
    """What each @NAME stands for."""
    return {row.name: row.query for row in connection.execute(select(*topics.c["name", "query"]))}


def event_id(number: int) -> str:
    return f"e{number}"


def event_number(event_id: str) -> int:
    return int(event_id.removeprefix("e"))
