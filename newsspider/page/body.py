"""The story's own text among the page's lines."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborNode

from newsspider.page.container import Layout, find_container
from newsspider.page.document import Document, parse
from newsspider.page.lines import Lines, read_lines
from newsspider.page.model import Picture
from newsspider.page.pictures import address_of, is_decoration
from newsspider.page.pruning import Pruner
from newsspider.page.roles import Role, describe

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
    if not lines:
        return Body()
    layout = Layout(lines, headline.line)
    container = find_container(layout)
    if container is None:
        return Body()
    pruner = Pruner(layout, container)
    kept = pruner.story_lines()
    if not kept:
        return Body()
    pictures = []
    for image in lines.images:
        if container.start <= image.line <= container.end and pruner.part(image.block) in (
            Role.PLAIN,
            Role.CAPTION,
        ):
            url = address_of(image.node, document.base_url)
            if url and not is_decoration(image.node, url):
                pictures.append(Picture(url, line=bisect_left(kept, image.line)))
    return Body(
        [lines[i].text for i in kept],
        pictures,
        kept[0],
        kept[-1] + 1,
        container.node,
        describe(container.node),
    )


def read_fragment(html: str, base_url: str) -> Body:
    """Every line and picture of a piece of HTML."""
    lines = read_lines(parse(html, base_url))
    pictures = [
        Picture(url, line=image.line) for image in lines.images if (url := address_of(image.node, base_url))
    ]
    return Body([line.text for line in lines], pictures)
