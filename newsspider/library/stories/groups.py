"""Groups of reprints, kept up as stories come and go. Call these inside a write transaction.

A group is a set of stories joined by chains of reprints. It is named after the member that was stored
first, so that it keeps its name as it grows, and its earliest publication is its original.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    CompoundSelect,
    Connection,
    Row,
    bindparam,
    delete,
    insert,
    or_,
    select,
    union_all,
    update,
)

from newsspider.library.schema import reprint_keys, stories, story_texts
from newsspider.text.reprints import Likeness, Wording, sketch

# These bound the cost of a story, however many others share its boilerplate or its template.
_STORIES_A_KEY = 16
_MOST_CANDIDATES = 24
_MOST_CANDIDATES_BY_COMMON_KEYS = 3
_LARGEST_REGROUPED = 30
# A text that ends this many other stories of its site is their footer.
_STORIES_OVER_A_FOOTER = 3

_DAY = 86_400
_MEMBERS = select(*stories.c["number", "id", "group_id", "original", "published", "moment"])
_TEXTS = select(*stories.c["number", "group_id", "site"], story_texts.c.text).join_from(stories, story_texts)
_FEW_HOLDERS = (
    select(reprint_keys.c.key, reprint_keys.c.story)
    .where(reprint_keys.c.key.in_(bindparam("keys", expanding=True)))
    .limit(_STORIES_A_KEY)
)
_ADD_KEY = insert(reprint_keys)


def assign(connection: Connection, number: int, text: str, keys: Sequence[int]) -> None:
    """Index a stored story that is alone in its group, and join it to its reprints. `keys` is its sketch."""
    if keys:
        _join_reprints(connection, number, text, keys)
        connection.execute(_ADD_KEY, [{"key": key, "story": number} for key in keys])


def withdraw(connection: Connection, number: int, old_keys: Sequence[int]) -> None:
    """Leave a story alone in its group and out of the index, before it changes or is deleted."""
    connection.execute(
        delete(reprint_keys).where(reprint_keys.c.key.in_(old_keys), reprint_keys.c.story == number)
    )
    its_group = connection.scalar(select(stories.c.group_id).where(stories.c.number == number))
    in_its_group = stories.c.group_id == its_group
    others = connection.execute(_MEMBERS.where(in_its_group, stories.c.number != number)).all()
    if not others:
        return
    if len(others) > _LARGEST_REGROUPED:
        _separate(connection, [number])
        _unite(connection, others)
        return
    # The story may have been all that held the others together.
    texts = connection.execute(_TEXTS.where(in_its_group, stories.c.number != number)).all()
    _separate(connection, [number, *(other.number for other in others)])
    for other in texts:
        _join_reprints(connection, other.number, other.text, sketch(other.text))


def _separate(connection: Connection, numbers: Collection[int]) -> None:
    connection.execute(
        update(stories).where(stories.c.number.in_(numbers)).values(group_id=stories.c.id, original=True)
    )


def _join_reprints(connection: Connection, number: int, text: str, keys: Sequence[int]) -> None:
    candidates = _candidates(connection, number, keys)
    if not candidates:
        return
    rows = connection.execute(_TEXTS.where(stories.c.number.in_([number, *candidates]))).all()
    [story] = (row for row in rows if row.number == number)
    if groups := _groups_of_reprints(story.site, text, [row for row in rows if row is not story]):
        groups.add(story.group_id)
        leads_its_group = or_(stories.c.original, stories.c.id == stories.c.group_id)
        leaders = connection.execute(_MEMBERS.where(stories.c.group_id.in_(groups), leads_its_group)).all()
        _unite(connection, leaders)


def _groups_of_reprints(site: str, text: str, candidates: list[Row[Any]]) -> set[str]:
    wording = Wording(text)
    sure: set[str] = set()
    doubtful: set[str] = set()
    same_endings = 0
    for candidate in candidates:
        if candidate.group_id in sure:
            continue
        likeness = wording.likeness(Wording(candidate.text))
        is_same_site = candidate.site == site
        if is_same_site and likeness is Likeness.SAME_ENDING:
            same_endings += 1
        elif is_same_site and likeness is Likeness.ADDED_LEAD:
            doubtful.add(candidate.group_id)
        elif likeness.is_reprint:
            sure.add(candidate.group_id)
    # Otherwise one page with nothing but the footer would tie all of a site's short stories together.
    return sure if same_endings + len(doubtful) >= _STORIES_OVER_A_FOOTER else sure | doubtful


def _candidates(connection: Connection, number: int, keys: Sequence[int]) -> list[int]:
    """The stories most worth comparing: those that share many keys, and rare ones."""
    holders = defaultdict(list)
    rows = connection.execute(_FEW_HOLDERS, {"keys": keys}).all()
    if len(rows) == _STORIES_A_KEY:  # Seldom, and only then is the slower statement needed.
        parameters = {f"key{index}": key for index, key in enumerate(keys)}
        rows = connection.execute(_latest_holders(len(keys)), parameters).all()
    for key, story in rows:
        holders[key].append(story)
    scores: dict[int, float] = defaultdict(float)
    by_rare_key = set()
    for numbers in holders.values():
        for story in numbers:
            scores[story] += 1 / len(numbers)
        if len(numbers) < _STORIES_A_KEY:
            by_rare_key.update(numbers)
    ranked = sorted(scores.keys() - {number}, key=lambda story: (scores[story], story), reverse=True)
    by_common_keys = [story for story in ranked if story not in by_rare_key][:_MOST_CANDIDATES_BY_COMMON_KEYS]
    return [story for story in ranked if story in by_rare_key][:_MOST_CANDIDATES] + by_common_keys


@cache
def _latest_holders(key_count: int) -> CompoundSelect[int, int]:
    latest = (
        select(reprint_keys.c.key, reprint_keys.c.story)
        .order_by(reprint_keys.c.story.desc())
        .limit(_STORIES_A_KEY)
    )
    by_key = (latest.where(reprint_keys.c.key == bindparam(f"key{index}")) for index in range(key_count))
    return union_all(*(select(query.subquery()) for query in by_key))


def _unite(connection: Connection, members: Sequence[Row[Any]]) -> None:
    """Make one group of these stories' groups. The first stored and the earliest of each are among them."""
    name = min(members, key=lambda member: member.number).id
    original = min(members, key=_publication_order)
    if renamed := {member.group_id for member in members} - {name}:
        connection.execute(update(stories).where(stories.c.group_id.in_(renamed)).values(group_id=name))
    if mismarked := [member.number for member in members if member.original != (member is original)]:
        marked = update(stories).values(original=stories.c.number == original.number)
        connection.execute(marked.where(stories.c.number.in_(mismarked)))


def _publication_order(story: Row[Any]) -> tuple[bool, float, str]:
    # A bare date counts as the end of its day: nothing shows that it came before that day's timed copies.
    is_bare_date = story.published is not None and "T" not in story.published
    return story.published is None, story.moment + (_DAY - 1) * is_bare_date, story.id
