"""Where the story's part of the page ends, on a page that holds it twice or holds further stories."""

from newsspider.page.body.wording import ends_sentence, is_dateline
from newsspider.page.lines import Line, Lines

# How many lines below a headline its date may stand, and its first sentence.
DATE_DISTANCE = 3
TEXT_DISTANCE = 12
# The fuller of two copies has so many times the text, in so many lines.
FULLER, MAX_COMPARED = 1.5, 200
_TOP_HEADINGS = frozenset({"h1", "h2", "h3"})


def story_extent(lines: Lines, headline: int | None) -> range:
    first = None if headline is None else _first_sentence(lines, headline)
    if headline is None or first is None:
        return range(len(lines))
    title, opening = lines[headline].text, lines[first].text
    start = 0
    for index in [
        index for index, line in enumerate(lines) if line.text == title or line.tag in _TOP_HEADINGS
    ]:
        line = lines[index]
        if line.text == title and not headline <= index <= first:
            other = _first_sentence(lines, index)
            if other is not None and other != first and lines[other].text == opening:
                if _is_fuller(lines, index, headline):
                    return range(index, len(lines)) if index > headline else range(index, headline)
                if index > headline:
                    return range(start, index)
                start = headline
        elif index > first and line.tag in _TOP_HEADINGS and _heads_a_story(lines, index, headline, first):
            return range(start, index)
    return range(start, len(lines))


def _is_fuller(lines: Lines, copy: int, headline: int) -> bool:
    """Whether the copy of the headline has most of the same sentences below it, and far more besides."""
    own, other = _sentences(lines, headline, copy), _sentences(lines, copy, headline)
    size = sum(map(len, own))
    return sum(map(len, other)) > FULLER * size and 2 * sum(map(len, own & other)) >= size


def _sentences(lines: Lines, heading: int, other: int) -> set[str]:
    """Those below one of two headings, and above the other."""
    below = lines[heading + 1 : min(other if other > heading else len(lines), heading + MAX_COMPARED)]
    return {line.text for line in below if not line.link_length and ends_sentence(line.text)}


def _first_sentence(lines: Lines, headline: int) -> int | None:
    for index in range(headline + 1, min(headline + 1 + TEXT_DISTANCE, len(lines))):
        line = lines[index]
        if len(line.text) > 2 * line.link_length + 15 and ends_sentence(line.text):
            return index
    return None


def _heads_a_story(lines: Lines, index: int, headline: int, first: int) -> bool:
    """Outside the element of the first paragraph, a heading and a dateline that are set like the story's."""
    paragraph = lines[first].block
    text = paragraph.parent if paragraph.end - paragraph.start == 1 and paragraph.parent else paragraph
    if text.start > headline and index < text.end:
        return False
    dateline = _dateline(lines, index) if _first_sentence(lines, index) else None
    own = dateline and _dateline(lines, headline)
    if dateline is None or own is None:
        return False
    return _style(own) == _style(dateline) or _style(lines[index]) == _style(lines[headline])


def _dateline(lines: Lines, headline: int) -> Line | None:
    below = lines[headline + 1 : headline + 1 + DATE_DISTANCE]
    return next((line for line in below if len(line.text) < 80 and is_dateline(line.text)), None)


def _style(line: Line) -> tuple[str, str | None]:
    return line.tag, line.node.attributes.get("class")
