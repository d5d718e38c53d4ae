"""A click tried before it is kept: its position, and what it does to this story and to others of its site."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from sqlalchemy import select

from newsspider.layouts.candidates import marks_of, position_for
from newsspider.layouts.clicks import Click
from newsspider.layouts.model import Layout
from newsspider.layouts.omissions import parts_at, wording_of
from newsspider.layouts.pages import Reading, read_by_layout
from newsspider.library.mends.changes import Choice, with_choice
from newsspider.library.mends.effects import Change
from newsspider.library.schema import stories, story_texts
from newsspider.library.sites import moves, rules
from newsspider.library.storage import Storage
from newsspider.library.stories.corrections import corrected
from newsspider.library.stories.originals import Original
from newsspider.page.document import Document
from newsspider.page.likeness import letters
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

# Stories with the page that answers to the clicked one, by id.
Others = dict[str, tuple[Original, Document]]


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

    @property
    def is_one_web_page(self) -> bool:
        """As opposed to data, or a list whose rows are stories."""
        result = self.on_this_page()
        return bool(result.page and result.links and not result.items)

    def number_of(self, node: LexborNode) -> int:
        return next((number for number, one in enumerate(self.elements) if one.mem_id == node.mem_id), 0)

    def fitting(self, mends: Sequence[Layout]) -> list[Layout]:
        pages = [self.original.parser(self.rules).open(one).own for one in self.original.captures.values()]
        return [mend for mend in mends if any(mend.fits(page) for page in pages)]

    def choose(self, click: Click, extent: int) -> Choice | None:
        """None if nothing tells that element from the rest of the page."""
        where = marks_of(self.reading, [page for _, page in self._others.values()])
        alike = [page for _, page in _having(where, self._others).values()]
        position = position_for(click.field, click.equals(extent), self.page.own, alike, click.fetched_at)
        return Choice(click.field, position, where or (position,)) if position else None

    def on_this_page(self, choice: Choice | None = None) -> Parsed:
        parser = self.original.parser(self._change(choice).now if choice else self.rules)
        return parser.read(list(self.original.captures.values())[self.part], None, self.original.context)

    def on_this_story(self, choice: Choice) -> Comparison | None:
        """None if it would have to be left alone."""
        return _compare(self.original, self._change(choice))

    def on_other_stories(self, choice: Choice) -> list[Comparison]:
        """Of its layout. Those that it takes the most from come first."""
        found = self._others
        if choice.field == "remove" and (wording := wording_of(choice.position)):
            found = self._opened(self._neighbours(wording[0])[:MOST_SHOWN]) | found
        alike = _having(choice.where, found).values()
        ranked = [one for one, _ in sorted(alike, key=lambda one: _taken(choice, *one), reverse=True)]
        change, shown = self._change(choice), _within(MOST_BYTES_SHOWN, ranked[:MOST_SHOWN])
        compared = [one for original in shown if (one := _compare(original, change))]
        return sorted(compared, key=lambda one: min(len(one.after.text) - len(one.before.text), 0))

    def _change(self, choice: Choice) -> Change:
        now = Rules.of(with_choice(self.written, self.sites, choice, self.original.story.id))
        return Change(now, [self.rules])

    @cached_property
    def _others(self) -> Others:
        return self._opened(self._neighbours()[:MOST_OPENED])

    def _opened(self, ids: Sequence[str]) -> Others:
        loaded = (Original.load(self.storage, story_id) for story_id in ids)
        archived = (one for one in loaded if one and one.is_archived)
        return {one.story.id: (one, self._open(one).own) for one in _within(MOST_BYTES, archived)}

    def _neighbours(self, words: str = "") -> list[str]:
        """Those with the likest addresses first; with `words`, only those whose text has them."""
        story, moment = self.original.story, stories.c.moment
        own = select(*stories.c["id", "number", "url", "page_urls"]).filter_by(site=story.site)
        with self.storage.database.reading() as connection:
            then = connection.scalar(select(moment).where(stories.c.id == story.id)) or 0
            earlier = own.where(moment <= then, stories.c.id != story.id).order_by(moment.desc())
            sides = earlier, own.where(moment > then).order_by(moment)
            rows = [row for side in sides for row in connection.execute(side.limit(NEIGHBOURS))]
            if words:
                near = story_texts.c.story.in_([row.number for row in rows])
                having = select(story_texts.c.story).where(
                    near, story_texts.c.text.contains(words, autoescape=True)
                )
                numbers = set(connection.scalars(having))
                rows = [row for row in rows if row.number in numbers]
        shape, host = shape_of(story.url), host_of(story.url)
        rows.sort(key=lambda row: (shape_of(row.url) != shape, host_of(row.url) != host))
        return [row.id for row in rows if len(row.page_urls) <= MOST_PAGES]

    def _open(self, original: Original) -> Opened:
        captures = list(original.captures.values())
        return original.parser(self.rules).open(captures[min(self.part, len(captures) - 1)])


def _having(where: tuple[str, ...], others: Others) -> Others:
    return {key: one for key, one in others.items() if Layout("", where=where).fits(one[1])}


def _taken(choice: Choice, original: Original, page: Document) -> tuple[bool, int]:
    """Whether it finds something there, and about how much of the stored text that would take away."""
    found = (
        parts_at(choice.position, page) if choice.field == "remove" else page.tree.css(choice.position)[:1]
    )
    held = letters("".join(node.text() for node in found))
    lines = [letters(line) for line in original.story.text.splitlines()]
    inside = sum(len(line) for line in lines if line in held)
    return bool(found), {"remove": inside, "text": sum(map(len, lines)) - inside}.get(choice.field, 0)


def _compare(original: Original, change: Change) -> Comparison | None:
    if not change.concerns(original):
        return Comparison(original.story, original.story)
    found = change.read(original)
    return found and Comparison(original.story, corrected(original.story, *found))


def _within(most_bytes: int, originals: Iterable[Original]) -> Iterator[Original]:
    for original in originals:
        yield original
        if (most_bytes := most_bytes - sum(len(one.body) for one in original.captures.values())) <= 0:
            return
