"""What a click on a page may mean: the elements from the one that was clicked out to the page's body."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby, islice, takewhile

from selectolax.lexbor import LexborNode

from newsspider.layouts.mends import value_at
from newsspider.layouts.positions import name_of
from newsspider.page.document import ancestors
from newsspider.page.lines import read_element

MOST_ELEMENTS = 60
# A headline's words may lie so deep in its heading.
NEAR = 3
SEVERAL_LINES = 3

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BOXES = frozenset({"div", "td", "article", "main"})

# Elements that hold just the same, the innermost first.
Extent = list[LexborNode]


@dataclass(frozen=True)
class Click:
    field: str
    node: LexborNode
    fetched_at: datetime

    @cached_property
    def extents(self) -> list[Extent]:
        """Each is wider than the last."""
        around = islice(takewhile(lambda node: node.tag != "body", ancestors(self.node)), MOST_ELEMENTS)
        alike = groupby(around, lambda node: (len(node.text(strip=True)), len(node.css("img"))))
        return [list(extent) for _, extent in alike] or [[self.node]]

    @property
    def likeliest(self) -> int:
        """The number of the extent that people mean by such a click."""
        if self.field == "text":
            boxes = (number for number, extent in enumerate(self.extents) if any(map(_holds_a_body, extent)))
            return next(boxes, len(self.extents) - 1)
        if self.field == "title":
            near = enumerate(self.extents[:NEAR])
            return next((number for number, nodes in near if _HEADINGS & {one.tag for one in nodes}), 0)
        if self.field == "remove":
            return 0 if self.node.tag == "img" or any(map(name_of, self.extents[0])) else self._in_line[-1]
        # The day and the time may stand apart, and so may a label and its name.
        return min(
            self._in_line, key=lambda one: (not self.value(one), not isinstance(self.value(one), datetime))
        )

    def value(self, number: int) -> object:
        return value_at(self.field, self.extents[number][0], self.fetched_at)

    def equals(self, number: int) -> list[LexborNode]:
        """The elements that give what that extent does. On other pages a name may be no link, say."""
        wider = self._in_line[number + 1 :] if self.field in ("published", "source") else []
        same = takewhile(lambda one: self.value(one) == self.value(number), wider)
        return [node for one in (number, *same) for node in self.extents[one]]

    @cached_property
    def _in_line(self) -> list[int]:
        within = takewhile(lambda one: len(read_element(self.extents[one][0])) <= 1, range(len(self.extents)))
        return list(within) or [0]


def _holds_a_body(node: LexborNode) -> bool:
    """As opposed to one paragraph, or a run of them that an editor's tool has wrapped."""
    is_named, is_box = bool(name_of(node)) and not _has_twin(node), node.tag in _BOXES
    return (is_named and is_box) or ((is_named or is_box) and len(read_element(node)) >= SEVERAL_LINES)


def _has_twin(node: LexborNode) -> bool:
    beside = node.parent.iter() if node.parent else ()
    return sum(name_of(other) == name_of(node) for other in beside if other.is_element_node) > 1
