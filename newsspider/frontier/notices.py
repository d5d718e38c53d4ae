"""Tells a notice from the page that was asked for, by what led to it and by the site's other pages."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from newsspider.frontier.entries import Entry, Kind
from newsspider.frontier.revisits import may_hold_stories
from newsspider.page.model import Page
from newsspider.parsing.obstacles import LONGEST_NOTICE
from newsspider.parsing.parser import Parsed
from newsspider.parsing.story import Story
from newsspider.text.folding import fold
from newsspider.text.reasons import Reason

# The share of a link's text that is found in the page: below one they are unlike, above the other alike.
UNLIKE, ALIKE = 0.25, 0.6
# Fewer headlines than this are a menu's, and make no list.
FEWEST_HEADLINES = 3
# One body at this many URLs is a notice, and at fewer if it is unlike a link's headline.
URLS_OVER_A_NOTICE, WAYS_WITH_A_HEADLINE = 3, 2
# With this many different stories unlike their links, and few alike, a site's links say nothing.
UNLIKE_STORIES_TO_STOP_DOUBTING = 3
# A home page or a section's front that turns into a brief is believed after so many looks.
LOOKS_TO_BELIEVE_A_FRONT = 6
FEWEST_TITLE_CHARACTERS = 8
MOST_BODIES = 100
SHORTEST_UNDOUBTED = 200

_PIECES = re.compile(r"[a-z0-9]+|[^\W\d_a-z]")


def likeness(headline: str, page: Page) -> float:
    if headline in page.title or (len(page.title) >= FEWEST_TITLE_CHARACTERS and page.title in headline):
        return 1.0
    wanted = _pairs(headline)
    return (
        len(wanted & _pairs(f"{page.title} {page.window_title} {page.text}")) / len(wanted) if wanted else 1.0
    )


def obstacle(entry: Entry, parsed: Parsed, headlines: int, expected: Sequence[str]) -> Reason | None:
    """What the page is instead, where that shows at once. `expected` are the headlines it should have."""
    page, signs = parsed.page, parsed.signs
    if parsed.is_story and page:
        was_front = entry.was_list and not (parsed.is_only_story or entry.story_id)
        is_bare = signs.is_short and not (
            headlines or parsed.ruled or expected or entry.trail.get("promising")
        )
        if is_bare and (was_front or _should_be_a_list(entry)) and entry.failures < LOOKS_TO_BELIEVE_A_FRONT:
            return signs.obstacle or Reason.NO_LINKS
        if expected:
            return signs.obstacle if signs.obstacle and _best(expected, page) < ALIKE else None
        is_full = page.published and (page.source or len(page.text) >= SHORTEST_UNDOUBTED)
        return None if is_full and not signs.is_plea else signs.obstacle
    if parsed.listing and (parsed.listing.kind != "json" or parsed.listing.outside):
        return None  # A feed may well be empty, and any list may have only other days' stories.
    is_expected = page is not None and bool(expected) and _best(expected, page) >= ALIKE
    if signs.obstacle and may_hold_stories(entry) and (not is_expected or signs.obstacle == Reason.SHELL):
        # A site's own "not found" page may have all its sidebars.
        is_missing_story = signs.obstacle == Reason.SOFT_404 and expected and not entry.was_list
        if is_missing_story or not headlines:
            return signs.obstacle
    if parsed.accepted or (parsed.links and parsed.links.refresh):
        return None
    if not headlines and (entry.is_guess or _should_be_a_list(entry)):
        return Reason.NO_LINKS
    was_only_story = entry.story_id and entry.kind == Kind.PAGE and not entry.was_list
    return Reason.UNLIKE_LINK if was_only_story and not is_expected else None


def stood_in_for_a_front(entry: Entry, parsed: Parsed) -> bool:
    """A front that is a list now was a story without a headline's link on it when it was last read."""
    is_list = (
        parsed.links is not None and bool(parsed.links.links) and not (parsed.is_story or parsed.accepted)
    )
    return bool(entry.story_id) and entry.history.get("headlines") == 0 and is_list


