"""Which lines of the container are the story. Of four signs against a line, removing it takes two."""

from collections.abc import Callable, Iterator

from newsspider.page.body import wording
from newsspider.page.body.boxes import Boxes
from newsspider.page.body.guide import MARKUP, PLACE, REPETITION, SIGNS, WORDING
from newsspider.page.body.links import is_mostly_link, is_own_link, without_site_links
from newsspider.page.body.rows import is_cell
from newsspider.page.body.weights import HEADINGS, SOLID, Weights
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters
from newsspider.page.lines import Block, Line, tidy
from newsspider.page.model import Removal
from newsspider.page.roles import CAPTION

# What follows an end mark in another shape is no story, up to this share of the whole.
MAX_AFTER_END = 0.4

# Editors write a story in these, whatever their class.
_TEXT_TAGS = HEADINGS | {"p", "li", "dd", "dt", "pre", "center", "caption", "blockquote"}

Signs = dict[int, set[str]]
# A summary is one of the first few lines. It is known by runs of letters, most of which the text has too.
OPENING_LINES, RUN, REPEATED = 3, 4, 0.8
MIN_SUMMARY, MAX_SUMMARY, SUMMED_UP = 14, 300, 3000

_SUMMARY_LABEL = lazy_regex(r"\W?\w{0,2}(?:摘要|提要|提示|[导導][语語读讀])\s?[:：|】\]]")
_NOTE = lazy_regex(r"\s?[(（].{1,3}[)）]$")


def prune(
    weights: Weights, container: Block, repeated: Callable[[str], bool]
) -> tuple[Boxes, list[int], list[Removal]]:
    """The container's boxes, with the lines as they are to be read; the lines to keep; and what went."""
    lines, removed = without_site_links(weights.lines, container)
    boxes = Boxes(weights, lines, container)
    kept = []
    for index, against in _signs(boxes, repeated).items():
        if len(against) < 2:
            kept.append(index)
        else:
            removed.append(Removal(lines[index].text, tuple(sign for sign in SIGNS if sign in against)))
    return boxes, kept, removed


def with_boxed_prose(
    boxes: Boxes, kept: list[int], removed: list[Removal], repeated: Callable[[str], bool]
) -> tuple[list[int], list[Removal]]:
    """In a body that a user has chosen, it is no sign against a paragraph that it stands in a box."""
    lines, boxed = boxes.lines, {one.text for one in removed if one.signs == (PLACE, MARKUP)}
    boxed -= {lines[index].text for index in kept}
    prose: dict[str, int] = {}
    for index in range(_start(boxes), min(boxes.container.end, boxes.weights.extent.stop)):
        text = lines[index].text
        is_prose = text in boxed and _is_paragraph(boxes, index) and wording.ends_sentence(text)
        if is_prose and not (lines[index].link_length or wording.is_furniture(text) or repeated(text)):
            prose.setdefault(text, index)
    return sorted([*kept, *prose.values()]), [one for one in removed if one.text not in prose]


def _signs(boxes: Boxes, repeated: Callable[[str], bool]) -> Signs:
    """For each line of the container, by its number."""
    weights, lines, container = boxes.weights, boxes.lines, boxes.container
    signs: Signs = {index: set() for index in range(container.start, container.end) if lines[index].text}
    start = max(_start(boxes), weights.extent.start)
    inside = [index for index in signs if start <= index < weights.extent.stop and index != weights.headline]
    flow = _outside_boxes(boxes, inside)
    for index in signs.keys() - flow:
        signs[index] |= {PLACE, MARKUP}
    for index in copies(boxes, flow):
        signs[index] |= {PLACE, REPETITION}
    flow = [index for index in flow if not signs[index]]
    for index in flow:
        line = lines[index]
        is_invitation = line.link_length and index in flow[-3:] and wording.is_invitation(line.text)
        if (wording.is_furniture(line.text) or is_invitation) and not is_cell(line):
            signs[index].add(WORDING)
        if repeated(line.text) and not is_cell(line):
            signs[index].add(REPETITION)
        if _is_set_apart(boxes, index, is_suspect=bool(signs[index])):
            signs[index].add(MARKUP)
    _mark_ending(boxes, flow, signs)
    _mark_places(boxes, flow, signs)
    _mark_labels(boxes, flow, signs)
    return signs


def _start(boxes: Boxes) -> int:
    """Below the headline, unless the story plainly starts above what was taken for it."""
    weights, start = boxes.weights, boxes.container.start
    if weights.headline is None or not weights.holds_headline(boxes.container):
        return start
    above = (index for index in range(start, weights.headline) if weights.of[index] > SOLID)
    weight = sum(weights.of[index] for index in above if boxes.is_usual(index))
    return start if weight > max(0.25 * boxes.weight, 5 * SOLID) else weights.headline + 1


