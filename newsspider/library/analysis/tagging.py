"""Which tags some stories should have, and writing those that differ."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, select

from newsspider.analysis.relevance import Tag
from newsspider.library.analysis.judging import judge_of
from newsspider.library.analysis.reading import Passage
from newsspider.library.analysis.schema import topic_marks
from newsspider.library.database import replace_rows
from newsspider.library.schema import stories, story_topics

# A story's number, and a topic's name.
Pair = tuple[int, str]


@dataclass
class Verdicts:
    fitting: set[Pair] = field(default_factory=set)
    # None takes a tag away.
    changes: dict[Pair, Tag | None] = field(default_factory=dict)


def judge(
    connection: Connection, batch: Sequence[Passage], topics: Sequence[Row[Any]], *, retagging: bool
) -> Verdicts:
    numbers, ids = [story.row.number for story in batch], [story.row.id for story in batch]
    tags = {
        (row.story, row.topic): {"name": row.topic, "terms": row.terms, "relevance": row.relevance}
        for row in connection.execute(select(story_topics).where(story_topics.c.story.in_(numbers)))
    }
    marked = select(topic_marks).where(topic_marks.c.story_id.in_(ids))
    marks = {(row.story_id, row.topic): row.fits for row in connection.execute(marked)}
    verdicts = Verdicts(set(tags))
    for topic in topics:
        its_judge = judge_of(connection, topic)
        judges_all = topic.retag_all if retagging else not topic.from_crawl
        for story in batch:
            pair, mark = (story.row.number, topic.name), marks.get((story.row.id, topic.name))
            if judges_all or mark is not None or (pair in tags and topic.match == "mention"):
                tag = its_judge.tag(story.words, mark)
                (verdicts.fitting.add if tag else verdicts.fitting.discard)(pair)
                if tag != tags.get(pair):
                    verdicts.changes[pair] = tag
    return verdicts


def write_tags(connection: Connection, changes: Mapping[Pair, Tag | None]) -> None:
    present = _still_there(connection, {number for (number, _), tag in changes.items() if tag})
    rows = [
        {"story": number, "topic": name, "terms": tag["terms"], "relevance": tag["relevance"]}
        for (number, name), tag in changes.items()
        if tag and number in present
    ]
    replace_rows(connection, story_topics, rows)
    lost = [pair for pair, tag in changes.items() if not tag]
    for name in {name for _, name in lost}:
        numbers = [number for number, topic in lost if topic == name]
        connection.execute(
            story_topics.delete().filter_by(topic=name).where(story_topics.c.story.in_(numbers))
        )


def _still_there(connection: Connection, numbers: Collection[int]) -> set[int]:
    """They cannot be deleted before this transaction ends."""
    statement = select(stories.c.number).where(stories.c.number.in_(numbers))
    return set(connection.scalars(statement.with_for_update(read=True, key_share=True))) if numbers else set()
