"""The item that the spiders yield, and how the pipelines know a story in any kind of item."""

from dataclasses import MISSING, dataclass, fields
from typing import Any

from itemadapter import ItemAdapter

from newsspider.parsing.story import Story

_FIELDS = [field.name for field in fields(Story)]
_REQUIRED = [one.name for one in fields(Story) if one.default is MISSING and one.default_factory is MISSING]


@dataclass(kw_only=True)
class NewsItem(Story):
    """Its fields are those of a stored story, and it carries nothing else."""


def is_story(item: Any) -> bool:
    """Any other item passes the project's filters and pipelines untouched."""
    if isinstance(item, Story):
        return True
    return ItemAdapter.is_item(item) and all(name in ItemAdapter(item) for name in _REQUIRED)


def story_of(item: Any) -> Story:
    """For reading. Changes go through an `ItemAdapter`."""
    if isinstance(item, Story):
        return item
    adapter = ItemAdapter(item)
    return Story(**{name: adapter[name] for name in _FIELDS if name in adapter})
