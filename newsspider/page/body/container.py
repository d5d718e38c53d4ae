"""Which element holds the story: the one where prose gathers, below the headline."""

from collections import defaultdict
from itertools import takewhile

from newsspider.page.body.weights import HEADINGS, SOLID, Weights
from newsspider.page.lines import Block
from newsspider.page.roles import BODY

# The share of its score that a group of lines hands to its parent. The parent wins only where it adds
# the rest, so the container is the tightest element around the prose.
HANDED_UP = 0.65
# Comments and teasers do not add up to a story.
RECORD_HANDS_UP = 0.02
# The advantage of an element whose name says that it is the body.
NAMED_BODY = 1.4
FINALISTS = 40

# Parts of a text rather than of a page.
_TEXT_TAGS = HEADINGS | set("p ul ol li dl blockquote pre tbody tr figcaption figure".split())  # noqa: SIM905


def find_container(weights: Weights) -> Block | None:
    scores = _scores(weights)
    best, most = None, 0.0
    for block in sorted(scores, key=scores.__getitem__, reverse=True)[:FINALISTS]:
        if scores[block] * NAMED_BODY <= most:
            break
        if (points := scores[block] * _prior(weights, block)) > most:
            best, most = block, points
    if best is None:
        return None
    while best.parent and (_is_small_part(best) or _follows_own_text(weights, best, best.parent)):
        best = best.parent
    weights.disregard_records_beside(best)
    return _with_posts(weights, _widen(weights, _named_around(weights, best)))


def _with_posts(weights: Weights, block: Block) -> Block:
    """A live report is its summary and all of its posts."""
    if weights.headline is not None and weights.posts:
        end = max(post.end for post in weights.posts)
        below = range(weights.headline + 1, end)
        first = next((index for index in below if weights.of[index] > SOLID), block.start)
        while block.parent and (block.start > first or block.end < end):
            block = block.parent
    return block


def usual_shape(weights: Weights, block: Block) -> tuple[str, ...]:
    """The shape in which most of a block's prose is written."""
    shapes: dict[tuple[str, ...], float] = defaultdict(float)
    for index in range(block.start, block.end):
        if weight := weights.of[index]:
            shapes[weights.shape(weights.lines[index].block)] += weight
    return max(shapes, key=shapes.__getitem__, default=())


def _scores(weights: Weights) -> dict[Block, float]:
    scores: dict[Block, float] = defaultdict(float)
    for line, weight in zip(weights.lines, weights.of, strict=True):
        if weight:
            scores[line.block] += weight
    for block in weights.lines.blocks:
        if block in scores and (parent := block.parent):
            scores[parent] += _share_handed_up(weights, block, parent) * scores[block]
    return scores


def _share_handed_up(weights: Weights, block: Block, parent: Block) -> float:
    size = block.end - block.start
    if size in (1, parent.end - parent.start):
        return 1.0
    if block in weights.records:
        return RECORD_HANDS_UP
    return 1.0 if block.tag in _TEXT_TAGS or _follows_own_text(weights, block, parent) else HANDED_UP


def _is_small_part(block: Block) -> bool:
    return block.tag in _TEXT_TAGS and block.end - block.start < 4


def _follows_own_text(weights: Weights, block: Block, parent: Block) -> bool:
    """Paragraphs whose end tags are missing nest, each in the one before."""
    first = parent.start
    return block.start == first + 1 and weights.lines[first].block is parent and weights.prose[first] > SOLID


def _prior(weights: Weights, block: Block) -> float:
    """How likely a block is to be the story, apart from its amount of prose."""
    prior = (1 - weights.link_share(block)) * (NAMED_BODY if weights.role(block) is BODY else 1.0)
    headline = weights.headline
    if headline is None:
        return prior
    if block.end <= headline:
        return prior * 0.25
    # Where the bulk of its prose starts: a wrapper gains nothing by holding the headline.
    start = max(headline, weights.reach(block.start, 0.15 * weights.weight(block.start, block.end)))
    between = weights.weight(headline, max(block.start, headline)) + 8 * (start - headline)
    return prior * (0.1 + 0.9 / (1 + (between / 600) ** 2))


def _named_around(weights: Weights, core: Block) -> Block:
    """Editors nest a story's parts in elements of any shape, but the site names the whole."""
    around = [
        *takewhile(
            lambda one: not weights.holds_headline(one) and weights.link_share(one) < 0.2, core.lineage()
        )
    ]
    if body := next((block for block in around if weights.role(block) is BODY), None):
        return body
    named = next((block for block in around if block.is_named), core)
    added = weights.lines[named.start : core.start] + weights.lines[core.end : named.end]
    return named if all(line.tag == "p" and not line.block.is_named for line in added) and added else core


def _widen(weights: Weights, core: Block) -> Block:
    """Take in the other parts of a story that pictures or adverts have cut into several like elements."""
    shape = usual_shape(weights, core)
    best = inner = core
    fruitless = 0
    while (outer := inner.parent) and fruitless < 3 and inner.tag != "article":
        if added := [*range(outer.start, inner.start), *range(inner.end, outer.end)]:
            fruitless += 1
            like = sum(
                weights.of[index]
                for index in added
                if weights.of[index] > SOLID / 2 and weights.shape(weights.lines[index].block) == shape
            )
            rest = weights.weight(outer.start, outer.end) - weights.weight(best.start, best.end) - like
            if like > min(60, 0.2 * weights.weight(core.start, core.end)) and like > 0.7 * rest:
                best, fruitless = outer, 0
        inner = outer
    return best
