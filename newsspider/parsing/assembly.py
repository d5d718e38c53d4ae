"""A story put together from its pages."""

from bisect import bisect_left
from collections.abc import Awaitable, Callable
from copy import copy
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from typing import Any

from newsspider.page.likeness import width
from newsspider.page.model import Page
from newsspider.parsing.parser import Parsed
from newsspider.parsing.story import Story
from newsspider.search.index_keys import IndexKeys
from newsspider.text.ids import id_of
from newsspider.urls import site_of

MAX_PAGES = 100
# A shorter line, such as a subheading or an answer, may well come again.
SHORTEST_REPEAT = 24
# A story takes each field from the page's of that name. Its pictures are only those that were saved.
_FROM_THE_PAGE = ({one.name for one in fields(Page)} & {one.name for one in fields(Story)}) - {"images"}


@dataclass(slots=True)
class JoinedStory:
    page: Page
    # What its id is made from: the same whichever of its pages was met.
    name: str
    # The first is the story's own URL, even if that page could not be had.
    urls: list[str]
    complete: bool = True
    canonical_url: str | None = None
    digest: IndexKeys | None = None
    # Every page that it is known to have, those past MAX_PAGES too.
    named_urls: frozenset[str] = frozenset()
    # The fields that it has had since its site moved.
    moved: dict[str, Any] | None = None

    def story_fields(self, fetched_at: float) -> dict[str, Any]:
        page, url = self.page, self.urls[0]
        return {name: copy(getattr(page, name)) for name in _FROM_THE_PAGE} | {
            "id": story_id(self.name),
            "url": url,
            "site": site_of(url),
            "title": page.title or page.window_title,
            "published": page.published and page.published.isoformat(),
            "image_urls": [picture.url for picture in page.images],
            "attachments": [{"url": one.url, "name": one.name} for one in page.attachments],
            "fetched_at": datetime.fromtimestamp(fetched_at, UTC).isoformat(timespec="seconds"),
            "page_urls": self.urls,
            "complete": self.complete,
            "canonical_url": self.canonical_url,
            **page.further,
            **(self.moved or {}),
        }


def item_stories(parsed: Parsed) -> list[JoinedStory]:
    return [JoinedStory(page, page.url, [page.url]) for page in parsed.items]


def story_id(url: str) -> str:
    """A site that moves to https keeps its stories."""
    return id_of(url.partition("://")[2])


async def assemble(
    url: str, reading: Parsed, fetch: Callable[[str, int], Awaitable[Parsed | None]]
) -> JoinedStory:
    """Fetch each page that this one names, or those do. `fetch` gives None for one that it cannot get."""
    assert reading.page is not None
    paging = reading.story_paging
    if paging is None or not (reading.is_story or reading.accepted):
        complete = not reading.signs.has_pager
        return JoinedStory(reading.page, url, [url], complete, _canonical(reading), reading.digest)
    urls = {1: paging.first} | paging.pages | {paging.number: url}
    parts: dict[int, Parsed | None] = {paging.number: reading}
    while len(parts) < MAX_PAGES and (missing := sorted(urls.keys() - parts.keys())):
        part = parts[missing[0]] = await fetch(urls[missing[0]], missing[0])
        if part and part.story_paging:
            named = part.story_paging.pages.items()
            urls = {number: other for number, other in named if other not in urls.values()} | urls
    had = [part for _, part in sorted(parts.items()) if part and part.page]
    complete = len(had) == len(urls) == max(urls)
    page = join_pages([part.page for part in had if part.page], reading.page)
    own_urls = [urls[number] for number in sorted(parts)]
    return JoinedStory(
        page,
        paging.first,
        own_urls,
        complete,
        _canonical(had[0]),
        named_urls=frozenset([paging.first, *urls.values()]),
    )


def _canonical(reading: Parsed) -> str | None:
    return reading.links.canonical if reading.links else None


def join_pages(pages: list[Page], judged: Page) -> Page:
    """The first page speaks for the story; the others fill in what it lacks."""
    whole = replace(pages[0], images=[], is_news=judged.is_news, score=judged.score, reasons=judged.reasons)
    whole.window_title = judged.window_title
    lines: list[str] = []
    for page in pages:
        own = page.text.splitlines()
        fresh = _not_repeated(own, set(lines))
        known = {picture.url for picture in whole.images}
        whole.images += [
            replace(picture, line=len(lines) + bisect_left(fresh, picture.line))
            for picture in page.images
            if picture.url not in known
        ]
        lines += [own[number] for number in fresh]
        whole.videos = list(dict.fromkeys(whole.videos + page.videos))
        whole.attachments = list({one.url: one for one in (*whole.attachments, *page.attachments)}.values())
        whole.further, whole.extra = page.further | whole.further, page.extra | whole.extra
        for name in _FROM_THE_PAGE - {"score"}:
            setattr(whole, name, getattr(whole, name) or getattr(page, name))
    whole.text = "\n".join(lines)
    return whole


def _not_repeated(own: list[str], earlier: set[str]) -> list[int]:
    """The numbers of a page's new lines. Sites repeat a lead, a caption or a closing note on every page."""
    new = [number for number, line in enumerate(own) if line not in earlier]
    between = range(new[0], new[-1] + 1) if new else ()
    return [
        number for number in between if own[number] not in earlier or width(own[number]) < SHORTEST_REPEAT
    ]
