"""The tables about deleted stories. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import BigInteger, Column, Table

from newsspider.library.schema import Json, Key, metadata

# Digests of what must not be collected again: of ids, of texts, and the frontier's keys.
tombstones = Table("tombstones", metadata, Column("digest", Key, primary_key=True, autoincrement=False))

# The stories of a deletion that is not finished.
deletions = Table(
    "deletions",
    metadata,
    Column("number", Key, primary_key=True, autoincrement=False),  # in `stories`
    Column("choice", BigInteger, nullable=False),  # a digest of the filters
    Column("remains", Json),  # from when its rows are gone until its files are
)
