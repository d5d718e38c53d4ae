"""The table of outlines. The rules at the top of the library's `schema` apply here too."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, LargeBinary, Table, Text

from newsspider.library.schema import Key, metadata

# The latest pages of each site's stories, stored or not. The template itself is in `site_knowledge`.
outlines = Table(
    "outlines",
    metadata,
    Column("key", Key, primary_key=True, autoincrement=False),  # of the page's URL
    Column("site", Text, nullable=False),
    Column("story_id", Text, nullable=False),
    Column("read_at", Double, nullable=False),
    Column("state", Text, nullable=False, index=True),  # an `outlines.State`
    Column("teaches", Boolean, nullable=False),  # false for a story's other pages, and for half a story
    Column("listed", Text, nullable=False),  # the text of the link to it
    Column("marks", LargeBinary, nullable=False),
    Column("cleaning", BigInteger, nullable=False),  # stands for what was removed from the page
    Column("reading", BigInteger, nullable=False),  # and for the title and text that its story then had
    Index("outlines_by_site", "site", "read_at"),
)
