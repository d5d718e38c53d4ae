"""What was learned about a site, as one plain value for each subject."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, select

from newsspider.library.database import replace_rows
from newsspider.library.sites.schema import site_knowledge


def recall(connection: Connection, site: str, subject: str) -> Any:
    return connection.scalar(select(site_knowledge.c.value).filter_by(site=site, subject=subject))


@dataclass(frozen=True, slots=True)
class Remember:
    site: str
    subject: str
    value: Any

    def apply(self, connection: Connection) -> None:
        replace_rows(connection, site_knowledge, [asdict(self)])
