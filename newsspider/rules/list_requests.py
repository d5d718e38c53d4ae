"""A list that a script asks for page by page: by GET or POST, with a page number or a cursor.

Rules describe such lists, and a browser finds them. Either way the crawl gets one of these values.
"""

import json
import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any, Self
from urllib.parse import quote

from newsspider.page.links import Link
from newsspider.rules.content import Content
from newsspider.rules.rows import links_in
from newsspider.rules.selectors import parse_selector

PAGE = re.compile(r"\{page(?::0(\d)d?)?\}")
CURSOR = "{cursor}"
MAX_CURSOR = 1000
# What APIs give for a cursor after the last page.
_NO_CURSOR = ("", "false", "-1")

_selector = lru_cache(maxsize=256)(parse_selector)


@dataclass(frozen=True, slots=True)
class ListRequest:
    """One page of such a list, which knows the next."""

    # Absolute. It and `post` may hold {page} and {cursor}.
    address: str
    # The body of a POST: a form, or JSON.
    post: str | None = None
    headers: tuple[tuple[str, str], ...] = ()
    # A selector for the rows. Without one, the answer is read as any list is.
    links: str = ""
    page: int = 1
    step: int = 1
    cursor: str = ""
    # A selector for the next page's cursor.
    next_cursor: str = ""
    # The most pages still to read, this one included.
    pages: int | None = None
    # The page on which a reader sees the list.
    shown_at: str = ""
    # The day that it was made for, if its template has {date}.
    day: str = ""

    @property
    def url(self) -> str:
        return with_page(self.address, self.page).replace(CURSOR, quote(self.cursor, safe=""))

    @property
    def method(self) -> str:
        return "GET" if self.post is None else "POST"

    @property
    def body(self) -> str:
        return filled_body(with_page(self.post or "", self.page), CURSOR, self.cursor)

    @property
    def all_headers(self) -> dict[str, str]:
        given = {name.title(): value for name, value in self.headers}
        return given if self.post is None else {"Content-Type": content_type_of(self.post)} | given

    @property
    def is_paged(self) -> bool:
        return bool(self.next_cursor or PAGE.search(f"{self.address} {self.post}"))

    def rows(self, text: str, fetched_at: datetime | None = None) -> list[Link] | None:
        """None without `links`; empty if they are not there."""
        return links_in(_selector(self.links), text, self.url, fetched_at) if self.links else None

    def after(self, text: str) -> Self | None:
        """The next page, given this one's answer. None if there can be none."""
        cursor = cursor_in(text, self.next_cursor) if self.next_cursor else self.cursor
        if self.pages == 1 or cursor is None or (self.next_cursor and cursor == self.cursor):
            return None
        following = replace(
            self, page=self.page + self.step, cursor=cursor, pages=self.pages and self.pages - 1
        )
        is_other = (following.url, following.body) != (self.url, self.body)
        return following if is_other and following.page >= (self.step < 0) else None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"headers": [list(header) for header in self.headers]}

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        return replace(cls(**value), headers=tuple(map(tuple, value.get("headers", ()))))


def with_page(template: str, number: int) -> str:
    return PAGE.sub(lambda found: str(number).zfill(int(found[1] or 0)), template)


def cursor_in(text: str, selector: str) -> str | None:
    """The last match, since a cursor is often the id or time of the last row."""
    found = _selector(selector).values(Content(text), "cursor").get("cursor", [])
    cursor = found[-1].text if found else ""
    return None if cursor in _NO_CURSOR or len(cursor) > MAX_CURSOR else cursor


def filled_body(template: str, placeholder: str, value: str) -> str:
    """A value from a page stays one value, in a form and in JSON."""
    if not _is_json(template):
        return template.replace(placeholder, quote(value, safe=""))
    as_text = json.dumps(value)
    bare = value if re.fullmatch(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?", value) else as_text if value else "null"
    # Split at the quotes that are not escaped, every second piece is a string's inside.
    pieces = re.split(r'(?<!\\)"', template)
    return '"'.join(
        piece.replace(placeholder, as_text[1:-1] if number % 2 else bare)
        for number, piece in enumerate(pieces)
    )


def content_type_of(body: str) -> str:
    return "application/json" if _is_json(body) else "application/x-www-form-urlencoded"


def _is_json(body: str) -> bool:
    return bool(re.match(r"""\s*(?:\[|\{\s*["}])""", body))
