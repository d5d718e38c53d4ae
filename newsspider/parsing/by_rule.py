"""What a site's rule finds in an answer beyond one story's fields: links, items, and what to ask for next."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo

from newsspider.config.periods import Period
from newsspider.listings.jsonp import load_json, starts_like_json
from newsspider.page.document import decode, parse
from newsspider.page.fields.language import find_language
from newsspider.page.links import Link
from newsspider.page.metadata import read_metadata
from newsspider.page.model import Page
from newsspider.page.paging import ListPaging, list_paging
from newsspider.page.paging.markers import json_page_after
from newsspider.parsing.capture import Capture
from newsspider.rules.list_requests import ListRequest
from newsspider.rules.sites import SiteRule
from newsspider.urls import looks_like_story, normalise
from newsspider.urls.day_templates import days_of


@dataclass(slots=True)
class RuledAnswer:
    rule: SiteRule
    capture: Capture
    text: str = field(init=False)
    fetched_at: datetime = field(init=False)
    # What it answers, if it is a page of a requested list.
    request: ListRequest | None = field(init=False)

    def __post_init__(self) -> None:
        self.text = decode(self.capture.body, encoding=self.rule.encoding)[0]
        self.fetched_at = datetime.fromtimestamp(self.capture.fetched_at, UTC)
        try:
            self.request = ListRequest.from_json(json.loads(self.capture.note or ""))
        except (ValueError, TypeError):  # No note, or a board's.
            self.request = None

    @property
    def is_filled_by_rule(self) -> bool:
        """It may be a seed whose rows the rule asks for, and then it is no fault that it has none."""
        starts_at_seeds = any(paging.is_requested and not paging.first for paging in self.rule.paging)
        return starts_at_seeds and not looks_like_story(self.capture.url)

    def story_in_json(self) -> tuple[Page, list[str]] | None:
        """With the fields that found nothing."""
        url = self.capture.url
        if not (self.rule.api and self.rule.api.is_page(url) and starts_like_json(self.text)):
            return None
        page = Page(url, is_news=True, score=1.0, reasons=["read from JSON, by a rule"])
        misses = self.rule.apply(page, self.text, url, self.fetched_at)
        page.window_title = page.title
        return _with_language(page), misses

    def items(self, is_story: bool) -> list[Page]:
        """A story's sidebar may hold the latest items too."""
        rule, url = self.rule, self.capture.url
        if not rule.items or (is_story and looks_like_story(url) and not rule.items.at):
            return []
        shown_at = self.request.shown_at if self.request else ""
        return list(map(_with_language, rule.read_items(self.text, url, shown_at, self.fetched_at)))

    def json_paging(self, rows: int) -> ListPaging | None:
        following = json_page_after(self.capture.url, load_json(self.text), rows)
        return ListPaging(following, [], is_guess=True) if following else None

    def html_paging(self, tracking_parameters: tuple[str, ...]) -> ListPaging | None:
        return list_paging(parse(self.text, self.capture.url), tracking_parameters)

    def links(self, tracking_parameters: tuple[str, ...]) -> list[Link] | None:
        found = self.rule.list_links(self.text, self.capture.url, self.fetched_at)
        return found and self.as_pages(
            [link._replace(url=normalise(link.url, tracking_parameters)) for link in found]
        )

    def as_pages(self, links: list[Link]) -> list[Link]:
        api = self.rule.api
        return [link._replace(url=api.page_for(link.url) or link.url) for link in links] if api else links

    def requests(self, period: Period, zone: tzinfo) -> tuple[ListRequest | None, list[ListRequest]]:
        """Its own next page, and the other lists that begin here."""
        if self.request:
            return self.request.after(self.text), []
        if not any(paging.first and paging.is_requested for paging in self.rule.paging):
            return None, []
        is_dated = any(paging.is_dated for paging in self.rule.paging)
        days = (
            days_of(period.since, period.until, self.fetched_at.astimezone(zone).date()) if is_dated else []
        )
        found = self.rule.first_requests(self.capture.url, days, self.text)
        return (found[0], found[1:]) if found and not found[0].day else (None, found)


def _with_language(page: Page) -> Page:
    blank = parse("", page.url)
    page.language = page.language or find_language(blank, read_metadata(blank), f"{page.title}\n{page.text}")
    return page