def _outside_boxes(boxes: Boxes, numbers: list[int]) -> list[int]:
    """A box is marked up unlike the paragraphs, and stands outside their flow."""
    weights, lines = boxes.weights, boxes.lines

    def is_in_flow(line: Line) -> bool:
        part = boxes.line_part(line)
        # Chinese sites set captions as paragraphs, and they read as part of the text.
        return wording.is_east_asian(line.text) and not _is_in_figure(line) if part is CAPTION else not part

    flow = [index for index in numbers if is_in_flow(lines[index])]
    if sum(weights.of[index] for index in flow) < 0.3 * boxes.weight:
        # The names mislead, or this is a picture story, whose captions are its text.
        return [index for index in numbers if weights.of[index] or not boxes.part(lines[index].block)]
    return flow


def _is_set_apart(boxes: Boxes, index: int, *, is_suspect: bool) -> bool:
    """Stories have sentences of any shape, and linked words. These count only beside another sign."""
    line, prose = boxes.lines[index], boxes.weights.prose[index]
    if (is_suspect and 3 * line.link_length > len(line.text)) or _labels_an_empty_slot(line):
        return True
    if is_mostly_link(line) and not prose and not is_own_link(boxes.lines, index, boxes.container):
        return not is_cell(line)
    if line.tag in _TEXT_TAGS or _is_written_plainly(boxes, index) or _is_in_table(boxes, line):
        return False
    return is_suspect or not (
        prose >= SOLID or wording.ends_sentence(line.text) or boxes.line_part(line) is CAPTION
    )


def _labels_an_empty_slot(line: Line) -> bool:
    """A named label, beside a named element that a script was to fill."""
    if not line.text.endswith(("：", ":")) or len(named := line.node.css("* > [class]")) > 3:
        return False
    return [tidy(node.text()) for node in named if node.mem_id != line.node.mem_id] == [line.text, ""]


def _is_written_plainly(boxes: Boxes, index: int) -> bool:
    """Like the paragraphs, or as an editor's tools write."""
    block, container = boxes.lines[index].block, boxes.container
    if block is container or boxes.is_usual(index):
        return True
    is_named = block.tag != "p" and block.is_named
    return block.parent is container and not is_named and not boxes.weights.holds_headline(container)


def _mark_ending(boxes: Boxes, flow: list[int], signs: Signs) -> None:
    """An end mark's wording counts against the prose of another shape that follows it."""
    weights, lines = boxes.weights, boxes.lines
    end, after = len(flow), 0.0
    for position in reversed(range(1, len(flow))):
        index = flow[position]
        after += weights.of[index]
        is_own = not signs[index] and _is_written_plainly(boxes, index) and _is_paragraph(boxes, index)
        if is_own or is_cell(lines[index]) or after > MAX_AFTER_END * boxes.weight + SOLID:
            break
        if wording.is_end_mark(lines[index].text):
            end = position
    for index in flow[end:]:
        if not _is_written_plainly(boxes, index):
            signs[index].add(WORDING)


def _mark_places(boxes: Boxes, flow: list[int], signs: Signs) -> None:
    """Outside the first to the last paragraph. Without one, the least suspect lines are the story."""
    weights, lines = boxes.weights, boxes.lines
    for index in _details(boxes, flow):
        signs[index].add(WORDING)
    plain = [index for index in flow if not signs[index]]
    # In a known container, links that are set as paragraphs may be all the text.
    written = {index for index in flow if weights.is_placed and lines[index].tag == "p"}
    story = (
        [index for index in plain if _is_paragraph(boxes, index)]
        or [index for index in flow if not signs[index] or (signs[index] == {MARKUP} and index in written)]
        or [index for index in flow if signs[index] == {REPETITION}]
        or [index for index in flow if len(signs[index]) == 1 and weights.of[index] > SOLID]
    )
    for index in flow:
        if not story or not story[0] <= index <= story[-1]:
            signs[index].add(PLACE)
            if wording.is_credit(lines[index].text):
                signs[index].add(WORDING)


def _details(boxes: Boxes, flow: list[int]) -> Iterator[int]:
    """Those above the text. A page has one date: a second is the story's, as a lecture's time is."""
    lines, headline = boxes.lines, boxes.weights.headline
    for index in flow:
        text = lines[index].text
        if wording.is_detail(text) and not is_cell(lines[index]):
            above = [] if headline is None else lines[max(headline + 1, index - 12) : index]
            is_second = wording.is_dated_heading(text) or any(wording.is_dateline(one.text) for one in above)
            if wording.is_credit(text) or not (is_second and _is_written_plainly(boxes, index)):
                yield index
        elif _is_paragraph(boxes, index):
            return


