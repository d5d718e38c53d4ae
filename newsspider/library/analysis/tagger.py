"""Judging stories by the stored topics, and writing the tags that differ."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Row, Table, select

from newsspider.library.alerts import follow_ups, outbox
from newsspider.library.analysis import answers, models
from newsspider.library.analysis.models import Passage
from newsspider.library.analysis.schema import named_queries, pending_tags, topic_marks, topics
from newsspider.library.database import replace_rows, upsert
from newsspider.library.schema import stories, story_topics
from newsspider.library.stories.story_reader import tag_of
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
    fitted_before: set[Pair] = field(default_factory=set)
    # None takes a tag away. One that is `pending` waits for a model's answer.
    changes: dict[Pair, Tag | None] = field(default_factory=dict)


def judge(
    connection: Connection, batch: Sequence[Passage], topics: Sequence[Row[Any]], *, retagging: bool
) -> Verdicts:
    numbers, ids = [story.row.number for story in batch], [story.row.id for story in batch]
    tags = {
        (row.story, row.topic): tag_of(row)
        for row in connection.execute(select(story_topics).where(story_topics.c.story.in_(numbers)))
    }
    verdicts = Verdicts(set(tags), set(tags))
    for row in connection.execute(select(pending_tags).where(pending_tags.c.story.in_(numbers))):
        tags.setdefault((row.story, row.topic), tag_of(row) | {"pending": True})
        if row.overdue:  # It was told unjudged, so its changes are told too.
            verdicts.fitted_before.add((row.story, row.topic))
    marked = select(topic_marks).where(topic_marks.c.story_id.in_(ids))
    marks = {(row.story_id, row.topic): row.fits for row in connection.execute(marked)}
    for topic in topics:
        its_judge = judge_of(connection, topic)
        judges_all = topic.retag_all if retagging else not topic.from_crawl
        groups = {story.row.group_id for story in batch if topic.question}
        known = answers.known(connection, topic.question, groups)
        for story in batch:
            pair, mark = (story.row.number, topic.name), marks.get((story.row.id, topic.name))
            if judges_all or mark is not None or (pair in tags and topic.match == "mention"):
                tag = its_judge.tag(story.words, mark)
                if tag and topic.question and mark is None:
                    tag = answers.answered(tag, known.get(story.row.group_id))
                (verdicts.fitting.add if tag and "pending" not in tag else verdicts.fitting.discard)(pair)
                if tag != tags.get(pair):
                    verdicts.changes[pair] = tag
    return verdicts


def write_tags(connection: Connection, changes: Mapping[Pair, Tag | None]) -> None:
    """An alert that waited for a pending tag goes out when it is given, whether by a model or by a mark."""
    present = _still_there(connection, {number for (number, _), tag in changes.items() if tag})
    given: dict[Pair, dict[str, Any]] = {}
    pending: dict[Pair, dict[str, Any]] = {}
    for pair, tag in changes.items():
        if tag and pair[0] in present:
            row = {"story": pair[0], "topic": pair[1], "terms": tag["terms"], "relevance": tag["relevance"]}
            if "pending" in tag:
                pending[pair] = row
            else:
                given[pair] = row | {"reason": tag.get("reason")}
    replace_rows(connection, story_topics, list(given.values()))
    _take_out(connection, story_topics, changes.keys() - given.keys())
    if pending:  # Their alerts and tries stay as they are.
        insert = upsert(connection.dialect.name, pending_tags)
        newer = {name: insert.excluded[name] for name in ("terms", "relevance")}
        insert = insert.on_conflict_do_update(index_elements=["story", "topic"], set_=newer)
        connection.execute(insert, list(pending.values()))
    settled = {
        (row.story, row.topic): row
        for row in _take_out(connection, pending_tags, changes.keys() - pending.keys())
    }
    announce(connection, [pair for pair, row in settled.items() if row.news_since and pair in given])
    outbox.recall(connection, {pair[0] for pair, row in settled.items() if row.overdue and pair not in given})


def announce(connection: Connection, pairs: Iterable[Pair]) -> None:
    """Stories whose alerts had to wait. A channel that was told of one is not told again."""
    names: dict[int, list[str]] = {}
    for story, name in sorted(pairs):
        names.setdefault(story, []).append(name)
    if names:
        outbox.enqueue(connection, names, topical_only=True)
        follow_ups.enqueue(connection, names, (), ())


def _take_out(connection: Connection, table: Table, pairs: Collection[Pair]) -> list[Row[Any]]:
    taken: list[Row[Any]] = []
    for name in {name for _, name in pairs}:
        theirs = table.c.story.in_([number for number, topic in pairs if topic == name])
        taken += connection.execute(table.delete().filter_by(topic=name).where(theirs).returning(table))
    return taken


def _still_there(connection: Connection, numbers: Collection[int]) -> set[int]:
    """They cannot be deleted before this transaction ends."""
    statement = select(stories.c.number).where(stories.c.number.in_(numbers))
    return set(connection.scalars(statement.with_for_update(read=True, key_share=True))) if numbers else set()
