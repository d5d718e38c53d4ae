"""Analysing what has changed: new stories first, then the past of an edited topic, newest first.

Each step reads a bounded batch, works outside any transaction, and commits in a short one.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, func, select

from newsspider.library.alerts import follow_ups, outbox
from newsspider.library.analysis import answers, models, versions
from newsspider.library.analysis.models import last_story, passages, spread
from newsspider.library.analysis.placement import Placement
from newsspider.library.analysis.schema import topics
from newsspider.library.analysis.tagger import Verdicts, judge, parse_stored, write_tags
from newsspider.library.analysis.topics import marked
from newsspider.library.database import Database, DatabaseError
from newsspider.library.schema import stories, story_changes
from newsspider.text.words import vocabulary_of

STORIES_A_STEP = 200
# Up to this size, all stories are judged again whenever a subject is learned again.
_SMALL_LIBRARY = 3000
# A subject is learned again when its examples have doubled, until it has plenty.
_FEWEST_NEW_EXAMPLES, _PLENTY_OF_EXAMPLES = 3, 100
_TRIES = 2


def catch_up(
    database: Database, *, seconds: float | None = None, progress: Callable[[int], None] | None = None
) -> bool:
    """True if nothing is left; False if time ran out, or the library is read-only or held by a writer.

    No step but the first begins after `seconds`. `progress` is given the backlog before each.
    """
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    failures = 0
    while True:
        with database.reading() as connection:
            if not (left := backlog(connection)):
                return True
        if database.read_only:
            return False
        if progress:
            progress(left)
        try:
            if _step(database):
                return True
            failures = 0
        except versions.Overtaken:
            pass
        except DatabaseError as error:
            if not error.passing:
                raise
            if (failures := failures + 1) == _TRIES:
                return False
        if time.monotonic() >= deadline:
            return False


def backlog(connection: Connection) -> int:
    """A quick measure of the work that waits. A story may count several times."""
    first, last = (select(end(story_changes.c.number)).scalar_subquery() for end in (func.min, func.max))
    past = select(func.max(topics.c.retag_below) - 1).scalar_subquery()
    return sum(max(count or 0, 0) for count in connection.execute(select(last - first + 1, past)).one())


def waiting_stories(connection: Connection) -> int:
    """For people, and slower than `backlog`."""
    below = connection.scalar(select(func.max(topics.c.retag_below))) or 0
    changed = (stories.c.number >= below) & stories.c.number.in_(select(story_changes.c.story))
    counts = (select(func.count()).where(waits) for waits in (stories.c.number < below, changed))
    return sum(connection.execute(count).scalar_one() for count in counts)


def _step(database: Database) -> bool:
    """True if it left nothing but what came meanwhile."""
    if _learn_vocabulary(database) or _learn_a_subject(database):
        return False
    took_all = _take_changes(database)
    return _retag(database) and took_all


def _learn_vocabulary(database: Database) -> bool:
    with database.reading() as connection:
        if not models.outgrown(connection, models.VOCABULARY):
            return False
        begun_at = versions.version(connection)
        last, sample = last_story(connection), spread(connection, models.VOCABULARY_SAMPLE)
        vocabulary = vocabulary_of(story.words for story in passages(connection, sample))
    with versions.committing(database, begun_at) as connection:
        models.keep(connection, models.VOCABULARY, vocabulary, last)
    return True


def _learn_a_subject(database: Database) -> bool:
    with database.reading() as connection:
        begun_at, last = versions.version(connection), last_story(connection)
        rows = connection.execute(select(topics).filter_by(match="about")).all()
        if not (row := next((row for row in rows if _needs_learning(connection, row)), None)):
            return False
        topic, marks = parse_stored(connection, row.query, row.name), marked(connection, row.name)
        sample = models.sample_for(connection, [topic], marks)
    subject = models.learn_subject(sample, topic, marks)
    plenty = subject.examples >= _PLENTY_OF_EXAMPLES
    changes: dict[str, Any] = {"learn_in": None if plenty else max(subject.examples, _FEWEST_NEW_EXAMPLES)}
    if last <= _SMALL_LIBRARY:
        changes |= {"retag_below": last + 1, "retag_all": True}
    with versions.committing(database, begun_at) as connection:
        models.keep(connection, models.subject_name(row.name), subject, last)
        connection.execute(topics.update().filter_by(name=row.name), changes)
    return True


def _needs_learning(connection: Connection, topic: Row[Any]) -> bool:
    if topic.learn_in is not None and topic.learn_in <= 0:
        return True
    return not topic.from_crawl and models.outgrown(connection, models.subject_name(topic.name))


def _take_changes(database: Database) -> bool:
    with database.reading() as connection:
        begun_at = versions.version(connection)
        oldest = select(story_changes).order_by(story_changes.c.number).limit(STORIES_A_STEP)
        if not (changes := connection.execute(oldest).all()):
            return True
        first_changes = {change.story: change.number for change in reversed(changes)}
        batch = list(passages(connection, first_changes))
        rows = connection.execute(select(topics)).all()
        verdicts = judge(connection, batch, rows, retagging=False)
        placement = Placement(connection, batch, first_changes)
    news = {change.story for change in changes if change.announce} & {story.row.number for story in batch}
    with versions.committing(database, begun_at) as connection:
        write_tags(connection, verdicts.changes)
        placement.write(connection)
        if news:
            outbox.enqueue(connection, _topics_to_announce(news, verdicts, rows))
            answers.note_news(connection, news)
        altered = [change for change in changes if change.version or change.gone]
        if news or altered:
            follow_ups.enqueue(connection, news, altered, verdicts.fitting | verdicts.fitted_before)
        _count_examples(connection, verdicts, rows)
        taken = [change.number for change in changes]
        connection.execute(story_changes.delete().where(story_changes.c.number.in_(taken)))
    return len(changes) < STORIES_A_STEP


def _topics_to_announce(news: set[int], verdicts: Verdicts, rows: Sequence[Row[Any]]) -> dict[int, list[str]]:
    made_after = {row.name: row.made_after for row in rows}
    names: dict[int, list[str]] = {story: [] for story in sorted(news)}
    for story, name in sorted(verdicts.fitting):
        if story in news and story > made_after.get(name, 0):
            names[story].append(name)
    return names


def _count_examples(connection: Connection, verdicts: Verdicts, rows: Sequence[Row[Any]]) -> None:
    gained = Counter(name for (_, name), tag in verdicts.changes.items() if tag)
    for row in rows:
        if row.learn_in and gained[row.name] and not row.from_crawl:
            left = max(row.learn_in - gained[row.name], 0)
            connection.execute(topics.update().filter_by(name=row.name).values(learn_in=left))


def _retag(database: Database) -> bool:
    with database.reading() as connection:
        begun_at = versions.version(connection)
        if not (rows := connection.execute(select(topics).where(topics.c.retag_below > 1)).all()):
            return True
        waiting = stories.c.number < max(row.retag_below for row in rows)
        newest = select(stories.c.number).where(waiting).order_by(stories.c.number.desc())
        numbers = connection.scalars(newest.limit(STORIES_A_STEP)).all()
        reached = numbers[-1] if len(numbers) == STORIES_A_STEP else 0
        rows = [row for row in rows if row.retag_below > reached]
        if any(row.learn_in == 0 for row in rows):
            return False
        verdicts = judge(connection, list(passages(connection, numbers)), rows, retagging=True)
    with versions.committing(database, begun_at) as connection:
        write_tags(connection, verdicts.changes)
        connection.execute(topics.update().where(topics.c.retag_below > reached).values(retag_below=reached))
    return not reached
