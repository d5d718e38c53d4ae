"""A bounded memory of what was queued lately. The frontier has the last word, so forgetting is harmless."""

from typing import Generic, TypeVar

K = TypeVar("K")


class Recent(Generic[K]):
    def __init__(self, size: int = 30_000) -> None:
        self._size = size
        self._newer: dict[K, tuple[int, int]] = {}
        self._older: dict[K, tuple[int, int]] = {}

    def clear(self) -> None:
        self._newer, self._older = {}, {}

    def is_better(self, key: K, depth: int, priority: int = 0) -> bool:
        """True, and remembered, if it is new, or nearer to a seed, or more urgent than before."""
        known = self._newer.get(key)
        if known and known[0] <= depth and known[1] >= priority:
            return False
        known = known or self._older.get(key)
        if len(self._newer) >= self._size:
            self._older, self._newer = self._newer, {}
        best = self._newer[key] = (
            (min(known[0], depth), max(known[1], priority)) if known else (depth, priority)
        )
        return best != known
