"""What the analysis reads of a library, and learns from it: its vocabulary, and its topics' subjects."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, func, select

from newsspider.library.analysis.schema import learned
from newsspider.library.database import chunks, replace_rows
from newsspider.library.schema import stories
from newsspider.library.stories import query
from newsspider.library.stories.story_reader import searched_texts
from newsspider.text.words import Vocabulary, Wordage
from newsspider.topics.query import Topic
from newsspider.topics.relevance import UNKNOWN, Subject

T = TypeVar("T")

_COLUMNS = stories.c["number", "id", "title", "site", "outlet", "moment", "day", "group_id"]
# Samples are of the library as it is lately.
_RECENT_STORIES = 50_000

VOCABULARY = "vocabulary"
VOCABULARY_SAMPLE = 2000
# Learning a subject takes time as the cube of its sample.
_OTHER_STORIES, _MENTIONING_STORIES, _MARKED_STORIES = 800, 300, 400
# A model is learned again once the library has grown by this share, or by this many stories.
_GROWTH, _MOST_GROWTH = 0.25, 10_000

# Parsing a model takes longer than analysing a story, so the last of each name is kept.
_parsed: dict[str, tuple[str, Any]] = {}


@dataclass(frozen=True)
class Passage:
    """A story's row, with what is searched of it."""

    row: Row[Any]
    words: Wordage


def passages(connection: Connection, numbers: Iterable[int]) -> Iterator[Passage]:
    """By number, and without those that were deleted."""
    return (
        Passage(row, Wordage(row.title, text)) for row, text in searched_texts(connection, numbers, _COLUMNS)
    )


def last_story(connection: Connection) -> int:
    return connection.scalar(select(func.max(stories.c.number))) or 0


def spread(connection: Connection, count: int) -> list[int]:
    """The numbers of recent stories that are not reprints, evenly apart."""
    recent = stories.c.number > last_story(connection) - _RECENT_STORIES
    statement = select(stories.c.number).where(recent, stories.c.original).order_by(stories.c.number)
    return evenly(list(connection.scalars(statement)), count)


def evenly(some: list[T], count: int) -> list[T]:
    return [some[n * len(some) // count] for n in range(count)] if len(some) > count else some


def subject_name(topic: str) -> str:
    return f"subject {topic}"


def outgrown(connection: Connection, name: str) -> bool:
    """True also if it was never learned."""
    then = connection.scalar(select(learned.c.last_story).where(learned.c.name == name))
    return then is None or last_story(connection) - then > min(then * _GROWTH, _MOST_GROWTH)


def keep(connection: Connection, name: str, model: Vocabulary | Subject, last_story: int) -> None:
    row = {"name": name, "stamp": uuid.uuid4().hex, "last_story": last_story, "value": vars(model)}
    replace_rows(connection, learned, [row])


def forget(connection: Connection, name: str) -> None:
    connection.execute(learned.delete().where(learned.c.name == name))


def rename(connection: Connection, old: str, new: str) -> None:
    forget(connection, new)
    connection.execute(learned.update().filter_by(name=old).values(name=new))


def vocabulary(connection: Connection) -> Vocabulary:
    return Vocabulary(**_recall(connection, VOCABULARY) or {"stories": 0, "counts": {}})


def subject(connection: Connection, topic: str) -> Subject:
    value = _recall(connection, subject_name(topic))
    return Subject(**value) if value else UNKNOWN


def sample_for(connection: Connection, topics: Sequence[Topic], marks: Iterable[str]) -> list[Passage]:
    """Stories of all kinds, the latest that mention the topics, and those that the user has marked."""
    numbers = spread(connection, _OTHER_STORIES)
    for topic in topics:
        mentioning = query.Selection(topic, originals_only=True)
        numbers += query.best(connection, mentioning, _MENTIONING_STORIES // len(topics) + 1, by_date=True)
    marked = [
        number
        for ids in chunks(marks)
        for number in connection.scalars(select(stories.c.number).where(stories.c.id.in_(ids)))
    ]
    return list(passages(connection, numbers + sorted(marked)[-_MARKED_STORIES:]))


def learn_subject(sample: list[Passage], topic: Topic, marks: Mapping[str, bool]) -> Subject:
    from newsspider.topics.sample import Sample

    by_place = {place: marks[story.row.id] for place, story in enumerate(sample) if story.row.id in marks}
    return Sample([story.words for story in sample]).learn(topic, by_place)


def _recall(connection: Connection, name: str) -> Any:
    stamp = connection.scalar(select(learned.c.stamp).where(learned.c.name == name))
    known_stamp, value = _parsed.get(name, (None, None))
    if stamp != known_stamp:
        row = connection.execute(select(*learned.c["stamp", "value"]).filter_by(name=name)).first()
        if row is None:
            return None
        _parsed[name] = row.stamp, (value := row.value)
    return value
