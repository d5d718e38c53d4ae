"""The parts of a page's body that may turn out to be its site's."""

from collections import Counter
from collections.abc import Iterator
from zlib import crc32

from selectolax.lexbor import LexborNode

from newsspider.layouts.model import Kind, Layout, Part
from newsspider.layouts.positions import name_of
from newsspider.page.body.guide import block_of
from newsspider.page.body.wording import ends_sentence
from newsspider.page.findings import Findings
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import echo, width
from newsspider.page.lines import Block, Line

OPENING_LINES, CLOSING_LINES, MOST_APART, MOST_BOXES, MOST_PICTURES = 3, 8, 6, 12, 6
MAX_FURNITURE = 400
MAX_ENDING, MOST_ENDINGS = 120, 3
# Narrower, a line is a subheading or a label. A Chinese character counts twice.
LABEL_WIDTH = 16
KEY_START, KEY_END = 20, 9
FOREIGN_ECHO = 0.2

_TEXT_TAGS = frozenset({"p", "td", "th", "li", "pre", "h2", "h3", "h4", "h5", "h6"})
_NUMBER = lazy_regex(r"\d+")
_SENTENCE_END = lazy_regex(r"[。！？!?…][”’」』）)]*+ ?|\.[\"”)]? (?=[^a-z])")
_DAY = lazy_regex(r"[\d〇○一二三四五六七八九十]{4} ?年.{1,3}月.{1,4}日")
# Every notice has these of itself: its salutation, its closing formula, a signature or a number.
_FORMULA = lazy_regex(r".{0,30}[:：]|特此.{2,4}|此致|敬礼.?|[(（].{1,24}[)）]|[\d\W年月日]*")


def key_of(text: str, title: str) -> str:
    """A site fills in the story's title or a count. In a sentence, figures are the news."""
    if title and title in text and len(text) > len(title) + 3:
        text = _NUMBER.sub("#", text.replace(title, "#"))
    elif not text.endswith(("。", ".")) and "://" not in text:
        text = _NUMBER.sub("#", text)
    if len(text) <= KEY_START + KEY_END + 1:
        return text
    # Sentences that only begin and end alike are not the same.
    is_prose = ends_sentence(text) and "://" not in text
    middle = f"{crc32(text.encode(errors='replace')) & 0xFFFFFF:06x}…" if is_prose else ""
    return f"{text[:KEY_START]}…{middle}{text[-KEY_END:]}"


def furniture_in(container: LexborNode, layout: Layout, title: str) -> Iterator[int]:
    """The `mem_id` of each. Editors also set a story's own sentences in an element of that name."""
    for position in layout.remove:
        for node in (nodes := container.css(position)):
            if len(text := node.text(strip=True)) > MAX_FURNITURE:
                continue
            is_plain = layout.is_written or not ends_sentence(text)
            if (
                is_plain
                or _box_key(text, title) in layout.repeated
                or (
                    len(nodes) == 1
                    and node.tag not in _TEXT_TAGS
                    and echo(text, title + container.text(strip=True).replace(text, "")) < FOREIGN_ECHO
                )
            ):
                yield node.mem_id


def _box_key(text: str, title: str) -> str:
    return key_of("".join(text.split()), "".join(title.split()))


def endings_of(text: str) -> list[str]:
    """Its last sentences, the most of them first."""
    marks = _SENTENCE_END.finditer(text, max(len(text) - MAX_ENDING, 0), len(text) - 2)
    endings = [text[mark.end() :] for mark in marks][-MOST_ENDINGS:]
    return [one for one in endings if 2 * width(one) >= LABEL_WIDTH and not _FORMULA.fullmatch(one)]


def parts_of(findings: Findings) -> list[Part]:
    body = findings.body
    pictures = body.pictures[:MOST_PICTURES] + body.pictures[MOST_PICTURES:][-MOST_PICTURES:]
    parts = [Part(Kind.PICTURE, picture.url) for picture in pictures]
    if body.node is not None:
        inside = _Inside(findings, block_of(findings.lines, body.node))
        parts += [*inside.lines(), *inside.endings(), *inside.boxes()]
    return parts


