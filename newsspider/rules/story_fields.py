"""Putting what a rule's selectors found into a page."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

from newsspider.page.body import Body, read_fragment
from newsspider.page.dates import parse_date
from newsspider.page.fields.names import split_authors
from newsspider.page.fields.source import source_in
from newsspider.page.model import Page, Picture
from newsspider.rules.content import Content, Element
from newsspider.urls import resolve


@dataclass(frozen=True, slots=True)
class FieldWriter:
    page: Page
    base_url: str
    fetched_at: datetime | None

    def write(self, field: str, found: list[Content]) -> bool:
        """False, with the page unchanged, if there is no usable value in what was found."""
        if field == "text":
            return self._write_text(found)
        read = _READERS.get(field)
        value = read(self, found) if read else ", ".join(_texts(found))
        if value and field == "section":
            self.page.further[field] = value
        elif value and read:
            setattr(self.page, field, value)
        elif value:
            self.page.extra[field] = value
        return bool(value)

    def _write_text(self, found: list[Content]) -> bool:
        body = self._body(found)
        headline_lines = int(len(body.paragraphs) > 1 and body.paragraphs[0] == self.page.title)
        paragraphs = body.paragraphs[headline_lines:]
        if not paragraphs:
            return False
        self.page.text = "\n".join(paragraphs)
        self.page.images = [
            replace(picture, line=min(max(picture.line - headline_lines, 0), len(paragraphs)))
            for picture in body.pictures or self.page.images
        ]
        return True

    def _body(self, found: list[Content]) -> Body:
        markup = "".join(f"<div>{content.markup}</div>" for content in _outermost(found))
        return read_fragment(markup, self.base_url)

    def _first_text(self, found: list[Content]) -> str:
        return next(filter(None, (content.text for content in found)), "")

    def _source(self, found: list[Content]) -> str:
        return next(filter(None, map(source_in, _texts(found))), "")

    def _authors(self, found: list[Content]) -> list[str]:
        return list(dict.fromkeys(name for text in _texts(found) for name in split_authors(text)))

    def _published(self, found: list[Content]) -> datetime | date | None:
        texts = [content.text for content in found]
        # Together first, since the day and the time may stand in elements of their own.
        return next(
            filter(None, (parse_date(text, self.fetched_at) for text in (" ".join(texts), *texts))), None
        )

    def _images(self, found: list[Content]) -> list[Picture]:
        placed = {picture.url: picture for picture in self.page.images}
        pictures = [picture for content in found for picture in self._pictures_in(content)]
        return list({picture.url: placed.get(picture.url, picture) for picture in pictures}.values())

    def _pictures_in(self, content: Content) -> list[Picture]:
        if "<img" in content.markup.lower():
            return [replace(picture, line=0) for picture in self._body([content]).pictures]
        url = content.address and resolve(self.base_url, content.address)
        return [Picture(url)] if url else []


_READERS: dict[str, Callable[[FieldWriter, list[Content]], Any]] = {
    "title": FieldWriter._first_text,
    "published": FieldWriter._published,
    "source": FieldWriter._source,
    "section": FieldWriter._first_text,
    "authors": FieldWriter._authors,
    "language": FieldWriter._first_text,
    "images": FieldWriter._images,
}
# In the order of writing: the text is checked against the title, and pictures are placed in the text.
STORY_FIELDS = ("title", "text", "published", "source", "section", "authors", "language", "images")


def _texts(found: list[Content]) -> list[str]:
    return list(dict.fromkeys(filter(None, (content.text for content in found))))


def _outermost(found: list[Content]) -> list[Content]:
    elements = {content.node.root for content in found if isinstance(content, Element)}
    return [
        content
        for content in found
        if not isinstance(content, Element) or elements.isdisjoint(content.node.root.iterancestors())
    ]
