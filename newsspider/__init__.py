"""A topic-focused news collector. The public API is `extract` and `open_library`; see docs/python.md."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datetime import datetime
    from pathlib import Path

    from newsspider.library.public import Library
    from newsspider.page.model import Page

__version__ = "0.1.0"
__all__ = ["extract", "open_library"]


def extract(
    html: bytes | str, url: str, content_type: str | None = None, *, fetched_at: datetime | None = None
) -> Page:
    """Read one page. Relative and year-less dates resolve against `fetched_at`, by default now."""
    from datetime import UTC, datetime

    from newsspider.page.document import parse
    from newsspider.page.reader import collector_paused, read_page

    with collector_paused():
        return read_page(parse(html, url), fetched_at or datetime.now(UTC))


def open_library(path: str | Path, database: str | None = None) -> Library:
    """Open a library for reading. `database` defaults to the environment's NEWS_DATABASE."""
    from newsspider.library.public import Library

    return Library(path, database)
