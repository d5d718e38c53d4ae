"""Paging templates, such as `/news/index_{page}.html`."""

import re
from functools import cached_property
from typing import Annotated, Any, Self

import regex
from pydantic import model_validator

from newsspider.rules import expressions
from newsspider.rules.list_requests import PAGE, with_page
from newsspider.rules.values import Count, Integer, Table, from_text
from newsspider.urls import normalise, resolve
from newsspider.urls.resolving import split

# These let a template be written the way that the crawl writes addresses.
_NUMBER = "9081726354"
_ANY_ORIGIN = "http://any.invalid"
# What the address of a list's first page usually lacks.
_NUMBER_PART = re.compile(
    rf"(?<=\?)[\w.-]+={_NUMBER}&|(?:&|\?(?!.*&))[\w.-]+={_NUMBER}|page/{_NUMBER}/?|[_-]?{_NUMBER}"
)
_INDEX_FILE = re.compile(r"(?<=/)(?:index|default)\.\w+$")


def _address_or_path(text: str) -> str:
    written = PAGE.sub(_NUMBER, text)
    if not text.lower().startswith(("/", "http://", "https://")) or not resolve(_ANY_ORIGIN, written):
        raise ValueError(f"{text!r} must be an address that starts with /, http:// or https://")
    return text


def _template(text: str) -> str:
    if len(PAGE.findall(text)) != 1:
        raise ValueError(f"{text!r} must have {{page}} once, where the page's number goes")
    if _NUMBER not in _normalised(_address_or_path(text)):
        raise ValueError("{page} stands in a part of the address that is never sent")
    return text


class Paging(Table):
    url: Annotated[str, from_text(_template)]
    # The first page, where it cannot be told from the template.
    first: Annotated[str, from_text(_address_or_path)] | None = None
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
        if self.step == 0:
            raise ValueError("step cannot be 0")
        if self.step < 0 and self.second is None:
            raise ValueError("a list that counts down needs second, the number of its second page")
        if self.first and self.first.count("*") != self.url.count("*"):
            raise ValueError("first and url must have as many * as each other")
        return self

    def recognises(self, url: str) -> bool:
        """Whether this is surely a list. What fits `/*/` may as well be a story as a section's first page."""
        place = self._locate(url)
        return place is not None and (place[0] != 1 or not place[1])

    def page_after(self, url: str) -> str | None:
        place = self._locate(url)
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
        return [_compile(form) for form in dict.fromkeys((numbered, first, _INDEX_FILE.sub("", first)))]


def _normalised(template: str) -> str:
    return normalise(resolve(_ANY_ORIGIN, PAGE.sub(_NUMBER, template)) or "")


def _compile(form: str) -> regex.Pattern[str]:
    authority = split(form)[1]
    host = "[^/]+" if form.startswith(_ANY_ORIGIN) else re.escape(authority)
    rest = re.escape(form.partition(authority)[2])
    rest = rest.replace(r"\*", "(?P<wildcard>[^?&]+?)").replace(_NUMBER, r"(?P<number>\d{1,9})")
    return regex.compile(f"^https?://{host}{rest}$")
