"""What rendering has given on a site, and so whether and how another of its pages is worth it."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

from newsspider.browser.needs import Need
from newsspider.browser.recipes import Recipe
from newsspider.page.links import Link
from newsspider.urls import shape_of

EXPERIENCE = "rendering"  # its subject in a site's memory
DAY = 86400
GAINS_LAST, MISSES_LAST = 30 * DAY, 7 * DAY
# Where rendering has never helped. The last try is kept for the clearest needs, which a crawl meets late.
MAX_MISSES = 3
_CLEAR_NEEDS = (Need.BODY, Need.MORE)
# For each need, on a site where it has.
MAX_MISSES_ON_SCRIPTED_SITE = 10
MAX_MISSES_OF_A_KIND = 2
MAX_KINDS = 200
# A page is taken for no list once so many of its URL's shape were whole stories.
STORIES_OF_A_SHAPE = 5


class Miss(NamedTuple):
    need: str
    kind: str
    expires: float
    is_doubtful: bool = False
    lack: str = ""  # a `Reason`


@dataclass(slots=True)
class Experience:
    """A kind of page is a need together with the shape of a URL."""

    # For each kind that gave more when rendered, when that is forgotten.
    gains: dict[str, float] = field(default_factory=dict)
    misses: list[Miss] = field(default_factory=list)
    # In this run.
    plain_stories: Counter[str] = field(default_factory=Counter)

    def has_gained(self, need: Need, url: str, now: float) -> bool:
        return self.gains.get(_kind(need, url), 0) > now

    def allows(self, need: Need, url: str, now: float) -> bool:
        if self.has_gained(need, url, now):
            return True
        if need in (Need.MORE, Need.ROWS) and self.plain_stories[shape_of(url)] >= STORIES_OF_A_SHAPE:
            return False
        misses = [miss for miss in self.misses if miss.expires > now]
        if sum(miss.kind == _kind(need, url) for miss in misses) >= MAX_MISSES_OF_A_KIND:
            return False
        if any(expires > now for expires in self.gains.values()):
            return sum(miss.need == need for miss in misses) < MAX_MISSES_ON_SCRIPTED_SITE
        return len(misses) < MAX_MISSES - (need not in _CLEAR_NEEDS)

    def note_plain_story(self, url: str) -> None:
        if (shape := shape_of(url)) in self.plain_stories or len(self.plain_stories) < MAX_KINDS:
            self.plain_stories[shape] += 1

    def note_gain(self, need: Need, url: str, now: float) -> bool:
        """Whether this is news, and worth storing."""
        kind = _kind(need, url)
        if self.gains.get(kind, 0) > now + GAINS_LAST - DAY:
            return False
        self.gains.pop(kind, None)
        self.gains = dict([*self.gains.items(), (kind, now + GAINS_LAST)][-MAX_KINDS:])
        return True

    def note_miss(self, need: Need, url: str, now: float, doubt_lasts: float = 0, lack: str = "") -> bool:
        """A doubtful miss counts only for so many seconds, and is not stored."""
        if self.has_gained(need, url, now):
            return False
        miss = Miss(need, _kind(need, url), now + (doubt_lasts or MISSES_LAST), bool(doubt_lasts), lack)
        self.misses = [*(old for old in self.misses if old.expires > now), miss][-MAX_KINDS:]
        return not doubt_lasts

    def cause_for(self, now: float) -> str:
        """Why a page that is not tried would have stayed empty, if that is known."""
        return next((miss.lack for miss in reversed(self.misses) if miss.lack and miss.expires > now), "")

    def to_json(self) -> dict[str, Any]:
        return {
            "gains": dict(self.gains),
            "misses": [miss[:3] for miss in self.misses if not miss.is_doubtful],
        }

    @classmethod
    def from_json(cls, value: dict[str, Any] | None) -> Self:
        return cls(value["gains"], [Miss(*miss) for miss in value["misses"]]) if value else cls()


def _kind(need: Need, url: str) -> str:
    return f"{need} {shape_of(url)}"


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
        links = [Link(link.url, link.text) for link in self.other_links[:MAX_OTHER_LINKS]]
        return asdict(replace(self, other_links=links))


load_known_list = TypeAdapter[KnownList | None](KnownList | None).validate_python
