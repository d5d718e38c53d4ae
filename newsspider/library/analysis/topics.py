"""Stored topics and their marks. An edit is quick, and leaves the stories to `analyser`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, func, select

from newsspider.errors import BadInput
from newsspider.library.analysis import answers, models, versions
from newsspider.library.analysis.models import last_story, passages
from newsspider.library.analysis.schema import named_queries, pending_tags, topic_marks, topics
from newsspider.library.analysis.tagger import judge_of, parse_stored, write_tags
from newsspider.library.database import Database, replace_rows
from newsspider.library.schema import stories, story_topics
from newsspider.library.stories.query import parse_query, storable
from newsspider.text.characters import fold
from newsspider.text.terminal import printable
from newsspider.topics.query import Topic, parse_topic, topic_name
from newsspider.topics.syntax import Named
from newsspider.topics.terms import Alternatives

LONGEST_NAME, LONGEST_QUESTION = 100, 500


@dataclass(frozen=True)
class StoredTopic:
    name: str
    query: str
    match: str
    # It is known only from a crawl's `topic`, and tags no other stories than that crawl's.
    from_crawl: bool
    retagging: bool
    question: str


def all_topics(connection: Connection) -> list[StoredTopic]:
    return sorted(map(_stored, connection.execute(select(topics))), key=lambda topic: topic.name)


def find_topic(connection: Connection, name: str) -> StoredTopic:
    return _stored(_required_row(connection, name))


def topic_counts(connection: Connection) -> dict[str, int]:
    statement = select(story_topics.c.topic, func.count()).group_by(story_topics.c.topic)
    return {row[0]: row[1] for row in connection.execute(statement)}


def check_name(typed: str) -> str:
    if not 0 < len(name := topic_name(typed)) <= LONGEST_NAME:
        raise BadInput("a topic's name needs 1 to {most} characters", most=LONGEST_NAME)
    return name


def check_new_name(connection: Connection, typed: str, besides: str = "") -> None:
    """Names that differ only in width, case, script or spacing would be taken for each other."""
    for name in named_queries(connection):
        if name != besides and fold(name).replace(" ", "") == fold(topic_name(typed)).replace(" ", ""):
            raise BadInput("there is already a topic called {name}", name=name)


def check_topic(name: str, query: str, match: str, named: Named | None) -> Topic:
    check_name(name)
    if match not in ("mention", "about"):
        raise BadInput("match must be mention or about")
    topic = parse_query(query, name, named)
    if match == "about" and not topic.wanted:
        raise BadInput("a topic needs a word without a minus for stories to be about it")
    return topic


def check_question(question: str) -> str:
    """Answers are stored by its words, so blanks must not make it another."""
    question = " ".join(printable(question).split())
    if len(question) > LONGEST_QUESTION:
        raise BadInput("the question is longer than {most} characters", most=LONGEST_QUESTION)
    return question


def set_topic(database: Database, name: str, query: str, match: str = "mention", question: str = "") -> None:
    question = check_question(question)
    with database.writing() as connection:
        if topic_name(name) not in named_queries(connection):
            check_new_name(connection, name)
        topic = check_topic(name, query, match, named_queries(connection))
        is_same = connection.scalar(select(topics.c.question).filter_by(name=topic.name)) == question
        afresh = {"retry_at": 0} if is_same else {"retry_at": 0, "tries": 0}
        connection.execute(pending_tags.update().filter_by(topic=topic.name), afresh)
        _write(connection, topic, match, from_crawl=False, retag_all=True, question=question)


def remove_topic(database: Database, name: str) -> None:
    """With its tags and marks."""
    with database.writing() as connection:
        if not _has_tags(connection, topic_name(name)):
            _required_row(connection, name)
        with _followed_by_users(connection, topic_name(name)):
            _remove(connection, topic_name(name))


def follow_crawl(connection: Connection, crawled: Sequence[Topic], match: str) -> list[str]:
    """Let earlier tags follow a crawl's topics. Gives the names that stored topics define otherwise."""
    known = {row.name: row for row in connection.execute(select(topics))}
    names = {topic.name for topic in crawled}
    queries = fold(" ".join([*(row.query for row in known.values()), *(topic.query for topic in crawled)]))
    unused = (row for row in known.values() if not re.search(f'@"?{re.escape(fold(row.name))}', queries))
    absent = [row for row in unused if row.from_crawl and row.name not in names]
    overruled = []
    for topic in crawled:
        row = known.get(topic.name)
        may_be_renamed = row is None and topic.name != topic.query
        if may_be_renamed and (row := next((other for other in absent if _means(other, topic)), None)):
            absent.remove(row)
            move_topic(connection, row.name, topic.name)
        if row is None:
            _write(connection, topic, match, from_crawl=True, retag_all=False)
        elif _means(row, topic) and row.match == match:
            continue
        elif row.from_crawl:
            _write(connection, topic, match, from_crawl=True, retag_all=True)
        else:
            overruled.append(topic.name)
    return overruled


