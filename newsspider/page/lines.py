"""The page as a reader sees it: lines of text, each in the block that holds it, from one walk of the tree."""

from __future__ import annotations

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document

_TEXT, _BLOCK, _LINK, _BREAK, _IMAGE, _SKIP = range(6)
_TAGS = {
    _TEXT: "-text",
    _LINK: "a",
    _BREAK: "br hr",
    _IMAGE: "img amp-img mip-img",
    _BLOCK: """address article aside blockquote caption center dd details dialog dir div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li main marquee menu nav ol p
        pre section summary table tbody td tfoot th thead tr ul""",
    _SKIP: """-comment audio button canvas datalist embed head iframe input link map meta noembed noframes
        noscript object rp rt script select source style svg template textarea title video""",
}
_KINDS = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}

_CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_WRAP_IN_CJK = re.compile(rf"(?<=[{_CJK}])[ \t]*+\n[ \t\n]*+(?=[{_CJK}])")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u2060\ufeff]")


@dataclass(slots=True, eq=False)
class Block:
    """A block-level element. It holds `lines[start:end]`."""

    node: LexborNode
    tag: str
    parent: Block | None
    start: int
    end: int = 0


@dataclass(slots=True, eq=False)
class Line:
    text: str
    # How many of its characters are inside links.
    link_length: int
    block: Block

    @property
    def tag(self) -> str:
        return self.block.tag

    @property
    def node(self) -> LexborNode:
        """Compare nodes by `mem_id`: `==` serialises both."""
        return self.block.node


@dataclass(slots=True, eq=False)
class Image:
    node: LexborNode
    block: Block
    # How many lines stand above it.
    line: int


class Lines(list[Line]):
    """The lines in order, with what else the walk met."""

    def __init__(self) -> None:
        super().__init__()
        # Those that hold text, children before their parent.
        self.blocks: list[Block] = []
        self.images: list[Image] = []


def read_lines(document: Document) -> Lines:
    lines = Lines()
    root = document.tree.body
    if root is None:
        return lines
    hidden = {
        node.mem_id for node in root.css('[hidden],[style*="display:none" i],[style*="display: none" i]')
    }
    block = Block(root, "body", None, 0)
    pieces: list[str] = []
    link_length = open_links = 0
    stack: list[tuple[LexborNode, int | None]] = []

    def end_line() -> None:
        nonlocal link_length
        if text := tidy("".join(pieces)):
            lines.append(Line(text, min(link_length, len(text)), block))
        pieces.clear()
        link_length = 0

    node = root.first_child
    while node is not None or stack:
        if node is None:
            node, kind = stack.pop()
            if kind == _BLOCK:
                if pieces:
                    end_line()
                block.end = len(lines)
                if block.end > block.start:
                    lines.blocks.append(block)
                block = block.parent or block
            elif kind == _LINK:
                open_links -= 1
        elif (kind := _KINDS.get(tag := node.tag or "")) == _TEXT:
            text = node.text_content or ""
            if pieces or not text.isspace():
                pieces.append(text)
                if open_links:
                    link_length += len(text.strip())
        elif kind == _SKIP or node.mem_id in hidden:
            pass
        elif kind == _BREAK:
            end_line()
        elif kind == _IMAGE:
            lines.images.append(Image(node, block, len(lines) + bool(pieces)))
        else:
            if kind == _BLOCK:
                if pieces:
                    end_line()
                block = Block(node, tag, block, len(lines))
            elif kind == _LINK:
                open_links += 1
            stack.append((node, kind))
            node = node.first_child
            continue
        node = node.next
    end_line()
    block.end = len(lines)
    lines.blocks.append(block)
    return lines


def tidy(text: str) -> str:
    """One line with single spaces. A line wrap in the source is no space between Chinese characters."""
    text = text.strip()
    if not text.isprintable():
        text = _WRAP_IN_CJK.sub("", _INVISIBLE.sub("", text))
    elif "  " not in text:
        return text
    return " ".join(text.split())
