"""Messages that wait to be sent, and the latest that were."""

import re
import secrets
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

from sqlalchemy import Connection, func, select

from newsspider.errors import NewsError
from newsspider.library.alerts import outbox
from newsspider.library.alerts.channels import Channel, all_channels
from newsspider.library.alerts.schema import alert_channels, alert_messages
from newsspider.library.analysis.schema import topics
from newsspider.page.likeness import letters
from newsspider.parsing.story import Story

ATTEMPTS_TO_BE_FAILING = 3
_KEPT_A_CHANNEL = 100
_SHORTEST_NAME = 6

_m = alert_messages.c


class File(TypedDict):
    name: str
    content: str  # in Base64


class Paragraph(TypedDict):
    """A paragraph of a message, with the stories that it tells of, as a webhook gets them."""

    text: str
    stories: list[dict[str, Any]]
    # Once a robot has refused its words: what else may be said in its place, in turn.
    stand_ins: NotRequired[list[str]]
    # Sent in place of the text, by a service that can.
    file: NotRequired[File]


@dataclass(frozen=True, slots=True)
class Message:
    kind: str
    heading: str
    entries: list[Paragraph]
    created_at: float
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    attempts: int = 0
    set_aside: bool = False
    reached: list[str] = field(default_factory=list)
    number: int | None = None

    @property
    def body(self) -> str:
        return "\n\n".join(entry["text"] for entry in self.entries)

    @property
    def text(self) -> str:
        return f"{self.heading}\n\n{self.body}"

    @property
    def stories(self) -> list[dict[str, Any]]:
        return [story for entry in self.entries for story in entry["stories"]]


@dataclass(frozen=True, slots=True)
class Record:
    channel: str
    id: str
    kind: str
    heading: str
    count: int
    created_at: float
    waiting: bool
    sent_at: float | None
    attempts: int
    error: NewsError | None


@dataclass(frozen=True, slots=True)
class Standing:
    waiting: int  # messages, and stories that are in none yet
    last_sent_at: float | None
    error: NewsError | None
    failing_since: float | None


def add(connection: Connection, channel: int, message: Message, *, waiting: bool = True) -> int:
    row = {
        name: getattr(message, name)
        for name in ("id", "kind", "heading", "created_at", "attempts", "reached")
    }
    row |= {"channel": channel, "stories": len(message.stories), "waiting": waiting, "set_aside": False}
    result = connection.execute(
        alert_messages.insert(), row | {"entries": message.entries if waiting else None}
    )
    return result.inserted_primary_key[0]  # type: ignore[index]


def replace(connection: Connection, channel: int, message: Message, parts: Sequence[Message]) -> None:
    if connection.execute(alert_messages.delete().filter_by(number=message.number)).rowcount:
        for part in parts:
            add(connection, channel, part)


def withdraw(connection: Connection, deleted: Sequence[Story]) -> None:
    """Takes these stories out of the messages that wait."""
    ids = {story.id for story in deleted}
    names = {letters(name) for story in deleted for name in (story.title, story.url)}
    names = {name for name in names if len(name) >= _SHORTEST_NAME}
    refused = _m.error["values"]["story"].as_string().in_(ids)  # The history has their headlines.
    connection.execute(alert_messages.delete().filter_by(waiting=False).where(refused))
    for row in connection.execute(select(*_m["number", "heading", "entries"]).filter_by(waiting=True)).all():
        entries = []
        # A file may tell of any story.
        for entry in ({key: one[key] for key in one if key != "file"} for one in row.entries):
            left = [
                story | {"reprints": [one for one in story["reprints"] if one["id"] not in ids]}
                for story in entry["stories"]
                if story["id"] not in ids
            ]
            if left and left == entry["stories"]:  # Whatever it quotes is another story's own.
                entries.append(entry)
                continue
            # A reprint that stays may have the same headline, or a longer one.
            own = " ".join(letters(story["title"] + story["url"]) for story in left)
            text = letters(entry["text"])
            if (left or not entry["stories"]) and not any(one in text and one not in own for one in names):
                entries.append(entry | {"stories": left})
        if not entries:
            connection.execute(alert_messages.delete().filter_by(number=row.number))
        elif entries != row.entries:
            heading = re.sub(rf"(?<=· ){len(row.entries)}(?=\D*$)", str(len(entries)), row.heading)
            changes = {
                "heading": heading,
                "entries": entries,
                "stories": sum(len(e["stories"]) for e in entries),
            }
            connection.execute(alert_messages.update().filter_by(number=row.number), changes)


def waiting(connection: Connection) -> dict[tuple[int, bool], int]:
    """How many, by channel and by whether they were set aside."""
    query = select(_m.channel, _m.set_aside, func.count()).filter_by(waiting=True)
    rows = connection.execute(query.group_by(_m.channel, _m.set_aside))
    return {(channel, set_aside): count for channel, set_aside, count in rows}


