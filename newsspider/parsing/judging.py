"""Whether a page counts as a story: the `judge` and `words` arguments."""

from dataclasses import dataclass

from newsspider.page.model import Page
from newsspider.text.folding import fold

NOT_A_STORY = "not a story"
NEWS_WORDS = ("新闻", "资讯")
SHORTEST_TEXT = 40


@dataclass(frozen=True, slots=True)
class Judge:
    method: str
    words: tuple[str, ...]

    def objection(self, page: Page, ruled: str | None = None) -> str | None:
        """Why the page is refused, if it is. `ruled` is what a site rule calls its URL."""
        if ruled in ("story", "list"):
            return None if ruled == "story" else "a list, by a rule"
        title, words = fold(page.window_title).strip(), tuple(map(fold, self.words))
        if self.method == "suffix":
            return None if title.endswith(words) else "title does not end in one of `words`"
        if self.method == "contains":
            return None if any(word in title for word in words) else "title holds none of `words`"
        # Words of the user's own, such as 百科, ask for another kind of page, which need only have a text.
        own = [word for word in words if word not in NEWS_WORDS]
        if page.is_news and len(own) < len(words):
            return None
        return None if len(page.text) >= SHORTEST_TEXT and any(word in title for word in own) else NOT_A_STORY
