"""Groups of reprints, kept up as stories come and go. Call these inside a write transaction.

A group is a set of stories joined by chains of reprints. It is named after the member that was stored
first, so that it keeps its name as it grows, and its earliest publication is its original.

On PostgreSQL several writers work at once. Each commits its stories' keys before it looks for their
reprints, so that of two copies at least one sees the other. Whoever changes a group holds its lock."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Row, bindparam, or_, select, text, update

from newsspider.library.database import among, insert_rows, lock
from newsspider.library.schema import reprint_keys, stories, story_texts, ungrouped_stories
from newsspider.text.reprints import Likeness, Wording, sketch

# The reprint keys of stories, by their numbers.
Sketches = Mapping[int, Sequence[int]]

_LARGEST_REGROUPED = 30
# A text that ends this many other stories of its site is their footer.
_STORIES_OVER_A_FOOTER = 3
_WORDINGS_KEPT = 64
_CLAIMED_AT_ONCE = 200

_DAY = 86_400
_MEMBERS = select(*stories.c["number", "id", "group_id", "original", "published", "moment"])
_LEADERS = _MEMBERS.where(
    among(stories.c.group_id, "names"), or_(stories.c.original, stories.c.id == stories.c.group_id)
)
_TEXTS = (
    select(*stories.c["number", "group_id", "site"], story_texts.c.text)
    .join_from(stories, story_texts)
    .where(among(stories.c.number, "numbers"))
)
_GROUP = select(stories.c.group_id).where(stories.c.number == bindparam("story"))
_RENAME = update(stories).where(stories.c.group_id == bindparam("old")).values(group_id=bindparam("new"))
_MARK = update(stories).where(stories.c.number == bindparam("story")).values(original=bindparam("first"))
_UNCLAIMED = select(ungrouped_stories).limit(_CLAIMED_AT_ONCE).with_for_update(skip_locked=True)
_CLAIM = (
    ungrouped_stories.delete()
    .where(ungrouped_stories.c.number.in_(_UNCLAIMED.with_only_columns(ungrouped_stories.c.number)))
    .returning(ungrouped_stories.c.story)
)

# These bound the cost of a story, however many others share its boilerplate or its template.
_STORIES_A_KEY = 16
_MOST_CANDIDATES = 24
_MOST_CANDIDATES_BY_COMMON_KEYS = 3

_LATEST = "SELECT story FROM reprint_keys WHERE key = {key} ORDER BY story DESC LIMIT :most"
_HOLDERS = {
    "sqlite": text(
        "SELECT wanted.value, story FROM json_each(:keys) AS wanted CROSS JOIN reprint_keys AS found"
        f" ON found.key = wanted.value AND story IN ({_LATEST.format(key='wanted.value')})"
        " WHERE story NOT IN (SELECT value FROM json_each(:own))"
    ),
    "postgresql": text(
        "SELECT wanted::bigint, story FROM json_array_elements_text(CAST(:keys AS json)) AS wanted,"
        f" LATERAL ({_LATEST.format(key='wanted::bigint')}) AS found"
        " WHERE story NOT IN (SELECT own::bigint FROM json_array_elements_text(CAST(:own AS json)) AS own)"
    ),
}


def index(connection: Connection, sketches: Sketches) -> None:
    rows = [{"key": key, "story": number} for number, keys in sketches.items() for key in keys]
    insert_rows(connection, reprint_keys, rows)


def defer(connection: Connection, numbers: Iterable[int]) -> None:
    """Leave these for `claim`, so that they are grouped even if their writer dies."""
    insert_rows(connection, ungrouped_stories, [{"story": number} for number in numbers])


def claim(connection: Connection, known: Sketches) -> Sketches:
    """`known`, and deferred stories that nobody else is grouping."""
    others = set(connection.scalars(_CLAIM)) - known.keys()
    return {**known, **{number: sketch(row.text) for number, row in _texts(connection, others).items()}}


def join(connection: Connection, sketches: Sketches) -> None:
    """Join indexed stories to their reprints."""
    candidates = candidates_for(connection, sketches)
    numbers = set(candidates).union(*candidates.values())
    while True:
        rows = _texts(connection, numbers)
        unions = _compare(candidates, rows)
        names = set().union(*unions)
        if not lock(connection, _lock_names(names)):
            break
        # The comparison took no lock, so it holds only if nobody has changed these groups since.
        compared = {number: row for number, row in rows.items() if row.group_id in names}
        if _texts(connection, compared) == compared:
            break
    if unions:
        leaders = connection.execute(_LEADERS, {"names": list(names)}).all()
        _unite(connection, [[row for row in leaders if row.group_id in union] for union in unions])


def hold(connection: Connection, number: int) -> None:
    """Keep other writers from a story and its group until the transaction ends."""
    held = None
    while (name := connection.scalar(_GROUP, {"story": number})) not in (held, None):
        lock(connection, _lock_names([name]))
        held = name


def withdraw(connection: Connection, number: int, old_keys: Sequence[int]) -> None:
    """Leave a story that is held alone in its group and out of the index, before it changes or is deleted."""
    connection.execute(
        reprint_keys.delete().where(reprint_keys.c.key.in_(old_keys), reprint_keys.c.story == number)
    )
    in_its_group = stories.c.group_id == connection.scalar(_GROUP, {"story": number})
    others = connection.execute(_MEMBERS.where(in_its_group, stories.c.number != number)).all()
    if len(others) > _LARGEST_REGROUPED:
        _separate(connection, [number])
        _unite(connection, [others])
    elif others:
        # The story may have been all that held the others together.
        numbers = [other.number for other in others]
        _separate(connection, [number, *numbers])
        join(connection, {other: sketch(row.text) for other, row in _texts(connection, numbers).items()})


def _lock_names(groups: Iterable[str]) -> list[str]:
    return [f"group {name}" for name in groups]


def _texts(connection: Connection, numbers: Collection[int]) -> dict[int, Row[Any]]:
    rows = connection.execute(_TEXTS, {"numbers": list(numbers)}) if numbers else ()
    return {row.number: row for row in rows}


def _separate(connection: Connection, numbers: Collection[int]) -> None:
    connection.execute(
        update(stories).where(stories.c.number.in_(numbers)).values(group_id=stories.c.id, original=True)
    )


def _compare(candidates: Mapping[int, list[int]], rows: Mapping[int, Row[Any]]) -> set[frozenset[str]]:
    """The sets of groups that belong together."""
    wording = lru_cache(_WORDINGS_KEPT)(lambda number: Wording(rows[number].text))
    unions = {row.group_id: frozenset([row.group_id]) for row in rows.values()}
    for number in (number for number in candidates if number in rows):
        story = rows[number]
        sure, doubtful, same_endings = {unions[story.group_id]}, set(), 0
        for other in (rows[n] for n in sorted(candidates[number]) if n in rows):
            if (union := unions[other.group_id]) in sure:
                continue
            likeness = wording(number).likeness(wording(other.number))
            if other.site == story.site and likeness is Likeness.SAME_ENDING:
                same_endings += 1
            elif other.site == story.site and likeness is Likeness.ADDED_LEAD:
                doubtful.add(union)
            elif likeness.is_reprint:
                sure.add(union)
        # Otherwise one page with nothing but the footer would tie all of a site's short stories together.
        if same_endings + len(doubtful) < _STORIES_OVER_A_FOOTER:
            sure |= doubtful
        united = frozenset().union(*sure)
        unions.update(dict.fromkeys(united, united))
    return {union for union in unions.values() if len(union) > 1}


def _unite(connection: Connection, unions: Iterable[Sequence[Row[Any]]]) -> None:
    """Make one group of each list's groups. The first stored and the earliest of each are in the list."""
    changes = defaultdict(list)
    for members in unions:
        name = min(members, key=lambda member: member.number).id
        original = min(members, key=_publication_order)
        for old in {member.group_id for member in members} - {name}:
            changes[_RENAME].append({"old": old, "new": name})
        for member in members:
            if member.original != (member is original):
                changes[_MARK].append({"story": member.number, "first": member is original})
    for statement, rows in changes.items():
        connection.execute(statement, rows)


