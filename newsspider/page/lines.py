"""The page as a reader sees it: lines of text, each in the block that holds it, from one walk of the tree."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsspider.page.document import Document, label_of, parse
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.visibility import NOT_DISPLAYED, hidden_nodes, is_shown_later, unseen_nodes

_TEXT, _INLINE, _BLOCK, _LINK, _BREAK, _IMAGE, _PLAYER, _RAISED, _SKIP = range(9)
_TAGS = {
    _INLINE: "b em font i label picture small span strong time u",
    _LINK: "a",
    _BREAK: "br hr",
    _IMAGE: "img amp-img mip-img noscript",
    _PLAYER: "video iframe embed script",
    _RAISED: "sup",
    _BLOCK: """address article aside blockquote caption center dd details dialog dir div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li main marquee menu nav ol p
        pre section summary table tbody td tfoot th thead tr ul""",
    _SKIP: """-comment audio button canvas datalist head input link map meta noembed noframes
        object rp rt select source style svg template textarea title""",
}
_KINDS = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
# Reading a node's number is quicker than reading its name. Only standard tags have a fixed number.
_SAMPLE = LexborHTMLParser("text")
_BY_TAG_ID = {_SAMPLE.create_node(tag).tag_id: (kind, tag) for tag, kind in _KINDS.items() if "-" not in tag}
_BY_TAG_ID |= {node.tag_id: (_TEXT, "") for node in _SAMPLE.css("body")[0].iter(include_text=True)}
_LINE_ENDERS = (_BLOCK, _BREAK)
_MENU_TAGS = ("nav", "footer", "aside")
_MENUS = "nav, :is(footer, aside):not(article *)"
_SUPERSCRIPTS = str.maketrans("0123456789+-−－n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ⁿ")
_EXPONENT = lazy_regex(r"[-+−－]?(?:\d{1,4}|n)")
_OTHER_EXPONENT = lazy_regex(r"[-+−－]?\d[\d./]{1,7}")

_CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_UNSPACED = lazy_regex(f"[{_CJK}][{_CJK}“”‘’…—]|[“”‘’…—][{_CJK}]|[，。、；：！？].|.[，。、；：！？]")
_INVISIBLE = lazy_regex("[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")


@dataclass(slots=True, eq=False)
class Block:
    """A block-level element. It holds `lines[start:end]`."""

    node: LexborNode
    tag: str
    parent: Block | None
    start: int
    end: int = 0

    @property
    def is_named(self) -> bool:
        """A site's own elements are, and those that an editor's tools write are not."""
        return not {"class", "id"}.isdisjoint(self.node.attributes)

    def lineage(self, most_lines: float = inf) -> Iterator[Block]:
        """It and its ancestors, as far as they are that small."""
        block: Block | None = self
        while block and block.end - block.start <= most_lines:
            yield block
            block = block.parent


@dataclass(slots=True, eq=False)
class Line:
    text: str
    # How many of its characters are inside links.
    link_length: int
    block: Block
    # The block's tag and node. Compare nodes by `mem_id`: `==` serialises both.
    tag: str
    node: LexborNode
    # The text node that it starts with.
    opening: LexborNode


@dataclass(slots=True, eq=False)
class Image:
    """An <img>, a <noscript> that may hold one, or an element that may play a video."""

    node: LexborNode
    block: Block
    # How many lines stand above it.
    line: int


class Lines(list[Line]):
    """The lines in order, with what else the walk met."""

    def __init__(self) -> None:
        super().__init__()
        # Those that hold text, children before their parent; the last is the root.
        self.blocks: list[Block] = []
        self.images: list[Image] = []
        self.players: list[Image] = []
        # The `mem_id` of each element that was passed over.
        self.hidden: Set[int] = frozenset()

    @cached_property
    def by_node(self) -> dict[int, Block]:
        return {block.node.mem_id: block for block in self.blocks}


def read_lines(document: Document, unseen: Set[int] = frozenset()) -> Lines:
    """Every visible line, or the hidden ones of a page that shows nothing until a script has run."""
    root = document.tree.body
    if root is None:
        return Lines()
    hidden = hidden_nodes(root) | unseen
    lines = _walk(root, hidden)
    return _walk(root, set()) if hidden and not lines else lines


def read_lines_without_menus(root: LexborNode | None, unseen: Set[int] = frozenset()) -> Lines:
    """Menus and footers are a third of a typical page, so this is quicker."""
    if root is None:
        return Lines()
    left_out = {
        node.mem_id
        for node in root.css(f"{_MENUS}, {NOT_DISPLAYED}")
        if not (node.css_first("h1") if node.tag in _MENU_TAGS else is_shown_later(node))
    }
    return _walk(root, left_out | unseen)


def read_fragment_lines(html: str) -> Lines:
    document = parse(html, "")
    unseen = unseen_nodes(document, document.tree.body) if document.tree.body else []
    return read_lines(document, {node.mem_id for node in unseen})


def read_element(node: LexborNode, unseen: Set[int] = frozenset()) -> Lines:
    return _walk(node, hidden_nodes(node) | unseen)


def read_again(lines: Lines, root: LexborNode, left_out: Set[int]) -> Lines:
    """One element of the page that gave `lines`."""
    return _walk(root, lines.hidden | left_out)


def _walk(root: LexborNode, hidden: Set[int]) -> Lines:
    """The hottest loop of reading a page, so it is kept flat."""
    lines = Lines()
    lines.hidden = hidden
    block = Block(root, "body", None, 0)
    opening = root
    pieces: list[str] = []
    link_length = open_links = 0
    blocks = lines.blocks
    # For each open element, what follows it and its kind.
    stack: list[tuple[LexborNode | None, int]] = []

    def end_line() -> None:
        nonlocal link_length
        if block.tag == "pre":
            texts = filter(None, map(tidy, "".join(pieces).split("\n")))
            lines.extend(Line(text, 0, block, "pre", block.node, opening) for text in texts)
        elif text := tidy("".join(pieces)):
            linked = link_length if link_length < len(text) else len(text)
            lines.append(Line(text, linked, block, block.tag, block.node, opening))
        pieces.clear()
        link_length = 0

    def meet(node: LexborNode, kind: int) -> bool:
        """False where the element is to be read like any other."""
        if kind == _IMAGE:
            lines.images.append(Image(node, block, len(lines) + _has_text(pieces)))
        elif kind == _PLAYER:
            lines.players.append(Image(node, block, len(lines)))
        elif exponent := pieces and _exponent(node):
            pieces.append(exponent)
        else:
            return False
        return True

    kind_of = _BY_TAG_ID.get
    node = root.first_child
    while True:
        while node is not None:
            kind, tag = kind_of(node.tag_id) or _unlisted(node)
            if kind == _TEXT:
                if pieces or not node.is_empty_text_node:
                    if not pieces:
                        opening = node
                    pieces.append(text := node.text_content or "")
                    if open_links:
                        link_length += len(text.strip())
            elif kind == _SKIP or (hidden and node.mem_id in hidden):
                pass
            elif kind < _IMAGE or not meet(node, kind):
                if pieces and kind in _LINE_ENDERS:
                    end_line()
                if (child := node.first_child) is not None:
                    if kind == _BLOCK:
                        block = Block(node, tag, block, len(lines))
                    elif kind == _LINK and "href" not in node.attrs:
                        kind = _INLINE  # Old pages leave <a name=...> open around their text.
                    elif kind == _LINK:
                        open_links += 1
                    stack.append((node.next, kind))
                    node = child
                    continue
            node = node.next
        if not stack:
            break
        node, kind = stack.pop()
        if kind == _BLOCK:
            if pieces:
                end_line()
            block.end = len(lines)
            if block.end > block.start:
                blocks.append(block)
            block = block.parent or block
        elif kind == _LINK:
            open_links -= 1
    end_line()
    block.end = len(lines)
    blocks.append(block)
    return lines


def is_passed_over(node: LexborNode) -> bool:
    """No line or picture comes from within it."""
    return _unlisted(node)[0] in (_SKIP, _PLAYER) or node.tag == "noscript"


def _unlisted(node: LexborNode) -> tuple[int, str]:
    tag = node.tag or ""
    return _KINDS.get(tag, _INLINE), tag


def _exponent(node: LexborNode) -> str:
    """Set level with the line, a raised number would become part of the one before it."""
    text = label_of(node).strip()
    if _EXPONENT.fullmatch(text):
        return text.translate(_SUPERSCRIPTS)
    return f"^{text}" if _OTHER_EXPONENT.fullmatch(text) else ""


def _has_text(pieces: list[str]) -> bool:
    """As opposed to the indent before a picture."""
    return bool(pieces) and (len(pieces) > 4 or not "".join(pieces).isspace())


def tidy(text: str) -> str:
    """One line with single spaces. A line wrap in the source is no space between Chinese characters."""
    text = text.strip()
    if text.isprintable() and "  " not in text:
        return text
    if "\n" in text and not text.isascii():
        text = _join_wrapped(text)
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def _join_wrapped(text: str) -> str:
    parts = [part for part in map(str.strip, text.split("\n")) if part]
    return parts[0] + "".join(
        after if _UNSPACED.fullmatch(before[-1] + after[0]) else " " + after
        for before, after in pairwise(parts)
    )
