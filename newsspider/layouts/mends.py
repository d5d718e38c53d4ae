"""A page read with a user's mends. Its ballot is that of the reading without them, so they can be undone."""

from collections.abc import Sequence, Set
from dataclasses import replace
from datetime import date, datetime
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from newsspider.layouts.model import Layout
from newsspider.layouts.omissions import left_out, without_parts
from newsspider.layouts.pages import Reading, without_repeats
from newsspider.page.body.guide import Guide
from newsspider.page.dates import mentions, parse_date
from newsspider.page.document import ancestors
from newsspider.page.fields.source import source_in
from newsspider.page.findings import MAX_FIELD_LINES, Findings, Hints, find_fields
from newsspider.page.likeness import letters
from newsspider.page.lines import read_element
from newsspider.page.model import Page
from newsspider.page.reader import page_of

LONGEST = {"title": 300, "source": 60, "section": 60}
_BORDERS = " |｜丨·/-—,，;；"


def value_at(field: str, node: LexborNode, fetched_at: datetime, unseen: Set[int] = frozenset()) -> Any:
    """What an element gives as that field, or None. Of a body or a part to leave out, just True."""
    lines = read_element(node, unseen)
    if field in ("text", "remove"):
        return bool(lines or lines.images or lines.players or node.tag == "img") or None
    # A headline's element often holds a box of details too.
    own = [line for line in lines if line.block.parent is None] if field == "title" else []
    text = " ".join(line.text for line in own or lines)
    if len(own or lines) > (2 if field == "published" else 1) * MAX_FIELD_LINES:
        return None
    if field == "published":
        return parse_date(text, fetched_at)
    if field == "source":
        text = _beside_dates(source_in(text), fetched_at)
    return text if letters(text) and len(text) <= LONGEST[field] else None


def read_mended(read: Reading, fetched_at: datetime, mends: Sequence[Layout]) -> tuple[Page, frozenset[str]]:
    """With the fields that they gave. The first mend that finds a value for a field gives it."""
    document = read.findings.document
    mends = [mend for mend in mends if mend.fits(document)]
    found = _read(read, fetched_at, mends)
    if not _has_body(found[0]) and found[1] & {"text", "remove"}:  # Keeping wins.
        return _read(read, fetched_at, [replace(mend, text="", remove=()) for mend in mends])
    return found


def _read(read: Reading, fetched_at: datetime, mends: Sequence[Layout]) -> tuple[Page, frozenset[str]]:
    findings, document = read.findings, read.findings.document
    unseen = left_out(document, mends).keys()
    nodes: dict[str, LexborNode] = {}
    values: dict[str, Any] = {}
    givers: dict[str, Layout] = {}
    for mend in mends:
        for field, position in mend.positions.items():
            node = None if field in nodes else document.tree.css_first(position)
            if node is not None and (value := value_at(field, node, fetched_at, unseen)):
                nodes[field], values[field], givers[field] = node, value, mend
    if not (nodes or unseen):
        return read.page, frozenset()
    whole = {field for field, mend in givers.items() if field in mend.whole}
    if nodes:
        findings = find_fields(document, fetched_at, _hints(findings.hints, nodes, "text" in whole))
    if unseen:
        findings = without_parts(findings, unseen)
    if "title" in values and "title" not in whole and _trims(findings, values["title"]):
        del values["title"]
    origins = {field: f"the mend {mend.name}" for field, mend in givers.items()}
    page = page_of(_with_values(findings, values, origins), fills_layout=read.page.is_news)
    page = without_repeats(page, read.layout) if read.layout and "text" not in whole else page
    return page, frozenset([*nodes, *["remove"] * bool(unseen)])


def _hints(known: Hints, nodes: dict[str, LexborNode], is_whole: bool) -> Hints:
    """What was learned of the site holds, except where it would hide what the user chose."""
    around = {above.mem_id for node in nodes.values() for above in ancestors(node)}
    guide = Guide() if is_whole else replace(known.guide, furniture=known.guide.furniture - around)
    if "text" in nodes:
        guide = replace(guide, container=nodes["text"], is_chosen=True, is_whole=is_whole)
    places = {**known.places, **nodes}
    if "title" in nodes:
        places["title"] = _with_its_line(nodes["title"])
    return Hints(known.listed, places, guide, known.unseen - around)


def _with_its_line(node: LexborNode) -> LexborNode:
    """Only an element that opens a line can stand for it."""
    count = len(read_element(node))
    for above in islice(ancestors(node.parent), MAX_FIELD_LINES):
        if len(read_element(above)) > count:
            break
        node = above
    return node


def _with_values(findings: Findings, values: dict[str, Any], origins: dict[str, str]) -> Findings:
    published = findings.published
    if "published" in values and not _says_more(published.value, values["published"]):
        published = replace(published, value=values["published"], shown=True)
    return replace(
        findings,
        headline=replace(findings.headline, text=values.get("title", findings.headline.text)),
        published=published,
        source=replace(findings.source, value=values.get("source", findings.source.value)),
        section=replace(findings.section, value=values.get("section", findings.section.value)),
        origins=findings.origins | origins,
    )


def _trims(findings: Findings, title: str) -> bool:
    """The usual reading of a headline's line leaves off a label, a badge or a page number."""
    if not (findings.headline.is_placed and findings.headline.text in title):
        return False
    lines = read_element(findings.hints.places["title"])
    return len(lines) == 1 or any(line.block.parent is None for line in lines)


def _says_more(found: datetime | date | None, printed: datetime | date) -> bool:
    """The page may declare the same moment with its seconds and its zone."""
    has_seconds = isinstance(printed, datetime) and printed.second
    return str(found).startswith(str(printed)[: 19 if has_seconds else 16])


def _beside_dates(text: str, fetched_at: datetime) -> str:
    """Only a whole date counts: 今日头条 and 7月风 are names."""
    dated = (one for one in mentions(text, fetched_at) if one.complete or isinstance(one.value, datetime))
    if stamp := next(dated, None):
        before, after = text[: stamp.start].strip(_BORDERS), text[stamp.end :].strip(_BORDERS)
        text = before if before and not before.endswith((":", "：")) else after
    return text.strip(_BORDERS)


def _has_body(page: Page) -> bool:
    return bool(page.text or page.images or page.videos)
