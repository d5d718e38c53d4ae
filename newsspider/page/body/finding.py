"""Chooses between the body in the markup and those in the page's data."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import accumulate
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborNode

from newsspider.page.body import wording
from newsspider.page.body.container import find_container
from newsspider.page.body.embedded import Embedded, declared_body, embedded_bodies
from newsspider.page.body.layout import Layout
from newsspider.page.body.lead import lead_lines
from newsspider.page.body.pictures import bare_pictures, every_picture, story_pictures
from newsspider.page.body.pruning import Pruner, is_cell, row_of
from newsspider.page.document import Document, parse
from newsspider.page.lines import Lines, read_lines
from newsspider.page.model import Picture
from newsspider.page.roles import describe

if TYPE_CHECKING:
    from newsspider.page.fields.headline import Headline
    from newsspider.page.metadata import Metadata

# With this much prose in the markup, the page's scripts are not searched for a body.
AMPLE = 600
MAX_EMBEDDED_TRIES = 3
CELL_SEPARATOR = " | "

_NOT_LETTERS = re.compile(r"\W+")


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
    body, weight = _shown_body(document, lines, metadata, headline) if lines else (Body(), 0.0)
    is_doubtful = weight < AMPLE or headline.line is None
    candidates = [declared] if (declared := declared_body(metadata.article)) else []
    if is_doubtful:
        candidates += [
            each
            for each in embedded_bodies(document)
            if (_agree(each.title, headline.text) if each.title else weight < 2 * AMPLE)
        ]
    # Markup keeps paragraphs and pictures best, so data must offer clearly more.
    needed = weight * (1.5 if is_doubtful else 3)
    for embedded in nlargest(
        MAX_EMBEDDED_TRIES, candidates, key=lambda each: (bool(each.title), len(each.html))
    ):
        if wording.size_of(embedded.html) > needed:
            other, other_weight = _embedded_body(embedded, document.base_url, headline)
            if other_weight > needed and _may_replace(embedded, other, body, headline):
                body, needed = other, 1.2 * other_weight
    # Some systems fill every picture's alternative text with the headline.
    body.pictures = [
        replace(each, caption="") if each.caption == headline.text else each for each in body.pictures
    ]
    return body


def read_fragment(html: str, base_url: str) -> Body:
    """Every line and picture of a piece of HTML."""
    lines = read_lines(parse(html, base_url))
    kept = list(range(len(lines)))
    return _assemble(lines, kept, every_picture(lines, kept, base_url))


def _shown_body(
    document: Document, lines: Lines, metadata: Metadata, headline: Headline
) -> tuple[Body, float]:
    """The body in the markup, and the weight of its prose."""
    layout = Layout(lines, headline.line)
    container = find_container(layout)
    pruner = container and Pruner(layout, container)
    kept = pruner.story_lines() if pruner else []
    if len(kept) > 1 and lines[kept[0]].text == headline.text:
        del kept[0]
    if not pruner or not kept:
        return Body(pictures=bare_pictures(layout, document.base_url)), 0.0
    descriptions = [metadata.metas.get(key, "") for key in ("description", "og:description")]
    lead = lead_lines(layout, kept, descriptions)
    pictures = story_pictures(pruner, kept, document.base_url)
    if lead:
        pictures = [replace(picture, line=picture.line + len(lead)) for picture in pictures]
    body = _assemble(lines, lead + kept, pictures)
    body.start, body.end = (lead or kept)[0], kept[-1] + 1
    body.node = pruner.container.node
    body.origin = describe(body.node)
    return body, sum(layout.weights[index] for index in kept)


def _embedded_body(embedded: Embedded, base_url: str, headline: Headline) -> tuple[Body, float]:
    lines = read_lines(parse(embedded.html, base_url))
    kept = [
        index
        for index, line in enumerate(lines)
        if line.text != headline.text
        and not wording.is_editor_line(line.text)
        and not wording.is_disclaimer(line.text)
    ]
    if not kept:
        return Body(), 0.0
    body = _assemble(lines, kept, every_picture(lines, kept, base_url))
    body.origin = embedded.origin
    layout = Layout(lines, None)
    return body, layout.weight(0, len(lines)) * (1 - layout.link_share(lines.blocks[-1]))


def _may_replace(embedded: Embedded, other: Body, shown: Body, headline: Headline) -> bool:
    """A brief right below its headline gives way only to data that is plainly the same story."""
    if embedded.title or embedded.origin.startswith("JSON-LD") or not shown.paragraphs:
        return True
    is_brief = headline.line is not None and shown.start is not None and 0 < shown.start - headline.line < 6
    if not is_brief or not any(
        wording.ends_sentence(text) and not wording.is_tool(text) for text in shown.paragraphs
    ):
        return True
    return max(shown.paragraphs, key=len)[:20] in "".join(other.paragraphs) or "textarea" in embedded.origin


def _agree(title: str, headline: str) -> bool:
    """Any title agrees with an unknown headline."""
    one, other = (_NOT_LETTERS.sub("", text[:300]).lower() for text in (title, headline))
    return one[:20] in other or other[:20] in one


def _assemble(lines: Lines, kept: list[int], pictures: list[Picture]) -> Body:
    """Put the cells of each table row on one line."""
    rows: list[list[str]] = []
    starts_a_line = []
    previous = None
    for index in kept:
        line = lines[index]
        row = row_of(line) if is_cell(line) else None
        starts_a_line.append(row is None or row is not previous)
        if starts_a_line[-1]:
            rows.append([])
        rows[-1].append(line.text)
        previous = row
    if len(rows) < len(kept):
        lines_above = [0, *accumulate(starts_a_line)]
        pictures = [replace(picture, line=int(lines_above[picture.line])) for picture in pictures]
    return Body([CELL_SEPARATOR.join(cells) for cells in rows], pictures)
