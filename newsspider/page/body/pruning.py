"""Which lines of the container are the story."""

from collections.abc import Callable

from newsspider.page.body import pleas, wording
from newsspider.page.body.container import usual_shape
from newsspider.page.body.edges import without_closing, without_opening
from newsspider.page.body.guide import MARKUP, PLACE, REPETITION, WORDING
from newsspider.page.body.joining import is_cell
from newsspider.page.body.linked import LinkedLines
from newsspider.page.body.weights import HEADINGS, SOLID, Weights, inherit
from newsspider.page.likeness import letters
from newsspider.page.lines import Block, Line
from newsspider.page.roles import CAPTION, FOREIGN, MARGIN, PLAIN, Role, role_of

# A story's tags end it if no more than this share of its element is left.
TRIFLE = 0.15

_QUOTED_POST = "blockquote.twitter-tweet"
_BETWEEN_LINKS = str.maketrans("", "", "[]【】|")
_LIST_TAGS = frozenset({"li", "dd", "dt", "pre"})


class Pruner:
    def __init__(self, weights: Weights, container: Block, repeated: Callable[[str], bool]) -> None:
        self._repeated = repeated
        self.weights = weights
        self.lines = weights.lines
        self.container = container
        self._weight = weights.weight(container.start, container.end)
        self._shape = usual_shape(weights, container)
        self._parts: dict[Block | None, Role | None] = {container: PLAIN, None: None}
        if container not in self.lines.blocks:
            self._parts[container.parent] = PLAIN
        self._linked = LinkedLines(weights, container)
        self._illustrated = self._small_blocks_with_pictures()

    def part(self, block: Block) -> Role | None:
        """What a block is to the story, counting its ancestors; None outside the container."""
        return inherit(block, self._parts, self._part_within)

    def line_part(self, line: Line) -> Role | None:
        """The same for a line, which an inline element may hold."""
        if part := self.part(line.block):
            return part
        wrapper = line.opening.parent
        for _ in range(3 if len(line.text) < 300 else 0):
            if wrapper is None or wrapper.mem_id == line.node.mem_id:
                break
            role = role_of(wrapper, wrapper.tag or "")
            if role >= CAPTION and line.block.end - line.block.start < 30:
                return role if 0.6 * len(line.text) < len(wrapper.text(strip=True)) < 600 else part
            wrapper = wrapper.parent
        return part

    def story_lines(self) -> list[int]:
        extent = self.weights.extent
        numbers = range(max(self._start(), extent.start), min(self.container.end, extent.stop))
        span = [index for index in numbers if self.lines[index].text]
        kept = [index for index in span if self._is_text(self.lines[index])]
        if sum(self.weights.of[index] for index in kept) < 0.3 * self._weight:
            # The names mislead, or this is a picture story, whose captions are its text.
            kept = [i for i in span if self.weights.of[i] or not self.part(self.lines[i].block)]
        kept = without_closing(self.weights, self._cut_at_end_mark(self._one_copy(kept)))
        kept = [index for index in kept if not self._is_furniture(index)]
        return self._trim(self._without_copies(without_opening(self.weights, kept, self._shape)))

    def signs(self, index: int, kept: list[int]) -> tuple[str, ...]:
        line = self.lines[index]
        is_unlike = self.line_part(line) or line.link_length or self.weights.shape(line.block) != self._shape
        signs = {
            PLACE: not kept or not kept[0] < index < kept[-1],
            MARKUP: is_unlike,
            REPETITION: self._repeated(line.text),
            WORDING: self._is_furniture(index) or wording.is_detail(line.text),
        }
        return tuple(sign for sign, holds in signs.items() if holds)

    def _one_copy(self, kept: list[int]) -> list[int]:
        """Of a text that stands there twice. The first may be only its opening, above "read more"."""
        solid = [index for index in kept if self.weights.prose[index] > SOLID]
        texts = [self.lines[index].text for index in solid]
        again = texts.index(texts[0], 1) if texts and texts[0] in texts[1:] else 0
        if again < 2 or texts[:again] != texts[again : 2 * again] or len(set(texts[:again])) < again:
            return kept
        opening = {self.lines[index].text for index in kept if index < solid[0]}
        return [
            index
            for index in kept
            if index >= solid[again] or (index > solid[again - 1] and self.lines[index].text in opening)
        ]

    def _without_copies(self, kept: list[int]) -> list[int]:
        """A pull quote, or a copy for small screens, repeats a paragraph in another shape."""
        weights, lines = self.weights, self.lines
        shapes: dict[str, tuple[str, ...]] = {}
        long = {
            index: weights.shape(lines[index].block) for index in kept if weights.prose[index] > 2 * SOLID
        }
        for index, shape in long.items():
            if shape == self._shape or lines[index].text not in shapes:
                shapes[lines[index].text] = shape
        return [index for index in kept if index not in long or long[index] == shapes[lines[index].text]]

    def _is_text(self, line: Line) -> bool:
        part = self.line_part(line)
        if part is CAPTION:
            # Chinese sites set captions as paragraphs, and they read as part of the text.
            return wording.is_east_asian(line.text) and not _is_in_figure(line.block)
        return not part

    def _part_within(self, part: Role | None, block: Block) -> Role | None:
        if part is None or part is FOREIGN:
            return part
        weights = self.weights
        if weights.weight(block.start, block.end) > 0.5 * self._weight:
            return part
        role = weights.role(block)
        if role is MARGIN and self._is_long_paragraph(block):
            return part
        if role > CAPTION and not (role < FOREIGN and block.node.css_first(_QUOTED_POST)):
            return role
        if (
            block.end - block.start > 1
            and block.tag not in ("p", "blockquote")
            and self._links_elsewhere(block)
        ):
            return FOREIGN
        if role is CAPTION or (block in self._illustrated and self._is_figure(block)):
            return CAPTION
        return part

    def _is_long_paragraph(self, block: Block) -> bool:
        """A layout word names a box. On one paragraph of the text, it only tells what stands beside it."""
        if block.tag != "p" or block.end > block.start + 1 or self.weights.prose[block.start] <= 6 * SOLID:
            return False
        parent = block.parent or block
        below = range(block.end, min(block.end + 3, parent.end))
        return parent is self.container or self._resumes([*below])

    def _links_elsewhere(self, block: Block) -> bool:
        weights = self.weights
        share = weights.link_share(block)
        if not share or block.tag in ("tr", "tbody"):
            return False
        if share < 0.55 and block not in weights.records and not weights.is_card(block):
            return False
        if self._has_usual_prose(block) or self._is_table_of_data(block):
            return False
        return not block.node.css_first("blockquote")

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
        return any(
            self.weights.prose[index] > SOLID / 2
            and self.weights.shape(self.lines[index].block) == self._shape
            for index in range(block.start, block.end)
        )

    def _small_blocks_with_pictures(self) -> set[Block]:
        found: set[Block] = set()
        for image in self.lines.images:
            if self.container.start <= image.line <= self.container.end:
                block: Block | None = image.block
                while block and block not in found and block.end - block.start <= 4:
                    found.add(block)
                    block = block.parent
        return found

    def _start(self) -> int:
        """Below the headline, unless the story plainly starts above what was taken for it."""
        weights, start = self.weights, self.container.start
        if weights.headline is None or not weights.holds_headline(self.container):
            return start
        above = sum(
            weights.of[index]
            for index in range(start, weights.headline)
            if weights.of[index] > SOLID and weights.shape(self.lines[index].block) == self._shape
        )
        return start if above > max(0.25 * self._weight, 5 * SOLID) else weights.headline + 1

    def _cut_at_end_mark(self, kept: list[int]) -> list[int]:
        """The story ends at its editor's name or the heading of other stories, unless it goes on after."""
        weights = self.weights.of
        total = left = sum(weights[index] for index in kept)
        for position, index in enumerate(kept):
            if left < 0.7 * total:
                text = self.lines[index].text
                if wording.heads_a_disclaimer(text) or (wording.is_editor_line(text) and left < 0.4 * total):
                    return kept[:position]
                ends = wording.is_editor_line(text) or wording.announces_other_stories(text)
                if not ends and left < TRIFLE * total:
                    passed = self.lines[kept[position - 1] + 1 : index + 1]
                    ends = any(line.link_length and wording.lists_tags(line.text) for line in passed)
                if ends and not self._resumes(kept[position + 1 : position + 12]):
                    return kept[:position]
            left -= weights[index]
        return kept

    def _resumes(self, following: list[int]) -> bool:
        weights = self.weights
        return any(
            weights.of[index] > 2 * SOLID and weights.shape(self.lines[index].block) == self._shape
            for index in following
        )

    def _is_furniture(self, index: int) -> bool:
        line = self.lines[index]
        text = line.text
        if index == self.weights.headline or (wording.is_template_code(text) and not _is_code(line)):
            return True
        if line.link_length:
            size = len(text.translate(_BETWEEN_LINKS)) if len(text) < 3 * line.link_length else len(text)
            if line.link_length > 0.7 * size and not self._is_linked_text(index):
                return True
            if (wording.is_pager(text) and not is_cell(line)) or self._is_advert(index):
                return True
        if self.weights.prose[index] > wording.MAX_TOOL or self.weights.of[index] > 0.5 * self._weight:
            return False
        return (
            (wording.is_tool(text) and not self._is_keyed_subheading(index))
            or pleas.is_brief_plea(text)
            or wording.is_editor_line(text)
            or wording.announces_other_stories(text)
            or (self.weights.prose[index] < SOLID and wording.is_disclaimer(text))
        )

    def _is_keyed_subheading(self, index: int) -> bool:
        """Such as 关键词：降价, above the part of the text that it names."""
        line, below = self.lines[index], [*range(index + 1, min(index + 2, self.container.end))]
        return not line.link_length and wording.lists_tags(line.text) and self._resumes(below)

    def _is_advert(self, index: int) -> bool:
        line = self.lines[index]
        return self.weights.of[index] < 0.25 * self._weight and pleas.is_all_plea(line.text)

    def _is_linked_text(self, index: int) -> bool:
        """A line that is mostly link, yet of the story: a whole sentence, a table's cell, an address."""
        line = self.lines[index]
        if (
            self.weights.prose[index]
            or is_cell(line)
            or line.text.startswith(("http", "www.", "pic.twitter"))
        ):
            return True
        is_sentence = line.link_length < len(line.text) and line.text.endswith((".", "。", ".”", '."'))
        return is_sentence or self._linked.is_own(index)

    def _trim(self, kept: list[int]) -> list[int]:
        """Drop what stands before and after the prose and is not written like it."""
        lines, prose = self.lines, self.weights.prose
        while len(kept) > 1 and self._is_sign_off(kept[-1]):
            kept.pop()
        if len(kept) > 2 and self._is_pitch(kept[0]):
            del kept[0]
        least = min(SOLID, max((prose[index] for index in kept), default=0) / 2)
        solid = [index for index in kept if prose[index] >= least]
        first = next((index for index in solid if not wording.is_detail(lines[index].text)), None)
        last = next((index for index in reversed(solid) if not wording.is_detail(lines[index].text)), None)
        if first is None or last is None:
            return [index for index in kept if not wording.is_detail(lines[index].text)]
        head = [index for index in kept if index < first and self._is_beside(index, first)]
        head = [index for index in head if not _is_label(lines[index].text)]
        tail = [index for index in kept if index > last and self._is_beside(index, last)]
        while tail and lines[tail[-1]].tag in HEADINGS:
            tail.pop()
        return head + [index for index in kept if first <= index <= last] + tail

    def _is_pitch(self, index: int) -> bool:
        """A line that is set apart, calls out to the reader and ends in a link."""
        line = self.lines[index]
        if (
            not line.link_length
            or self.weights.shape(line.block) == self._shape
            or wording.ends_sentence(line.text)
        ):
            return False
        return "[点击" in line.text or (any(mark in line.text for mark in "？！") and len(line.text) < 60)

    def _is_sign_off(self, index: int) -> bool:
        line = self.lines[index]
        return (
            wording.is_credit(line.text)
            or wording.is_dangling_label(line.text)
            or (
                (line.link_length > 0 or self.weights.shape(line.block) != self._shape)
                and self.weights.of[index] < 0.25 * self._weight
                and wording.is_invitation(line.text)
            )
        )

    def _is_beside(self, index: int, paragraph: int) -> bool:
        line, other = self.lines[index], self.lines[paragraph].block
        block = line.block
        if block.tag in _LIST_TAGS:
            return not line.link_length or index > paragraph
        if (
            block is other
            or block.tag in HEADINGS
            or block.tag in ("p", "center", "caption")
            or is_cell(line)
        ):
            return True
        if (
            block.tag in ("td", "th")
            and (row := block.parent)
            and any(map(is_cell, self.lines[row.start : min(row.end, row.start + 60)]))
        ):
            return True
        if wording.ends_sentence(line.text) or self.line_part(line) is CAPTION:
            return True
        return block.parent is other.parent and self.weights.shape(block) == self.weights.shape(other)


def _is_label(text: str) -> bool:
    return wording.is_detail(text) or wording.is_dangling_label(text)


def _is_code(line: Line) -> bool:
    holder = line.opening.parent
    return (
        line.tag == "pre" or (holder is not None and holder.tag == "code") or wording.ends_sentence(line.text)
    )


def _is_in_figure(block: Block) -> bool:
    parent = block.parent or block
    return not {block.tag, parent.tag}.isdisjoint(("figure", "figcaption"))
