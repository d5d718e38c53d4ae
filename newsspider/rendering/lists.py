"""What is remembered of one list that scripts build."""

from dataclasses import dataclass, field
from typing import Any, Self

from newsspider.page.links import Link
from newsspider.rendering.experience import DAY
from newsspider.rendering.recipes import Recipe

# Its requests may go on answering after the site has left them, so a browser looks again after this long.
RECIPES_LAST = 7 * DAY
MAX_OTHER_LINKS = 300


@dataclass(frozen=True, slots=True)
class KnownList:
    rendered_at: float
    # Whether it was last read to its end, to `since`, to the limit or to known stories.
    is_finished: bool
    # Whether the plain page holds its first rows.
    starts_plain: bool
    recipes: list[Recipe] = field(default_factory=list)
    # Those beside the rows that only the browser saw, such as a menu's.
    other_links: list[Link] = field(default_factory=list)

    def can_be_repeated(self, now: float) -> bool:
        return bool(self.recipes) and 0 <= now - self.rendered_at < RECIPES_LAST

    def to_json(self) -> dict[str, Any]:
        return {
            "rendered_at": self.rendered_at,
            "is_finished": self.is_finished,
            "starts_plain": self.starts_plain,
            "recipes": [recipe.to_json() for recipe in self.recipes],
            "other_links": [link[:2] for link in self.other_links[:MAX_OTHER_LINKS]],
        }

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        recipes = list(map(Recipe.from_json, value["recipes"]))
        links = [Link(*link) for link in value["other_links"]]
        return cls(value["rendered_at"], value["is_finished"], value["starts_plain"], recipes, links)
