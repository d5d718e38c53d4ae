"""Whether a story or a page was deleted for good."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from sqlalchemy import Connection, select

from newsspider.library.database import among, chunks
from newsspider.library.deletion.schema import tombstones
from newsspider.page.likeness import letters
from newsspider.parsing.story import Story
from newsspider.text.ids import key_of
from newsspider.urls import site_of

_OPENING = 200
_ANY = f"SELECT 1 FROM {tombstones.name} LIMIT 1"
_AMONG = select(tombstones.c.digest).where(among(tombstones.c.digest, "digests"))


def digests_of(story_id: str, url: str, title: str, published: object, text: str) -> list[int]:
    """The second finds it at another address of its site."""
    site, day = f"{site_of(url)}:{urlsplit(url).port}", str(published)[:10]
    return [key_of(story_id), key_of(f"{site} {day} {letters(title)} {letters(text[:_OPENING])}")]


def is_buried(connection: Connection, story: Story) -> bool:
    if connection.exec_driver_sql(_ANY).first() is None:  # As in most libraries, and far cheaper to ask.
        return False
    return bool(buried(connection, digests_of(story.id, story.url, story.title, story.published, story.text)))


def buried(connection: Connection, digests: Iterable[int]) -> set[int]:
    return {found for some in chunks(digests) for found in connection.scalars(_AMONG, {"digests": some})}
