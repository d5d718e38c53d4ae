"""The queue of pending stories: which is asked about next, and what an answer or its lack changes."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from newsspider.library.analysis import answers
from newsspider.library.analysis.answers import PENDING, Answer
from newsspider.library.analysis.schema import pending_tags, topics
from newsspider.library.analysis.tagger import announce, write_tags
from newsspider.library.database import Database, chunks, clock
from newsspider.library.schema import stories, story_changes, ungrouped_stories

_p = pending_tags.c
# A story that has failed this often is not tried early.
_HOPELESS_TRIES = 5
_WAITING = (
    select(pending_tags, stories.c.group_id, *topics.c["question", "query"])
    .select_from(PENDING)
    # One that is still to be judged by an edited query may no longer fit it.
    .where(_p.story >= topics.c.retag_below, _p.story.not_in(select(ungrouped_stories.c.story)))
    # A yes that came while its news was being analysed would be announced by neither.
    .where(_p.story.not_in(select(story_changes.c.story).filter_by(announce=True)))
)
_IS_NEWS = _p.news_since.is_not(None) | _p.overdue


def next_pending(connection: Connection) -> Row[Any] | None:
    """News first, then those that have failed least, then the newest. Of a group, its original."""
    due = _WAITING.where(_p.retry_at <= clock(connection))
    order = _IS_NEWS.desc(), _p.tries, stories.c.moment.desc(), _p.story.desc()
    if not (first := connection.execute(due.order_by(*order).limit(1)).first()):
        return None
    copies = _WAITING.where(_is_like(first)).order_by(_p.tries.desc(), stories.c.original.desc(), _p.story)
    return connection.execute(copies.limit(1)).first()


def settle(connection: Connection, asked: Row[Any], answer: Answer) -> None:
    """For the story and its reprints, in every topic that has this question."""
    answers.keep(connection, asked.question, asked.group_id, answer)
    changes = {
        (row.story, row.topic): answers.answered({"terms": row.terms, "relevance": row.relevance}, answer)
        for row in connection.execute(_WAITING.where(_is_like(asked))).all()
    }
    write_tags(connection, changes)


def postpone(connection: Connection, asked: Row[Any], seconds: float) -> None:
    later = {"tries": asked.tries + 1, "retry_at": clock(connection) + seconds}
    for row in connection.execute(_WAITING.where(_is_like(asked))).all():
        connection.execute(pending_tags.update().filter_by(story=row.story, topic=row.topic), later)


def wake(connection: Connection) -> None:
    """After a restart, the service may be another."""
    resting = pending_tags.update().where(_p.retry_at > 0, _p.tries < _HOPELESS_TRIES)
    connection.execute(resting.values(retry_at=0))


def release_overdue(database: Database, patience: float) -> None:
    """Alerts that have waited this long go out unjudged, and not again. Their stories stay pending."""
    with database.reading() as connection:
        is_overdue = _p.news_since <= clock(connection) - patience
        if not connection.execute(select(_p.story).where(is_overdue).limit(1)).first():
            return
    with database.writing() as connection:
        released = pending_tags.update().where(is_overdue).values(news_since=None, overdue=True)
        for pairs in chunks(connection.execute(released.returning(_p.story, _p.topic)).all()):
            announce(connection, [(story, topic) for story, topic in pairs])


def _is_like(asked: Row[Any]) -> ColumnElement[bool]:
    return (stories.c.group_id == asked.group_id) & (topics.c.question == asked.question)
