"""Which stored story a board's row stands for. Its link is often not the story's own address."""

from collections.abc import Iterator

from sqlalchemy import Connection, Row, select

from newsspider.library.frontier.history import story_id_at
from newsspider.library.schema import stories
from newsspider.library.stories.story_writer import twin_key
from newsspider.parsing.assembling import story_id
from newsspider.parsing.story import Story
from newsspider.urls import normalise, site_of

_MOST_PARAMETERS = 10


def stored_story(connection: Connection, row: Row) -> str | None:
    """Its id."""
    if not row.url:
        return None
    ids = [story_id(url) for url in _spellings(normalise(row.url))]
    stored = set(connection.scalars(select(stories.c.id).where(stories.c.id.in_(ids))))
    spelled = next((found for found in ids if found in stored), None)
    return spelled or story_id_at(connection, row.url) or _by_headline(connection, row)


def _spellings(url: str) -> Iterator[str]:
    """As it is, without any one of its parameters, and without them all."""
    yield url
    address, _, query = url.partition("?")
    parameters = query.split("&")
    for left_out in range(min(len(parameters), _MOST_PARAMETERS)):
        yield f"{address}?{'&'.join(parameters[:left_out] + parameters[left_out + 1 :])}".removesuffix("?")
    yield address


def _by_headline(connection: Connection, row: Row) -> str | None:
    """Only if the site has one story of that name: a daily column has many."""
    if not row.title:
        return None
    sought = Story(id="", url=row.url, site=site_of(row.url) or "", title=row.title, text="", fetched_at="")
    ids = connection.scalars(
        select(stories.c.id).where(stories.c.twin_key == twin_key(sought)).limit(2)
    ).all()
    return ids[0] if len(ids) == 1 else None
