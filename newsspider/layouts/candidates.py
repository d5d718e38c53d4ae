"""The position for an element that a user chose: of the selectors that find it, the one that holds best.

Names and the words of a label rank above counting, which an optional line upsets.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from newsspider.layouts.mends import value_at
from newsspider.layouts.omissions import ENOUGH_LETTERS, parts_at, words_in
from newsspider.layouts.pages import Reading
from newsspider.layouts.positions import MAX_STEPS, names_of, number_of, position_of, tag_of
from newsspider.page.body.pictures import absolute, address_of
from newsspider.page.body.wording import is_detail
from newsspider.page.document import Document, ancestors
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import width

MOST_NAMES, MOST_ANCHORS, MOST_ELEMENTS = 3, 2, 6
# A rank is passed over if it holds on less than this share of the pages where a later one does.
ENOUGH, ENOUGH_IF_OPTIONAL = 0.8, 0.4
# On so many other pages, a position is not just this page's.
CONFIRMED = 2
# A Chinese character counts twice.
HEADLINE_WIDTH = 30

_FIGURES = lazy_regex(r"\d+")
_LABEL = lazy_regex(r"[^\W\d]{2,12}[:：]")
_BARE_LABEL = lazy_regex(r"[^\W\d]{2,8}")
# Figures differ from page to page, and a selector cannot hold the other characters.
_WORDS = lazy_regex(r'[^\W\d_][^\d"\\\x00-\x1f]{0,19}')
_CLOSING = lazy_regex(r'[^\s\d"\\\x00-\x1f]{6,10}$')
_PLAIN = lazy_regex(r'[^"\\\x00-\x1f]{1,300}')
_PARAGRAPHS = frozenset({"p", "span", "font", "strong", "b", "em", "img", "td", "li", "h2", "h3", "h4"})

Ranks = list[list[str]]


def position_for(
    field: str, nodes: Sequence[LexborNode], page: Document, others: Sequence[Document], fetched_at: datetime
) -> str:
    """Any of `nodes` will do, and `others` are pages of the layout. Empty if nothing tells it apart."""

    def holds_on(position: str) -> float:
        if field == "remove":
            count = sum(bool(parts_at(position, other)) for other in others)
            return count if count >= min(CONFIRMED, len(others)) else 0
        found = (other.tree.css_first(position) for other in others)
        values = [
            value for node in found if node is not None and (value := value_at(field, node, fetched_at))
        ]
        return sum(map(_as_a_headline, set(values))) if field == "title" else len(values)

    # Only other pages can tell a headline's label from its own first words.
    by_label = field in ("published", "source") or (field == "title" and len(others) >= CONFIRMED)
    if field == "remove":
        ranks = _to_remove(nodes, page, others)
    else:
        named, labelled, counted = _to_find(nodes, page, by_label)
        ranks = [named + labelled, counted]
    return _best(ranks, holds_on, ENOUGH_IF_OPTIONAL if field in ("source", "remove") else ENOUGH)


def marks_of(read: Reading, others: Sequence[Document]) -> tuple[str, ...]:
    """What tells a page of this layout: where its headline and body are read from, rightly or wrongly."""
    if read.layout:
        return tuple(filter(None, (read.layout.title, read.layout.text)))
    found = read.findings
    headline = None if found.headline.line is None else found.lines[found.headline.line].node
    nodes = (node for node in (headline, found.body.node) if node is not None and node.tag != "body")
    return tuple(filter(None, (_mark(node, found.document, others) for node in nodes)))


def _mark(node: LexborNode, page: Document, others: Sequence[Document]) -> str:
    """The strictest that other pages have too, since a loose one would take in other layouts."""
    named, _, counted = _to_find([node], page, by_label=False)
    for position in named + counted:
        if sum(other.tree.css_first(position) is not None for other in others) >= CONFIRMED:
            return position
    return next(iter(named), "")


def _best(ranks: Ranks, holds_on: Callable[[str], float], enough: float) -> str:
    counts = {position: holds_on(position) for rank in ranks for position in rank}
    winners = [max(rank, key=counts.__getitem__) for rank in ranks if rank]
    return next((one for one in winners if counts[one] >= enough * max(counts.values())), "")


def _as_a_headline(text: str) -> float:
    """A line that only some pages have puts a label or the date into the headline's place."""
    return min(width(text) / HEADLINE_WIDTH, 0.5 if is_detail(text) else 1)