def _mark_labels(boxes: Boxes, flow: list[int], signs: Signs) -> None:
    """A label such as 相关阅读 counts against the links below it. A heading above nothing is no text."""
    lines = boxes.lines
    for index in flow:
        is_label = WORDING in signs[index] and not wording.ends_sentence(lines[index].text)
        if is_label and MARKUP in signs.get(index + 1, ()) and is_mostly_link(lines[index + 1]):
            signs[index].add(MARKUP)
            signs[index + 1].add(WORDING)
    for index in reversed(flow):
        if lines[index].tag in HEADINGS and PLACE in signs[index]:
            signs[index].add(MARKUP)
        if len(signs[index]) < 2:
            break


def _is_paragraph(boxes: Boxes, index: int) -> bool:
    prose = boxes.weights.prose[index]
    return prose >= SOLID or (prose >= SOLID / 2 and wording.ends_sentence(boxes.lines[index].text))


def _is_in_table(boxes: Boxes, line: Line) -> bool:
    row = line.block.parent if line.tag in ("td", "th") else None
    return is_cell(line) or (
        row is not None and any(map(is_cell, boxes.lines[row.start : min(row.end, row.start + 60)]))
    )


def _is_in_figure(line: Line) -> bool:
    parent = line.block.parent or line.block
    return not {line.tag, parent.tag}.isdisjoint(("figure", "figcaption"))


def copies(boxes: Boxes, numbers: list[int]) -> set[int]:
    found = set(_first_copy(boxes, numbers))
    numbers = [index for index in numbers if index not in found]
    return found | {*_opening_copies(boxes, numbers), *_pull_quotes(boxes, numbers)}


def _first_copy(boxes: Boxes, numbers: list[int]) -> list[int]:
    """Of a text that stands there twice. The first may be only its opening, above "read more"."""
    lines = boxes.lines
    solid = [index for index in numbers if boxes.weights.prose[index] > SOLID]
    texts = [lines[index].text for index in solid]
    again = texts.index(texts[0], 1) if texts and texts[0] in texts[1:] else 0
    if again < 2 or texts[:again] != texts[again : 2 * again] or len(set(texts[:again])) < again:
        return []
    later = {lines[index].text for index in numbers if index > solid[again - 1]}
    return [index for index in numbers if index <= solid[again - 1] and lines[index].text in later]


def _opening_copies(boxes: Boxes, numbers: list[int]) -> Iterator[int]:
    """The headline again, or a summary that is cut from the text."""
    lines, headline = boxes.lines, boxes.weights.headline
    for position, index in enumerate(numbers[: min(OPENING_LINES, len(numbers) - 1)]):
        text = lines[index].text
        label, block = _SUMMARY_LABEL.match(text), lines[index].block
        is_apart = not boxes.is_usual(index) and (block.tag != "p" or block.parent is not boxes.container)
        if position == 0 and headline is not None and _key(text) == _key(lines[headline].text):
            yield index
        elif label or (is_apart and wording.ends_sentence(text)):
            below = "".join(lines[each].text for each in numbers[position + 1 : position + 60])
            if _is_cut_from(text[label.end() if label else 0 :], below):
                yield index


def _pull_quotes(boxes: Boxes, numbers: list[int]) -> list[int]:
    """Or copies for small screens. They repeat a paragraph in another shape."""
    weights, lines = boxes.weights, boxes.lines
    shapes: dict[str, tuple[str, ...]] = {}
    long = {index: weights.shape(lines[index].block) for index in numbers if weights.prose[index] > 2 * SOLID}
    for index, shape in long.items():
        if shape == boxes.shape or lines[index].text not in shapes:
            shapes[lines[index].text] = shape
    return [index for index, shape in long.items() if shape != shapes[lines[index].text]]


def _key(headline: str) -> str:
    return letters(_NOTE.sub("", headline[:MAX_SUMMARY]))


def _is_cut_from(summary: str, text: str) -> bool:
    if not MIN_SUMMARY <= len(summary) <= MAX_SUMMARY or not wording.is_east_asian(summary):
        return False
    key, text = letters(summary), letters(text[:SUMMED_UP])
    runs = [key[start : start + RUN] for start in range(len(key) - RUN + 1)]
    return sum(run in text for run in runs) > REPEATED * len(runs)
