"""Putting a batch of changed stories into their events."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, func, select

from newsspider.events.clusters import THRESHOLD, likeness
from newsspider.library.analysis import models
from newsspider.library.analysis.groupings import StoredGrouping, cluster_for, rewrite
from newsspider.library.analysis.models import Passage
from newsspider.library.analysis.schema import UNPLACED, event_decisions, event_id, event_number, story_events
from newsspider.library.schema import stories
from newsspider.text.ids import key_of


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
        clusters = [cluster_for(story, vocabulary) for story in batch]
        was_in = {number: event_number(row.event) for number, row in earlier.items() if number not in same}
        of_group, chosen = _events_of_groups(connection, batch), _decisions(connection, batch)
        lone = _lone_events(connection, was_in.values())
        self._grouping = grouping = StoredGrouping(connection, clusters)
        grouping.load(connection, {*was_in.values(), *chosen.values()}.union(*of_group.values()))
        self._events: dict[int, int] = {}
        candidates = {}
        for story, cluster in zip(batch, clusters, strict=True):
            number, reprinted = story.row.number, of_group[story.row.group_id]
            decided = chosen.get(story.row.id)
            before = grouping.current(decided or was_in.get(number, 0))
            is_edit = number in earlier and earlier[number].placed_by != UNPLACED
            homes = {before} if decided else set(reprinted)
            if before and (before not in grouping.clusters or before in lone - grouping.changed):
                own = before
            elif decided:
                own = 0 if is_edit else changes[number]
            elif is_edit and not homes and likeness(cluster, grouping.clusters[before]) > THRESHOLD / 2:
                own, homes = 0, {before}
            else:
                own = 0 if homes else changes[number]  # A reprint adds nothing to its event's words.
            if own:
                candidates[own] = grouping.start(own, cluster)
                homes.add(own)
            if decided:
                grouping.decided.add(before)
            self._events[number] = grouping.join(homes)
            reprinted.add(self._events[number])
        grouping.load(connection, set().union(*candidates.values()))
        grouping.settle(candidates)

    def write(self, connection: Connection) -> None:
        rows = [
            {"story": story, "event": event_id(self._grouping.current(event)), "placed_by": self._keys[story]}
            for story, event in self._events.items()
        ]
        rewrite(connection, story_events, [*self._deleted, *self._events], rows)
        self._grouping.write(connection)


def _decisions(connection: Connection, batch: Sequence[Passage]) -> dict[str, int]:
    theirs = event_decisions.c.story_id.in_([story.row.id for story in batch])
    return {row.story_id: row.event for row in connection.execute(select(event_decisions).where(theirs))}


def _events_of_groups(connection: Connection, batch: Sequence[Passage]) -> defaultdict[str, set[int]]:
    """Where the reprints of these stories are."""
    statement = (
        select(stories.c.group_id, story_events.c.event)
        .join(story_events, story_events.c.story == stories.c.number)
        .where(stories.c.group_id.in_({story.row.group_id for story in batch}))
        .where(stories.c.number.not_in([story.row.number for story in batch]))
        .where(story_events.c.placed_by != UNPLACED)
    )
    found = defaultdict(set)
    for group, event in connection.execute(statement.distinct()):
        found[group].add(event_number(event))
    return found


def _lone_events(connection: Connection, numbers: Iterable[int]) -> set[int]:
    among_them = story_events.c.event.in_(list(map(event_id, numbers)))
    statement = select(story_events.c.event).where(among_them).group_by(story_events.c.event)
    return set(map(event_number, connection.scalars(statement.having(func.count() == 1))))
