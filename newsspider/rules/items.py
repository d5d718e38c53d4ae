"""A rule's `items`: a page of short timed items (快讯), each of which is a story."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from urllib.parse import quote

from pydantic import model_validator

from newsspider.page.dates import CHINA, day_of, parse_date
from newsspider.page.links.scripted import meaning_of
from newsspider.page.model import Page
from newsspider.rules import values
from newsspider.rules.content import Content, Element
from newsspider.rules.selectors import Selector, find_fields, parse_selector
from newsspider.rules.story_fields import STORY_FIELDS, FieldWriter
from newsspider.rules.values import AnySelector
from newsspider.text.display import shortened
from newsspider.text.ids import id_of
from newsspider.urls import address_of

MOST_ITEMS = 1000
_LONGEST_TITLE = 60
_LONGEST_STAMP = 30
_LONGEST_ID = 100
# The site's clock may be this far ahead of ours before a time of day means yesterday's.
_CLOCK_SLACK = timedelta(hours=1)

_HEADING = parse_selector("css:h1, h2, h3, h4, h5, [class*=title]")
_STAMP = parse_selector("css:time::attr(datetime)"), parse_selector("css:time, [class*=time], [class*=date]")
_TEXT_KEYS = ("text", "content", "body", "rich_text", "richtext", "summary", "brief", "digest")
_TIME_KEY = re.compile(r"(?i)(?:time|date|_at)$")
_CLOCK = re.compile(r"([01]?\d|2[0-3])[:：]([0-5]\d)(?:[:：]([0-5]\d))?")
_LEADING_STAMP = re.compile(
    rf"(?:(?:\d{{4}}[-/年])?\d\d?[-/月]\d\d?日?|[今昨前]天)?\s*{_CLOCK.pattern}|\d+\s*(?:秒|分钟|小时)前|刚刚"
)
_BRACKETED_TITLE = re.compile(r"【([^】]{4,100})】")
_SENTENCE = re.compile(r".+?(?:[。！？]|[.!?](?=\s)|$)")
_NUMBERED = re.compile(r"\d{4}")


class Items(values.Table):
    rows: AnySelector
    # The addresses that are read so; by default, any on which `rows` finds something.
    at: values.OneOrMore[values.UrlStart] = []
    id: AnySelector | None = None
    url: AnySelector | None = None
    title: AnySelector | None = None
    text: AnySelector | None = None
    published: AnySelector | None = None
    source: AnySelector | None = None
    authors: AnySelector | None = None
    images: AnySelector | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_selector(cls, value: Any) -> Any:
        return {"rows": value} if isinstance(value, str) else value

    def are_at(self, url: str) -> bool:
        return not self.at or any(pattern.fits(url) for pattern in self.at)

    def read(self, text: str, url: str, shown_at: str, fetched_at: datetime) -> list[Page]:
        """An item without a page of its own is a fragment of `shown_at`, on whichever page it now stands."""
        content = Content(text)
        base_url, calendar = content.base_url(url), _Calendar(fetched_at)
        pages: dict[str, Page] = {}
        for row in self.rows.find(content)[:MOST_ITEMS]:
            found = self._fields(row)
            page = Page("", is_news=True, score=1.0, reasons=["an item, by a rule"])
            writer = FieldWriter(page, base_url, fetched_at)
            for field in STORY_FIELDS:
                writer.write(field, found.get(field, []))
            stamp = _take_stamp(page, found.get("published", []))
            page.published = calendar.place(stamp, page.published, row)
            page.text = page.text or page.title
            page.title = page.window_title = page.title or _title_in(page.text)
            page.url = _own_url(found, base_url) or f"{shown_at.partition('#')[0]}#{_id(found, page)}"
            if page.text:
                pages.setdefault(page.url, page)
        return list(pages.values())

    def _fields(self, row: Content) -> dict[str, list[Content]]:
        selectors: dict[str, Selector] = {
            name: selector for name in ("id", "url", *STORY_FIELDS) if (selector := getattr(self, name, None))
        }
        given = {name: matches for name, (_, matches) in find_fields(selectors, row).items()}
        return dict(_usual_fields(row)) | {name: matches for name, matches in given.items() if matches}


def _usual_fields(row: Content) -> Iterator[tuple[str, list[Content]]]:
    if isinstance(row, Element):
        attributes = row.node.attrib
        # An id such as "row3" tells the place, which changes.
        numbered = attributes.get("id", "") if _NUMBERED.search(attributes.get("id", "")) else ""
        yield "id", [Content(attributes.get("data-id") or numbered)]
        yield "title", _HEADING.find(row)
        yield "published", [found for selector in _STAMP for found in selector.find(row) if _is_stamp(found)]
    parts = row.parts
    texts = [parts[key] for key in _TEXT_KEYS if key in parts and parts[key].text]
    yield "text", texts[:1] if parts else [row]
    for name, part in reversed(parts.items()):
        if name in ("id", "title", "source", "published"):
            yield name, [part]
        elif meaning_of(name) == "published" or (_TIME_KEY.search(name) and "update" not in name.lower()):
            yield "published", [part]


def _is_stamp(content: Content) -> bool:
    return len(content.text) <= _LONGEST_STAMP


def _take_stamp(page: Page, stamps: list[Content]) -> str:
    """The time is no part of the text: 3分钟前 would make another story of it at every look."""
    said = [stamp.text for stamp in stamps if stamp.text]
    text = page.text
    for stamp in said:
        text = text.removeprefix(stamp).removesuffix(stamp).strip()
    if not said and (leading := _LEADING_STAMP.match(text)):
        said, text = [leading[0]], text[leading.end() :].lstrip()
    lines = [line for line in text.splitlines() if line not in said]
    if len(lines) > 1 and lines[0] == page.title:
        del lines[0]
    dropped = len(page.text.splitlines()) - len(lines)
    page.images = [replace(picture, line=max(picture.line - dropped, 0)) for picture in page.images]
    page.text = "\n".join(lines)
    return said[0] if said else ""


def _title_in(text: str) -> str:
    found = _BRACKETED_TITLE.match(text)
    sentence = found[1] if found else next(iter(_SENTENCE.findall(text.partition("\n")[0])), "").rstrip("。.")
    return shortened(sentence, _LONGEST_TITLE)


def _own_url(found: dict[str, list[Content]], base_url: str) -> str | None:
    addresses = (content.address for content in found.get("url", []))
    return next((address_of(base_url, href) for href in addresses if href[:1] not in ("", "#")), None)


def _id(found: dict[str, list[Content]], page: Page) -> str:
    given = next((content.text for content in found.get("id", []) if content.text), "")
    return quote(given, safe="") if 0 < len(given) <= _LONGEST_ID else id_of(given or page.text)


class _Calendar:
    """Gives a day to items that show only their time: that of the heading above, or the latest that fits."""

    def __init__(self, fetched_at: datetime) -> None:
        self._fetched_at = fetched_at
        # Without a time zone in the rule, such a page is taken for a Chinese one.
        local = fetched_at.astimezone(CHINA) if fetched_at.tzinfo is UTC else fetched_at
        self._latest = local.replace(tzinfo=None) + _CLOCK_SLACK
        self._heading: date | None = None

    def place(self, stamp: str, published: datetime | date | None, row: Content) -> datetime | date | None:
        clock = _CLOCK.fullmatch(stamp)
        if published or not clock:
            return published or parse_date(stamp, self._fetched_at)
        at = time(int(clock[1]), int(clock[2]), int(clock[3] or 0))
        self._heading = self._heading_above(row) or self._heading
        if self._heading:
            return datetime.combine(self._heading, at)
        moment = datetime.combine(self._latest.date(), at)
        moment -= timedelta(days=moment > self._latest)
        self._latest = moment + _CLOCK_SLACK  # Items run from new to old, but for one that is pinned.
        return moment

    def _heading_above(self, row: Content) -> date | None:
        """A short text with a day and no time, just before the row or before what holds it."""
        nearest = "ancestor-or-self::*[position() < 4]/preceding-sibling::*[1]"
        for node in reversed(row.node.xpath(nearest)) if isinstance(row, Element) else ():
            text = Element(node).text
            if len(text) <= _LONGEST_STAMP and not _CLOCK.search(text):
                if moment := parse_date(text, self._fetched_at):
                    return day_of(moment)
            elif self._heading:
                break  # Another row: what stands further out is an earlier heading.
        return None
