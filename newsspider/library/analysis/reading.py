"""Stories as the analysis reads them, and the samples that it learns from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, func, select

from newsspider.analysis.words import Wordage
from newsspider.library.database import chunks
from newsspider.library.schema import pictures, stories, story_texts
from newsspider.parsing.story import side_texts

_COLUMNS = stories.c["number", "id", "title", "site", "outlet", "moment", "day", "group_id"]
_STORIES_AT_ONCE = 200
# Samples are of the library as it is lately.
_RECENT_STORIES = 50_000


@dataclass(frozen=True)
class Passage:
    """A story's row, with what is searched of it."""

    row: Row[Any]
    words: Wordage


def passages(connection: Connection, numbers: Iterable[int]) -> Iterator[Passage]:
    """By number, and without those that were deleted."""
    for some in chunks(sorted(set(numbers)), _STORIES_AT_ONCE):
        captions = defaultdict(list)
        captioned = select(*pictures.c["story", "caption"]).where(pictures.c.story.in_(some))
        for number, caption in connection.execute(captioned.order_by(*pictures.primary_key)):
            captions[number].append(caption)
        statement = select(*_COLUMNS, *story_texts.c["text", "attachments"]).join_from(stories, story_texts)
        for row in connection.execute(statement.where(stories.c.number.in_(some)).order_by("number")).all():
            text = "\n".join([row.text, *side_texts(captions[row.number], row.attachments)])
            yield Passage(row, Wordage(row.title, text))


def last_story(connection: Connection) -> int:
    return connection.scalar(select(func.max(stories.c.number))) or 0


def spread(connection: Connection, count: int) -> list[int]:
    """The numbers of recent stories that are not reprints, evenly apart."""
    recent = stories.c.number > last_story(connection) - _RECENT_STORIES
    statement = select(stories.c.number).where(recent, stories.c.original).order_by(stories.c.number)
    return evenly(list(connection.scalars(statement)), count)


def evenly(numbers: list[int], count: int) -> list[int]:
    return [numbers[n * len(numbers) // count] for n in range(count)] if len(numbers) > count else numbers
