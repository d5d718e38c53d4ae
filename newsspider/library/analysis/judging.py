"""Stored topics, ready to judge stories."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Row, select

from newsspider.analysis.live import LiveJudges
from newsspider.analysis.relevance import Judge
from newsspider.analysis.words import Wordage
from newsspider.library.analysis import models
from newsspider.library.analysis.schema import topic_marks, topics
from newsspider.text.topics import Topic, parse_topic

_parsed_topic = lru_cache(maxsize=500)(parse_topic)


@dataclass(frozen=True)
class Judges:
    judges: tuple[Judge, ...] = ()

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


def judge_of(connection: Connection, topic: Row[Any]) -> Judge:
    subject = models.subject(connection, topic.name) if topic.match == "about" else None
    return Judge(_parsed_topic(topic.query, topic.name), subject)