def may_be_a_notice(stored: Story) -> bool:
    return len(stored.text) <= LONGEST_NOTICE and not (stored.image_urls or stored.videos)


def is_another_page(stored: Story, page: Page) -> bool:
    """Neither the story's headline nor its opening is on the page."""
    return all(likeness(words, page) < ALIKE for words in (stored.title, stored.text[:SHORTEST_UNDOUBTED]))


def obstacle_in_part(story: Parsed, part: Parsed) -> Reason | None:
    """What stands in the place of one of a story's further pages."""
    if not (story.page and part.page):
        return Reason.NOT_A_PAGE
    if part.story_paging or likeness(story.page.title or story.page.window_title, part.page) >= ALIKE:
        return None
    return part.signs.obstacle or (Reason.UNLIKE_LINK if part.signs.is_short or not part.is_story else None)


def is_doubtful(parsed: Parsed, headlines: int, expected: Sequence[str]) -> bool:
    """Whether only the site's other pages can tell."""
    page = parsed.page
    is_compared = parsed.signs.signature if parsed.is_story else parsed.signs.is_short
    if page is None or not is_compared or parsed.story_paging or parsed.ruled:
        return False
    if not parsed.is_story:
        return bool(expected) and not headlines and _best(expected, page) < UNLIKE
    if expected:
        return _best(expected, page) < UNLIKE
    is_bare_front = parsed.signs.is_short and not (parsed.is_only_story or headlines)
    return bool(parsed.signs.obstacle) or reads_like_a_notice(parsed) or is_bare_front


def reads_like_a_notice(parsed: Parsed) -> bool:
    page = parsed.page
    return bool(
        page and parsed.signs.is_short and not page.images and (parsed.signs.is_plea or not page.published)
    )


@dataclass(slots=True)
class Bodies:
    """A site's doubtful pages. `seen` lasts from run to run: for each signature, what led to it."""

    seen: dict[str, list[int]] = field(default_factory=dict)
    alike: int = 0
    unlike: set[int] = field(default_factory=set)

    def add(self, signature: int, entry: Entry, expected: Sequence[str], is_story: bool) -> bool:
        """True if that is news."""
        if expected and is_story:
            self.unlike.add(signature)
        # Negative for a URL.
        way = zlib.crc32((expected[0] if expected else entry.url.partition("?")[0]).encode(errors="replace"))
        way = way if expected else -way
        ways = self.seen[str(signature)] = self.seen.pop(str(signature), [])
        if len(self.seen) > MOST_BODIES:
            del self.seen[next(iter(self.seen))]
        if is_new := way not in ways and len(ways) < URLS_OVER_A_NOTICE:
            ways.append(way)
        return is_new

    def is_notice(self, signature: int) -> bool:
        ways = self.seen.get(str(signature), [0])
        return len(ways) >= (WAYS_WITH_A_HEADLINE if max(ways) > 0 else URLS_OVER_A_NOTICE)

    @property
    def links_say_nothing(self) -> bool:
        return len(self.unlike) >= max(UNLIKE_STORIES_TO_STOP_DOUBTING, self.alike)


def was_a_list(entry: Entry) -> bool:
    """It stays one, however it reads today."""
    return _should_be_a_list(entry) and not entry.trail.get("promising")


def _should_be_a_list(entry: Entry) -> bool:
    return entry.kind == Kind.MORE or entry.history.get("headlines", 0) >= FEWEST_HEADLINES


def _best(expected: Sequence[str], page: Page) -> float:
    return max(likeness(headline, page) for headline in expected)


def _pairs(text: str) -> set[object]:
    """Words, and pairs of the characters of scripts that have no spaces."""
    pieces = _PIECES.findall(fold(text))
    words = {piece for piece in pieces if len(piece) > 3}
    return words | {pair for pair in pairwise(pieces) if not (pair[0] in words and pair[1] in words)}
