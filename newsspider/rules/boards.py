"""A `[[board]]`: a ranking that a portal publishes, such as its most read stories."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import dropwhile
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, PlainValidator, model_validator

from newsspider.rules import values
from newsspider.rules.content import Content, Element
from newsspider.rules.counts import parse_count
from newsspider.rules.list_requests import PAGE, with_page
from newsspider.rules.page_templates import PageTemplate
from newsspider.rules.selectors import RegexSelector, find_fields, parse_selector
from newsspider.rules.values import AnySelector
from newsspider.text.durations import parse_duration
from newsspider.urls import normalise, resolve, site_of
from newsspider.urls.day_templates import on_day

_MINUTES_A_DAY = 24 * 60
_MOST_PAGES_BY_NEXT = 20
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?")
_PERIOD_NAMES = {"hourly": "1h", "hour": "1h", "daily": "1d", "day": "1d"}
# Every stored row has these already.
_RESERVED_FIELDS = ("portal", "board", "day", "period", "rank")
_FIRST_LINK = {"title": parse_selector("css:a"), "url": parse_selector("css:a::attr(href)")}


@dataclass(frozen=True, slots=True)
class BoardRow:
    title: str | None
    url: str | None
    # The other fields, and those of them that are counts.
    fields: dict[str, str]
    numbers: dict[str, int | float]


def _period_starts(value: Any) -> tuple[int, ...]:
    """In minutes after midnight."""
    if isinstance(value, list) and value:
        return tuple(sorted(set(map(_minute_of_day, value))))
    if not isinstance(value, str):
        raise ValueError('must be a length like "30m", or times of day like ["08:00", "20:00"]')
    minutes = parse_duration(_PERIOD_NAMES.get(value, value)) / timedelta(minutes=1)
    if not minutes.is_integer() or not 1 <= minutes <= _MINUTES_A_DAY:
        raise ValueError("must be whole minutes, from 1m to 1d")
    return tuple(range(0, _MINUTES_A_DAY, int(minutes)))


def _minute_of_day(value: Any) -> int:
    found = _TIME_OF_DAY.fullmatch(str(value))
    if not found:
        raise ValueError(f"{str(value)!r} is not a time of day like 08:00")
    return int(found[1]) * 60 + int(found[2])


class BoardRule(values.Table):
    name: values.Text
    urls: Annotated[values.OneOrMore[values.Address], Field(alias="url", min_length=1)]
    given_portal: Annotated[values.Text | None, Field(alias="portal")] = None
    rows: AnySelector
    fields: dict[str, AnySelector] = {}
    next: AnySelector | None = None
    paging: PageTemplate | None = None
    pages: values.Count | None = None
    period: Annotated[tuple[int, ...], PlainValidator(_period_starts)] = _period_starts("1h")
    encoding: values.Encoding | None = None
    timezone: values.TimeZone = ZoneInfo("Asia/Shanghai")

    @model_validator(mode="before")
    @classmethod
    def _url_as_template(cls, table: Any) -> Any:
        url = table.get("url") if isinstance(table, dict) else None
        if not isinstance(url, str) or not PAGE.search(url):
            return table
        return {
            "paging": url,
            **table,
            "url": with_page(url, 1),
        }

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (len(self.urls) > 1) + bool(self.next) + bool(self.paging) > 1:
            raise ValueError("give only one of next, paging and a list of pages in url")
        if self.paging and (self.paging.post is not None or self.paging.cursor):
            raise ValueError("a board's paging takes neither post nor cursor")
        if self.paging and not (self.pages or self.paging.pages):
            raise ValueError("pages is missing: with {page}, say how many pages the board has")
        if self.pages and self.pages > 1 and not (self.next or self.paging or len(self.urls) > 1):
            raise ValueError("pages needs next, paging, or {page} in url")
        if isinstance(self.rows, RegexSelector) and not (self.rows.group_names or self.fields):
            raise ValueError("rows has no named groups like (?P<title>…), and there are no fields")
        return self

    @property
    def url(self) -> str:
        """The first page."""
        return self.urls[0]

    @property
    def portal(self) -> str:
        return self.given_portal or site_of(self.url)

    @property
    def label(self) -> str:
        """What a library knows it by."""
        return f"{self.portal} {self.name}"

    def at(self, moment: datetime) -> Self:
        """With its own day in place of {date}: a ranking is always taken as it stands now."""
        day = date.fromisoformat(self.period_at(moment)[0])
        paging = self.paging and self.paging.model_copy(update={"url": on_day(self.paging.url, day)})
        return self.model_copy(update={"urls": [on_day(url, day) for url in self.urls], "paging": paging})

    def period_at(self, moment: datetime) -> tuple[str, str]:
        """The day and the time at which the period that holds `moment` began. A naive `moment` is UTC."""
        local = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(self.timezone)
        index = bisect_right(self.period, local.hour * 60 + local.minute) - 1
        day = local.date() - timedelta(days=index < 0)  # Before today's first, yesterday's last runs on.
        return day.isoformat(), f"{time(*divmod(self.period[index], 60)):%H:%M}"

    def read(self, text: str, url: str) -> list[BoardRow]:
        page = Content(text)
        base_url = page.base_url(url)
        found = (row for row in self.rows.find(page) if not (isinstance(row, Element) and row.is_heading_row))
        rows = [self._row(row, base_url) for row in found]
        named = [row for row in rows if row.title or row.url] or self._nameless(rows)
        # A heading written in ordinary cells shows itself by having no link and no count.
        return list(dropwhile(lambda row: not (row.url or row.numbers), named)) or named

    def next_page(self, text: str, url: str, page_number: int) -> str | None:
        """The page after the one just read, whose number counts from 1."""
        if page_number >= (self.pages or (_MOST_PAGES_BY_NEXT if self.next else float("inf"))):
            return None
        if self.paging:
            return self.paging.address_of(page_number + 1, self.url)
        if not self.next:
            return self.urls[page_number] if page_number < len(self.urls) else None
        page = Content(text)
        address = self._first_address(self.next.values(page, "url").get("url", []), page.base_url(url))
        return address if address not in (normalise(url), self.url) else None

    def _nameless(self, rows: list[BoardRow]) -> list[BoardRow]:
        """Rows without title or link count only if the rule asks for neither, as for search words."""
        asked = {*self.fields, *self.rows.group_names}
        return [row for row in rows if row.fields] if asked.isdisjoint(_FIRST_LINK) else []

    def _row(self, row: Content, base_url: str) -> BoardRow:
        # A JSON object may have dozens of members, so all are taken only if the rule names none.
        parts = row.parts if isinstance(self.rows, RegexSelector) or not self.fields else {}
        selectors = _FIRST_LINK | self.fields if isinstance(row, Element) else self.fields
        found = {name: [part] for name, part in parts.items()}
        found |= {name: matches for name, (_, matches) in find_fields(selectors, row).items()}
        url = self._first_address(found.pop("url", []), base_url)
        texts = {
            f"page_{name}" if name in _RESERVED_FIELDS else name: text
            for name, matches in found.items()
            if (text := next(filter(None, (match.text for match in matches)), ""))
        }
        title = texts.pop("title", None)
        numbers = {name: count for name, text in texts.items() if (count := parse_count(text)) is not None}
        return BoardRow(title, url, texts, numbers)

    def _first_address(self, found: list[Content], base_url: str) -> str | None:
        for content in found:
            address = content.address
            if address[:1] not in ("", "#") and (url := resolve(base_url, address, self.encoding or "utf-8")):
                return normalise(url)
        return None
