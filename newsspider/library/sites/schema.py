"""The tables about sites. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import Column, Table, Text

from newsspider.library.schema import Json, metadata

site_knowledge = Table(
    "site_knowledge",
    metadata,
    Column("site", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("value", Json, nullable=False),
)