def _publication_order(story: Row[Any]) -> tuple[bool, float, str]:
    # A bare date counts as the end of its day: nothing shows that it came before that day's timed copies.
    is_bare_date = story.published is not None and "T" not in story.published
    return story.published is None, story.moment + (_DAY - 1) * is_bare_date, story.id


def candidates_for(connection: Connection, sketches: Mapping[int, Sequence[int]]) -> dict[int, list[int]]:
    """For each story that has any. Among themselves, these stories are taken as arriving one by one."""
    keys = list(set().union(*sketches.values()))
    if not keys:
        return {}
    holders = defaultdict(list)
    values = {"keys": json.dumps(keys), "own": json.dumps(list(sketches))}
    statement = _HOLDERS[connection.dialect.name]
    for key, story in connection.execute(statement, values | {"most": _STORIES_A_KEY + len(sketches)}):
        holders[key].append(story)
    for numbers in holders.values():
        numbers.sort()
    found = {}
    for number, own_keys in sorted(sketches.items()):
        if shared := [holders[key][-_STORIES_A_KEY:] for key in own_keys if key in holders]:
            found[number] = _most_promising(shared)
        for key in own_keys:
            holders[key].append(number)
    return found


def _most_promising(holders: list[list[int]]) -> list[int]:
    """Those that share many keys, and rare ones."""
    scores: dict[int, float] = defaultdict(float)
    by_rare_key = set()
    for numbers in holders:
        for story in numbers:
            scores[story] += 1 / len(numbers)
        if len(numbers) < _STORIES_A_KEY:
            by_rare_key.update(numbers)
    ranked = sorted(scores, key=lambda story: (scores[story], story), reverse=True)
    by_common_keys = [story for story in ranked if story not in by_rare_key][:_MOST_CANDIDATES_BY_COMMON_KEYS]
    return [story for story in ranked if story in by_rare_key][:_MOST_CANDIDATES] + by_common_keys
