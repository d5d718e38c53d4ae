"""A page read by its site's layout, if one fits and passes the check; and the ballot that the page casts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import urlsplit
from zlib import crc32

from selectolax.lexbor import LexborNode

from newsspider.layouts.model import SETTLED, Ballot, Heading, Layout
from newsspider.layouts.parts import LABEL_WIDTH, endings_of, furniture_in, key_of, parts_of
from newsspider.layouts.positions import name_of, position_of
from newsspider.page.body.choice import AMPLE
from newsspider.page.body.guide import PLACE, REPETITION, Guide, block_of
from newsspider.page.body.wording import ends_sentence, size_of
from newsspider.page.document import Document
from newsspider.page.findings import Findings, Hints, find_fields
from newsspider.page.likeness import agree, echo, letters, width
from newsspider.page.lines import Block
from newsspider.page.model import Page, Removal
from newsspider.page.reader import page_of
from newsspider.text.ids import key_of as digest_of
from newsspider.urls import looks_like_story

# Prose beside the body, as a share of the body's, that calls for a second opinion.
MUCH = 0.25
LINES_AROUND = 30
# Lists reword headlines. This share of a link's words shows that it is of the same story.
LINK_ECHO = 0.3
STORY_ECHO = 0.2
MOST_BODIES = 4
TAIL, MOST_TAILS = 24, 8

_CONTAINERS = ("td", "article", "main")


@dataclass(frozen=True, slots=True)
class Reading:
    findings: Findings
    page: Page
    ballot: Ballot | None = None
    layout: Layout | None = None


def read_by_layout(
    document: Document, fetched_at: datetime, layouts: Sequence[Layout], listed: str = ""
) -> Reading:
    """`listed` is the text of the link to the page."""
    tree, hints, missed = document.tree, Hints(listed), []
    fitting: Layout | None = None
    for layout in layouts:
        if not layout.text:
            boxes = {node.mem_id for position in layout.remove for node in tree.css(position)}
            hints = replace(hints, unseen=hints.unseen | boxes)
        elif fitting is None and _fits(document, layout):
            fitting = layout
        elif fitting is None:
            missed.append(layout.name)
    plain = None
    if fitting:
        guided = find_fields(document, fetched_at, _hints_of(document, fitting, hints))
        if fitting.votes < SETTLED or _is_doubtful(guided, listed):
            plain = find_fields(document, fetched_at, hints)
        if plain is None or not _is_better(plain, guided, fitting, listed):
            return _by_layout(guided, plain if fitting.votes < SETTLED else None, fitting, listed, missed)
        missed = [layout.name for layout in layouts if layout.name in missed or _fits(document, layout)]
    plain = plain or find_fields(document, fetched_at, hints)
    page = page_of(plain)
    may_be_a_story = page.is_news or plain.published.line is not None or looks_like_story(page.url)
    return Reading(plain, page, _ballot(plain, page.is_news, listed, missed) if may_be_a_story else None)


def _fits(document: Document, layout: Layout) -> bool:
    return all(document.tree.css_first(one) is not None for one in (layout.text, layout.title) if one)


def _hints_of(document: Document, layout: Layout, hints: Hints) -> Hints:
    found = {name: document.tree.css_first(position) for name, position in layout.positions.items()}
    places = {name: node for name, node in found.items() if node is not None}
    container, title = places["text"], places["title"].text(strip=True) if "title" in places else ""
    furniture, repeated = frozenset(furniture_in(container, layout, title)), frozenset(layout.repeated)
    guide = Guide(container, furniture, lambda text: bool(repeated) and key_of(text, title) in repeated)
    return replace(hints, places=places, guide=guide)


def _is_doubtful(guided: Findings, listed: str) -> bool:
    """Its headline is unlike its link, it has no text, or there is prose just outside its body."""
    headline, body = guided.headline, guided.body
    if not headline.is_placed or _is_linked(headline.text, listed) is False or not body.paragraphs:
        return True
    near, spilled = _outside(guided)
    return bool(spilled) or _prose(near) > MUCH * _prose(body.paragraphs)


def _outside(guided: Findings) -> tuple[list[str], list[str]]:
    """The sentences around the body, and those of them that are set like its paragraphs, or beside them."""
    body, lines, headline = guided.body, guided.lines, guided.headline.line
    if body.node is None or headline is None or not body.kept:
        return [], []
    container = around = block_of(lines, body.node)
    while around.parent and (around.start, around.end) == (container.start, container.end):
        around = around.parent
    near = lines[headline + 1 : container.start] + lines[container.end : around.end][:LINES_AROUND]
    near = [line for line in near if 2 * line.link_length < len(line.text) and ends_sentence(line.text)]
    name = name_of(container.node)

    def is_spilled(block: Block) -> bool:
        is_beside = block.parent is around and block.tag == "p"
        return (
            block is around or is_beside or bool(name and block.parent and name_of(block.parent.node) == name)
        )

    return [line.text for line in near], [line.text for line in near if is_spilled(line.block)]


def _is_better(plain: Findings, guided: Findings, layout: Layout, listed: str) -> bool:
    """What the page gives without the layout counts if it is of the story, and not just wordy."""
    title = guided.headline.text
    if layout.title and not guided.headline.is_placed:
        return True
    if _is_linked(title, listed) is False and agree(letters(plain.headline.text), letters(listed)):
        return True
    own, theirs = guided.body.paragraphs, plain.body.paragraphs
    seen = letters("".join([*own, *(removal.text for removal in guided.body.removed)]))
    more = [one for one in theirs if letters(one) not in seen and key_of(one, title) not in layout.repeated]
    if _prose(more) <= MUCH * _prose(own) and set(more).isdisjoint(_outside(guided)[1]):
        return False
    text, further = " ".join(own), " ".join(more)
    goes_on = bool(own) and max(own, key=len) in theirs and echo(further, text) >= STORY_ECHO
    return goes_on or echo(title, further) >= max(STORY_ECHO, echo(title, text))


def _by_layout(
    guided: Findings, plain: Findings | None, layout: Layout, listed: str, missed: list[str]
) -> Reading:
    page = page_of(guided, _fills(guided, layout, listed))
    parts = [part._replace(was_known=part.is_known_to(layout)) for part in parts_of(guided)]
    if plain:
        ballot = _ballot(plain, page.is_news, listed, missed)
    else:
        heading = _heading(layout.title, page.title, listed, guided)
        credits = {name: at for name, at in layout.positions.items() if name not in ("title", "text")}
        digest, group = _digest(guided.body.paragraphs, page.url), _group_of(page.url)
        ballot = Ballot(
            page.is_news, [heading], [layout.text], digest, credits, [], group, "", {}, missed, _tails(guided)
        )
    ballot = ballot._replace(parts=parts, layout=layout.name, used=layout.positions)
    return Reading(guided, without_repeats(page, layout), ballot, layout)


def _fills(guided: Findings, layout: Layout, listed: str) -> bool:
    """A list, a standing page or a notice may share the skeleton, with no date, all links or little text."""
    body = guided.body
    is_dated = (
        guided.published.line is not None if layout.published else looks_like_story(guided.document.url)
    )
    is_ample = bool(body.pictures or body.videos) or _prose(body.paragraphs) >= AMPLE
    if not (
        is_dated and guided.headline.is_placed and (is_ample or _is_linked(guided.headline.text, listed))
    ):
        return False
    block = body.node and block_of(guided.lines, body.node)
    inside = guided.lines[block.start : block.end] if block else []
    links = [line.link_length for line in inside if 2 * line.link_length > len(line.text)]
    return len(links) < 3 or 2 * sum(links) < sum(map(len, body.paragraphs))


def without_repeats(page: Page, layout: Layout) -> Page:
    """Pictures and closing sentences, which are no lines."""
    lines, removed = page.text.splitlines(), list(page.removed)
    endings = endings_of(lines[-1]) if lines else []
    if ending := next((one for one in endings if key_of(one, page.title) in layout.repeated), ""):
        lines[-1] = lines[-1].removesuffix(ending).rstrip()
        removed.append(Removal(ending, (PLACE, REPETITION)))
    shared = [one for one in page.images if one.url in layout.repeated]
    if not lines and len(shared) == len(page.images):
        shared = []
    removed += [Removal(picture.url, (PLACE, REPETITION)) for picture in shared]
    images = [picture for picture in page.images if picture not in shared]
    return replace(page, text="\n".join(lines), images=images, removed=removed)


def _ballot(findings: Findings, is_story: bool, listed: str, missed: list[str]) -> Ballot:
    tree, body, url = findings.document.tree, findings.body, findings.document.url
    headings = [one for one in _headings(findings, listed) if one.position]
    if not is_story:
        return Ballot(False, headings, [], 0, {}, [], "", "", {}, missed, [])
    found = {
        "published": findings.published.line,
        "source": findings.source.line,
        "section": findings.section.line,
    }
    text_lines = {findings.lines[index].node.mem_id for index in body.kept}
    credits = {
        name: position
        for name, line in found.items()
        if line and line.node.mem_id not in text_lines and (position := position_of(line.node, tree))
    }
    bodies = [position for node in _bodies(findings) if (position := position_of(node, tree))]
    if body.paragraphs and body.node is None:
        bodies = [""]
    used = credits | {"text": bodies[0] if bodies else ""}
    if (line := findings.headline.line) is not None:
        used["title"] = position_of(findings.lines[line].node, tree)
    digest = _digest(body.paragraphs, url)
    return Ballot(
        True,
        headings,
        bodies,
        digest,
        credits,
        parts_of(findings),
        _group_of(url),
        "",
        used,
        missed,
        _tails(findings),
    )


def _headings(findings: Findings, listed: str) -> Iterator[Heading]:
    """The line that was taken for the headline and, if that is unlike its link, one that is like it."""
    headline, lines, tree = findings.headline, findings.lines, findings.document.tree
    if headline.line is not None:
        yield _heading(position_of(lines[headline.line].node, tree), headline.text, listed, findings)
    if (link := letters(listed)) and not agree(letters(headline.text), link):
        plain = (line for line in lines if not line.link_length and len(line.text) < 2 * len(listed) + 20)
        if line := next((line for line in plain if agree(letters(line.text), link)), None):
            yield _heading(position_of(line.node, tree), line.text, listed, findings)


def _heading(position: str, text: str, listed: str, findings: Findings) -> Heading:
    is_declared = agree(letters(text), letters(findings.metadata.window_title))
    return Heading(position, text[:60], _is_linked(text, listed), is_declared)


def _is_linked(headline: str, listed: str) -> bool | None:
    return max(echo(listed, headline), echo(headline, listed)) >= LINK_ECHO if listed else None


def _bodies(findings: Findings) -> list[LexborNode]:
    """Up to the element that holds the headline too, which counts only where the text has no other."""
    body, lines, headline = findings.body, findings.lines, findings.headline.line
    if body.node is None or not (
        kept := [index for index in body.kept if index >= block_of(lines, body.node).start]
    ):
        return []
    block: Block | None = lines[kept[0]].block
    while block and (block.end <= kept[-1] or block.tag == "p"):
        block = block.parent
    around: list[Block] = []
    while block and block.parent and (headline is None or not block.start <= headline < block.end):
        around.append(block)
        block = block.parent
    named = [one for one in around if one.tag in _CONTAINERS or name_of(one.node)] or around[-1:]
    return [one.node for one in named[:MOST_BODIES] or filter(None, [block])]


def _tails(findings: Findings) -> list[int]:
    return [crc32(text[-TAIL:].encode(errors="replace")) for text in findings.body.paragraphs[:MOST_TAILS]]


def _digest(paragraphs: list[str], url: str) -> int:
    """A bare label is the same wherever a story has no text, and says nothing against its place."""
    text = "".join(paragraphs)
    return digest_of(text if width(text) > LABEL_WIDTH else url)


def _prose(texts: Sequence[str]) -> int:
    return sum(size_of(text) for text in texts if ends_sentence(text))


def _group_of(url: str) -> str:
    address = urlsplit(url)
    folder = address.path[1:].rpartition("/")[0].partition("/")[0]
    return f"{address.netloc}/{'' if folder[:1].isdigit() else folder}"
