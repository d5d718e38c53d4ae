"""How soon a link is fetched, for each `order`. Higher is sooner; equals go in order of discovery."""

from collections.abc import Sequence

from newsspider.config.plan import Plan
from newsspider.frontier.entries import Lead
from newsspider.page.links import Link
from newsspider.parsing.parser import Parsed
from newsspider.text.topics import match_topics, mentions
from newsspider.urls import looks_like_story

# A sitemap's entries fall back a level for every so many, and so leave room for what links lead to.
ENTRIES_A_LEVEL = 200
LOWEST_LEVEL = 20

# `best`: the frontier adds from -125 to 475 for what the URL's shape has given so far.
ON_TOPIC_TEXT = 700
FROM_ON_TOPIC_STORY = 200
FROM_ON_TOPIC_LIST = 300
LIST = 150
HEADLINE_WITHOUT_TOPIC = 300


def is_promising(link: Link) -> bool:
    """Its text is as long as a headline, or its URL is like a story's."""
    text = link.text
    is_headline = len(text.split()) >= 4 if text.isascii() else len(text) >= 8
    return is_headline or looks_like_story(link.url)


class Priorities:
    """For the links of one page."""

    def __init__(self, plan: Plan, here: Lead, reading: Parsed, links: Sequence[Link]) -> None:
        self._order, self._topics, self._here = plan.order, plan.topics, here
        self._is_sitemap = reading.listing is not None and reading.listing.kind == "sitemap"
        self._on_topic: set[str] = set()
        self._context = 0
        if plan.order == "best" and plan.topics:
            self._on_topic = {link.url for link in links if link.text and mentions(plan.topics, link.text)}
            page = reading.page
            if page and reading.is_story:
                self._context = FROM_ON_TOPIC_STORY * bool(match_topics(plan.topics, page.title, page.text))
            else:
                share = len(self._on_topic) / max(1, sum(map(is_promising, links)))
                self._context = round(FROM_ON_TOPIC_LIST * min(1.0, 4 * share))

    def of_link(self, link: Link, rank: int) -> int:
        behind = min(rank // ENTRIES_A_LEVEL, LOWEST_LEVEL) if self._is_sitemap else 0
        if self._order != "best":
            return self._onward() - behind
        if link.url in self._on_topic:
            return ON_TOPIC_TEXT + self._context
        if not is_promising(link):
            return LIST - min(self._here.depth * 10, LIST // 2)
        return (self._context if self._topics else HEADLINE_WITHOUT_TOPIC) - behind

    def of_next_page(self) -> int:
        return LIST + self._context if self._order == "best" else self._onward()

    def beside(self, rank: int) -> int:
        """For frames, feeds and sitemaps. An index's later sitemaps are older, and wait."""
        return (LIST if self._order == "best" else self._here.priority) - min(rank, LOWEST_LEVEL)

    def _onward(self) -> int:
        return self._here.priority + (1 if self._order == "depth" else -1)
