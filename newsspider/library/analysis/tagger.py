"""Judging stories by the stored topics, and writing the tags that differ."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Row, select

from newsspider.library.analysis import models
from newsspider.library.analysis.models import Passage
from newsspider.library.analysis.schema import named_queries, topic_marks, topics
from newsspider.library.database import replace_rows
from newsspider.library.schema import stories, story_topics
from newsspider.text.characters import fold
from newsspider.text.words import Wordage
from newsspider.topics.live import LiveJudges
from newsspider.topics.query import Topic, parse_topic
from newsspider.topics.relevance import Tag, TopicJudge

# A story's number, and a topic's name.
Pair = tuple[int, str]


@dataclass(frozen=True)
class Judges:
    judges: tuple[TopicJudge, ...] = ()

    def wants(self, title: str, text: str) -> bool:
        """Whether a story fits a topic, or there is none."""
        if not self.judges:
            return True
        story = Wordage(title, text)
        return any(judge.tag(story) for judge in self.judges)


def load_judges(connection: Connection) -> Judges:
    rows = connection.execute(select(topics).where(~topics.c.from_crawl)).all()
    return Judges(tuple(judge_of(connection, row) for row in rows))


def live_judges(connection: Connection, crawled: Sequence[Topic]) -> LiveJudges:
    """For a crawl's own topics. They have seen a sample of the library, but not yet learned from it."""
    marks: dict[str, dict[str, bool]] = {}
    names = [topic.name for topic in crawled]
    for row in connection.execute(select(topic_marks).where(topic_marks.c.topic.in_(names))):
        marks.setdefault(row.story_id, {})[row.topic] = row.fits
    live = LiveJudges(crawled)
    for story in models.sample_for(connection, crawled, marks):
        live.observe(story.words, marks.get(story.row.id))
    return live


def judge_of(connection: Connection, topic: Row[Any]) -> TopicJudge:
    subject = models.subject(connection, topic.name) if topic.match == "about" else None
    return TopicJudge(parse_stored(connection, topic.query, topic.name), subject)


def parse_stored(connection: Connection, query: str, name: str) -> Topic:
    return _parsed(query, name, tuple(named_queries(connection).items()) if "@" in fold(query) else ())


@lru_cache(maxsize=500)
def _parsed(query: str, name: str, named: tuple[tuple[str, str], ...]) -> Topic:
    return parse_topic(query, name, dict(named))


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
