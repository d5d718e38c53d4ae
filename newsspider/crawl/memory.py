"""What is known of each site: one value for each subject, in one cache and one table."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, TypeVar

from newsspider.crawl.batches import Batches
from newsspider.library.sites import knowledge

T = TypeVar("T")

MOST_VALUES = 10_000


class Storable(Protocol):
    def to_json(self) -> Any: ...


class SiteMemory:
    def __init__(self, batches: Batches) -> None:
        self._batches = batches
        # The longest unused first.
        self._values: dict[tuple[str, str], Any] = {}

    async def recall(self, site: str, subject: str, load: Callable[[Any], T], afresh: bool = False) -> T:
        """`load` is given what is stored, or None. Ask `afresh` for what another run may have changed."""
        name = site, subject
        if afresh or name not in self._values:
            value = load(await self._batches.read(partial(knowledge.recall, site=site, subject=subject)))
            if afresh:
                return value
            self._values.setdefault(name, value)
        value = self._values[name] = self._values.pop(name)
        if len(self._values) > MOST_VALUES:
            del self._values[next(iter(self._values))]
        return value

    def forget(self, site: str, subject: str | None = None) -> None:
        """What is stored has changed."""
        for name in [(site, subject)] if subject else [name for name in self._values if name[0] == site]:
            self._values.pop(name, None)

    def remember(self, site: str, subject: str, value: Storable) -> None:
        if (site, subject) in self._values:
            self._values[site, subject] = value
        self._batches.write(knowledge.Remember(site, subject, value.to_json()))
