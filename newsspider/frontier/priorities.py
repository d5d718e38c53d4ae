"""How soon a link is fetched, for each `order`. Higher is sooner; equals go in order of discovery."""

from collections.abc import Sequence

from newsspider.config.plan import Plan
from newsspider.frontier import budget
from newsspider.frontier.entries import Entry, Kind
from newsspider.page.links.model import Link, is_promising
from newsspider.parsing.parser import Parsed
from newsspider.topics.query import match_topics, mentions

# A sitemap's entries fall back a level for every so many, and so leave room for what links lead to.
ENTRIES_A_LEVEL = 200
LOWEST_LEVEL = 20

# `best`: the frontier adds from -125 to 475 for what the URL's shape has given so far.
ON_TOPIC_TEXT = 700
FROM_ON_TOPIC_STORY = 200
FROM_ON_TOPIC_LIST = 300
LIST = 150
HEADLINE_WITHOUT_TOPIC = 300
# A list is wholly on the topic once this share of its headlines is.
ON_TOPIC_SHARE = 0.25
LIST_DEPTH_COST = 10


def of_seed(plan: Plan) -> int:
    return budget.SOURCE if plan.order == "newest" else 0


class Priorities:
    """For the links of one page."""

    def __init__(self, plan: Plan, here: Entry, parsed: Parsed, links: Sequence[Link]) -> None:
        self._order, self._topics, self._here = plan.order, plan.topics, here
        self._is_sitemap = parsed.listing is not None and parsed.listing.kind == "sitemap"
        self._is_watching = plan.order == "newest"
        # Whether a link that the crawl first meets here has just appeared. That also holds on a page that a
        # known list has grown since it was last read.
        self.finds_news = self._is_watching and (here.was_list or (here.kind == Kind.MORE and here.lead.news))
        is_section = here.priority > 0 and parsed.page is not None and not parsed.is_story
        self._leads_to_sections = self._is_watching and (here.kind == Kind.SEED or is_section)
        self._on_topic: set[str] = set()
        self._context = 0
        if plan.order == "best" and plan.topics:
            self._on_topic = {link.url for link in links if link.text and mentions(plan.topics, link.text)}
            page = parsed.page
            if page and parsed.is_story:
                self._context = FROM_ON_TOPIC_STORY * bool(match_topics(plan.topics, page.title, page.text))
            else:
                share = len(self._on_topic) / max(1, sum(map(is_promising, links)))
                self._context = round(FROM_ON_TOPIC_LIST * min(1.0, share / ON_TOPIC_SHARE))

    def of_link(self, link: Link, rank: int) -> int:
        behind = min(rank // ENTRIES_A_LEVEL, LOWEST_LEVEL) if self._is_sitemap else 0
        if self.finds_news:
            return budget.NEWS - behind
        if self._leads_to_sections and not is_promising(link):
            return (
                budget.UNREAD - self._here.depth
            )  # Until a section has been read once, its news cannot be told.
        if self._order != "best":
            return self._onward() - behind
        if link.url in self._on_topic:
            return ON_TOPIC_TEXT + self._context
        if not is_promising(link):
            return LIST - min(self._here.depth * LIST_DEPTH_COST, LIST // 2)
        return (self._context if self._topics else HEADLINE_WITHOUT_TOPIC) - behind

    def of_next_page(self) -> int:
        return LIST + self._context if self._order == "best" else self._onward()

    def of_next_look(self) -> int | None:
        """At this page itself, if it is a list and that differs from the first."""
        here = self._here
        return budget.SOURCE - here.depth if self._is_watching and here.kind != Kind.MORE else None

    def beside(self, rank: int) -> int:
        """For frames, feeds and sitemaps. An index's later sitemaps are older, and wait."""
        return (LIST if self._order == "best" else self._here.priority) - min(rank, LOWEST_LEVEL)

    def _onward(self) -> int:
        if self._is_watching:
            return min(self._here.priority, -self._here.depth) - 1
        return self._here.priority + (1 if self._order == "depth" else -1)
