"""The lines of a body that repeat the page itself: its headline, a paragraph, or the whole text."""

from collections.abc import Iterator

from newsspider.page.body import wording
from newsspider.page.body.boxes import Boxes
from newsspider.page.body.weights import SOLID
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters

# A summary is one of the first few lines. It is known by runs of letters, most of which the text has too.
OPENING_LINES, RUN, REPEATED = 3, 4, 0.8
MIN_SUMMARY, MAX_SUMMARY, SUMMED_UP = 14, 300, 3000

_SUMMARY_LABEL = lazy_regex(r"\W?\w{0,2}(?:摘要|提要|提示|[导導][语語读讀])\s?[:：|】\]]")
_NOTE = lazy_regex(r"\s?[(（].{1,3}[)）]$")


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
