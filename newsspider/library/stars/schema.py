from sqlalchemy import Column, Double, Table, Text

from newsspider.library.schema import metadata

# By id, so that a story that is deleted and collected again is still starred.
stars = Table(
    "stars",
    metadata,
    Column("story_id", Text, primary_key=True),
    Column("starred_at", Double, nullable=False),
    sqlite_with_rowid=False,
)