def mark(database: Database, name: str, story_id: str, fits: bool | None) -> None:
    """None takes a mark back."""
    with database.writing() as connection:
        topic = _required_row(connection, name)
        numbers = connection.scalars(select(stories.c.number).filter_by(id=storable(story_id))).all()
        if not (story := next(passages(connection, numbers), None)):
            raise BadInput("no story has the id {id}", id=story_id)
        key = {"story_id": story.row.id, "topic": topic.name}
        connection.execute(topic_marks.delete().filter_by(**key))
        if fits is not None:
            connection.execute(topic_marks.insert(), key | {"fits": fits})
        tag, group = judge_of(connection, topic).tag(story.words, fits), story.row.group_id
        if tag and topic.question and fits is None:
            tag = answers.answered(tag, answers.known(connection, topic.question, [group]).get(group))
        write_tags(connection, {(story.row.number, topic.name): tag})
        if topic.match == "about":
            redo = {"learn_in": 0, "retag_below": last_story(connection) + 1, "retag_all": True}
            connection.execute(topics.update().filter_by(name=topic.name), redo)
        versions.renew(connection)


def marks_of(connection: Connection, story_id: str) -> dict[str, bool]:
    """By topic."""
    rows = connection.execute(select(topic_marks).filter_by(story_id=storable(story_id)))
    return {row.topic: row.fits for row in rows}


def marked(connection: Connection, name: str) -> dict[str, bool]:
    """By story id."""
    rows = connection.execute(select(topic_marks).filter_by(topic=topic_name(name)))
    return {row.story_id: row.fits for row in rows}


def _stored(row: Row[Any]) -> StoredTopic:
    return StoredTopic(row.name, row.query, row.match, row.from_crawl, row.retag_below > 1, row.question)


def _required_row(connection: Connection, name: str) -> Row[Any]:
    if row := connection.execute(select(topics).filter_by(name=topic_name(name))).first():
        return row
    raise BadInput("no topic is called {name}", name=name)


def _has_tags(connection: Connection, name: str) -> bool:
    return connection.scalar(select(story_topics.c.story).filter_by(topic=name).limit(1)) is not None


def _means(row: Row[Any], topic: Topic) -> bool:
    one, other = (parse_topic(query, named=None).alternatives for query in (row.query, topic.query))
    return one == other


@contextmanager
def _followed_by_users(connection: Connection, name: str) -> Iterator[None]:
    """The topics that use this name are judged again after a change, and refuse one that breaks them."""
    others = connection.execute(select(topics).where(topics.c.name != name)).all()
    before = [(row, meaning_of(connection, row)) for row in others if "@" in fold(row.query)]
    yield
    for row, meaning in before:
        if (now := meaning_of(connection, row)) is None and meaning is not None:
            raise BadInput("the topic {user} uses @{name}; change it first", user=row.name, name=name)
        if now != meaning:
            redo = {"retag_below": last_story(connection) + 1, "retag_all": True}
            redo |= {"learn_in": 0} if row.match == "about" else {}
            connection.execute(topics.update().filter_by(name=row.name), redo)


def meaning_of(connection: Connection, row: Row[Any]) -> Alternatives | None:
    try:
        return parse_stored(connection, row.query, row.name).alternatives
    except BadInput:  # A crawl's topics are written one by one.
        return None


def _write(
    connection: Connection, topic: Topic, match: str, *, from_crawl: bool, retag_all: bool, question: str = ""
) -> None:
    last = last_story(connection)
    made_after = connection.scalar(select(topics.c.made_after).filter_by(name=topic.name))
    # A crawl's first tags for `about` rest on the pages that it left out too, which the library lacks.
    retags = retag_all or (match == "mention" and _has_tags(connection, topic.name))
    row = {
        "name": topic.name,
        "query": topic.query,
        "match": match,
        "question": question,
        "from_crawl": from_crawl,
        "made_after": last if made_after is None else made_after,
        "retag_below": last + 1 if retags else 0,
        "retag_all": retag_all,
        "learn_in": 0 if match == "about" and retags else None,
    }
    with _followed_by_users(connection, topic.name):
        replace_rows(connection, topics, [row])
    models.forget(connection, models.subject_name(topic.name))
    versions.renew(connection)


def move_topic(connection: Connection, old: str, new: str) -> None:
    for table in (table for table in topics.metadata.sorted_tables if "topic" in table.c):
        connection.execute(table.delete().filter_by(topic=new))
        connection.execute(table.update().filter_by(topic=old).values(topic=new))
    connection.execute(topics.update().filter_by(name=old).values(name=new))
    models.rename(connection, *map(models.subject_name, (old, new)))
    _remove(connection, old)


def _remove(connection: Connection, name: str) -> None:
    for table in (story_topics, pending_tags, topic_marks):
        connection.execute(table.delete().filter_by(topic=name))
    connection.execute(topics.delete().filter_by(name=name))
    models.forget(connection, models.subject_name(name))
    versions.renew(connection)
