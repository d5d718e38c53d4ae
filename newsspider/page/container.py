"""Which element holds the story: the one where prose gathers, below the headline."""

from collections import Counter
from itertools import accumulate

from newsspider.page.lines import Block, Line, Lines
from newsspider.page.roles import Role, role_of
from newsspider.page.wording import ends_sentence, has_sentence_marks, is_disclaimer, size_of

# The share of its score that a group of lines hands to its parent. The parent wins only where it adds
# the rest, so the container is the tightest element around the prose.
HANDED_UP = 0.65
_TRUST = {Role.CAPTION: 0.4, Role.DETAIL: 0.5, Role.MARGIN: 0.5, Role.FOREIGN: 0.1}
# Parts of a text rather than of a layout.
_TEXT_TAGS = frozenset({"p", "ul", "ol", "li", "dl", "blockquote", "pre", "tbody", "tr"})


class Layout:
    """A page's lines, with how much prose each is and what each block is for."""

    def __init__(self, lines: Lines, headline: int | None) -> None:
        self.lines = lines
        self.headline = headline
        self._roles: dict[Block, Role] = {lines.blocks[-1]: Role.PLAIN}
        self._trust: dict[Block | None, float] = {None: 1.0}
        self.prose = [_prose(line) if len(line.text) > line.link_length else 0.0 for line in lines]
        if headline is not None:
            self.prose[headline] = 0.0
        self.weights = [
            prose and prose * self.trust(line.block) for prose, line in zip(self.prose, lines, strict=True)
        ]
        self._weight_above = [0.0, *accumulate(self.weights)]

    def weight(self, start: int, end: int) -> float:
        return self._weight_above[end] - self._weight_above[start]

    def role(self, block: Block) -> Role:
        role = self._roles.get(block)
        if role is None:
            role = self._roles[block] = role_of(block.node, block.tag)
        return role

    def holds_headline(self, block: Block) -> bool:
        return self.headline is not None and block.start <= self.headline < block.end

    def trust(self, block: Block) -> float:
        """From 0 to 1: how well the names of a block and its ancestors suit a story."""
        unknown = []
        above: Block | None = block
        while above is not None and above not in self._trust:
            unknown.append(above)
            above = above.parent
        trust = self._trust[above]
        for inner in reversed(unknown):
            if not self.holds_headline(inner):
                trust = min(trust, _TRUST.get(self.role(inner), 1.0))
            self._trust[inner] = trust
        return trust


def find_container(layout: Layout) -> Block | None:
    scores = _scores(layout)
    finalists = sorted(scores, key=scores.__getitem__, reverse=True)[:25]
    if not finalists:
        return None
    best = max(finalists, key=lambda block: scores[block] * _prior(layout, block))
    return _widen(layout, best)


def _prose(line: Line) -> float:
    text = line.text
    unlinked = 1 - line.link_length / len(text)
    if unlinked < 0.4:
        return 0.0
    size = size_of(text) * unlinked
    if not ends_sentence(text):
        if size < 40:
            return 0.0
        size *= 0.7 if has_sentence_marks(text) else 0.2
    elif text.endswith(("...", "…", "…]")):
        size *= 0.4
    if line.tag in ("h1", "h2", "h3", "h4"):
        size *= 0.3
    return size * 0.05 if is_disclaimer(text) else size


def _scores(layout: Layout) -> dict[Block, float]:
    scores: dict[Block, float] = {}
    for line, weight in zip(layout.lines, layout.weights, strict=True):
        if weight:
            scores[line.block] = scores.get(line.block, 0.0) + weight
    for block in layout.lines.blocks:
        if block in scores and (parent := block.parent):
            is_group = block.end - block.start > 1 and block.tag not in _TEXT_TAGS
            is_wrapped = parent.start == block.start and parent.end == block.end
            share = HANDED_UP if is_group and not is_wrapped else 1.0
            scores[parent] = scores.get(parent, 0.0) + share * scores[block]
    return scores


def _prior(layout: Layout, block: Block) -> float:
    """How likely a block is to be the story, apart from its amount of prose."""
    lines = layout.lines[block.start : block.end]
    linked = sum(line.link_length for line in lines) / sum(len(line.text) for line in lines)
    prior = (1 - linked) * (1.4 if layout.role(block) is Role.BODY else 1.0)
    if layout.headline is None:
        return prior
    if block.end <= layout.headline:
        return prior * 0.25
    if block.start > layout.headline:
        between = layout.weight(layout.headline, block.start) + 8 * (block.start - layout.headline)
        prior *= 0.25 + 0.75 / (1 + (between / 900) ** 2)
    return prior


def _widen(layout: Layout, core: Block) -> Block:
    """Take in the other parts of a story that pictures or adverts have cut into several like elements."""
    lines = layout.lines
    shapes: Counter[tuple[str, ...]] = Counter()
    for index in range(core.start, core.end):
        if layout.weights[index]:
            shapes[_shape(lines[index].block)] += int(layout.weights[index])
    shape = max(shapes, key=shapes.__getitem__)
    best = inner = core
    steps = 0
    while (outer := inner.parent) and steps < 3 and inner.tag != "article":
        added = [*range(outer.start, inner.start), *range(inner.end, outer.end)]
        if added:
            steps += 1
            like = sum(
                layout.weights[index]
                for index in added
                if layout.weights[index] and _shape(lines[index].block) == shape
            )
            rest = layout.weight(outer.start, outer.end) - layout.weight(best.start, best.end) - like
            if like > 60 and like > 0.7 * rest:
                best, steps = outer, 0
        inner = outer
    return best


def _shape(block: Block) -> tuple[str, ...]:
    """The tags and classes of a paragraph and its parent."""
    parent = block.parent or block
    return block.tag, _class(block), parent.tag, _class(parent) or _class(parent.parent or parent)


def _class(block: Block) -> str:
    return block.node.attributes.get("class") or ""