def first_waiting(connection: Connection, channel: int, *, set_aside: bool) -> Message | None:
    """Those in line go in order, and those set aside by turns."""
    query = select(*_m[tuple(Message.__slots__)]).filter_by(
        waiting=True, channel=channel, set_aside=set_aside
    )
    order = [_m.attempts] * set_aside + [_m.created_at, _m.number]
    row = connection.execute(query.order_by(*order).limit(1)).first()
    return Message(**row._asdict()) if row else None


def take_untried(connection: Connection, channel: int) -> list[Message]:
    """But for a digest, which is a summary itself."""
    untried = (
        alert_messages.delete()
        .filter_by(waiting=True, channel=channel, attempts=0)
        .where(_m.kind != "digest")
    )
    rows = connection.execute(untried.returning(*_m[tuple(Message.__slots__)]))
    return [Message(**row._asdict()) for row in sorted(rows, key=lambda row: row.number)]


def note_sent(connection: Connection, channel: int, number: int | None, now: float) -> None:
    sent = {"waiting": False, "entries": None, "error": None, "sent_at": now, "attempts": _m.attempts + 1}
    connection.execute(alert_messages.update().filter_by(number=number).values(**sent))
    done = select(_m.number).filter_by(waiting=False, channel=channel)
    latest_first = done.order_by(func.coalesce(_m.sent_at, _m.created_at).desc())
    connection.execute(alert_messages.delete().where(_m.number.in_(latest_first.offset(_KEPT_A_CHANNEL))))


def note_failure(
    connection: Connection, number: int | None, now: float, error: NewsError, **changes: Any
) -> None:
    failed = alert_messages.update().values(
        attempts=_m.attempts + 1,
        failed_at=func.coalesce(_m.failed_at, now),
        error={"template": error.template, "values": error.values},
        **changes,
    )
    connection.execute(failed.filter_by(number=number))


def history(connection: Connection, name: str | None = None, limit: int = 50) -> list[Record]:
    """The newest first."""
    facts = _m["id", "kind", "heading", "stories", "created_at", "waiting", "sent_at", "attempts", "error"]
    query = select(alert_channels.c.name, *facts).where(alert_channels.c.number == _m.channel)
    if name is not None:
        query = query.where(alert_channels.c.name == name)
    rows = connection.execute(query.order_by(_m.created_at.desc(), _m.number.desc()).limit(limit))
    return [Record(*row[:-1], error=_error(row.error)) for row in rows]  # type: ignore[misc]


def standings(connection: Connection) -> dict[str, Standing]:
    """A channel is failing once a message has failed several times and none has got through since."""
    messages, stories = waiting(connection), outbox.waiting(connection)
    found, stored_topics = {}, set(connection.scalars(select(topics.c.name)))
    for channel in all_channels(connection):
        number = channel.number
        sent_at = connection.scalar(select(func.max(_m.sent_at)).filter_by(waiting=False, channel=number))
        failed = select(_m.failed_at, _m.attempts, _m.error).filter_by(waiting=True, channel=number)
        failures = connection.execute(failed.where(_m.attempts > 0).order_by(_m.failed_at)).all()
        lasting = (row.failed_at for row in failures if row.attempts >= ATTEMPTS_TO_BE_FAILING)
        count = sum(messages.get((number, aside), 0) for aside in (False, True))
        found[channel.name] = Standing(
            waiting=count + stories.get(number, (0, 0))[0],
            last_sent_at=sent_at,
            error=_error(failures[-1].error) if failures else None,
            failing_since=next((since for since in lasting if since > (sent_at or 0)), None),
        )
        if error := _fault_of(channel, stored_topics):
            found[channel.name] = Standing(
                found[channel.name].waiting, sent_at, error, sent_at or channel.added_at
            )
    return found


def locked() -> NewsError:
    return NewsError(
        "its address was encrypted with another key; give the address again, or set NEWS_SECRET_KEY"
    )


def _fault_of(channel: Channel, stored_topics: Container[str]) -> NewsError | None:
    if not channel.url:
        return locked()
    removed = [name for name in channel.topics if name not in stored_topics]
    return NewsError("its topic {name} was removed", name=removed[0]) if removed else None


def failing_channels(connection: Connection) -> list[tuple[str, str, float]]:
    """The name, the cause in words, and since when."""
    found = standings(connection).items()
    return [(name, str(its.error), its.failing_since) for name, its in found if its.failing_since]


def _error(stored: dict[str, Any] | None) -> NewsError | None:
    return NewsError(stored["template"], **stored["values"]) if stored else None
