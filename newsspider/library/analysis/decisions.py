"""The user's merges and splits.

Each notes, for every story of the events that it touches, which event that story is in. The analysis leaves
these stories there, and never merges two such events.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, select

from newsspider.errors import BadInput
from newsspider.library.analysis import versions
from newsspider.library.analysis.events import Event, find_event
from newsspider.library.analysis.groupings import StoredGrouping, recount
from newsspider.library.analysis.schema import event_decisions, event_id, event_number, events, story_events
from newsspider.library.database import Database, chunks, replace_rows
from newsspider.library.schema import stories, story_changes
from newsspider.library.stories.query import storable

_OF_STORY = story_events.c.story == stories.c.number
_ALIKE_OFFERED = 5


def merge(database: Database, ids: Sequence[str]) -> Event:
    if len(set(ids)) < 2:
        raise BadInput("a merge needs two events or more")
    with database.writing() as connection:
        found = [_required(connection, id_) for id_ in ids]
        return _gather(connection, {report.number for event in found for report in event.reports})


def split(database: Database, story_ids: Sequence[str]) -> Event:
    if not story_ids:
        raise BadInput("a split needs a story or more")
    with database.writing() as connection:
        numbers = set()
        placed = select(stories.c.number, story_events.c.event).outerjoin(story_events, _OF_STORY)
        for id_ in map(storable, story_ids):
            if not (row := connection.execute(placed.where(stories.c.id == id_)).first()):
                raise BadInput("no story has the id {id}", id=id_)
            if not row.event:
                raise BadInput("the story {id} is in no event yet; try again in a moment", id=id_)
            numbers.add(row.number)
        return _gather(connection, numbers)


def alike(connection: Connection, event: Event) -> list[Event]:
    """Those that it might be merged with, the likeliest first."""
    number, grouping = event_number(event.id), StoredGrouping(connection, [])
    grouping.load(connection, {number})
    if not (cluster := grouping.clusters.get(number)):
        return []
    grouping = StoredGrouping(connection, [cluster])
    grouping.load(connection, set(grouping.start(number, cluster)))
    others = sorted(grouping.clusters.keys() - {number}, key=lambda e: -cluster.dot(grouping.clusters[e]))
    return list(filter(None, (find_event(connection, event_id(e)) for e in others[:_ALIKE_OFFERED])))


def _required(connection: Connection, id_: str) -> Event:
    if event := find_event(connection, id_):
        return event
    raise BadInput("no event has the id {id}", id=storable(id_))


def _gather(connection: Connection, numbers: Collection[int]) -> Event:
    """Make one event of just these stories. An event that they empty gives it its id, or leads to it."""
    versions.renew(connection)
    sources: set[str] = set()
    for some in chunks(numbers):
        sources.update(connection.scalars(select(story_events.c.event).where(story_events.c.story.in_(some))))
    members = {
        event_number(id_): set(connection.scalars(select(story_events.c.story).filter_by(event=id_)))
        for id_ in sources
    }
    emptied = sorted(event for event, theirs in members.items() if theirs.issubset(numbers))
    event = emptied[0] if emptied else _new_number(connection)
    for some in chunks(numbers):
        moved = story_events.update().where(story_events.c.story.in_(some))
        connection.execute(moved.values(event=event_id(event)))
    leading = [
        {"number": one, "merged_into": event, "cluster": None, "decided": False} for one in emptied[1:]
    ]
    replace_rows(connection, events, leading)
    for one in sorted({event, *members}.difference(emptied[1:])):
        recount(connection, one)
        connection.execute(events.update().filter_by(number=one).values(decided=True))
        its = select(stories.c.id).join(story_events, _OF_STORY).where(story_events.c.event == event_id(one))
        replace_rows(
            connection, event_decisions, [{"story_id": id_, "event": one} for id_ in connection.scalars(its)]
        )
    return _required(connection, event_id(event))


def _new_number(connection: Connection) -> int:
    """Events are numbered by changes. This one is of no story."""
    number = connection.execute(
        story_changes.insert().values(story=0, announce=False).returning(story_changes.c.number)
    ).scalar_one()
    connection.execute(story_changes.delete().filter_by(number=number))
    return number
