"""Is this answer a notice? The page's signs, what led to it and the site's other pages tell."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

from newsspider.notices.signs import LONGEST_NOTICE
from newsspider.text.characters import fold
from newsspider.text.reasons import Reason
from newsspider.urls import looks_like_story

if TYPE_CHECKING:
    from newsspider.frontier.entries import Entry
    from newsspider.page.model import Page
    from newsspider.parsing.parser import Parsed
    from newsspider.parsing.story import Story

# The site's word that the page is not there. Any other notice is expected to pass.
LASTING = (Reason.SOFT_404, Reason.SHELL)
# The share of a link's text that is found in the page: below one they are unlike, above the other alike.
UNLIKE, ALIKE = 0.25, 0.6
# One body at this many URLs is a notice, and at fewer if it is unlike a link's headline.
URLS_OVER_A_NOTICE, WAYS_WITH_A_HEADLINE = 3, 2
# With this many different stories unlike their links, and few alike, a site's links say nothing.
UNLIKE_STORIES_TO_STOP_DOUBTING = 3
# So many looks must agree on a page that is unlike its link, and on a front that has turned into a brief.
LOOKS_TO_BELIEVE, LOOKS_TO_BELIEVE_A_FRONT = 3, 6
FEWEST_TITLE_CHARACTERS = 8
MOST_BODIES = 100
SHORTEST_UNDOUBTED = 200

_PIECES = re.compile(r"[a-z0-9]+|[^\W\d_a-z]")
_HOME_PAGE = re.compile(r"https?://[^/]+/(?:(?:index|default)\.\w+)?")


class Judgement(NamedTuple):
    notice: Reason | None = None
    # The page's signature, if it has to be fetched again before it is believed.
    doubted: int | None = None


@dataclass(frozen=True)
class Suspect:
    entry: Entry
    result: Parsed
    # Its links that look like stories, and the headlines that it should have.
    headlines: int = 0
    expected: tuple[str, ...] = ()

    def plain_notice(self) -> Reason | None:
        """What the page is instead, where that shows at once."""
        obstacle = self.result.signs.obstacle
        if self.result.is_story:
            if self._is_brief_in_place_of_a_list():
                return obstacle or Reason.NO_LINKS
            return None if not obstacle or self._is_as_expected or self._is_full_story() else obstacle
        if self._may_be_an_empty_feed():
            return None
        if obstacle and self._words_count():
            return obstacle
        if self.result.accepted or (self.result.links and self.result.links.refresh):
            return None
        if not self.headlines and (self.entry.is_guess or self.entry.should_be_a_list):
            return Reason.NO_LINKS
        return Reason.UNLIKE_LINK if self.entry.should_be_a_story and not self._is_as_expected else None

    def is_doubtful(self) -> bool:
        """Whether only the site's other pages can tell."""
        result, signs = self.result, self.result.signs
        if result.page is None or result.story_paging or result.ruled:
            return False
        if not result.is_story:
            return signs.is_short and not self.headlines and self._is_unlike_expected()
        if not signs.signature:
            return False
        if self.expected:
            return self._is_unlike_expected()
        is_bare_front = signs.is_short and not (result.is_only_story or self.headlines)
        return bool(signs.obstacle) or reads_like_a_notice(result) or is_bare_front

    def among(self, bodies: Bodies) -> Judgement:
        """On a doubtful page, once the site's other pages have had their say."""
        entry, signature = self.entry, self.result.signs.signature
        if bodies.is_notice(signature):
            return Judgement(Reason.SAME_BODY)
        if not (self.result.is_story and self.expected) or bodies.links_say_nothing or self._was_rewritten():
            return Judgement()
        is_again = entry.history.doubted == signature
        is_held_back = self._is_held_back(is_again) or self._is_where_many_links_end()
        is_believed = is_again and entry.failures >= LOOKS_TO_BELIEVE
        return Judgement(Reason.UNLIKE_LINK if is_held_back else None, None if is_believed else signature)

    def is_a_front_again(self) -> bool:
        """It is a list now, and was a story without a headline's link on it when it was last read."""
        result = self.result
        is_list = bool(result.links and result.links.links) and not (result.is_story or result.accepted)
        return is_list and bool(self.entry.story_id) and self.entry.history.headlines == 0

    def had_stood_in(self, stored: Story) -> bool:
        """With no link that led to it and none on it, only the front's return shows such a notice up."""
        is_brief = len(stored.text) <= LONGEST_NOTICE and not (stored.image_urls or stored.videos)
        page = self.result.page
        return (
            is_brief and stored.url == self.entry.url and page is not None and is_another_page(stored, page)
        )

    @cached_property
    def _likeness(self) -> float:
        page = self.result.page
        return max((likeness(headline, page) for headline in self.expected), default=0) if page else 0

    @property
    def _is_as_expected(self) -> bool:
        return self._likeness >= ALIKE

    def _is_unlike_expected(self) -> bool:
        return bool(self.expected) and self._likeness < UNLIKE

    def _is_brief_in_place_of_a_list(self) -> bool:
        entry, result = self.entry, self.result
        was_front = entry.was_list and not (result.is_only_story or entry.story_id)
        is_vouched_for = self.headlines or result.ruled or self.expected or entry.lead.promising
        is_bare = result.signs.is_short and not is_vouched_for
        return is_bare and (was_front or entry.should_be_a_list) and entry.failures < LOOKS_TO_BELIEVE_A_FRONT

    def _is_full_story(self) -> bool:
        """Where no link says what to expect, a story about a firewall is told from one by its parts."""
        page = self.result.page
        if self.expected or page is None or self.result.signs.is_plea:
            return False
        return bool(page.published and (page.source or len(page.text) >= SHORTEST_UNDOUBTED))

    def _may_be_an_empty_feed(self) -> bool:
        """A feed may well be empty, and any list may have only other days' stories."""
        listing = self.result.listing
        return bool(listing and (listing.kind != "json" or listing.outside))

    def _words_count(self) -> bool:
        """Of a page that is no story. A log-in page may well have a captcha."""
        obstacle = self.result.signs.obstacle
        if not self.entry.may_hold_stories or (self._is_as_expected and obstacle != Reason.SHELL):
            return False
        # A site's own "not found" page may have all its sidebars.
        is_missing_story = obstacle == Reason.SOFT_404 and bool(self.expected) and not self.entry.was_list
        return is_missing_story or not self.headlines

    def _would_replace_a_story(self) -> bool:
        return bool(self.entry.story_id) and not self.entry.history.is_unconfirmed

    def _was_rewritten(self) -> bool:
        """Right after a bad answer, another bad one is likelier."""
        return self._would_replace_a_story() and not (self.entry.failures or reads_like_a_notice(self.result))

    def _is_held_back(self, is_again: bool) -> bool:
        """One that reads like a story is stored meanwhile, and any other when it comes a second time."""
        may_be_stored = is_again and not self.entry.story_id
        return self._would_replace_a_story() or (reads_like_a_notice(self.result) and not may_be_stored)

    def _is_where_many_links_end(self) -> bool:
        """They may all redirect to one notice, which is then met only once."""
        return self.result.signs.is_short and bool(self.entry.via) and not looks_like_story(self.entry.url)


