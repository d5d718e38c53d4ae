"""A `[[site]]`: what a user knows about a site that the automatic reading gets wrong."""

from collections.abc import Container, Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import chain
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from newsspider.page.links import Link
from newsspider.page.model import Page
from newsspider.page.paging.markers import Form, markers_in
from newsspider.rules import values
from newsspider.rules.content import Content
from newsspider.rules.items import Items
from newsspider.rules.list_requests import ListRequest
from newsspider.rules.page_templates import INDEX_FILE, PageTemplate
from newsspider.rules.patterns import SitePattern
from newsspider.rules.rows import links_in
from newsspider.rules.selectors import Selector, find_fields, parse_selector, without
from newsspider.rules.story_apis import StoryApi
from newsspider.rules.story_fields import STORY_FIELDS, FieldWriter
from newsspider.rules.values import AnySelector, OneOrMore
from newsspider.urls.sites import Allowance

Kind = Literal["story", "list", "never"]


class SiteRule(values.Table):
    match: Annotated[OneOrMore[values.Match], Field(min_length=1)]
    # For messages; the first `match` unless given.
    name: values.Text = ""

    title: AnySelector | None = None
    text: AnySelector | None = None
    published: AnySelector | None = None
    source: AnySelector | None = None
    section: AnySelector | None = None
    authors: AnySelector | None = None
    language: AnySelector | None = None
    images: AnySelector | None = None
    fields: dict[str, AnySelector] = {}
    remove: OneOrMore[values.Removal] = []

    stories: OneOrMore[values.UrlStart] = []
    lists: OneOrMore[values.WholeUrl] = []
    never: OneOrMore[values.UrlStart] = []
    links: AnySelector | None = None
    paging: OneOrMore[PageTemplate] = []
    api: StoryApi | None = None
    items: Items | None = None

    render: Literal["auto", "yes", "no"] | None = None
    encoding: values.Encoding | None = None
    timezone: values.TimeZone | None = None
    headers: values.Headers = {}
    proxy: values.Proxy | None = None
    tls: OneOrMore[Allowance] = []
    timeout: Annotated[values.Seconds, Field(gt=0)] | None = None
    delay: values.Seconds | None = None
    concurrency: values.Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_by_match(cls, table: Any) -> Any:
        match = table.get("match") if isinstance(table, dict) else None
        first = match[0] if match and isinstance(match, list) else match
        return {"name": first, **table} if isinstance(first, str) else table

    @field_validator("render", mode="before")
    @classmethod
    def _from_boolean(cls, render: Any) -> Any:
        return ("yes" if render else "no") if isinstance(render, bool) else render

    @field_validator("fields", mode="before")
    @classmethod
    def _from_named_groups(cls, fields: Any) -> Any:
        if not isinstance(fields, str):
            return fields
        names = parse_selector(fields).group_names
        if not names:
            raise ValueError('must be a table like { editor = "css:.editor" }, or a regex: with named groups')
        return {names[0]: fields}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.api and not (self.title and self.text):
            raise ValueError("api needs title and text, the selectors that read its answer")
        return self

    def patterns(self) -> Iterator[SitePattern]:
        """What it matches, with its paged lists and its API, which may be on another host."""
        yield from self.match
        for template in (table.url for table in (*self.paging, self.api) if table):
            first_part = template.partition("{")[0]
            if not first_part.startswith("/") and not any(own.fits(first_part) for own in self.match):
                yield SitePattern(first_part)

    def kind_of(self, url: str) -> Kind | None:
        if any(pattern.fits(url) for pattern in self.never):
            return "never"
        if self.pages_through(url):
            return "list"
        if self.api and self.api.is_page(url):
            return "story"
        as_story = max((pattern.detail for pattern in self.stories if pattern.fits(url)), default=-1)
        as_list = max((pattern.detail for pattern in self.lists if pattern.fits(url)), default=-1)
        if as_story > as_list:
            return "story"
        return "list" if as_list >= 0 else None

    def is_list_page(self, url: str) -> bool:
        return self.kind_of(url) == "list"

    def pages_through(self, url: str) -> bool:
        return any(paging.recognises(url) for paging in self.paging)

    def next_list_page(self, url: str) -> str | None:
        return next(filter(None, (paging.page_after(url) for paging in self.paging)), None)

    def list_links(self, text: str, url: str, fetched_at: datetime | None = None) -> list[Link] | None:
        """None if the rule has no `links`; empty if they are not there."""
        if not self.links:
            return None
        return links_in(self.links, text, url, self._local(fetched_at), self.encoding or "utf-8")

    def first_requests(self, url: str, days: Sequence[date], text: str | None = None) -> list[ListRequest]:
        """The requested lists that begin at this seed or, given its `text`, at this page."""
        return [request for paging in self.paging for request in paging.first_requests(url, days, text)]

    def read_items(self, text: str, url: str, shown_at: str, fetched_at: datetime) -> list[Page]:
        """`shown_at` is the page that asked for this one, if any."""
        if not self.items or not self.items.are_at(url):
            return []
        first_pages = (paging.first_page(url) for paging in self.paging)
        unnumbered = (marker.unmarked for marker in markers_in(url) if marker.form is not Form.BARE)
        shown_at = shown_at or next(filter(None, chain(first_pages, unnumbered)), url)
        shown_at = INDEX_FILE.sub("", shown_at)
        pages = self.items.read(self.clean(text), url, shown_at, self._local(fetched_at) or fetched_at)
        for page in pages:
            self._give_zone(page)
        return pages

    def clean(self, html: str) -> str:
        return without(self.remove, html)

    def apply(
        self, page: Page, html: str, base_url: str, fetched_at: datetime | None, but: Container[str] = ()
    ) -> list[str]:
        """Overwrite the fields that the selectors find, and return the names of those that they do not."""
        writer = FieldWriter(page, base_url, self._local(fetched_at))
        found = find_fields(self._selectors(), Content(html))
        missing = []
        for field in dict.fromkeys(
            name for name in (*STORY_FIELDS, *found) if name in found and name not in but
        ):
            selector, matches = found[field]
            if writer.write(field, matches):
                page.origins[field] = selector.text
            else:
                missing.append(field)
        self._give_zone(page)
        return missing

    def _give_zone(self, page: Page) -> None:
        if self.timezone and isinstance(page.published, datetime) and not page.published.tzinfo:
            page.published = page.published.replace(tzinfo=self.timezone)

    def _selectors(self) -> dict[str, Selector]:
        return self.fields | {field: selector for field in STORY_FIELDS if (selector := getattr(self, field))}

    def _local(self, moment: datetime | None) -> datetime | None:
        """So that 昨天 is yesterday where the site is."""
        if moment and self.timezone:
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(self.timezone)
        return moment
