"""Paging templates, such as `/news/index_{page}.html`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Annotated, Any, Self

import regex
from pydantic import model_validator

from newsspider.rules import expressions
from newsspider.rules.list_requests import CURSOR, PAGE, ListRequest, cursor_in, with_page
from newsspider.rules.values import (
    ANY_ORIGIN,
    AnySelector,
    Count,
    Integer,
    Table,
    Text,
    address_or_path,
    from_text,
)
from newsspider.urls import address_of, normalise, resolve
from newsspider.urls.day_templates import DATE, check_dates, has_date, on_day
from newsspider.urls.hrefs import split

# Lets a template be written the way that the crawl writes addresses.
_NUMBER = "9081726354"
# What the address of a list's first page usually lacks.
_NUMBER_PART = re.compile(
    rf"(?<=\?)[\w.-]+={_NUMBER}&|(?:&|\?(?!.*&))[\w.-]+={_NUMBER}|page/{_NUMBER}/?|[_-]?{_NUMBER}"
)
INDEX_FILE = re.compile(r"(?<=/)(?:index|default)\.\w+$")


class PageTemplate(Table):
    url: Annotated[str, from_text(address_or_path)]
    post: Text | None = None
    # Where an answer has the next page's cursor, and where `first` has the first one.
    cursor: AnySelector | None = None
    first_cursor: AnySelector | None = None
    # The first page, where it cannot be told from the template.
    first: Annotated[str, from_text(address_or_path)] | None = None
    # The number in the second page's address.
    second: Integer | None = None
    step: Integer = 1
    pages: Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_template(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_gaps()
        if self.step == 0:
            raise ValueError("step cannot be 0")
        if self.step < 0 and self.second is None:
            raise ValueError("a list that counts down needs second, the number of its second page")
        if self.first and self.first.count("*") != self._templates.count("*"):
            raise ValueError("first and url must have as many * as each other")
        return self

    def _check_gaps(self) -> None:
        check_dates(self._templates)
        if (CURSOR in self._templates) != bool(self.cursor):
            raise ValueError("{cursor} in url or post goes with cursor, a selector for its next value")
        if self.first_cursor and not (self.cursor and self.first):
            raise ValueError("first_cursor needs cursor, and first, the page that it is found on")
        if self.is_requested:
            return
        if len(PAGE.findall(self.url)) != 1:
            raise ValueError(f"{self.url!r} must have {{page}} once, where the page's number goes")
        if _NUMBER not in _normalised(self.url):
            raise ValueError("{page} stands in a part of the address that is never sent")

    @property
    def is_requested(self) -> bool:
        """Its next page cannot be told from an address, so each request carries its place along."""
        return self.post is not None or bool(self.cursor) or has_date(self.url)

    @property
    def is_dated(self) -> bool:
        return has_date(self._templates)

    def first_requests(self, url: str, days: Sequence[date], text: str | None = None) -> list[ListRequest]:
        """Where a requested list begins: at a seed, which has no `text` here, or else after `first`."""
        if not self.is_requested or (text is None) != (self.first is None):
            return []
        found = self.first and expressions.find_all(_compile(_normalised(self.first)), normalise(url), most=1)
        cursor = cursor_in(text or "", self.first_cursor.text) if found and self.first_cursor else ""
        if (self.first and not found) or cursor is None:
            return []
        address, post = self.url, self.post
        for wildcard in found[0].capturesdict().get("wildcard", ()) if found else ():
            if "*" in address:
                address = address.replace("*", wildcard, 1)
            else:
                post = post and post.replace("*", wildcard, 1)
        scheme, authority, *_ = split(url)
        # With no cursor to go on from, a list starts again at its top.
        is_second = bool(self.first) and bool(cursor or not self.cursor) and not self.is_dated
        if is_second and self.pages == 1:
            return []
        request = ListRequest(
            f"{scheme}://{authority}{address}" if re.match("/(?!/)", address) else address,
            post,
            page=self._second if is_second else self._second - self.step,
            step=self.step,
            cursor=cursor,
            next_cursor=self.cursor.text if self.cursor else "",
            pages=self.pages and self.pages - is_second,
            shown_at=url,
        )
        return _on_days(request, days) if self.is_dated else [request]

    def recognises(self, url: str) -> bool:
        """Whether this is surely a list. What fits `/*/` may as well be a story as a section's first page."""
        if self.is_requested:
            return bool(expressions.find_all(self._requested_form, url, most=1))
        place = self._locate(url)
        return place is not None and (place[0] != 1 or not place[1])

    def page_after(self, url: str) -> str | None:
        place = None if self.is_requested else self._locate(url)
        return place and self.address_of(place[0] + 1, url, place[1])

    def address_of(self, page: int, base_url: str, wildcards: tuple[str, ...] = ()) -> str | None:
        """Pages count from 1, whatever the numbers in their addresses. None past the last."""
        number = self._second + (page - 2) * self.step
        if number < (self.step < 0) or (self.pages and page > self.pages):
            return None
        url = with_page(self.url, number)
        for wildcard in wildcards:
            url = url.replace("*", wildcard, 1)
        address = resolve(base_url, url)
        return address and normalise(address)

    def first_page(self, url: str) -> str | None:
        """Of the list that this is a page of."""
        place = None if self.is_requested else self._locate(url)
        first = _normalised(self.first) if self.first else _NUMBER_PART.sub("", _normalised(self.url))
        for wildcard in place[1] if place else ():
            first = first.replace("*", wildcard, 1)
        return place and address_of(url, first.removeprefix(ANY_ORIGIN))

    @property
    def _templates(self) -> str:
        return f"{self.url} {self.post or ''}"

    @cached_property
    def _requested_form(self) -> regex.Pattern[str]:
        return _compile(_normalised(DATE.sub("*", self.url).replace(CURSOR, "*")), wildcard="[^?&]*?")

    @property
    def _second(self) -> int:
        if self.second is not None:
            return self.second
        return 2 if self.step == 1 else self.step  # With larger steps the number is an offset, from 0.

    def _locate(self, url: str) -> tuple[int, tuple[str, ...]] | None:
        """Which page of the list this is, and what stands in the template's wildcards."""
        url = normalise(url)
        for form in self._forms:
            for match in expressions.find_all(form, url, most=1):
                number = match.groupdict().get("number")
                page = (int(number) - self._second) // self.step + 2 if number else 1
                return page, tuple(match.capturesdict().get("wildcard", ()))
        return None

    @cached_property
    def _forms(self) -> list[regex.Pattern[str]]:
        numbered = _normalised(self.url)
        first = _normalised(self.first) if self.first else _NUMBER_PART.sub("", numbered)
        return [_compile(form) for form in dict.fromkeys((numbered, first, INDEX_FILE.sub("", first)))]


def _on_days(template: ListRequest, days: Sequence[date]) -> list[ListRequest]:
    """The days of a month may share one."""
    newest: dict[tuple[str, str | None], date] = {}
    for day in days:
        newest.setdefault((on_day(template.address, day), template.post and on_day(template.post, day)), day)
    return [replace(template, address=url, post=post, day=str(day)) for (url, post), day in newest.items()]


def _normalised(template: str) -> str:
    return normalise(resolve(ANY_ORIGIN, PAGE.sub(_NUMBER, template)) or "")


def _compile(form: str, wildcard: str = "[^?&]+?") -> regex.Pattern[str]:
    authority = split(form)[1]
    host = "[^/]+" if form.startswith(ANY_ORIGIN) else re.escape(authority)
    rest = re.escape(form.partition(authority)[2])
    rest = rest.replace(r"\*", f"(?P<wildcard>{wildcard})").replace(_NUMBER, r"(?P<number>\d{1,9})")
    return regex.compile(f"^https?://{host}{rest}$")
