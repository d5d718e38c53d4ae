"""Putting a batch of changed stories into their events."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

from sqlalchemy import Connection, Table, func, select

from newsspider.events.clusters import THRESHOLD, Cluster, Edition, Grouping, cluster_of, likeness
from newsspider.library.analysis import models, versions
from newsspider.library.analysis.models import Passage
from newsspider.library.analysis.schema import event_id, event_keys, event_number, events, story_events
from newsspider.library.database import chunks, insert_rows
from newsspider.library.schema import stories
from newsspider.text.ids import key_of
from newsspider.text.words import Vocabulary


class Placement:
    """Worked out when it is made, and then written. `changes` has a number for each story's change."""

    def __init__(self, connection: Connection, batch: Sequence[Passage], changes: Mapping[int, int]) -> None:
        placed = select(story_events).where(story_events.c.story.in_(changes))
        earlier = {row.story: row for row in connection.execute(placed)}
        self._deleted = earlier.keys() - {story.row.number for story in batch}
        self._keys = {s.row.number: key_of(f"{s.row.day} {s.row.title} {s.row.text}") for s in batch}
        same = {number for number, row in earlier.items() if row.placed_by == self._keys.get(number)}
        batch = [story for story in batch if story.row.number not in same]
        vocabulary = models.vocabulary(connection)
        clusters = [_cluster_of(story, vocabulary) for story in batch]
        sought = {key for cluster in clusters for key in cluster.keys(nearby=True)}
        self._grouping = grouping = Grouping(_lists(connection, sought))
        self._stored_keys = set(grouping.lists)
        was_in = {number: event_number(row.event) for number, row in earlier.items() if number not in same}
        of_group = _events_of_groups(connection, batch)
        near = (event for cluster in clusters for event in grouping.candidates(cluster))
        self._load(connection, {*near, *was_in.values(), *(e for found in of_group.values() for e in found)})
        self._stored_events = set(grouping.clusters)
        lone = _lone_events(connection, was_in.values())
        self._events: dict[int, int] = {}
        for story, cluster in zip(batch, clusters, strict=True):
            number, before = story.row.number, was_in.get(story.row.number)
            if reprinted := of_group[story.row.group_id]:
                event = grouping.merge([*reprinted, *lone & {before}])
            elif before in lone and before not in grouping.changed and before:
                event = grouping.place(before, cluster)
            elif before and likeness(cluster, grouping.clusters[grouping.current(before)]) > THRESHOLD / 2:
                event = before
            else:
                event = grouping.place(changes[number], cluster)
            self._events[number] = event
            of_group[story.row.group_id] = {event}

    def write(self, connection: Connection) -> None:
        grouping = self._grouping
        rows = [
            {"story": story, "event": event_id(grouping.current(event)), "placed_by": self._keys[story]}
            for story, event in self._events.items()
        ]
        _rewrite(connection, story_events, [*self._deleted, *self._events], rows)
        # An event that began and ended within the batch was never seen by anyone.
        changed = [e for e in sorted(grouping.changed) if e in grouping.clusters or e in self._stored_events]
        _rewrite(connection, events, changed, [self._event_row(event) for event in changed])
        for event in (event for event in changed if event in grouping.merged):
            moved = story_events.update().where(story_events.c.event == event_id(event))
            connection.execute(moved.values(event=event_id(grouping.current(event))))
        lists = [
            {"key": key, "events": " ".join(str(grouping.current(event)) for event in grouping.lists[key])}
            for key in sorted(grouping.changed_keys)
        ]
        _rewrite(connection, event_keys, grouping.changed_keys & self._stored_keys, lists)

    def _event_row(self, event: int) -> dict[str, Any]:
        if cluster := self._grouping.clusters.get(event):
            return {"number": event, "merged_into": None, "cluster": vars(cluster)}
        return {"number": event, "merged_into": self._grouping.current(event), "cluster": None}

    def _load(self, connection: Connection, numbers: set[int]) -> None:
        grouping = self._grouping
        while numbers := numbers - grouping.clusters.keys() - grouping.merged.keys():
            rows = _rows(connection, events, numbers)
            numbers = {row.merged_into for row in rows if row.merged_into}
            for row in rows:
                if row.merged_into:
                    grouping.merged[row.number] = row.merged_into
                else:
                    editions = [Edition(*edition) for edition in row.cluster["editions"]]
                    grouping.clusters[row.number] = Cluster(**row.cluster | {"editions": editions})


