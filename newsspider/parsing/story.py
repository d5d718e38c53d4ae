"""A story, as it is yielded, stored, exported and read back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from newsspider.text.reasons import Reason


@dataclass(kw_only=True)
class Story:
    """Add a field at the end, with a default: its column, item field and export follow. It is taken from the
    `Page` field of its name, and a `line` puts it into the head of the .txt file."""

    id: str
    url: str
    site: str
    title: str
    text: str
    # ISO 8601 in the page's own wall-clock time; a bare date where the page gives no time.
    published: str | None = field(default=None, metadata={"line": "Published"})
    source: str | None = field(default=None, metadata={"line": "Source"})
    authors: list[str] = field(default_factory=list, metadata={"line": "Authors"})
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
    # Linked documents: url, name; once fetched, also path, checksum, size and text, or else error.
    attachments: list[dict[str, Any]] = field(default_factory=list)
    # The id of the event that it reports. That depends on the other stories, and on their order.
    event: str | None = field(default=None, compare=False)
    # In words, where `complete` is false.
    incomplete_reason: str | None = None
    # The site's own name for it (栏目).
    section: str | None = None


def with_errors(files: Iterable[dict[str, Any]], change: Callable[[str], str]) -> list[dict[str, Any]]:
    """Pictures or attachments, with their errors in another form."""
    return [
        file | {key: change(file[key]) for key in ("error", "text_error") if file.get(key)} for file in files
    ]


def reasons_of(story: Story, change: Callable[[str], str]) -> dict[str, Any]:
    """The fields that hold reasons, in another form: a library stores codes, and users are given words."""
    return {
        "incomplete_reason": story.incomplete_reason and change(story.incomplete_reason),
        "image_failures": with_errors(story.image_failures, change),
        "attachments": with_errors(story.attachments, change),
    }


def side_texts(captions: Iterable[str], attachments: Iterable[dict[str, Any]]) -> list[str]:
    """What is searched beside a story's headline and body."""
    of_attachments = (attachment.get(key) for attachment in attachments for key in ("name", "text"))
    return [text for text in (*captions, *of_attachments) if text]


def searched_text(story: Story) -> str:
    """The body, followed by the captions of its saved pictures and by its attachments."""
    captions = (picture.get("caption", "") for picture in story.images)
    return "\n".join([story.text, *side_texts(captions, story.attachments)])


def why_no_text(story: Story) -> Reason | None:
    """For a story that is whole without one."""
    if story.text or not story.complete:
        return None
    return Reason.ONLY_VIDEO if story.videos else Reason.ONLY_PICTURES if story.image_urls else None
