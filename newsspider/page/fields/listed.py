"""The headline, checked against the text of the link that led to the page."""

from newsspider.page.fields.headline import MAX_LENGTH, Headline
from newsspider.page.likeness import agree, letters, width
from newsspider.page.lines import Line

# No wider than this, a headline may be a column's name. No narrower, a link's text may be a headline.
LABEL_WIDTH = 20
MIN_LISTED_WIDTH = 12
# How many lines below a column's name its story's headline may stand.
MAX_DISTANCE = 12
_CUT = ("...", "…")


def as_listed(found: Headline, lines: list[Line], listed: str, label: str) -> Headline:
    """Lists shorten and reword headlines, so the link's text only replaces what is a mere label."""
    link = letters(listed)
    if width(link) < MIN_LISTED_WIDTH or agree(letters(found.text), link):
        return found if found.text else Headline(label)
    if not label and found.line is not None and width(found.text) > min(LABEL_WIDTH, width(link)):
        return found
    first, last = 0, len(lines)
    if found.line is not None and not label:
        first, last = max(found.line - MAX_DISTANCE, 0), found.line + MAX_DISTANCE
    for index, line in enumerate(lines[first:last], first):
        if len(link) // 2 <= len(line.text) <= MAX_LENGTH and _shows(line, link, listed.endswith(_CUT)):
            return Headline(line.text, index, "the line that its link repeats")
    if (label or not found.text) and not listed.endswith((*_CUT, "。")) and len(listed) <= MAX_LENGTH:
        return Headline(listed, _line_of(label, lines), "the link to it")
    return found if found.text else Headline(label)


def _shows(line: Line, link: str, is_cut: bool) -> bool:
    """A link may add a date or a summary, or be cut short. A trail that ends in it is no headline."""
    if line.text.endswith("。") or (line.link_length and line.tag not in ("h1", "h2")):
        return False
    key = letters(line.text)
    is_start = key.startswith(link) and (is_cut or len(key) < 2 * len(link))
    return is_start or (width(key) >= MIN_LISTED_WIDTH and key in link)


def _line_of(label: str, lines: list[Line]) -> int | None:
    found = [index for index, line in enumerate(lines) if line.text == label]
    return min(found, key=lambda index: bool(lines[index].link_length), default=None)
