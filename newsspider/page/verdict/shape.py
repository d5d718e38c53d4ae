"""The signs in a page's shape: how its headline, prose, links and dates are arranged."""

from collections.abc import Iterator
from itertools import groupby, takewhile

from newsspider.page.dates import is_date
from newsspider.page.findings import Findings
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import width
from newsspider.page.lines import Line

MAX_LINES = 1500
# A headline under this size is a label such as 经济新闻.
LABEL_SIZE = 20
FEW_WORDS = 80

_SENTENCE_END = lazy_regex(r"[。！？；।۔؟]|[.!?][\"'”’»“)]?(?: |$)")
_DATE = lazy_regex(
    r"\d(?:\d{3}[-/.年]\d\d?[-/.月]\d|\d?[-/月]\d\d\b|\d?, 20\d\d|\d? [A-Z][a-z]{2,8} 20\d\d| \w{1,7} ago)"
)
_READ_ON = tuple(frame.format(word) for word in ("详情", "详细", "全文") for frame in ("[{}]", "【{}】"))
_SUBHEADINGS = frozenset(("h2", "h3", "h4", "h5"))

Signs = Iterator[tuple[str, float]]


def layout_signs(findings: Findings) -> Signs:
    lines, body = findings.lines, findings.body
    start, end = body.start or 0, body.end or 0
    inside = lines[start:end][:MAX_LINES]
    size = sum(map(len, body.paragraphs))
    linked = sum([line.link_length for line in lines])
    loose = sum([length for line in lines if not line.link_length and (length := len(line.text)) > 50])
    prose = sum(line.link_length * 2 < len(line.text) and is_prose(line.text) for line in inside)
    # A box of related links is one run; in a list with summaries each link is a run of its own.
    runs = sum(is_link for is_link, _ in groupby(inside, _is_headline_link))
    span = lines[min(start, findings.headline.line or start) : end + 1][:MAX_LINES]
    dates = sum(len(line.text) < 60 and bool(_DATE.search(line.text)) for line in span)
    teasers = sum(line.link_length > 0 and line.text.endswith(_READ_ON) for line in lines[start : end + 1])
    cards = {image.block for image in lines.images if start <= image.line < end and image.block.tag == "li"}
    is_story = _is_one_text(findings, prose, runs) and dates < 4
    is_dated_story = is_story and findings.published.shown
    # A brief on a portal is mostly links too, but there the page is named after it.
    is_brief = is_dated_story and findings.headline.text[:12] in findings.metadata.window_title
    yield "dated_story", is_dated_story
    yield "titled_story", is_brief
    yield (
        "plain_story",
        is_story and len(lines) - len(inside) < 30 and size > linked / 2 and (prose - 0.5) / 1.5,
    )
    yield "mostly_links", linked > 100 and (linked / (linked + size) - 0.6) * (1.2 if is_brief else 2.5)
    yield "links_in_text", runs > 1 and 1.5 * runs / (prose + 1)
    yield "scattered", loose and 1 - size / loose
    yield "many_headings", 3 * sum(line.tag in _SUBHEADINGS for line in inside) / (len(inside) + 5)
    yield "code", len({line.block for line in inside if line.tag == "pre"}) / 2
    yield "teasers", (teasers - 1) / 2
    yield "cards", not findings.published.shown and 4 * prose < len(cards) and (len(cards) - 4) / 4
    yield "many_dates", (dates - 2) / 4
    if (headline := findings.headline.line) is not None:
        yield "text_follows", prose > 0 and _text_follows(headline, start)
        yield "one_of_many", _peers(lines, headline) / 2
        yield "links_below_headline", _links_before_prose(lines, headline) / 3


def is_picture_post(findings: Findings) -> bool:
    """A headline, its one dateline and pictures, with a few words at most."""
    body, headline, dateline = findings.body, findings.headline.line, findings.published.line
    if (
        not body.pictures
        or headline is None
        or dateline is None
        or sum(map(width, body.paragraphs)) > FEW_WORDS
    ):
        return False
    below = findings.lines[headline : headline + 8]
    if below[0].link_length or dateline not in below[:5]:
        return False
    # In a list of pictures, the next one's date is set like the first.
    return not any(
        line is not dateline and line.tag == dateline.tag and not line.link_length and is_date(line.text)
        for line in below[below.index(dateline) :]
    )


def is_prose(text: str) -> bool:
    return len(text) > 9 and (len(text) > 200 or text[-1] in ".。" or bool(_SENTENCE_END.search(text)))


def headline_size(findings: Findings) -> float:
    """In letters of English; a Chinese character says as much as three of them."""
    return width(findings.headline.text) * (1.6 if findings.language in ("zh", "ja", "ko") else 1)


def _is_one_text(findings: Findings, prose: int, runs: int) -> bool:
    """Whether the headline heads prose, rather than a list with a sentence here and there."""
    headline, start, end = findings.headline.line, findings.body.start, findings.body.end
    if headline is None or start is None or end is None or not prose or not _text_follows(headline, start):
        return False
    listed = _links_before_prose(findings.lines, headline)
    if listed > 1 or (listed and runs) or runs >= 2 + prose / 5:
        return False
    introduces_list = prose == 1 and sum(map(_is_headline_link, findings.lines[end : end + 3])) > 1
    return not (introduces_list and headline_size(findings) < LABEL_SIZE and not findings.published.shown)


def _text_follows(headline: int, start: int) -> bool:
    return -2 <= start - headline <= 12


def _is_headline_link(line: Line) -> bool:
    return line.link_length > 5 and line.link_length * 2 > len(line.text) and width(line.text) > 15


def _links_before_prose(lines: list[Line], headline: int) -> int:
    below = lines[headline + 1 : headline + 9]
    before = takewhile(lambda line: _is_headline_link(line) or not is_prose(line.text), below)
    return sum(map(_is_headline_link, before))


def _peers(lines: list[Line], headline: int) -> int:
    """How many links near a linked headline are set like it."""
    own = lines[headline]
    if not own.link_length:
        return 0
    near = [
        line
        for line in lines[max(headline - 12, 0) : headline + 12]
        if line.tag == own.tag and line is not own
    ]
    style = own.node.attributes.get("class")
    return sum(_is_headline_link(line) and line.node.attributes.get("class") == style for line in near)
