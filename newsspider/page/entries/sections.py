"""Which lines of a page are an entry's, and whether they make one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, takewhile

from newsspider.page.body import wording
from newsspider.page.body.rows import is_cell
from newsspider.page.body.weights import HEADINGS, Weights
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters
from newsspider.page.lines import Block, Image, Line
from newsspider.page.roles import CAPTION, FOREIGN, LEAD, MARGIN

# A page of links with a sentence here and there is a portal.
MIN_PROSE = 30
MAX_LINK_SHARE = 0.6
# How many lines below the term a notice about the page itself may stand.
NOTICE_LINES = 6
MOST_OF_THE_TEXT = 0.85
# What a line counts for at most and at least, in the search for the paragraphs' style.
LONG_LINE, SHORT_LINE = 200, 3

_APPENDIX = lazy_regex(
    r"(?:[参參]考(?:[资資]料|文[献獻]|[来來]源)|[词詞][条條](?:[图圖][册冊]|[标標][签籤])|外部(?:[链鏈]接|連結)|相[关關][词詞條条][条目]"
    r"|references|external links|see also)\W*(?:更多.{0,4})?",
    re.I,
)
_TAGS = lazy_regex(r"[词詞][条條][标標][签籤][:：]?$")
_SUMMARY_BOX = lazy_regex("summary|infobox", re.I)
_BUTTON = lazy_regex(r"^(?:展开|收起|更多|详情|播放|显示方式)|[(（]\d+张[)）]$|^1-\d+ \d+-\d")
_CONTENTS = frozenset({"目录", "目錄", "Contents"})
_ABOUT_THE_PAGE = lazy_regex(
    r"^(?:本|此)(?:[词詞][条條]|[条條]目)|^同[义義][词詞]|^This article |^\w{0,8}内容由网友"
)
_NOT_AN_ENTRY = lazy_regex(
    r"^[这這]是一[个個](?:多[义義][词詞]|消歧[义義])|[历歷]史版本|(?:旧|舊|修订)版本"
    r"|(?:may|can) refer to:|可以指[:：]|old revision"
)
_NO_PARAGRAPHS = HEADINGS | {"dt", "dd", "li", "td", "th"}
# One cell or item with a paragraph in it shows that the others are text too.
_PARTS_OF_TEXT = frozenset({"table", "thead", "tbody", "tr", "ul", "ol"})
_PLAIN_TAGS = frozenset({"table", "ul", "ol", "dl", "dt", "blockquote", "pre", "figure", "p"})
_CITATION = lazy_regex(
    r" ?\[(?:\d{1,3}(?:[-,–]\d{1,3})*|[注註] ?\d{1,2}|编辑|編輯|edit|来源请求|citation needed)\] ?"
)
_SOURCE_NOTE = lazy_regex(
    r"(?:^|[(（])[\w ]{0,16}(?:来源|来自|资料|参考)\w{0,2}[:：]? ?"
    r"(?:\[[\d,–-]+\] ?[、。]? ?)+(?:[)）]|$)"
)
_PICTURE_COUNT = lazy_regex(r"[(（]\d+张[)）]$")
_DATELINE = lazy_regex(r"(?:[来來]源|[发發][布佈表]\w{0,2}|更新\w{0,2})\s?[:：]|\d \d\d:\d\d")


class TimedEntry:
    """An entry's paragraphs are all set alike. A box with none of them is the site's, bar tables."""

    def __init__(self, weights: Weights, headline: int) -> None:
        self.weights, self.lines, self.headline = weights, weights.lines, headline
        rest = range(headline + 1, len(self.lines))
        tags = next((index for index in rest if _TAGS.match(self.lines[index].text)), rest.stop)
        below = [index for index in range(rest.start, tags) if self._is_trusted(index)]
        styles: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index in below:
            styles[style_of(self.lines[index].block)].append(index)
        self.style = max(styles, key=lambda style: self._size(styles[style]), default=("", ""))
        alike = styles[self.style]
        # An editor may head a part of the text 参考资料 too, but then much text follows.
        least = _reaching(alike, [self._size([index]) for index in alike], MOST_OF_THE_TEXT) or headline
        self.end = next(filter(self._is_appendix, range(least + 1, len(self.lines))), len(self.lines))
        frame = next(block for block in _around(self.lines[least].block) if block.start <= headline)
        self.paragraphs = [index for index in alike if index < min(self.end, frame.end)]
        self.holders = {block for index in self.paragraphs for block in _around(self.lines[index].block)}
        self.container = frame
        self.modules = self._modules()

    def text_lines(self) -> list[int]:
        kept = [
            index
            for index in range(self.headline + 1, min(self.end, self.container.end))
            if self._is_text(index)
        ]
        levels = [int(tag[1]) if (tag := self.lines[index].tag) in HEADINGS else 9 for index in kept]
        # A heading stays only over some text.
        below, filled = 0, []
        for index, level in zip(reversed(kept), reversed(levels), strict=True):
            if level == 9 or level < below:
                filled.append(index)
                below = level
        return filled[::-1]

    def images(self) -> list[Image]:
        """The summary's picture, which may stand in a column of its own, and those in the text."""
        beside = [image for image in self.lines.images if _SUMMARY_BOX.search(style_of(image.block)[1])][:1]
        own = [
            image
            for image in self.lines.images
            if self.headline < image.line <= self.end and self.container in _around(image.block)
            if self._is_own(image.block) and image not in beside
        ]
        return [replace(image, line=self.headline) for image in beside] + own

    def objection(self, kept: list[int]) -> str | None:
        near = self.lines[max(self.headline - NOTICE_LINES, 0) : self.headline + NOTICE_LINES]
        if any(
            line.link_length < len(line.text) / 2 and _NOT_AN_ENTRY.search(line.text[:80]) for line in near
        ):
            return "it lists a term's meanings, or shows an old version"
        if sum(self.weights.prose[index] for index in kept) < MIN_PROSE:
            return "it explains nothing"
        inside = self.lines[self.headline + 1 : min(self.end, self.container.end)]
        others = [line for line in inside if not is_cell(line) and style_of(line.block) != self.style]
        size = sum(len(self.lines[index].text) for index in kept)
        linked = sum(line.link_length for line in others)
        return "it is mostly links" if linked > MAX_LINK_SHARE * (linked + size) + MIN_PROSE else None

    def _modules(self) -> set[Block]:
        """Boxes, such as a cast or a list of works, right below one of the entry's own headings."""
        span = range(self.headline + 1, min(self.end, self.container.end) - 1)
        headings = [self.lines[index].block for index in span if self.lines[index].tag in HEADINGS]
        names = Counter(style_of(heading)[1] for heading in headings)
        if not (usual := max(names, key=names.__getitem__, default="")):
            return set()
        boxes = set()
        for heading in headings:
            around = self._outside_the_text(heading) if style_of(heading)[1] == usual else []
            if around and around[-1].end < span.stop:
                boxes.update(self._outside_the_text(self.lines[around[-1].end].block)[-1:])
        return {
            box
            for box in boxes
            if box.tag == "div" and box.end - box.start > 2 and self.weights.role(box) < MARGIN
        }

    def _outside_the_text(self, block: Block) -> list[Block]:
        """The block and its ancestors, as far as they hold no paragraph."""
        return list(
            takewhile(lambda each: each not in self.holders and each is not self.container, _around(block))
        )

    def _is_trusted(self, index: int) -> bool:
        line = self.lines[index]
        return self.weights.trust(line.block) > 0.1 and line.tag not in _NO_PARAGRAPHS

    def _size(self, numbers: list[int]) -> float:
        """Many lines that are set alike count for more than one long notice."""
        lines = [(self.lines[index], self.weights.prose[index]) for index in numbers]
        return sum(
            min(prose, LONG_LINE) + SHORT_LINE * (line.tag in ("p", "div") and not line.link_length)
            for line, prose in lines
            if not _ABOUT_THE_PAGE.search(line.text)
        )

    def _is_appendix(self, index: int) -> bool:
        line = self.lines[index]
        is_in_contents = line.link_length > 0.5 * len(line.text) and line.tag in ("li", "dd")
        is_in_text = style_of(line.block) == self.style or line.tag in ("td", "th")
        return (
            len(line.text) < 24
            and not (is_in_contents or is_in_text)
            and bool(_APPENDIX.fullmatch(without_marks(line.text)))
        )

    def _is_text(self, index: int) -> bool:
        line = self.lines[index]
        text = line.text
        # Editors use these words too, but in the paragraphs that the site keeps for them.
        is_editors = bool(self.style[1]) and style_of(line.block) == self.style
        is_sites = (
            text in _CONTENTS or _APPENDIX.fullmatch(without_marks(text[:30])) or _ABOUT_THE_PAGE.search(text)
        )
        if (is_sites and not is_editors) or wording.is_disclaimer(text[:60]):
            return False
        if index < self.headline + 3 and is_dateline(line):
            return False
        if line.link_length and style_of(line.block) != self.style and self._is_control(line):
            return False
        if not self.modules.isdisjoint(_around(line.block)):
            return not _BUTTON.search(text)
        is_loose = (
            line.tag in ("div", "dd") and style_of(line.block) != self.style and not self._is_fact(line)
        )
        if line.link_length and (text.endswith("图册") or (is_loose and line.link_length == len(text))):
            return False
        if line.block in self.holders and style_of(line.block) != self.style and line.tag not in ("td", "li"):
            return wording.ends_sentence(text) and line.link_length * 2 < len(text)
        return self._is_own(line.block)

    def _is_control(self, line: Line) -> bool:
        """Links that stay on the page: 编辑, and the table of contents."""
        is_link = line.link_length * 2 >= len(letters(line.text)) and line.block.end - line.block.start < 50
        links = line.node.css("a[href]")[:20] if is_link else []
        targets = [link.attributes["href"] or "" for link in links]
        if line.tag in HEADINGS or (self._is_fact(line) and line.text not in ("展开", "收起")):
            return False
        return bool(targets) and all(
            len(each) > 1 and each.startswith(("#", "javascript")) for each in targets
        )

    def _is_own(self, block: Block) -> bool:
        chain = self._outside_the_text(block)
        outer = (chain[-1].parent or chain[-1]) if chain else block
        is_part = outer.tag in _PARTS_OF_TEXT and outer.start > self.headline
        if not chain or is_part or style_of(outer) == self.style:
            return True
        box = chain[-1]
        if self.weights.role(box) is FOREIGN:
            return False
        if block.tag in HEADINGS:
            return box.end - box.start <= 2 and box.start > self.headline
        if box.start <= self.headline:
            # A poster holds both the term and its summary.
            return block.start > self.headline and any(self.weights.role(each) is LEAD for each in chain[:2])
        is_table = any(each.tag == "table" for each in chain[-2:])
        is_plain = box.tag in _PLAIN_TAGS and self.weights.link_share(box) < 1
        is_caption = any(self.weights.role(each) in (CAPTION, LEAD) for each in chain[-2:])
        return is_table or is_plain or is_caption or box.end == box.start or any(map(self._is_facts, chain))

    def _is_fact(self, line: Line) -> bool:
        if is_cell(line) or (line.tag in ("dt", "dd") and self._is_facts(line.block.parent)):
            return True
        # A part of the name on a card, such as a character's.
        holder = line.block.parent
        return holder is not None and holder.tag == "dt" and holder.start > self.headline

    def _is_facts(self, block: Block | None) -> bool:
        """Names and their values, in turns."""
        if block is None or block.tag != "dl" or block.start <= self.headline:
            return False
        lines = self.lines[block.start : block.start + 2]
        if [line.tag for line in lines] != ["dt", "dd"]:
            return False
        return not lines[0].link_length and not _APPENDIX.fullmatch(lines[0].text)


def _reaching(numbers: list[int], sizes: list[float], share: float) -> int | None:
    """The line by which this share of the sizes has gathered."""
    enough = share * sum(sizes)
    return next(
        (index for index, size in zip(numbers, accumulate(sizes), strict=True) if size >= enough), None
    )


def _around(block: Block | None) -> Iterator[Block]:
    while block:
        yield block
        block = block.parent


def without_marks(text: str) -> str:
    return _PICTURE_COUNT.sub(
        "", _CITATION.sub("", _SOURCE_NOTE.sub("", text) if "[" in text else text)
    ).strip()


def is_dateline(line: Line) -> bool:
    return _DATELINE.search(line.text) is not None and wording.is_detail(line.text)


def style_of(block: Block) -> tuple[str, str]:
    return block.tag, (block.node.attributes.get("class") or "").partition(" ")[0]
