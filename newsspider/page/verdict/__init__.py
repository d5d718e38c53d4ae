"""Whether a page is a news story."""

from newsspider.page.verdict.weighing import judge

__all__ = ["judge"]
