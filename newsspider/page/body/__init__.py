"""The story's own text and pictures."""

from newsspider.page.body.finding import Body, find_body, read_fragment

__all__ = ["Body", "find_body", "read_fragment"]
