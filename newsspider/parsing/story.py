"""A story, as it is yielded, stored, exported and read back."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(kw_only=True)
class Story:
    id: str
    url: str
    site: str
    title: str
    text: str
    # ISO 8601 in the page's own wall-clock time; a bare date where the page gives no time.
    published: str | None = None
    source: str | None = None
    authors: list[str] = field(default_factory=list)
    language: str | None = None
    image_urls: list[str] = field(default_factory=list)
    # Saved pictures, in order: url, path, checksum, width, height, caption, line.
    images: list[dict[str, Any]] = field(default_factory=list)
    # Pictures that could not be had: url, error.
    image_failures: list[dict[str, Any]] = field(default_factory=list)
    text_path: str = ""
    # ISO 8601, UTC.
    fetched_at: str
    group: str = ""
    original: bool = True
    # One entry a matching topic: name, terms, relevance.
    topics: list[dict[str, Any]] = field(default_factory=list)
    page_urls: list[str] = field(default_factory=list)
    complete: bool = True
    canonical_url: str | None = None
    score: float = 0.0
    extra: dict[str, str] = field(default_factory=dict)
    # When a recheck found it gone from its site; ISO 8601, UTC.
    gone_at: str | None = None
    videos: list[str] = field(default_factory=list)
