"""What a library remembers of one URL."""

from dataclasses import dataclass

from sqlalchemy import Connection, Row, and_, select

from newsspider.library.frontier.schema import crawls, frontier, pages
from newsspider.library.schema import runs
from newsspider.library.stories.loading import load_story
from newsspider.parsing.story import Story


@dataclass(slots=True)
class History:
    # Its last fetch, if any.
    page: Row | None
    story: Story | None
    # Each crawl's last run and seeds, the latest first, with its frontier row if it met the URL.
    crawls: list[tuple[Row, Row | None]]


def history_of(connection: Connection, key: int, most_crawls: int = 5) -> History:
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
            found.append((connection.execute(last_run).one(), row))
    return History(page, load_story(connection, page.story_id) if page and page.story_id else None, found)
