"""The item that the spiders yield."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from newsspider.parsing.story import Story

if TYPE_CHECKING:
    from newsspider.frontier.entries import Visit
    from newsspider.parsing.assembling import JoinedStory


@dataclass(slots=True)
class Case:
    """What the filters and pipelines need to know about an item, beside its fields."""

    visit: Visit
    whole: JoinedStory
    # What a site rule calls its URL.
    ruled: str | None = None
    # The stored story that it replaces.
    earlier: Story | None = None
    on_leaving: list[Callable[[], None]] = field(default_factory=list)

    def leave(self) -> None:
        """The item has left the pipelines, stored or not."""
        while self.on_leaving:
            self.on_leaving.pop()()


class NewsItem(Story):
    """Its fields are those of `Story`. `case` is not one of them, so no feed exports it."""

    case: Case
