"""The download handler, and what it needs to get on with real servers."""

from newsspider.downloads.handler import Handler

__all__ = ["Handler"]
