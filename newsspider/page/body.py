"""The story's own text among the page's lines."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document, parse
from newsspider.page.lines import Block, Lines, read_lines
from newsspider.page.model import Picture

if TYPE_CHECKING:
    from newsspider.page.headline import Headline
    from newsspider.page.metadata import Metadata


@dataclass(slots=True)
class Body:
    paragraphs: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # The body lies within lines[start:end]; None where it is embedded, or there is none.
    start: int | None = None
    end: int | None = None
    node: LexborNode | None = None
    origin: str = ""


def find_body(document: Document, lines: Lines, metadata: Metadata, headline: Headline) -> Body:
    scores: dict[Block, float] = defaultdict(float)
    for line in lines:
        block: Block | None = line.block
        for share in (1, 1, 0.5):
            if block:
                scores[block] += share * max(len(line.text.encode()) - 4 * line.link_length - 30, 0)
                block = block.parent
    if not scores:
        return Body()
    best = max(scores, key=scores.__getitem__)
    kept = [
        index
        for index in range(best.start, best.end)
        if index != headline.line and 2 * lines[index].link_length < len(lines[index].text)
    ]
    if not kept:
        return Body()
    pictures = _pictures(lines, best, document.base_url)
    return Body([lines[i].text for i in kept], pictures, kept[0], kept[-1] + 1, best.node, best.tag)


def read_fragment(html: str, base_url: str) -> Body:
    """Every line and picture of a piece of HTML."""
    lines = read_lines(parse(html, base_url))
    pictures = _pictures(lines, lines.blocks[-1], base_url) if lines.blocks else []
    return Body([line.text for line in lines], pictures)


def _pictures(lines: Lines, block: Block, base_url: str) -> list[Picture]:
    pictures = []
    for image in lines.images:
        if block.start <= image.line <= block.end and (source := image.node.attributes.get("src")):
            try:
                pictures.append(Picture(urljoin(base_url, source), line=image.line - block.start))
            except ValueError:
                continue
    return pictures
