"""The table of sources. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Table, Text

from newsspider.library.schema import Json, metadata

sources = Table(
    "sources",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("is_board", Boolean, nullable=False),  # only its ranking is taken; it is no seed
    Column("guessed", Boolean, nullable=False),  # typed without a scheme, so http may be tried too
    Column("since", Text, nullable=False),  # YYYY-MM-DD: how far back its catalogue is filled in
    Column("boards", Json, nullable=False, server_default="[]"),  # the labels of those that came with it
    Column("paused", Boolean, nullable=False),
    Column("added_at", Double, nullable=False),
    Column(
        "moved_from", Text
    ),  # what the user gave, if its site has moved. Only that may be a private address
    Column("key_offset", BigInteger, nullable=False, server_default="0"),  # so that a move keeps its key
    sqlite_autoincrement=True,
)
