"""The few stored stories that a new one is compared with, found by its reprint keys."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, text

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
