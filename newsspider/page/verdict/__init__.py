"""Whether a page is a news story."""

from newsspider.page.verdict.score import judge

__all__ = ["judge"]
