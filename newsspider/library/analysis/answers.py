"""A model's stored answers, the stories that wait for one, and how the asking stands."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlalchemy import Connection, Row, func, select

from newsspider.library.analysis.schema import model_answers, pending_tags, topics
from newsspider.library.database import chunks, clock, replace_rows
from newsspider.library.schema import properties, stories
from newsspider.library.stories import query
from newsspider.library.time_zone import now_of
from newsspider.text.ids import key_of
from newsspider.text.reasons import Reason, code_of
from newsspider.topics.relevance import Tag

_p = pending_tags.c
PENDING = pending_tags.join(stories, stories.c.number == _p.story).join(topics, topics.c.name == _p.topic)
_ANSWERED = model_answers.join(stories, stories.c.id == model_answers.c.story_id)
_LEDGER = "model requests"
_IDLE_SECONDS = 120


class Answer(NamedTuple):
    fits: bool
    reason: str


@dataclass(frozen=True)
class Ledger:
    """Shared by all that ask for one library."""

    day: str = ""
    requests: int = 0  # on that day
    asked_at: float = 0
    trouble: str = ""  # a reason, until the next answer
    since: float | None = None


def ledger(connection: Connection) -> Ledger:
    return Ledger(**json.loads(connection.scalar(select(properties.c.value).filter_by(name=_LEDGER)) or "{}"))


def keep_ledger(connection: Connection, kept: Ledger) -> None:
    replace_rows(connection, properties, [{"name": _LEDGER, "value": json.dumps(asdict(kept))}])


def known(connection: Connection, question: str, groups: Collection[str]) -> dict[str, Answer]:
    """By group of reprints. Where two groups with different answers have joined, yes wins."""
    answered = select(stories.c.group_id, *model_answers.c["fits", "reason"]).select_from(_ANSWERED)
    answered = answered.where(model_answers.c.question == key_of(question)).order_by("fits", "story_id")
    rows = (connection.execute(answered.where(stories.c.group_id.in_(some))) for some in chunks(groups))
    return {group: Answer(fits, reason) for some in rows for group, fits, reason in some}


def keep(connection: Connection, question: str, group: str, answer: Answer) -> None:
    """With each of the group's stories, so that it stays when one of them leaves."""
    ids = connection.scalars(select(stories.c.id).filter_by(group_id=group))
    rows = [{"story_id": one, "question": key_of(question), **answer._asdict()} for one in ids]
    replace_rows(connection, model_answers, rows)


def answered(tag: Tag, answer: Answer | None) -> Tag | None:
    """What becomes of a tag that the query alone would give."""
    if answer is None:
        return tag | {"pending": True}
    return tag | {"reason": answer.reason} if answer.fits else None


def note_news(connection: Connection, numbers: Collection[int]) -> None:
    """The alerts of those that are pending begin to wait."""
    made_after = select(topics.c.made_after).where(topics.c.name == _p.topic).scalar_subquery()
    news = pending_tags.update().where(_p.story.in_(numbers), _p.story > made_after)
    connection.execute(news.values(news_since=clock(connection)))


def pending_counts(connection: Connection) -> dict[str, int]:
    return dict(
        connection.execute(select(_p.topic, func.count()).group_by(_p.topic).order_by(_p.topic)).all()
    )


def count_pending(connection: Connection, selection: query.Selection) -> int:
    """Those that its filters would take, of its topics or else of any."""
    waiting = select(_p.story).where(*[_p.topic.in_(selection.tags)] * bool(selection.topics))
    chosen = query.selected(connection, selection.of_topic(None), func.count())
    return connection.execute(chosen.where(stories.c.number.in_(waiting))).scalar_one()


def pending_topics(connection: Connection, story_ids: Collection[str]) -> list[str]:
    waiting = select(_p.topic).select_from(PENDING).where(stories.c.id.in_(story_ids))
    return sorted(set(connection.scalars(waiting)))


def latest_pending(connection: Connection, topic: str, limit: int) -> Sequence[Row]:
    waiting = select(*stories.c["id", "title"]).select_from(PENDING).where(_p.topic == topic)
    return connection.execute(waiting.order_by(stories.c.moment.desc()).limit(limit)).all()


def latest_refused(connection: Connection, question: str, limit: int) -> Sequence[Row]:
    """Those for which the answer was no."""
    refused = select(*stories.c["id", "title"], model_answers.c.reason).select_from(_ANSWERED)
    refused = refused.where(model_answers.c.question == key_of(question), ~model_answers.c.fits)
    return connection.execute(refused.order_by(stories.c.moment.desc()).limit(limit)).all()


@dataclass(frozen=True)
class Standing:
    counts: dict[str, int]  # of pending stories, by topic
    reason: str = ""  # why they wait, unless they only wait for their turn
    healthy: bool = True
    since: float | None = None


def standing(connection: Connection) -> Standing:
    if not (counts := pending_counts(connection)):
        return Standing(counts)
    kept = ledger(connection)
    is_capped = code_of(kept.trouble) in (Reason.MODEL_CAP, Reason.MODEL_HALF_CAP)
    if kept.trouble and not (is_capped and kept.day != now_of(connection).date().isoformat()):
        return Standing(counts, kept.trouble, code_of(kept.trouble) == Reason.MODEL_HALF_CAP, kept.since)
    untried = select(_p.story).filter_by(tries=0).limit(1)
    if not connection.execute(untried).first():
        return Standing(counts, Reason.MODEL_RESTING)
    if clock(connection) - kept.asked_at < _IDLE_SECONDS:
        return Standing(counts)
    is_late = connection.execute(untried.where(_p.overdue)).first()
    return Standing(counts, Reason.MODEL_IDLE, not is_late, kept.asked_at or None)
