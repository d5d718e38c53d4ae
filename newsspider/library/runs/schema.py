"""The tables about `watch` itself. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import Column, Double, Integer, Table

from newsspider.library.schema import Json, metadata

# The latest of each `watch`.
pulses = Table(
    "pulses",
    metadata,
    Column("run_id", Integer, primary_key=True, autoincrement=False),
    Column("alive_at", Double, nullable=False),  # when it was last really collecting
    Column("noted_at", Double, nullable=False),  # its last pulse, whether or not it was collecting
    Column("least", Double, nullable=False),  # its NEWS_WATCH_MIN
    Column("troubles", Json, nullable=False, server_default="[]"),  # the lasting ones
)
