"""The events' clusters and their index, read into a `Grouping` and written back."""

from collections.abc import Collection, Iterable
from functools import reduce
from typing import Any

from sqlalchemy import Connection, Table, select

from newsspider.events.clusters import Cluster, Grouping, cluster_of
from newsspider.events.columns import Edition
from newsspider.library.analysis import models, versions
from newsspider.library.analysis.models import Passage
from newsspider.library.analysis.schema import event_id, event_keys, events, story_events
from newsspider.library.database import chunks, insert_rows
from newsspider.text.words import Vocabulary

_STORIES_READ = 200


class StoredGrouping(Grouping):
    def __init__(self, connection: Connection, clusters: Iterable[Cluster]) -> None:
        """With the lists that are needed to `start` these clusters."""
        rows = _rows(connection, event_keys, {key for one in clusters for key in one.keys(nearby=True)})
        super().__init__({key: list(map(int, numbers.split())) for key, numbers in rows})
        self._stored_keys, self._stored_events = set(self.lists), set[int]()

    def load(self, connection: Connection, numbers: set[int]) -> None:
        while numbers := numbers - self.clusters.keys() - self.merged.keys():
            rows = _rows(connection, events, numbers)
            numbers = {row.merged_into for row in rows if row.merged_into}
            for row in rows:
                self._stored_events.add(row.number)
                if row.merged_into:
                    self.merged[row.number] = row.merged_into
                elif row.cluster:
                    editions = [Edition(*edition) for edition in row.cluster["editions"]]
                    self.clusters[row.number] = Cluster(**row.cluster | {"editions": editions})
                if row.decided:
                    self.decided.add(row.number)

    def write(self, connection: Connection) -> None:
        # An event that began and ended since the reading was never seen by anyone.
        changed = [e for e in sorted(self.changed) if e in self.clusters or e in self._stored_events]
        rewrite(connection, events, changed, list(map(self._row, changed)))
        for event in filter(self.merged.__contains__, changed):
            moved = story_events.update().where(story_events.c.event == event_id(event))
            connection.execute(moved.values(event=event_id(self.current(event))))
        lists = self.take_changed_lists()
        rows = [{"key": key, "events": " ".join(map(str, lists[key]))} for key in sorted(lists)]
        rewrite(connection, event_keys, lists.keys() & self._stored_keys, rows)

    def _row(self, event: int) -> dict[str, Any]:
        if cluster := self.clusters.get(event):
            return {
                "number": event,
                "merged_into": None,
                "cluster": vars(cluster),
                "decided": event in self.decided,
            }
        return {"number": event, "merged_into": self.current(event), "cluster": None, "decided": False}


def cluster_for(story: Passage, vocabulary: Vocabulary) -> Cluster:
    return cluster_of(story.words, vocabulary, story.row.site, story.row.moment)


def recount(connection: Connection, event: int) -> set[str]:
    """Work its cluster out anew from its stories. Gives the keys that they may be listed under."""
    members = select(story_events.c.story).filter_by(event=event_id(event))
    latest = connection.scalars(members.order_by(story_events.c.story.desc()).limit(_STORIES_READ)).all()
    by_group = {story.row.group_id: story for story in models.passages(connection, latest)}
    vocabulary = models.vocabulary(connection)
    if not (clusters := [cluster_for(story, vocabulary) for story in by_group.values()]):
        connection.execute(events.delete().filter_by(number=event))
        return set()
    whole = reduce(Cluster.with_, clusters)
    grouping = StoredGrouping(connection, [whole])
    grouping.load(connection, {event})
    grouping.start(event, whole)
    grouping.write(connection)
    return {key for cluster in (whole, *clusters) for key in cluster.keys()}  # noqa: SIM118


def rebuild(connection: Connection, numbers: Collection[int]) -> None:
    """These events have lost stories, and so the words that only those had. They keep their ids."""
    versions.renew(connection)
    grouping = Grouping({})
    grouping.merged.update(
        connection.execute(select(*events.c["number", "merged_into"]).where(events.c.merged_into > 0)).all()
    )
    keys = {event: recount(connection, event) for event in set(map(grouping.current, numbers))}
    for some in chunks(event for event in grouping.merged if keys.get(grouping.current(event)) == set()):
        connection.execute(events.delete().where(events.c.number.in_(some)))
    changed = {}
    for key, listed in connection.execute(select(event_keys)) if keys else ():
        left = [one for one in listed.split() if key in keys.get(grouping.current(int(one)), [key])]
        if left != listed.split():
            changed[key] = " ".join(left)
    rewrite(
        connection, event_keys, changed, [{"key": k, "events": left} for k, left in changed.items() if left]
    )


def rewrite(connection: Connection, table: Table, old: Iterable[Any], new: list[dict[str, Any]]) -> None:
    [key] = table.primary_key
    for some in chunks(old):
        connection.execute(table.delete().where(key.in_(some)))
    insert_rows(connection, table, new)


def _rows(connection: Connection, table: Table, keys: Iterable[Any]) -> list[Any]:
    [key] = table.primary_key
    found = (connection.execute(select(table).where(key.in_(some))).all() for some in chunks(sorted(keys)))
    return [row for rows in found for row in rows]
