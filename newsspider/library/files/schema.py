"""The tables about files. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import BigInteger, Column, Double, Table, Text

from newsspider.library.schema import Json, metadata

# Archive files that must not be read, and are to be deleted: those that were merged into others,
# and those that a merge has begun but not finished.
retired_files = Table(
    "retired_files",
    metadata,
    Column("path", Text, primary_key=True),
    Column("retired_at", Double, nullable=False),
    Column("moves", Json),  # the new path and offset for each old offset; null if it is unfinished
)

# The last week's, each a `disk.Use`.
disk_samples = Table(
    "disk_samples",
    metadata,
    Column("machine", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("free", BigInteger, nullable=False),
    Column("days_left", Double),
    Column("low_since", Double),
    Column("counted_at", Double, nullable=False),
    Column("counting_took", Double, nullable=False),
)
