"""A story taken apart into what might be template."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import agree, echo, letters, width
from newsspider.page.model import Page
from newsspider.page.template.marks import Kind, mark_of

# Of a longer text, half as many lines are taken from each end.
MAX_LINES = 200
MAX_PICTURES = 60
MAX_ENDING, MAX_ENDINGS = 120, 3
MAX_AFFIX = 16
# Widths, in which a Chinese character counts twice.
LABEL_WIDTH = 16
PARAGRAPH_WIDTH = 30
MIN_ENDING_WIDTH = 8
MIN_TITLE_WIDTH = 10
# A reprint has a dateline of its own, so a paragraph is known by its last characters.
PARAGRAPH_KEY = 24
LEAD_LINES, LEAD_ECHO = 3, 0.3

_NUMBERED = lazy_regex(r"[(（第]?[\d一二三四五六七八九十]{1,3}(?:[、)）章节]|[.．]\D)|.{0,40} \| ")
_SENTENCE_END = lazy_regex(r"[。！？!?…][”’」』）)]*+ ?|\.[\"”)]? (?=[^a-z])| (?=[\[【(（])")
_VARIABLE = lazy_regex(r"https?://[!-~]+|\d+")
# These repeat, but each story has them of itself: a signature, a notice's formula, a date or a number.
_OWN_WORDS = lazy_regex(
    r"[(（](?:\w{1,3}|[A-Za-z]{1,12}|.{0,12}(?:记者|記者|通讯员).{2,20})[)）]"
    r"|.{0,10}(?:记者|記者)[ ：:].{2,12}|特此.{2}。?|[\d\W年月日]*"
)
# Editors write these into a headline, to say what kind of story it is.
_GENRE = lazy_regex(
    r"[组組多高]?清?[图圖]集?|[视視][频頻]|直播|[专專][访訪]|快[讯訊]|[评評社][论論]|video|photos|live|opinion"
)
_DAY = lazy_regex(r"[\d〇一二三四五六七八九十]{4} ?年.{1,3}月.{1,4}日")
_SEPARATOR = lazy_regex(
    r"\s?[|｜丨_:：·•]\s?|(?<=[】\]」])\s?|\s?(?=[【\[(（])|\s[-–—]\s|(?<![!-~])[-\s](?![!-~])"
)

T = TypeVar("T")


class Part(NamedTuple):
    mark: int
    text: str = ""
    # For a line or its ending.
    line: int = -1


def parts_of(page: Page, listed: str) -> list[Part]:
    """`listed` is the text of the link to the story."""
    lines = page.text.split("\n") if page.text else []
    numbers = _outer([*range(len(lines))], MAX_LINES)
    return [
        *map(Part, _groups(page)),
        *map(Part, _identity(page.title, [lines[number] for number in numbers])),
        *_of_headline(page.title, listed),
        *(Part(mark_of(Kind.PICTURE, each.url), each.url) for each in _outer(page.images, MAX_PICTURES)),
        *(part for number in numbers for part in _of_line(lines, number, page)),
    ]


def _outer(items: list[T], count: int) -> list[T]:
    return items if len(items) <= count else items[: count // 2] + items[-count // 2 :]


def _groups(page: Page) -> Iterator[int]:
    address = urlsplit(page.url)
    folder = address.path[1:].rpartition("/")[0].partition("/")[0]
    names = {address.netloc, f"{address.netloc}/{_VARIABLE.sub('#', folder)}", f" {page.source or page.url}"}
    return (mark_of(Kind.GROUP, name) for name in sorted(names))


def _identity(title: str, lines: list[str]) -> Iterator[int]:
    yield mark_of(Kind.TITLE, letters(title))
    keys = {line: line[-PARAGRAPH_KEY:] for line in lines if width(line) >= PARAGRAPH_WIDTH}
    yield from (mark_of(Kind.PARAGRAPH, key) for key in keys.values())
    for line in [*keys][:LEAD_LINES]:
        if echo(title, line) >= LEAD_ECHO:
            yield mark_of(Kind.LEAD, keys[line])
            break


def _of_headline(title: str, listed: str) -> Iterator[Part]:
    key, link = letters(title), letters(listed)
    if key and not (link and agree(key, link)):
        yield Part(mark_of(Kind.HEADLINE, key), title)
    cuts = {match.end() for match in _SEPARATOR.finditer(title)}
    if len(link) > MIN_TITLE_WIDTH // 2 and (start := title.find(listed[:6])) > 0:
        cuts.add(start)
    for cut in sorted(cuts):
        if cut <= MAX_AFFIX:
            yield from _affix(title[:cut], title[cut:], link)
    for match in _SEPARATOR.finditer(title, max(len(title) - MAX_AFFIX, 0)):
        yield from _affix(title[match.start() :], title[: match.start()], link, is_suffix=True)


def _affix(affix: str, rest: str, link: str, is_suffix: bool = False) -> Iterator[Part]:
    """What a list shows too is a part of the headline. So, mostly, is a speaker before a colon."""
    key = letters(affix)
    if not key or width(rest) < max(MIN_TITLE_WIDTH, width(affix)) or key in link or _GENRE.fullmatch(key):
        return
    name = f"${key}" if is_suffix else f"^{key}"
    yield Part(mark_of(Kind.AFFIX, name), affix)
    own = letters(rest)
    is_unlisted = link.startswith(own) if is_suffix else link[:8] == own[:8]
    if is_unlisted and not affix.rstrip().endswith((":", "：")):
        yield Part(mark_of(Kind.UNLISTED_AFFIX, name), affix)


def _of_line(lines: list[str], number: int, page: Page) -> Iterator[Part]:
    text = lines[number]
    is_signed = number + 1 < len(lines) and _DAY.fullmatch(lines[number + 1])
    if is_signed or (len(text) < 40 and _OWN_WORDS.fullmatch(text)):
        yield Part(mark_of(Kind.LABEL, f"{page.url} {number}"), text, number)
        return
    is_label = width(text) < LABEL_WIDTH or _NUMBERED.match(text)
    yield Part(mark_of(Kind.LABEL if is_label else Kind.LINE, _constant(text, page.title)), text, number)
    cuts = [
        match.end() for match in _SENTENCE_END.finditer(text, max(len(text) - MAX_ENDING, 0), len(text) - 2)
    ]
    for cut in cuts[-MAX_ENDINGS:]:
        ending = text[cut:]
        if width(ending) >= MIN_ENDING_WIDTH and not _OWN_WORDS.fullmatch(ending):
            yield Part(mark_of(Kind.ENDING, _constant(ending, page.title)), ending, number)


def _constant(text: str, title: str) -> str:
    """A template fills in the story's title, its address or a count. In a sentence, figures are the news."""
    if title and title in text and len(text) > len(title) + 3:
        return _VARIABLE.sub("#", text.replace(title, "#"))
    is_report = text.endswith(("。", ".")) or " | " in text
    return _VARIABLE.sub("#", text) if "://" in text or not is_report else text
