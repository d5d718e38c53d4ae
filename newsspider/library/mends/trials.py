"""A click tried before it is kept: its position, and what it does to this story and to others of its site."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from sqlalchemy import select

from newsspider.layouts.candidates import marks_of, position_for
from newsspider.layouts.clicks import Click
from newsspider.layouts.mends import fits
from newsspider.layouts.model import Layout
from newsspider.layouts.pages import Reading, read_by_layout
from newsspider.library.mends.changes import Choice, with_choice
from newsspider.library.mends.originals import Original
from newsspider.library.mends.rereading import Change
from newsspider.library.schema import stories
from newsspider.library.sites import moves, rules
from newsspider.library.storage import Storage
from newsspider.library.stories.corrections import corrected
from newsspider.page.document import Document
from newsspider.parsing.parser import Opened, Parsed
from newsspider.parsing.story import Story
from newsspider.rules import Rules
from newsspider.rules.written import Written
from newsspider.urls import host_of, site_of
from newsspider.urls.shapes import shape_of

# Of so many stories on either side in time, those with the likest addresses are opened, within these limits.
NEIGHBOURS, MOST_OPENED, MOST_BYTES, MOST_PAGES = 200, 16, 2_500_000, 3
# So many of them are read in full.
MOST_SHOWN, MOST_BYTES_SHOWN = 6, 1_000_000


class Comparison(NamedTuple):
    before: Story
    after: Story


@dataclass(frozen=True)
class Trial:
    storage: Storage
    original: Original
    # Which of its pages is clicked on, from 0.
    part: int

    @cached_property
    def page(self) -> Opened:
        return self._open(self.original)

    @cached_property
    def elements(self) -> list[LexborNode]:
        """A click names one by its number here."""
        return self.page.own.tree.css("body, body *")

    @cached_property
    def reading(self) -> Reading:
        """Without any mend."""
        original, (_, page, fetched_at) = self.original, self.page
        layouts = original.parser(self.rules).layouts_for(page.url, original.context)
        return read_by_layout(page, fetched_at, layouts, "" if self.part else original.context.referral.text)

    @cached_property
    def written(self) -> list[Written]:
        with self.storage.database.reading() as connection:
            return [rule for rule in rules.stored(connection) if rule.kind == "site"]

    @cached_property
    def rules(self) -> Rules:
        return Rules.of(self.written)

    @cached_property
    def sites(self) -> list[str]:
        """The archive has a moved site's pages under their old addresses."""
        story = self.original.story
        with self.storage.database.reading() as connection:
            return list(
                dict.fromkeys([story.site, *map(site_of, moves.stored(connection).former(story.url))])
            )

    def number_of(self, node: LexborNode) -> int:
        return next((number for number, one in enumerate(self.elements) if one.mem_id == node.mem_id), 0)

    def fitting(self, mends: Sequence[Layout]) -> list[Layout]:
        pages = [self.original.parser(self.rules).open(one).own for one in self.original.captures.values()]
        return [mend for mend in mends if any(fits(mend, page) for page in pages)]

    def choose(self, click: Click, extent: int) -> Choice | None:
        """None if nothing tells that element from the rest of the page."""
        where = marks_of(self.reading, [page for _, page in self._others])
        alike = [page for _, page in self._having(where)]
        position = position_for(click.field, click.equals(extent), self.page.own, alike, click.fetched_at)
        return Choice(click.field, position, where or (position,)) if position else None

    def on_this_page(self, choice: Choice | None = None) -> Parsed:
        parser = self.original.parser(self._change(choice).now if choice else self.rules)
        return parser.read(list(self.original.captures.values())[self.part], None, self.original.context)

    def on_this_story(self, choice: Choice) -> Comparison | None:
        """None if it would have to be left alone."""
        return _compare(self.original, self._change(choice))

    def on_other_stories(self, choice: Choice) -> list[Comparison]:
        """Of its layout. Those where the position finds something come first."""
        alike = sorted(self._having(choice.where), key=lambda one: not one[1].tree.css(choice.position))
        change, shown = (
            self._change(choice),
            _within(MOST_BYTES_SHOWN, (one for one, _ in alike[:MOST_SHOWN])),
        )
        return list(filter(None, (_compare(original, change) for original in shown)))

    def _change(self, choice: Choice) -> Change:
        now = Rules.of(with_choice(self.written, self.sites, choice, self.original.story.id))
        return Change(now, [self.rules], Rules())

    def _having(self, where: tuple[str, ...]) -> list[tuple[Original, Document]]:
        return [one for one in self._others if all(one[1].tree.css_first(mark) is not None for mark in where)]

    @cached_property
    def _others(self) -> list[tuple[Original, Document]]:
        loaded = (Original.load(self.storage, story_id) for story_id in self._neighbours())
        archived = (one for one in loaded if one and one.is_archived)
        return [(one, self._open(one).own) for one in _within(MOST_BYTES, archived)]

    def _neighbours(self) -> list[str]:
        story, moment = self.original.story, stories.c.moment
        own = (
            select(*stories.c["id", "url", "page_urls"]).where(stories.c.site == story.site).limit(NEIGHBOURS)
        )
        with self.storage.database.reading() as connection:
            then = connection.scalar(select(moment).where(stories.c.id == story.id)) or 0
            sides = (
                own.where(moment <= then).order_by(moment.desc()),
                own.where(moment > then).order_by(moment),
            )
            rows = [row for side in sides for row in connection.execute(side)]
        shape, host = shape_of(story.url), host_of(story.url)
        rows.sort(key=lambda row: (shape_of(row.url) != shape, host_of(row.url) != host))
        return [row.id for row in rows if row.id != story.id and len(row.page_urls) <= MOST_PAGES][
            :MOST_OPENED
        ]

    def _open(self, original: Original) -> Opened:
        captures = list(original.captures.values())
        return original.parser(self.rules).open(captures[min(self.part, len(captures) - 1)])


def _compare(original: Original, change: Change) -> Comparison | None:
    found = change.read(original)
    return found and Comparison(original.story, corrected(original.story, *found))


def _within(most_bytes: int, originals: Iterator[Original]) -> Iterator[Original]:
    for original in originals:
        yield original
        if (most_bytes := most_bytes - sum(len(one.body) for one in original.captures.values())) <= 0:
            return
