"""Outlines, written with their stories; and templates, learned from them afterwards."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, bindparam, select

from newsspider.frontier.entries import Trail
from newsspider.library.database import Database, among, chunks, lock, replace_rows
from newsspider.library.frontier.schema import crawls, frontier
from newsspider.library.schema import stories
from newsspider.library.sites.knowledge import Remember, recall
from newsspider.library.templates.schema import outlines
from newsspider.page.model import Referral
from newsspider.page.template import Outline, Template
from newsspider.page.template.learning import learn
from newsspider.page.template.marks import cleaning_of
from newsspider.parsing.parser import Context
from newsspider.text.hashing import key_of

SUBJECT = "template"
# How many of a site's latest outlines are kept to learn from.
WINDOW = 300


class State(StrEnum):
    NEW = "new"
    LEARNED = "learned"
    # Today's template would clean the page otherwise than it was cleaned.
    STALE = "stale"


_OF_SITE = select(*outlines.c["key", "state", "teaches", "marks", "cleaning"])
_OF_SITE = _OF_SITE.where(outlines.c.site == bindparam("site")).order_by(outlines.c.read_at.desc())
_CHOSEN = among(outlines.c.key, "keys")
_IS_STORED = select(stories.c.id).where(stories.c.id == outlines.c.story_id).exists()


@dataclass(frozen=True, slots=True)
class AddOutlines:
    rows: dict[int, dict[str, Any]] = field(default_factory=dict)

    def add(self, key: int, outline: Outline, **columns: Any) -> None:
        own = {"key": key, "state": State.NEW.value, "marks": outline.packed, "cleaning": outline.cleaning}
        self.rows[key] = own | {"listed": outline.listed} | columns

    def apply(self, connection: Connection) -> None:
        replace_rows(connection, outlines, [row for _, row in sorted(self.rows.items())])


def reading_of(title: str, text: str) -> int:
    return key_of(f"{title}\n{text}")


def template_of(connection: Connection, site: str) -> Template:
    return Template.from_json(recall(connection, site, SUBJECT))


def unfinished_sites(connection: Connection) -> list[str]:
    """Those with outlines to learn from, or with stories to correct."""
    is_stale = (outlines.c.state == State.STALE) & _IS_STORED
    return list(
        connection.scalars(
            select(outlines.c.site).where((outlines.c.state == State.NEW) | is_stale).distinct()
        )
    )


def learn_site(database: Database, site: str) -> tuple[Template, list[str]]:
    """Gives the site's template, and the ids of the stored stories that it would read otherwise."""
    with database.writing(alone=False) as connection:
        lock(connection, [f"{SUBJECT} {site}"])
        known, rows = template_of(connection, site), connection.execute(_OF_SITE, {"site": site}).all()
        marks = {row.key: Outline(row.marks, row.cleaning).marks for row in rows}
        template = learn([marks[row.key] for row in rows if row.teaches], known)
        if template != known:
            Remember(site, SUBJECT, template.to_json()).apply(connection)
        is_changed = (template.counts.keys(), template.anywhere) != (known.counts.keys(), known.anywhere)
        checked = [row for row in rows if is_changed or row.state == State.NEW]
        stale = {row.key for row in checked if cleaning_of(marks[row.key], template) != row.cleaning}
        _set_state(connection, [*stale], State.STALE)
        done = [row.key for row in checked if row.key not in stale and row.state != State.LEARNED]
        _set_state(connection, done, State.LEARNED)
        # A stale outline's story may still be on its way, so it is kept until the next lesson.
        for keys in chunks(row.key for row in rows[WINDOW:]):
            is_spent = (outlines.c.state == State.LEARNED) | ~_IS_STORED & ~outlines.c.key.in_(
                stale & {*keys}
            )
            connection.execute(outlines.delete().where(_CHOSEN, is_spent), {"keys": keys})
        waiting = select(outlines.c.story_id).filter_by(site=site, state=State.STALE).where(_IS_STORED)
        return template, list(connection.scalars(waiting.distinct()))


def listed_as(connection: Connection, key: int) -> Trail:
    """What the link to a page said of it, in any crawl."""
    in_any_crawl = frontier.c.crawl.in_(select(crawls.c.id))
    trails = connection.scalars(select(frontier.c.trail).where(in_any_crawl, frontier.c.key == key))
    for trail in trails:
        if trail and "label" in trail:
            return Trail(label=trail["label"], day=trail.get("day", ""))
    return Trail()


def context_of(template: Template, trail: Trail) -> Context:
    """A day without a headline comes from a sitemap, where it is that of the last change."""
    label, day = trail.get("label", ""), trail.get("day")
    return Context(template, Referral(label, date.fromisoformat(day) if label and day else None))


def _set_state(connection: Connection, keys: list[int], state: State) -> None:
    for some in chunks(sorted(keys)):
        connection.execute(outlines.update().where(_CHOSEN).values(state=state.value), {"keys": some})
