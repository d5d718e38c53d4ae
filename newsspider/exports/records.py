"""What an export holds: stories, ranking rows or daily counts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Row, func

from newsspider.errors import BadInput
from newsspider.library.boards import board_history
from newsspider.library.database import Database
from newsspider.library.schema import stories, story_topics
from newsspider.library.stories import query
from newsspider.library.stories.query import Selection
from newsspider.library.stories.story_reader import utc_text
from newsspider.library.time_zone import chosen_zone
from newsspider.parsing.story import Story
from newsspider.text.display import story_day

Record = dict[str, Any]

_BOARD_COLUMNS = ("portal", "board", "day", "period", "rank", "title", "url", "fetched_at")
_STORY_COLUMNS = [field.name for field in fields(Story)]
# In tables, a new field goes after the dates, since users' programs and sheets may count columns.
_AFTER_DATES = _STORY_COLUMNS[_STORY_COLUMNS.index("section") :]
_DATE = {"date": lambda row: _day(row["day"])}


class _Part(Record):
    """Some fields of a record."""

    def __init__(self, whole: Record, fields: Record) -> None:
        super().__init__(fields)
        self.whole = whole


@dataclass(frozen=True)
class Records:
    name: str
    columns: list[str]
    rows: Iterable[Record]  # can be read once
    # Further columns for tables, each a date or a time of one form.
    dates: Mapping[str, Callable[[Record], date | None]] = field(default_factory=dict)

    def with_dates(self) -> "Records":
        if not self.dates:
            return self
        return self.only(sorted([*self.columns, *self.dates], key=_AFTER_DATES.__contains__))

    def only(self, columns: Sequence[str]) -> "Records":
        known = [*self.columns, *self.dates]
        if unknown := [name for name in columns if name not in known]:
            raise BadInput(
                "there is no field {name}; choose from {known}", name=unknown[0], known=", ".join(known)
            )
        getters = {name: self.dates.get(name) if name not in self.columns else None for name in columns}
        rows = (
            _Part(row, {name: get(row) if get else row.get(name) for name, get in getters.items()})
            for row in self.rows
        )
        return Records(self.name, list(getters), rows)


def story_records(database: Database, selection: Selection) -> Records:
    with database.reading() as connection:
        zone = chosen_zone(connection)
    dates = {
        "published_date": lambda story: _day(story_day(story["published"], zone)),
        "published_local": lambda story: _wall_clock(story["published"]),
        "published_utc": lambda story: _utc(story["published"]),
        "fetched_utc": lambda story: _utc(story["fetched_at"]),
    }
    return Records("stories", _STORY_COLUMNS, map(vars, query.stream(database, selection)), dates)


def board_records(database: Database, selection: Selection) -> Records:
    def rows() -> Iterator[Record]:
        return map(_board_record, board_history.stream_rows(database, selection))

    # Each board has fields of its own, and a table must name them all before its first row.
    columns = dict.fromkeys(_BOARD_COLUMNS) | {name: None for row in rows() for name in row}
    return Records("boards", list(columns), rows(), _DATE)


def daily_records(database: Database, selection: Selection) -> Records:
    return Records(
        "daily", ["site", "day", "topic", "count", "originals"], _daily_rows(database, selection), _DATE
    )


def _day(written: str | None) -> date | None:
    return date.fromisoformat(written) if written else None


def _wall_clock(written: str | None) -> datetime | None:
    return datetime.fromisoformat(written).replace(tzinfo=None, microsecond=0) if written else None


def _utc(written: str | None) -> datetime | None:
    """Only where the time zone is known."""
    moment = datetime.fromisoformat(written) if written else None
    return moment.astimezone(UTC).replace(tzinfo=None, microsecond=0) if moment and moment.tzinfo else None


def _board_record(row: Row) -> Record:
    record = {name: getattr(row, name) for name in _BOARD_COLUMNS} | {"fetched_at": utc_text(row.fetched_at)}
    numbers = {f"{name}_number": value for name, value in row.numbers.items()}
    for name, value in (*row.fields.items(), *numbers.items()):
        while name in record:
            name += "_"
        record[name] = value
    return record


def _daily_rows(database: Database, selection: Selection) -> Iterator[Record]:
    """A story counts once for each topic it has; with a topic chosen, for that one alone."""
    chosen = selection.topic_name
    keys = [stories.c.site, stories.c.day, *([] if chosen else [story_topics.c.topic])]
    counts = (func.count().label("count"), func.count().filter(stories.c.original).label("originals"))
    with database.reading() as connection:
        statement = query.selected(connection, selection, *keys, *counts)
        if not chosen:
            statement = statement.outerjoin(story_topics, story_topics.c.story == stories.c.number)
        statement = statement.group_by(*keys).order_by(*(key.nulls_last() for key in keys))
        for row in connection.execute(statement.execution_options(yield_per=1000)).mappings():
            yield {"site": None, "day": None, "topic": chosen, **row}
