"""Whether a story is already stored: from this URL, or from another of the same site."""

from typing import NamedTuple

from sqlalchemy import CompoundSelect, Connection, Row, bindparam, exists, func, or_, select, union_all

from newsspider.library.schema import stale_stories, stories, story_texts
from newsspider.library.stories.story_reader import load_stories
from newsspider.library.stories.story_writer import twin_key
from newsspider.parsing.story import Story
from newsspider.text import reprints

# A daily column has the same headline for years; only its newest are compared.
MAX_TWINS = 20

_PAGES_DAY = func.substr(stories.c.published, 1, 10)
_COLUMNS = (
    stories.c.number,
    stories.c.id,
    stories.c.url,
    stories.c.canonical_url,
    stories.c.run_id,
    exists().where(stale_stories.c.id == stories.c.id).label("is_stale"),
)
_BY_HEADLINE = (
    select(*_COLUMNS)
    .where(stories.c.twin_key == bindparam("twin_key"))
    .where(or_(bindparam("day") == _PAGES_DAY, stories.c.published.is_(None), bindparam("undated")))
    .order_by(stories.c.number.desc())
    .limit(MAX_TWINS)
)
_CANDIDATES: CompoundSelect = union_all(
    select(*_COLUMNS).where(stories.c.id.in_([bindparam("id"), bindparam("canonical_id")])),
    select(_BY_HEADLINE.subquery()),
)


class Stored(NamedTuple):
    story: Story
    run_id: int | None
    # It was stored from this very page, so the page may replace it.
    same_page: bool
    is_stale: bool


def find(connection: Connection, story: Story, canonical_id: str | None) -> Stored | None:
    """`canonical_id` is the id that its canonical URL would get."""
    day = story.published and story.published[:10]
    values = {"id": story.id, "canonical_id": canonical_id, "day": day, "undated": day is None}
    rows = connection.execute(_CANDIDATES, values | {"twin_key": twin_key(story)}).all()
    for row in sorted(rows, key=lambda row: row.id != story.id):
        if row.id == story.id or _is_twin(connection, story, row):
            return Stored(
                load_stories(connection, [row.number])[0], row.run_id, row.id == story.id, row.is_stale
            )
    return None


def _is_twin(connection: Connection, story: Story, row: Row) -> bool:
    text = connection.execute(
        select(story_texts.c.text).where(story_texts.c.story == row.number)
    ).scalar_one()
    if text == story.text or reprints.same_text(text, story.text):
        return True
    # Some sites give every story one canonical URL, so the texts must still be alike.
    return (row.canonical_url or row.url) == (story.canonical_url or story.url) and reprints.are_reprints(
        text, story.text
    )
