"""The boxes that stand among a story's paragraphs: figures, adverts, tools and lists of other stories."""

from newsspider.page.body import wording
from newsspider.page.body.container import usual_shape
from newsspider.page.body.links import is_mostly_link, is_own_link
from newsspider.page.body.rows import is_cell
from newsspider.page.body.weights import SOLID, Weights, inherit
from newsspider.page.likeness import letters
from newsspider.page.lines import Block, Line, Lines
from newsspider.page.roles import CAPTION, DETAIL, FOREIGN, MARGIN, PLAIN, Role, role_of

_QUOTED_POST = "blockquote.twitter-tweet"


class Boxes:
    def __init__(self, weights: Weights, lines: Lines, container: Block) -> None:
        self.weights = weights
        self.lines = lines
        self.container = container
        self.weight = weights.weight(container.start, container.end)
        self.shape = usual_shape(weights, container)
        self._parts: dict[Block | None, Role | None] = {container: PLAIN, None: None}
        if container not in self.lines.blocks:
            self._parts[container.parent] = PLAIN
        inside = (image for image in lines.images if container.start <= image.line <= container.end)
        self._illustrated = {block for image in inside for block in image.block.lineage(most_lines=4)}

    def part(self, block: Block) -> Role | None:
        """What a block is to the story, counting its ancestors; None outside the container."""
        return inherit(block, self._parts, self._part_within)

    def line_part(self, line: Line) -> Role | None:
        """The same for a line, which an inline element may hold."""
        if part := self.part(line.block):
            return part
        wrapper = line.opening.parent
        for _ in range(3 if len(line.text) < 300 else 0):
            if wrapper is None or wrapper.mem_id in (line.node.mem_id, self.container.node.mem_id):
                break
            role = role_of(wrapper, wrapper.tag or "")
            if role >= CAPTION and line.block.end - line.block.start < 30:
                return role if 0.6 * len(line.text) < len(wrapper.text(strip=True)) < 600 else part
            wrapper = wrapper.parent
        return part

    def is_usual(self, index: int) -> bool:
        """Whether a line has the shape of the story's paragraphs."""
        return self.weights.shape(self.lines[index].block) == self.shape

    def _part_within(self, part: Role | None, block: Block) -> Role | None:
        if part is None or part is FOREIGN:
            return part
        if self.weights.weight(block.start, block.end) > 0.5 * self.weight:
            return part
        role = self.weights.role(block)
        if role is DETAIL and block.parent in self.weights.posts:
            return part
        # A word such as "sidebar" names a box. On a paragraph, it only tells what stands beside it.
        if role is MARGIN and block.tag == "p" and self.weights.prose[block.start] > 2 * SOLID:
            return part
        if role > CAPTION and not (role < FOREIGN and block.node.css_first(_QUOTED_POST)):
            return role
        if block.end - block.start > 1 and self._links_elsewhere(block):
            return FOREIGN
        if role is CAPTION or (block in self._illustrated and self._is_figure(block)):
            return CAPTION
        return part

    def _links_elsewhere(self, block: Block) -> bool:
        weights = self.weights
        share = weights.link_share(block)
        if not share or block.tag in ("p", "blockquote", "tr", "tbody"):
            return False
        # An editor's plain list of links is no box. Like a linked paragraph, it needs a second sign.
        is_plain = block.tag in ("ul", "ol") and block.parent is self.container and not block.node.attributes
        if is_plain and all(map(is_mostly_link, self.lines[block.start : block.end])):
            return False
        if share < 0.55 and block not in weights.records and not weights.is_card(block):
            return False
        is_quoted = block.node.css_first("blockquote")
        if is_quoted or self._has_usual_prose(block) or self._is_table_of_data(block):
            return False
        first = next(index for index in range(block.start, block.end) if self.lines[index].link_length)
        return not is_own_link(self.lines, first, self.container)

    def _is_table_of_data(self, block: Block) -> bool:
        """In a table of other stories, nothing stands beside the links but dates and bullets."""
        lines = self.lines[block.start : min(block.end, block.start + 60)]
        plain = [line for line in lines if not line.link_length and is_cell(line) and letters(line.text)]
        return 4 * sum(not wording.is_day(line.text) for line in plain) >= len(lines) > 3

    def _is_figure(self, block: Block) -> bool:
        if block.tag == "figure":
            return True
        return block.tag == "div" and self.weights.length(block) < 450 and not self._has_usual_prose(block)

    def _has_usual_prose(self, block: Block) -> bool:
        numbers = range(block.start, block.end)
        return any(self.weights.prose[index] > SOLID / 2 and self.is_usual(index) for index in numbers)
