"""A page's lines, weighed: how much prose each is, and how well the elements around it suit a story."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from typing import TypeVar

from newsspider.page.body.extent import live_posts, story_extent
from newsspider.page.body.wording import (
    DISCLAIMER_HEADING,
    ends_sentence,
    has_sentence_marks,
    is_detail,
    is_disclaimer,
    is_template_code,
    size_of,
)
from newsspider.page.lines import Block, Line, Lines
from newsspider.page.roles import BODY, CAPTION, DETAIL, FOREIGN, LEAD, MARGIN, PLAIN, Role, role_of

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# The size from which a line is prose beyond doubt.
SOLID = 40
# How far above the text a summary or a lead picture may stand, in lines.
MAX_DISTANCE = 30

_TRUST = {LEAD: 0.5, CAPTION: 0.4, DETAIL: 0.5, MARGIN: 0.5, FOREIGN: 0.05}

_NO_TRUST = 0.01
_RECORD_TRUST = 0.25
_NEGLIGIBLE = 0.02

T = TypeVar("T")


def inherit(block: Block, known: dict[Block | None, T], derive: Callable[[T, Block], T]) -> T:
    """A value that each block derives from its parent's, worked out once. `known[None]` is the root's."""
    if block in known:
        return known[block]
    unknown = [block]
    above = block.parent
    while above is not None and above not in known:
        unknown.append(above)
        above = above.parent
    value = known[above]
    for inner in reversed(unknown):
        value = known[inner] = derive(value, inner)
    return value


class Weights:
    def __init__(self, lines: Lines, headline: int | None, container: Block | None = None) -> None:
        """Where the story's `container` is known, nothing outside it has any weight."""
        self.lines = lines
        self.headline = headline
        self.is_placed = container is not None
        self._roles: dict[Block, Role] = {lines.blocks[-1]: PLAIN}
        self._trust: dict[Block | None, float] = {None: 1.0}
        self._classes: dict[Block, str] = {}
        self._shapes: dict[Block, tuple[str, ...]] = {}
        self.extent = range(container.start, container.end) if container else story_extent(lines, headline)
        if container:
            self._trust |= {container: 1.0, container.parent: 1.0}
        self.prose = [0.0] * len(lines)
        self.prose[self.extent.start : self.extent.stop] = [
            _prose(line) if len(line.text) > line.link_length else 0.0
            for line in lines[self.extent.start : self.extent.stop]
        ]
        if headline is not None:
            self.prose[headline] = 0.0
        self._discount_disclaimers()
        self._length_above = [0, *accumulate([len(line.text) for line in lines])]
        self._links_above = [0, *accumulate([line.link_length for line in lines])]
        self.posts = live_posts(lines, headline)
        self.records = self._find_records() - self.posts
        # Scraps matter only on a page that has little else, and reading their ancestors' names takes time.
        least = min(SOLID / 2, sum(self.prose) / 200)
        self.of = [self._weigh(index) if prose > least else 0.0 for index, prose in enumerate(self.prose)]
        self._weight_above = [0.0, *accumulate(self.of)]

    def weight(self, start: int, end: int) -> float:
        return self._weight_above[end] - self._weight_above[start]

    def reach(self, start: int, weight: float) -> int:
        """The line by which so much weight has gathered, counting from `start`."""
        return bisect_left(self._weight_above, self._weight_above[start] + weight, start + 1) - 1

    def length(self, block: Block) -> int:
        return self._length_above[block.end] - self._length_above[block.start]

    def link_share(self, block: Block) -> float:
        return (self._links_above[block.end] - self._links_above[block.start]) / (self.length(block) or 1)

    def role(self, block: Block) -> Role:
        role = self._roles.get(block)
        if role is None:
            role = self._roles[block] = role_of(block.node, block.tag)
        return role

    def roles_around(self, block: Block) -> set[Role]:
        """Those of a block and its ancestors, up to the one that holds the headline too."""
        return {self.role(each) for each in block.lineage() if not self.holds_headline(each)}

    def trust(self, block: Block) -> float:
        """From 0 to 1, by the names of a block and its ancestors."""
        return inherit(block, self._trust, self._trust_within)

    def holds_headline(self, block: Block) -> bool:
        return self.headline is not None and block.start <= self.headline < block.end

    def shape(self, block: Block) -> tuple[str, ...]:
        """The tags and classes of a paragraph and its parent, which the paragraphs of one story share."""
        shape = self._shapes.get(block)
        if shape is None:
            parent = block.parent or block
            named = parent if self._class(parent) else parent.parent or parent
            # Without any class, only the depth tells one part of a page from another.
            place = self._class(named) or self._class(block) or str(len([*block.lineage()]))
            shape = self._shapes[block] = block.tag, self._class(block), parent.tag, place
        return shape

    def is_card(self, block: Block) -> bool:
        """A few lines that start with the linked headline of another story."""
        if not 2 <= block.end - block.start <= 6 or block.tag in ("p", "blockquote", "tr", "ul", "ol"):
            return False
        lines = self.lines[block.start : block.end]
        return (
            any(one.link_length > 0.9 * len(one.text) and size_of(one.text) > 24 for one in lines[:-1][:3])
            and sum(prose > 2 * SOLID for prose in self.prose[block.start : block.end]) < 2
            and lines[0].block is not lines[-1].block
            and not self.holds_headline(block)
        )

    def disregard_records_beside(self, story: Block) -> None:
        """Once the story is known to lie elsewhere, comments and teasers weigh next to nothing."""
        others = [block for block in self.records if not block.start <= story.start < story.end <= block.end]
        if others:
            done = 0
            for block in sorted(others, key=lambda block: block.start):
                for index in range(max(block.start, done), block.end):
                    self.of[index] *= _NEGLIGIBLE
                done = max(done, block.end)
            self._weight_above = [0.0, *accumulate(self.of)]

    def _weigh(self, index: int) -> float:
        prose = self.prose[index]
        block = self.lines[index].block
        if prose < 3 and block.tag not in ("p", "td"):
            return 0.0
        weight = prose * self.trust(block)
        if index and self.lines[index - 1].link_length and block.parent and self.is_card(block.parent):
            weight *= 0.3
        return weight

    def _discount_disclaimers(self) -> None:
        """What stands under a heading such as 免责声明 is one, however it is worded."""
        for index in self.extent:
            line = self.lines[index]
            if not line.link_length and len(line.text) < 12 and DISCLAIMER_HEADING.match(line.text):
                block = line.block if line.block.end > index + 1 else line.block.parent or line.block
                for below in range(index, min(block.end, index + 6)):
                    self.prose[below] *= _NEGLIGIBLE

    def _find_records(self) -> set[Block]:
        """Like siblings that each have some prose among links and labels, as comments and teasers do."""
        prose, links = [0.0, *accumulate(self.prose)], self._links_above
        siblings: dict[tuple[Block, str, str], list[Block]] = defaultdict(list)
        for block in self.lines.blocks:
            start, end = block.start, block.end
            is_mixed = end - start > 1 and prose[end] - prose[start] > SOLID and links[end] > links[start]
            if is_mixed and block.parent and block.parent.end - block.parent.start > end - start + 3:
                siblings[block.parent, block.tag, self._class(block).partition(" ")[0]].append(block)
        return {
            block
            for (parent, _, _), group in siblings.items()
            if len(group) > 2 and self.role(parent) is not BODY and self._are_records(group)
            for block in group
        }

    def _are_records(self, group: list[Block]) -> bool:
        if any(map(self.holds_headline, group)) or self._is_first_prose(group[0]):
            return False
        tops = {block: self.lines[block.start : min(block.end, block.start + 12)] for block in group[:3]}
        return all(self.is_card(block) or any(is_detail(one.text) for one in tops[block]) for block in tops)

    def _trust_within(self, trust: float, block: Block) -> float:
        # A wrapper of the whole page may be called anything.
        if trust <= _NO_TRUST or self.holds_headline(block):
            return trust
        role = self.role(block)
        if block.tag in ("footer", "nav"):
            return _NO_TRUST
        if role is BODY:
            return max(trust, 0.2)
        if role is FOREIGN and self._is_first_prose(block) and self.length(block) > 3 * SOLID:
            role = MARGIN
        return min(trust, _TRUST.get(role, 1.0), _RECORD_TRUST if block in self.records else 1.0)

    def _is_first_prose(self, block: Block) -> bool:
        """What comes right below the headline is the story, even if its name or form suggests otherwise."""
        if self.headline is None or not 0 < block.start - self.headline < 14:
            return False
        return not any(ends_sentence(line.text) for line in self.lines[self.headline + 1 : block.start])

    def _class(self, block: Block) -> str:
        name = self._classes.get(block)
        if name is None:
            name = self._classes[block] = block.node.attributes.get("class") or ""
        return name


def _prose(line: Line) -> float:
    text = line.text
    unlinked = 1 - line.link_length / len(text)
    size = size_of(text) * unlinked
    if unlinked < 0.4 and size < 2 * SOLID:
        return 0.0
    if not ends_sentence(text):
        if size < SOLID:
            return size * (0.25 if line.tag == "p" else 0.07)
        size *= 0.7 if has_sentence_marks(text) else 0.2
    elif text.endswith(("...", "…")):
        size *= 0.4
    if line.tag in HEADINGS:
        size *= 0.3
    return size * _NEGLIGIBLE if is_disclaimer(text) or is_template_code(text) else size
