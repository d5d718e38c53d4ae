"""The tables about sites. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Table, Text

from newsspider.library.schema import Json, Key, metadata

site_knowledge = Table(
    "site_knowledge",
    metadata,
    Column("site", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("value", Json, nullable=False),
)

# What each of a site's latest pages said of where its fields stand.
ballots = Table(
    "ballots",
    metadata,
    Column("key", BigInteger, primary_key=True, autoincrement=False),  # of its row in `pages`
    Column("site", Text, nullable=False),
    Column("cast_at", Double, nullable=False),
    Column("counted", Boolean, nullable=False),
    Column("value", Json, nullable=False),  # a `Ballot`
    Index("ballots_by_site", "site", "counted"),
)

site_health = Table(
    "site_health",
    metadata,
    Column("site", Text, primary_key=True),  # or a board's portal and name
    Column("is_board", Boolean, nullable=False),
    Column("state", Text, nullable=False),  # a `State` of `frontier.health`
    Column("reason", Text, nullable=False),
    Column("example", Text),
    Column("since", Double, nullable=False),  # when it last turned healthy or unhealthy
    Column("last_story_at", Double),
    Column("checked_at", Double, nullable=False),
    Column("evidence", Json, nullable=False),
    Column("troubles", Json),  # all of them, each a `Trouble`
)

# A list had none of its earlier stories, and no other page has shown what came between.
gaps = Table(
    "gaps",
    metadata,
    Column("number", Key, primary_key=True),
    Column("site", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("start", Double, nullable=False),  # the looks before and after
    Column("end", Double, nullable=False),
    Column("found_at", Double, nullable=False, index=True),
    Column("marks", Json, nullable=False),  # an `Overrun`
    Index("gaps_by_site", "site", "end"),
)
