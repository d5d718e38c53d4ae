"""Whether a page counts as a story: the `judge` and `words` arguments."""

import re
from dataclasses import dataclass

from newsspider.page.model import Page
from newsspider.text.characters import fold
from newsspider.text.reasons import Reason

NEWS_WORDS = ("新闻", "资讯")
SHORTEST_TEXT = 40
_ENCYCLOPEDIA = re.compile("百科|维基|词条|辞典|wiki|pedia")
# What may follow the site's name: 维基百科，自由的百科全书, but not 百科商城.
_NAME_END = r"(?:全书|网|库|pedia)?(?:$|\s*[-_|,·:(—])"


@dataclass(frozen=True, slots=True)
class Judge:
    method: str
    words: tuple[str, ...]

    def objection(self, page: Page, ruled: str | None = None) -> str | None:
        """Why the page is refused, if it is. `ruled` is what a site rule calls its URL."""
        if objection := self._objection(page, ruled):
            return objection
        return None if page.text or page.images or page.videos else Reason.EMPTY

    def seeks_entry(self, window_title: str) -> bool:
        """Whether `words` asks for an encyclopedia's entries, and this title is an encyclopedia's."""
        return any(word in fold(window_title) for word in self.entry_words)

    @property
    def entry_words(self) -> list[str]:
        return list(filter(_ENCYCLOPEDIA.search, map(fold, self.words)))

    def _objection(self, page: Page, ruled: str | None) -> str | None:
        if ruled in ("story", "list"):
            return None if ruled == "story" else Reason.LIST_BY_RULE
        title, words = fold(page.window_title).strip(), tuple(map(fold, self.words))
        if self.method == "suffix":
            return None if title.endswith(words) else Reason.TITLE_SUFFIX
        if self.method == "contains":
            return None if any(word in title for word in words) else Reason.TITLE_WORDS
        if self.seeks_entry(title):
            is_named = any(re.search(re.escape(word) + _NAME_END, title) for word in self.entry_words)
            return None if page.is_news and is_named else Reason.NOT_A_STORY
        # Other words of the user's own ask for another kind of page, which need only have a text.
        own = [word for word in words if word not in NEWS_WORDS]
        if page.is_news and len(own) < len(words):
            return None
        return (
            None
            if len(page.text) >= SHORTEST_TEXT and any(word in title for word in own)
            else Reason.NOT_A_STORY
        )