def rebuild(connection: Connection, numbers: Collection[int]) -> None:
    """These events have lost stories, and so the words that only those had. They keep their ids."""
    versions.renew(connection)
    vocabulary, keys = models.vocabulary(connection), {}
    grouping = Grouping({})
    grouping.merged.update(
        connection.execute(select(*events.c["number", "merged_into"]).where(events.c.merged_into > 0)).all()
    )
    for event in set(map(grouping.current, numbers)):
        members = connection.scalars(select(story_events.c.story).filter_by(event=event_id(event))).all()
        by_group = {story.row.group_id: story for story in models.passages(connection, members)}
        clusters = [_cluster_of(story, vocabulary) for story in by_group.values()]
        keys[event] = {key for cluster in clusters for key in cluster.keys()}  # noqa: SIM118
        rows = [{"number": event, "cluster": vars(reduce(Cluster.with_, clusters))}] if clusters else []
        _rewrite(connection, events, [event], rows)
    for some in chunks(event for event in grouping.merged if keys.get(grouping.current(event)) == set()):
        connection.execute(events.delete().where(events.c.number.in_(some)))
    changed = {}
    for key, listed in connection.execute(select(event_keys)) if keys else ():
        left = [one for one in listed.split() if key in keys.get(grouping.current(int(one)), [key])]
        if left != listed.split():
            changed[key] = " ".join(left)
    _rewrite(
        connection,
        event_keys,
        changed,
        [{"key": key, "events": left} for key, left in changed.items() if left],
    )


def _cluster_of(story: Passage, vocabulary: Vocabulary) -> Cluster:
    row = story.row
    return cluster_of(story.words, vocabulary, row.outlet or row.site, row.moment, row.day or "")


def _rows(connection: Connection, table: Table, keys: Iterable[Any]) -> list[Any]:
    [key] = table.primary_key
    found = (connection.execute(select(table).where(key.in_(some))).all() for some in chunks(sorted(keys)))
    return [row for rows in found for row in rows]


def _rewrite(connection: Connection, table: Table, old: Iterable[Any], new: list[dict[str, Any]]) -> None:
    [key] = table.primary_key
    for some in chunks(old):
        connection.execute(table.delete().where(key.in_(some)))
    insert_rows(connection, table, new)


def _lists(connection: Connection, keys: set[str]) -> dict[str, list[int]]:
    return {key: list(map(int, numbers.split())) for key, numbers in _rows(connection, event_keys, keys)}


def _events_of_groups(connection: Connection, batch: Sequence[Passage]) -> defaultdict[str, set[int]]:
    """Where the reprints of these stories are."""
    statement = (
        select(stories.c.group_id, story_events.c.event)
        .join(story_events, story_events.c.story == stories.c.number)
        .where(stories.c.group_id.in_({story.row.group_id for story in batch}))
        .where(stories.c.number.not_in([story.row.number for story in batch]))
    )
    found = defaultdict(set)
    for group, event in connection.execute(statement.distinct()):
        found[group].add(event_number(event))
    return found


def _lone_events(connection: Connection, numbers: Iterable[int]) -> set[int]:
    among_them = story_events.c.event.in_(list(map(event_id, numbers)))
    statement = select(story_events.c.event).where(among_them).group_by(story_events.c.event)
    return set(map(event_number, connection.scalars(statement.having(func.count() == 1))))
