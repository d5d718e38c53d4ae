"""The tables about `watch` itself. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import Column, Double, Integer, Table

from newsspider.library.schema import Json, metadata

# The stretches in which a `watch` was really collecting. They outlive their runs' rows.
watch_spans = Table(
    "watch_spans",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("run_id", Integer, nullable=False, index=True),
    Column("started_at", Double, nullable=False),
    Column("alive_at", Double, nullable=False),
    Column("least", Double, nullable=False),  # its NEWS_WATCH_MIN
    Column("troubles", Json, nullable=False, server_default="[]"),  # the lasting ones, at its last pulse
    sqlite_autoincrement=True,
)