@dataclass(slots=True)
class Bodies:
    """A site's doubtful pages. `seen` lasts from run to run: for each signature, what led to it."""

    seen: dict[str, list[int]] = field(default_factory=dict)
    alike: int = 0
    unlike: set[int] = field(default_factory=set)

    @classmethod
    def from_json(cls, seen: dict[str, list[int]] | None) -> Self:
        return cls(seen or {})

    def to_json(self) -> dict[str, list[int]]:
        return dict(self.seen)

    def add(self, suspect: Suspect) -> bool:
        """True if that is news."""
        signature, expected = suspect.result.signs.signature, suspect.expected
        if expected and suspect.result.is_story:
            self.unlike.add(signature)
        led_by = expected[0] if expected else suspect.entry.url.partition("?")[0]
        way = zlib.crc32(led_by.encode(errors="replace")) * (1 if expected else -1)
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


def in_a_further_page(story: Parsed, part: Parsed) -> Reason | None:
    """What stands in the place of one of a story's further pages."""
    if not (story.page and part.page):
        return Reason.NOT_A_PAGE
    if story.story_paging and story.story_paging.is_framed:
        return None if part.page.text or part.page.images else part.signs.obstacle or Reason.EMPTY
    if part.story_paging or likeness(story.page.title or story.page.window_title, part.page) >= ALIKE:
        return None
    return part.signs.obstacle or (Reason.UNLIKE_LINK if part.signs.is_short or not part.is_story else None)


def in_an_archive(entry: Entry, result: Parsed, stored: Story | None) -> Reason | None:
    """What a saved page is instead, by the story that is stored from its address, if any."""
    if not (result.page and result.signs.is_short):
        return None
    if stored is None:
        return Suspect(entry, result).plain_notice() if result.is_story else None
    is_notice = result.signs.obstacle or reads_like_a_notice(result) or not result.is_story
    if is_notice and is_another_page(stored, result.page):
        return result.signs.obstacle or Reason.UNLIKE_LINK
    return None


def is_sent_home(entry: Entry, target: str) -> bool:
    """Many sites send a visitor home from any page that they cannot serve."""
    if entry.kind == "seed" or _HOME_PAGE.fullmatch(entry.url):
        return False
    is_own_home = _HOME_PAGE.fullmatch(target) and target.split("/")[2] == entry.url.split("/")[2]
    return bool(is_own_home) or (target == entry.referer and not entry.via)


def reads_like_a_notice(result: Parsed) -> bool:
    page, signs = result.page, result.signs
    return bool(page and signs.is_short and not page.images and (signs.is_plea or not page.published))


def is_another_page(stored: Story, page: Page) -> bool:
    """Neither the story's headline nor its opening is on the page."""
    return all(likeness(words, page) < ALIKE for words in (stored.title, stored.text[:SHORTEST_UNDOUBTED]))


def likeness(headline: str, page: Page) -> float:
    if headline in page.title or (len(page.title) >= FEWEST_TITLE_CHARACTERS and page.title in headline):
        return 1.0
    if not (wanted := _pairs(headline)):
        return 1.0
    return len(wanted & _pairs(f"{page.title} {page.window_title} {page.text}")) / len(wanted)


def _pairs(text: str) -> set[object]:
    """Words, and pairs of the characters of scripts that have no spaces."""
    pieces = _PIECES.findall(fold(text))
    words = {piece for piece in pieces if len(piece) > 3}
    return words | {pair for pair in pairwise(pieces) if not (pair[0] in words and pair[1] in words)}