def _to_find(nodes: Sequence[LexborNode], page: Document, by_label: bool) -> Ranks:
    named, labelled, counted = ranks = [list[str](), list[str](), list[str]()]
    for node in sorted(nodes, key=lambda one: not _names(one, page))[:MOST_ELEMENTS]:

        def is_first(position: str, node: LexborNode = node) -> bool:
            return (found := page.tree.css_first(position)) is not None and found.mem_id == node.mem_id

        for position in filter(is_first, _by_names(node, page)):
            (named if len(page.tree.css(position)) == 1 else counted).append(position)
        labelled += filter(is_first, _by_label(node, page) if by_label else ())
        counted += filter(is_first, _by_count(node, page))
    return ranks


def _to_remove(nodes: Sequence[LexborNode], page: Document, others: Sequence[Document]) -> Ranks:
    """Never by counting or by its tag alone: on another page, that place holds a paragraph of the story."""
    # Editors name a paragraph or a picture for its looks, and the story's own may have that name too.
    may_be_looks = nodes[-1].tag in _PARAGRAPHS or nodes[-1].css_first("img") is not None

    def is_the_sites(name: str) -> bool:
        """As a template's part is: one on a page, and on most pages."""
        counts = [len({one.html for one in other.tree.css(name)}) for other in others]
        return max(counts, default=0) <= 1 and (not may_be_looks or 2 * sum(counts) >= len(others))

    named, worded = list[str](), list[str]()
    for node in nodes[::-1][:MOST_ELEMENTS]:

        def is_only_it(position: str, node: LexborNode = node) -> bool:
            return {one.html for one in parts_at(position, page)} == {node.html}

        named += filter(is_the_sites, filter(is_only_it, _by_names(node, page) if _names(node, page) else ()))
        worded += filter(is_only_it, _by_content(node, page))
    return [worded, named] if nodes[-1].tag in _PARAGRAPHS else [named, worded]


def _names(node: LexborNode, page: Document) -> list[str]:
    """None has a number from the page's address in it, and those with any figure come last."""
    numbers = {number for number in _FIGURES.findall(page.url.split("/", 3)[-1]) if len(number) > 1}
    names = [name for name in names_of(node) if numbers.isdisjoint(_FIGURES.findall(name))]
    if (meaning := node.attributes.get("itemprop") or "").isalpha():
        names.append(f'{tag_of(node)}[itemprop="{meaning}"]')
    return sorted(names, key=lambda name: _has_figure(name, node))[:MOST_NAMES]


def _has_figure(name: str, node: LexborNode) -> bool:
    return bool(_FIGURES.search(name, len(tag_of(node))))


def _anchors(node: LexborNode, page: Document) -> Iterator[tuple[str, str]]:
    """The names of the nearest named elements around it, each with the way down from there."""
    way, found = " > ", []
    for above in islice(takewhile(lambda one: one.tag != "body", ancestors(node.parent)), MAX_STEPS):
        found += [[(name, way) for name in names]] if (names := _names(above, page)) else []
        way = f" > {tag_of(above)}{way}"
    near = [anchor for names in found[:MOST_ANCHORS] for anchor in names] or [("body", way)]
    return iter(sorted(near, key=lambda anchor: bool(_FIGURES.search(anchor[0]))))


