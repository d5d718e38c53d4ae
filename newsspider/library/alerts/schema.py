"""The tables of alerts. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text, false

from newsspider.library.schema import Json, Key, metadata

alert_channels = Table(
    "alert_channels",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("url", Text, nullable=False),  # sealed
    Column("secret", Text),  # sealed
    Column("topics", Json, nullable=False, server_default="[]"),  # none: every story
    Column("tell", Json, nullable=False, server_default="[]"),  # of `channels.TELLS`
    Column("sites", Integer, nullable=False, server_default="3"),  # that make a spread
    Column("within", Double, nullable=False, server_default="3600"),  # ... in so many seconds
    Column("quiet", Text),  # HH:MM-HH:MM
    Column("holds", Boolean, nullable=False, server_default=false()),  # until its quiet hours are summed up
    Column("daily", Text),  # HH:MM of its digest
    Column("weekly", Text),  # such as Mon 08:00
    Column("timezone", Text),  # of those three; null: the library's
    Column("language", Text, nullable=False),
    Column("added_at", Double, nullable=False),
    Column("digest_day", Text),  # the last day whose digest was made
    Column("digest_at", Double),
    Column("weekly_day", Text),  # the same two, of its weekly digest
    Column("weekly_at", Double),
    Column(
        "troubled", Json, nullable=False
    ),  # those last told as unhealthy: sources by number, others by name
    Column("gaps_told_at", Double),  # when the last gap that it was told of was found
    Column("tried_at", Json, nullable=False),  # the last minute's attempts, for pacing
    Column("wait_until", Double, nullable=False),
    Column("aside_until", Double, nullable=False),  # the same, for messages that were set aside
    sqlite_autoincrement=True,
)

# Stories to be told. Those that were stay for a while, so that their reprints are not told again.
alert_outbox = Table(
    "alert_outbox",
    metadata,
    Column("channel", Integer, primary_key=True),
    Column("story", Key, primary_key=True),
    Column("queued_at", Double, nullable=False),
    Column("told_at", Double),
    Index("alert_outbox_by_time", "told_at", "channel", "queued_at"),
    sqlite_with_rowid=False,
)

# Stories that may have made their event spread, and those that were edited or taken down.
alert_follow_ups = Table(
    "alert_follow_ups",
    metadata,
    Column("channel", Integer, primary_key=True),
    Column("kind", Text, primary_key=True),  # spread, edit or gone
    Column("story", Key, primary_key=True),
    Column("queued_at", Double, nullable=False),
    Column("version", Key),  # before the edit
    Column("sites", Integer),  # of its event, once that was told
    sqlite_with_rowid=False,
)

# A message is committed before it is sent, so a repeat has the same id and the same content.
alert_messages = Table(
    "alert_messages",
    metadata,
    Column("number", Key, primary_key=True),
    Column("id", Text, nullable=False),
    Column("channel", Integer, nullable=False),
    Column("kind", Text, nullable=False),  # one of `channels.TELLS`, summary, digest or test
    Column("heading", Text, nullable=False),
    Column("stories", Integer, nullable=False),  # how many
    Column("created_at", Double, nullable=False),
    Column("waiting", Boolean, nullable=False),
    Column("set_aside", Boolean, nullable=False),  # refused so often that later messages go first
    Column("attempts", Integer, nullable=False),
    Column("failed_at", Double),  # the first time
    Column("error", Json),  # the latest: a template and its values
    Column(
        "reached", Json, nullable=False, server_default="[]"
    ),  # the recipients that have it, where others do not
    Column("sent_at", Double),
    Column("entries", Json),  # dropped once it is sent
    Index("alert_messages_by_channel", "waiting", "channel", "created_at"),
    sqlite_autoincrement=True,
)
