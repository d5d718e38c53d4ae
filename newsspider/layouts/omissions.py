"""The parts that a mend leaves out. They are taken from the story as it was read, so no other line goes."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence, Set
from copy import copy
from dataclasses import replace

from selectolax.lexbor import LexborNode

from newsspider.layouts.model import Layout
from newsspider.page.body import Body
from newsspider.page.body.choice import assemble
from newsspider.page.body.guide import without_furniture
from newsspider.page.body.pictures import pictures_among
from newsspider.page.body.rows import joined
from newsspider.page.body.videos import videos_of
from newsspider.page.document import Document, ancestors
from newsspider.page.findings import Findings
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Lines, read_element
from newsspider.page.model import Removal

# With fewer letters than this, a part's words may open any paragraph, so they must be all of its first line.
ENOUGH_LETTERS = 8

_WORDING = lazy_regex(r':lexbor-contains\("([^"]*)"\)')
_NOT_WORDS = lazy_regex(r"[\W\d_]+")


def wording_of(position: str) -> list[str]:
    return list(dict.fromkeys(_WORDING.findall(position)))


def words_in(text: str) -> str:
    return _NOT_WORDS.sub("", text)


def parts_at(position: str, document: Document) -> list[LexborNode]:
    """A part that is known by its words opens with them. A paragraph that only has them is the story's."""
    found = document.tree.css(position)
    if not (wording := wording_of(position)):
        return found
    opening, words = words_in(wording[0]), words_in("".join(wording))
    found = [node for node in found if words_in(node.text()).startswith(opening)]
    if len(words) < ENOUGH_LETTERS and not wording[0].endswith((":", "：")):
        first_lines = ((node, line.text) for node in found for line in read_element(node)[:1])
        found = [node for node, text in first_lines if {*words_in(text)} <= {*words}]
    # What stands around a part opens with its words too.
    around = {above.mem_id for node in found for above in ancestors(node.parent)}
    return [node for node in found if node.mem_id not in around]


def left_out(document: Document, mends: Sequence[Layout]) -> dict[int, LexborNode]:
    """By `mem_id`."""
    positions = (position for mend in mends for position in mend.remove)
    return {node.mem_id: node for position in positions for node in parts_at(position, document)}


def html_without(document: Document, mends: Sequence[Layout]) -> str:
    """For a rule's own selectors, which read the page's source."""
    copied = replace(document, tree=document.tree.clone())
    found = left_out(copied, [mend for mend in mends if mend.fits(copied)])
    inner = {key for key, node in found.items() if any(one.mem_id in found for one in ancestors(node.parent))}
    for key in found.keys() - inner:
        found[key].decompose()
    return copied.tree.html or ""


def without_parts(findings: Findings, parts: Set[int]) -> Findings:
    """`parts` are their `mem_id`s. A headline loses only what is within its line."""
    lines, headline = findings.lines, findings.headline
    rest, _ = without_furniture(lines, lines.blocks[-1], findings.hints.guide.furniture.union(parts))
    if headline.line is not None and headline.text == lines[headline.line].text:
        headline = replace(headline, text=rest[headline.line].text or headline.text)
    body = _without_media(findings.body, lines, rest, findings.document.base_url)
    if body.kept and not body.is_gallery:
        body = _without_lines(body, {at: one.text for at, one in enumerate(rest) if one is not lines[at]})
    return replace(findings, headline=headline, body=body)


def _without_media(body: Body, lines: Lines, rest: Lines, base_url: str) -> Body:
    images = [one for one in lines.images if one not in rest.images]
    pictures = {one.url for one in pictures_among(lines, images, [], base_url)}
    videos = videos_of([one for one in lines.players if one not in rest.players], base_url)
    return replace(
        body,
        pictures=[one for one in body.pictures if one.url not in pictures],
        videos=[url for url in body.videos if url not in videos],
    )


def _without_lines(body: Body, remains: dict[int, str]) -> Body:
    """`remains` are what is left of the lines that lose something, by their numbers."""
    lines, cut = copy(body.lines), [index for index in body.kept if index in remains]
    for index in cut:
        lines[index] = replace(lines[index], text=remains[index])
    kept, gone = [one for one in body.kept if lines[one].text], [one for one in cut if not remains[one]]
    texts, (_, counts) = [body.lines[index].text for index in gone], joined(body.lines, body.kept)
    # For each number of lines that stood above a picture, how many of them are kept.
    above = [*(bisect_left(kept, index) for index in body.kept), len(kept)]
    pictures = [replace(one, line=above[bisect_right(counts, one.line) - 1]) for one in body.pictures]
    pictures = [replace(one, caption="") if one.caption in texts else one for one in pictures]
    left = assemble(lines, kept, pictures)
    removed = body.removed + [Removal(text, ("a mend",)) for text in texts]
    return replace(body, paragraphs=left.paragraphs, pictures=left.pictures, kept=kept, removed=removed)
