"""The tables that hold the crawl's memory. The rules at the top of `schema` apply here too.

A `key` is the first eight bytes of a request's fingerprint, as a signed number.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    Table,
    Text,
    or_,
    text,
)

from newsspider.library.schema import Json, Key, metadata

# One row for each set of arguments. Each has a frontier of its own, so none can starve another.
crawls = Table(
    "crawls",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("seeds", Json, nullable=False),
    Column("round", Integer, nullable=False),  # how often it has started from its seeds
    Column("open", Boolean, nullable=False),  # the round is unfinished, so the next run resumes it
    Column("used_at", Double, nullable=False),
    Column("round_started_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

_IS_OPEN = text("due_at IS NOT NULL")

frontier = Table(
    "frontier",
    metadata,
    Column("number", Key, primary_key=True),  # the order of discovery
    Column("crawl", Integer, nullable=False),
    Column("key", BigInteger, nullable=False),
    Column("url", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("state", Text, nullable=False),  # a `State`
    Column("kind", Text, nullable=False),  # a `Kind`
    Column("depth", Integer, nullable=False),
    Column("hop", Integer, nullable=False),  # what it adds to its parent's depth
    Column("priority", Integer, nullable=False),
    Column("shape", BigInteger, nullable=False),  # its row in `patterns`
    Column("parent", BigInteger),  # the key of the page where it was found
    Column("found_round", Integer, nullable=False),
    Column("trail", Json),  # how it was found; see `rows`
    Column("run_id", Integer),  # who holds the lease, or held it last
    Column("crashes", Integer, nullable=False, server_default="0"),
    Column("outcome", Text),  # a `Fate`
    Column("reason", Text),  # a `Reason`
    Column("etag", Text),
    Column("modified", Text),
    Column("visited_at", Double),
    Column("request", Json),  # what sets its request apart from a plain GET
    Column("source", BigInteger),  # under `watch`
    Column("failures", Integer, nullable=False, server_default="0"),  # bad answers in a row
    Column("history", Json),  # a `History`
    # Once done, it is queued again when both of these have come. Null says that it is settled.
    Column("due_at", Double),
    Column("due_round", Integer, nullable=False, server_default="0"),
    # A key is in a crawl once, since a site's writers take turns. With the depth here, a check reads no row.
    Index("frontier_by_key", "crawl", "key", "depth"),
    # Until PostgreSQL has statistics of a new crawl, it would search for a key through any index that begins
    # with the crawl. The conditions keep these two for statements about a state or a parent.
    Index(
        "frontier_by_state",
        "crawl",
        "state",
        "host",
        text("priority DESC"),
        "number",
        postgresql_where=text("state IS NOT NULL"),
    ),
    Index("frontier_by_parent", "crawl", "parent", postgresql_where=text("parent IS NOT NULL")),
    Index("frontier_by_due", "crawl", "due_at", sqlite_where=_IS_OPEN, postgresql_where=_IS_OPEN),
)

# What each URL shape, URL family and site has given a crawl.
patterns = Table(
    "patterns",
    metadata,
    Column("crawl", Integer, primary_key=True),
    Column("key", BigInteger, primary_key=True),
    Column("pages", Integer, nullable=False),
    Column("stories", Integer, nullable=False),
    Column("wanted", Integer, nullable=False),  # stories that passed every filter
    Column("barren", Integer, nullable=False),  # the cost of its doubtful pages since it last led to a story
    Column("probes", Integer, nullable=False),  # parked pages tried since then
    Column("given_up", Boolean, nullable=False),
    Column("bonus", Integer, nullable=False),  # its share of its queued pages' priority
    sqlite_with_rowid=False,
)

# The last fetch of each URL, by any crawl.
pages = Table(
    "pages",
    metadata,
    Column("key", Key, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    Column("fetched_at", Double, nullable=False),
    Column("status", Integer),
    Column("outcome", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("detail", Text),
    Column("verdict", Json),  # is_news, score, reasons, title
    Column("story_id", Text),
    Column("is_story", Boolean, nullable=False),  # wanted or not
    Column("archive_path", Text),
    Column("archive_offset", BigInteger),
)

# A host is asked by one run at a time, so that politeness holds across runs and machines.
hosts = Table(
    "hosts",
    metadata,
    Column("host", Text, primary_key=True),
    Column("run_id", Integer, index=True),
    Column("wanted_by", Integer),
    Column("ready_at", Double, nullable=False),  # not to be asked before
    Column("rest", Double),  # nor for longer than this, should the clock be set back
)


def of_site(site: str) -> ColumnElement[bool]:
    return or_(frontier.c.host == site, frontier.c.host.endswith(f".{site}", autoescape=True))
