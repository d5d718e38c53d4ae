"""What a library remembers of one URL."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, Row, and_, select

from newsspider.frontier.entries import Lead
from newsspider.frontier.keys import url_key
from newsspider.library.frontier.schema import crawls, frontier, pages
from newsspider.library.schema import run_counts, runs
from newsspider.library.stories.story_reader import load_story
from newsspider.parsing.story import Story
from newsspider.text.reasons import Reason
from newsspider.urls import normalise

MOST_REDIRECTS = 10


@dataclass(slots=True)
class UrlHistory:
    # Its last fetch, if any.
    page: Row | None
    story: Story | None
    # Each crawl's last run and seeds, the latest first, with its frontier row if it met the URL.
    crawls: list[tuple[Row, Row | None]]


def history_of(connection: Connection, key: int, most_crawls: int = 5) -> UrlHistory:
    page = connection.execute(select(pages).where(pages.c.key == key)).first()
    parent = frontier.alias()
    met = select(frontier, parent.c.url.label("found_on"))
    met = met.outerjoin(parent, and_(parent.c.crawl == frontier.c.crawl, parent.c.key == frontier.c.parent))
    found: list[tuple[Row, Row | None]] = []
    for crawl_id in connection.scalars(select(crawls.c.id).order_by(crawls.c.used_at.desc())).all():
        row = connection.execute(met.where(frontier.c.crawl == crawl_id, frontier.c.key == key)).first()
        if len(found) < most_crawls and (row or not found):
            its_runs = select(runs, crawls.c.seeds).join(crawls, crawls.c.id == runs.c.crawl_id)
            last_run = its_runs.where(crawls.c.id == crawl_id).order_by(runs.c.id.desc()).limit(1)
            if run := connection.execute(last_run).first():
                found.append((run, row))
    return UrlHistory(page, load_story(connection, page.story_id) if page and page.story_id else None, found)


def story_id_at(connection: Connection, url: str) -> str | None:
    """The stored story that a URL led to when it was fetched, through its redirects."""
    for _ in range(MOST_REDIRECTS):
        page = connection.execute(select(pages).where(pages.c.key == url_key(normalise(url)))).first()
        if page is None or page.story_id or page.reason != Reason.REDIRECT:
            return page.story_id if page else None
        url = page.detail
    return None


def story_at(connection: Connection, url: str) -> Story | None:
    """The one whose own address this is. After a move, that does not give its id."""
    story = load_story(connection, story_id_at(connection, url) or "")
    return story if story and story.url == url else None


def why_left_out(connection: Connection, keys: Collection[int], reasons: Collection[str]) -> str | None:
    """Any of a story's pages may be the one that was refused."""
    refused = select(pages.c.reason).where(pages.c.key.in_(keys), pages.c.reason.in_(reasons))
    return connection.scalar(refused.limit(1))


def why_items_left_out(connection: Connection, key: int, site: str, reasons: Collection[str]) -> str | None:
    """A page's items have no rows, so its site's counts speak for them, unless it was never read as items."""
    last = connection.scalar(select(pages.c.reason).where(pages.c.key == key))
    if last in (None, Reason.NOT_A_STORY, Reason.LIST_BY_RULE, Reason.TITLE_SUFFIX, Reason.TITLE_WORDS):
        return None
    counted = select(run_counts.c.reason).where(run_counts.c.site == site, run_counts.c.reason.in_(reasons))
    return connection.scalar(counted.limit(1))


def lead_to(connection: Connection, key: int) -> Lead:
    """What the link to a page said of it, in any crawl."""
    in_any_crawl = frontier.c.crawl.in_(select(crawls.c.id))
    trails = connection.scalars(select(frontier.c.trail).where(in_any_crawl, frontier.c.key == key))
    for trail in trails:
        if trail and "label" in trail:
            return Lead(label=trail["label"], day=trail.get("day", ""))
    return Lead()