class _Inside:
    def __init__(self, findings: Findings, container: Block) -> None:
        self._lines, self._title, self._container = findings.lines, findings.headline.text, container
        self._paragraphs, self._kept = findings.body.paragraphs, set(findings.body.kept)
        headline = findings.headline.line
        is_headed = headline is not None and container.start <= headline < container.end
        self._span = range((headline or 0) + 1 if is_headed else container.start, container.end)
        sentences = [index for index in findings.body.kept if ends_sentence(self._lines[index].text)]
        self._first, self._last = (sentences[0], sentences[-1]) if sentences else (0, 0)
        self._usual_tag = Counter(self._lines[index].tag for index in sentences).most_common(1)

    def lines(self) -> Iterator[Part]:
        span, apart = self._span, 0
        opening_end, closing_start = max(span.start, self._first) + OPENING_LINES, self._last - CLOSING_LINES
        for index in span[: opening_end - span.start + 300]:
            line = self._lines[index]
            if self._is_apart(line) and apart < MOST_APART and not self._is_own(index):
                apart += 1
                yield self._part(Kind.APART, index)
        ends = {*range(span.start, opening_end)[-2 * OPENING_LINES :], *span[closing_start - span.start :]}
        for index in sorted(ends)[: 4 * CLOSING_LINES]:
            if index in span and not self._is_own(index):
                yield self._part(Kind.CLOSING if index > self._first else Kind.OPENING, index)

    def endings(self) -> Iterator[Part]:
        if self._paragraphs and self._kept:
            line = self._lines[max(self._kept)]
            for ending in endings_of(self._paragraphs[-1]):
                is_link = 0.8 * len(ending) <= line.link_length <= len(ending) and not ends_sentence(ending)
                yield Part(Kind.APART if is_link else Kind.ENDING, key_of(ending, self._title))

    def boxes(self) -> Iterator[Part]:
        """A name that the body has often, or around much text, is given without a key: it is no furniture."""
        span, named = self._span, dict[str, list[Block]]()
        for block in self._lines.blocks:
            is_inside = span.start <= block.start and block.end <= span.stop
            if is_inside and block.end - block.start < len(span) and (name := name_of(block.node)):
                named.setdefault(name, []).append(block)
        for name, (block, *others) in list(named.items())[-MOST_BOXES:]:
            numbers = range(block.start, block.end)
            text = " ".join(self._lines[index].text for index in numbers[:MAX_FURNITURE])
            if others or len(text) > MAX_FURNITURE or all(map(self._is_own, numbers)):
                yield Part(Kind.BOX, "", name)
                continue
            is_last = block.end > self._last and block.tag not in _TEXT_TAGS and width(text) > 2 * LABEL_WIDTH
            is_foreign = is_last and self._is_foreign(text) and block.start > self._first
            yield Part(
                Kind.BOX, _box_key(text, self._title), name, not self._kept.isdisjoint(numbers), is_foreign
            )

    def _part(self, kind: Kind, index: int) -> Part:
        text = self._lines[index].text
        is_foreign = kind == Kind.CLOSING and index >= self._last and self._is_foreign(text)
        return Part(kind, key_of(text, self._title), is_kept=index in self._kept, is_foreign=is_foreign)

    def _is_apart(self, line: Line) -> bool:
        is_unlike = line.tag not in _TEXT_TAGS and bool(self._usual_tag) and line.tag != self._usual_tag[0][0]
        return (is_unlike or line.link_length > 0) and width(line.text) >= LABEL_WIDTH

    def _is_own(self, index: int) -> bool:
        """Stories share their subheadings and their forms, and each is still its story's."""
        text = self._lines[index].text
        if len(text) > MAX_FURNITURE or (self._first < index < self._last and width(text) < LABEL_WIDTH):
            return True
        is_signed = index + 1 in self._span and _DAY.fullmatch(self._lines[index + 1].text)
        return bool(is_signed or _FORMULA.fullmatch(text))

    def _is_foreign(self, text: str) -> bool:
        rest = " ".join([self._title, *(one for one in self._paragraphs[:30] if one not in text)])
        return echo(text, rest) < FOREIGN_ECHO