def _by_names(node: LexborNode, page: Document) -> Iterator[str]:
    """The strictest first."""
    names, anchors = _names(node, page), list(_anchors(node, page))
    steps = [*names, *[tag_of(node)] * all(_has_figure(name, node) for name in names)]
    steps.sort(key=lambda step: _has_figure(step, node))
    for step in steps:
        yield from (f"{anchor}{way}{step}" for anchor, way in anchors)
        if step in names or node.tag == "h1":
            yield from (f"{anchor} {step}" for anchor, _ in anchors)
            yield step
    # A site may set the same field as a link on one page and as plain text on the next.
    bare = [name.removeprefix(tag_of(node)) for name in names]
    yield from (f"{anchor}{way}{name}" for name in bare for anchor, way in anchors)


def _by_label(node: LexborNode, page: Document) -> Iterator[str]:
    """Its label is in it, around it or before it."""
    tag, parent = tag_of(node), node.parent
    before = next((one for one in _earlier(node) if one.is_element_node), None)
    steps = [_containing(node, label) for label in _LABEL.findall(node.text()[:200])[:MOST_NAMES]]
    if parent is not None and (labels := _LABEL.findall(parent.text(deep=False)[:200])):
        steps.append(f"{_containing(parent, labels[-1])} > {tag}")
    if before is not None and _BARE_LABEL.fullmatch((label := before.text(strip=True)).rstrip(":：")):
        steps.append(f"{_containing(before, label.rstrip(':：'))} + {tag}")
    return (f"{anchor} {step}" for step in steps for anchor, _ in _anchors(node, page))


def _by_content(node: LexborNode, page: Document) -> Iterator[str]:
    """By its words, or its picture."""
    steps = [_containing(node, *words, at_any_depth=node.tag == "p") for words in _wordings(node)]
    if node.tag == "img" and (address := address_of(node, page.base_url)):
        given = ((key, value) for key, value in node.attributes.items() if value and _PLAIN.fullmatch(value))
        steps += [
            f'img[{key}="{value}"]'
            for key, value in given
            if key.replace("-", "_").isidentifier() and absolute(value, page.base_url) == address
        ]
    return (f"{anchor} {step}" for step in steps for anchor, _ in _anchors(node, page))


def _by_count(node: LexborNode, page: Document) -> Iterator[str]:
    """From the front, from the end, and through every element around it."""
    tag, number = tag_of(node), number_of(node)
    beside = sum(one.tag_id == node.tag_id for one in node.parent.iter()) if node.parent else number
    for step in (f"{tag}:nth-of-type({number})", f"{tag}:nth-last-of-type({beside - number + 1})"):
        yield from (f"{anchor}{way}{step}" for anchor, way in _anchors(node, page))
    yield from filter(None, [position_of(node, page.tree)])


def _wordings(node: LexborNode) -> Iterator[list[str]]:
    """The strictest first. Each is runs of its words, which figures and tags part."""
    texts = [text for one in node.traverse(include_text=True) if (text := (one.text_content or "").strip())]
    opening: list[str] = []
    for run in dict.fromkeys(run.strip() for text in texts for run in _WORDS.findall(text)):
        if len(words_in("".join(opening))) < ENOUGH_LETTERS:
            opening.append(run)
    if opening:
        if closing := _CLOSING.search(texts[-1]):
            yield [*opening, closing[0]]
            yield [opening[0][:ENOUGH_LETTERS], closing[0]]  # A site fills in something else between them.
        yield opening
        yield [label[0] if (label := _LABEL.match(opening[0])) else opening[0]]


def _containing(node: LexborNode, *wording: str, at_any_depth: bool = False) -> str:
    """The selector sees only an element's own text, and editors wrap a paragraph's now and then."""
    step = tag_of(node)
    for words in wording:
        test = f':lexbor-contains("{words}")'
        if at_any_depth:
            step += f":is({test}, :has({test}))"
        else:
            step += test if words in node.text(deep=False) else f":has({test})"
    return step


def _earlier(node: LexborNode) -> Iterator[LexborNode]:
    before = node.prev
    while before is not None:
        yield before
        before = before.prev
