"""Which of the container's lines are the story."""

from newsspider.page import wording
from newsspider.page.container import Layout
from newsspider.page.lines import Block, Line
from newsspider.page.roles import Role, role_of

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Pruner:
    def __init__(self, layout: Layout, container: Block) -> None:
        self.layout = layout
        self.lines = layout.lines
        self.container = container
        self._prose = sum(layout.prose[container.start : container.end])
        self._parts: dict[Block | None, Role | None] = {container: Role.PLAIN, None: None}

    def part(self, block: Block) -> Role | None:
        """What a block is to the story, counting its ancestors; None outside the container."""
        unknown = []
        above: Block | None = block
        while above is not None and above not in self._parts:
            unknown.append(above)
            above = above.parent
        part = self._parts[above]
        for inner in reversed(unknown):
            if part is not None and part is not Role.FOREIGN:
                part = self._own_part(inner) or part
            self._parts[inner] = part
        return part

    def story_lines(self) -> list[int]:
        span = range(self._start(), self.container.end)
        kept = [index for index in span if not self._line_part(self.lines[index])]
        kept = self._cut_at_end_mark(kept)
        kept = [index for index in kept if not self._is_furniture(index)]
        return self._trim(kept)

    def _own_part(self, block: Block) -> Role:
        role = self.layout.role(block)
        if (
            role < Role.CAPTION
            and block.tag == "figure"
            and not block.node.css_first("table, blockquote, pre")
        ):
            role = Role.CAPTION
        if role < Role.CAPTION:
            return Role.FOREIGN if self._is_link_box(block) else Role.PLAIN
        if sum(self.layout.prose[block.start : block.end]) > 0.5 * self._prose:
            return Role.PLAIN
        return role

    def _is_link_box(self, block: Block) -> bool:
        if block.end - block.start < 2 or block.tag in ("p", "blockquote", "tr"):
            return False
        lines = self.lines[block.start : block.end]
        linked = sum(line.link_length for line in lines)
        if linked < 0.55 * sum(len(line.text) for line in lines):
            return False
        return sum(self.layout.prose[block.start : block.end]) < 0.3 * self._prose

    def _line_part(self, line: Line) -> Role | None:
        if part := self.part(line.block):
            return part
        wrapper = line.opening.parent
        for _ in range(3 if len(line.text) < 300 else 0):
            if wrapper is None or wrapper.mem_id == line.node.mem_id:
                break
            role = role_of(wrapper, wrapper.tag or "")
            if role >= Role.CAPTION and 0.6 * len(line.text) < len(wrapper.text(strip=True)) < 600:
                return role
            wrapper = wrapper.parent
        return Role.PLAIN

    def _start(self) -> int:
        layout, container = self.layout, self.container
        if layout.headline is not None and layout.holds_headline(container):
            above = layout.weight(container.start, layout.headline)
            if above < layout.weight(layout.headline, container.end):
                return layout.headline + 1
        return container.start

    def _cut_at_end_mark(self, kept: list[int]) -> list[int]:
        """Little prose follows the editor's name or the heading of other stories, and none of it is the story."""
        weights = self.layout.weights
        total = left = sum(weights[index] for index in kept)
        for position, index in enumerate(kept):
            text = self.lines[index].text
            if left < 0.4 * total and wording.is_editor_line(text):
                return kept[:position]
            if left < 0.4 * total and wording.announces_other_stories(text):
                parent = self.lines[kept[position - 1]].block.parent
                resumes = any(
                    weights[later] > 80 and self.lines[later].block.parent is parent
                    for later in kept[position + 1 : position + 12]
                )
                if not resumes:
                    return kept[:position]
            left -= weights[index]
        return kept

    def _is_furniture(self, index: int) -> bool:
        line = self.lines[index]
        text = line.text
        if index == self.layout.headline:
            return True
        if line.link_length > 0.75 * len(text) and not self._is_linked_text(index):
            return True
        if line.link_length and wording.is_pager(text):
            return True
        if self.layout.prose[index] > 0.5 * self._prose:
            return False
        return (
            wording.is_tool(text)
            or wording.is_editor_line(text)
            or wording.announces_other_stories(text)
            or wording.is_disclaimer(text)
        )

    def _is_linked_text(self, index: int) -> bool:
        """A line that is mostly link, yet of the story: a whole sentence, a table's cell, an address."""
        line = self.lines[index]
        if line.tag in ("td", "th") or line.text.startswith(("http", "www.", "pic.twitter")):
            return True
        return line.link_length < len(line.text) and line.text.endswith((".", "。", ".”", '."'))

    def _trim(self, kept: list[int]) -> list[int]:
        """Drop what stands around the prose and is not written like it."""
        lines, prose = self.lines, self.layout.prose
        solid = [index for index in kept if prose[index] >= 40 and not wording.is_detail(lines[index].text)]
        solid = solid or [
            index for index in kept if prose[index] and not wording.is_detail(lines[index].text)
        ]
        if not solid:
            return kept
        first, last = solid[0], solid[-1]
        head = [
            index
            for index in kept
            if index < first and not wording.is_detail(lines[index].text) and self._is_beside(index, first)
        ]
        tail = [index for index in kept if index > last and self._is_beside(index, last)]
        while tail and lines[tail[-1]].tag in _HEADINGS:
            tail.pop()
        return head + [index for index in kept if first <= index <= last] + tail

    def _is_beside(self, index: int, paragraph: int) -> bool:
        block, other = self.lines[index].block, self.lines[paragraph].block
        if block is other or block.tag in ("li", "td", "th", "pre", "dd", "dt") or block.tag in _HEADINGS:
            return True
        if wording.ends_sentence(self.lines[index].text):
            return True
        return block.tag == "p" or (block.tag == other.tag and block.parent is other.parent)
