"""The section of a story that shows none itself: that of the first list that linked to it."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from newsspider.library.database import among, insert_missing
from newsspider.library.schema import listed_sections, stories

_LISTED = select(listed_sections.c.section).where(listed_sections.c.id == stories.c.id)
_FILE = (
    stories.update()
    .where(among(stories.c.id, "ids"), stories.c.section.is_(None), _LISTED.exists())
    .values(section=_LISTED.scalar_subquery())
)


@dataclass(frozen=True, slots=True)
class FileUnder:
    """A list may be read before its stories are stored, or after. Without `section`, they have just been."""

    story_ids: list[str]
    section: str | None = None

    def apply(self, connection: Connection) -> None:
        ids = self.story_ids
        if self.section:
            rows = [{"id": one, "section": self.section} for one in sorted(set(ids))]
            ids = [row.id for row in insert_missing(connection, listed_sections, rows, "id")]
        if ids:
            connection.execute(_FILE, {"ids": ids})


def listed_under(connection: Connection, story_id: str) -> str | None:
    return connection.scalar(select(listed_sections.c.section).filter_by(id=story_id))
