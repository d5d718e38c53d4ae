"""What reading a page gives."""

from dataclasses import dataclass, field
from datetime import date, datetime


@dataclass(frozen=True, slots=True)
class Picture:
    url: str
    caption: str = ""
    # How many lines of the story's text stand above the picture.
    line: int = 0


@dataclass(frozen=True, slots=True)
class Referral:
    """What the list or feed that led to a page said of it."""

    text: str = ""
    published: datetime | date | None = None


@dataclass(frozen=True, slots=True)
class Removal:
    """A line of the body's element that is not in the text."""

    text: str
    # What spoke against it: place, markup, repetition or wording.
    signs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Attachment:
    url: str
    name: str


@dataclass(slots=True)
class Page:
    url: str
    title: str = ""
    text: str = ""
    published: datetime | date | None = None
    source: str | None = None
    authors: list[str] = field(default_factory=list)
    language: str | None = None
    images: list[Picture] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)
    is_news: bool = False
    # From 0 to 1, with readable reasons, the weightiest first.
    score: float = 0.0
    reasons: list[str] = field(default_factory=list)
    # The text of <title>, whole.
    window_title: str = ""
    # Field name to where its value was found, such as {"published": "JSON-LD datePublished"}.
    origins: dict[str, str] = field(default_factory=dict)
    # Further fields of its story, by their names there. Being plain text, they need no code of their own.
    further: dict[str, str] = field(default_factory=dict)
    # Fields that a site rule adds.
    extra: dict[str, str] = field(default_factory=dict)
    attachments: list[Attachment] = field(default_factory=list)
    # What its body's element holds beside the story.
    removed: list[Removal] = field(default_factory=list)

    @property
    def section(self) -> str | None:
        return self.further.get("section")
