"""An encyclopedia's entry as a `Page`: its term, its facts and the lines that are its own."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, takewhile

from newsspider.page.body import wording
from newsspider.page.body.choice import assemble
from newsspider.page.body.pictures import pictures_among
from newsspider.page.body.rows import is_cell
from newsspider.page.body.weights import HEADINGS, Weights
from newsspider.page.document import Document
from newsspider.page.fields.language import find_language
from newsspider.page.fields.published import declared_date
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters
from newsspider.page.lines import Block, Image, Line, Lines, read_lines
from newsspider.page.metadata import read_metadata
from newsspider.page.model import Page
from newsspider.page.reader import read_page
from newsspider.page.roles import CAPTION, FOREIGN, LEAD, MARGIN, describe

_TITLE_PARTS = lazy_regex(r"\s?[_|｜]\s?|\s[-–—]\s|——|(?<=[^\x00-\x7f])-(?=[^\x00-\x7f])")
_QUALIFIERS = lazy_regex(r"\s?[(（][^()（）]*[)）](?=$|\s?[_|｜–—-])")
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


def read_entry(document: Document, fetched_at: datetime) -> Page:
    """Its `is_news` says whether the page is an entry."""
    metadata, lines = read_metadata(document), read_lines(document)
    page = Page(document.url, window_title=metadata.window_title)
    headline = _term(lines, metadata.window_title)
    if headline is None:
        return replace(page, reasons=["it shows no term that its title names"])
    weights = Weights(lines, None)
    entry = EntryLines(weights, headline)
    kept = entry.text_lines()
    page.title, page.origins["title"] = without_marks(lines[headline].text), f"<{lines[headline].tag}>"
    objection = entry.objection(kept)
    for index in kept:
        lines[index].text = without_marks(_without_term(lines[index], page.title))
    kept = _join_facts(lines, [index for index in kept if lines[index].text])
    body = assemble(lines, kept, pictures_among(lines, entry.images(), kept, document.base_url))
    page.text, page.images = "\n".join(body.paragraphs), body.pictures
    page.language = find_language(document, metadata, page.text[:2000])
    # The dates in an entry are those of its subject and its references.
    page.published, origin = declared_date(metadata)
    page.origins |= {"text": describe(entry.container.node)} | ({"published": origin} if origin else {})
    if any(map(is_dateline, lines[headline + 1 : headline + 3])):
        story = read_page(document, fetched_at)
        page.published, page.source, page.authors = story.published, story.source, story.authors
        page.origins = story.origins | page.origins
    page.is_news, page.score = objection is None, float(objection is None)
    page.reasons = [objection or "it is an entry: a term that the title names, and its explanation"]
    return page


def _term(lines: Lines, window_title: str) -> int | None:
    titles = window_title, _QUALIFIERS.sub("", window_title)
    names = {letters(_TITLE_PARTS.split(title)[0]) for title in titles} - {""}
    found = [
        index
        for index, line in enumerate(lines)
        if line.tag in HEADINGS or "tit" in (line.node.attributes.get("class") or "").lower()
        if not line.text.startswith("#")  # A topic of discussion.
        if len(line.text) < 200 and (text := without_marks(line.text))
        if letters(text) in names or letters(_QUALIFIERS.sub("", text)) in names
    ]
    return min(found, key=lambda index: lines[index].tag != "h1", default=None)


def _without_term(line: Line, term: str) -> str:
    """Some sites put the term before each heading, unseen, for search engines."""
    is_apart = line.tag in HEADINGS and line.opening.text_content == term and line.text != term
    return line.text.removeprefix(term) if is_apart else line.text


def _join_facts(lines: Lines, kept: list[int]) -> list[int]:
    """A name and its value make one line."""
    joined: list[int] = []
    for index in kept:
        line, above = lines[index], lines[joined[-1]] if joined else None
        if above and above.tag == "dt" and line.tag == "dd":
            squeezed = above.text.replace(" ", "")
            name = squeezed if wording.is_east_asian(squeezed) and len(squeezed) < 5 else above.text
            is_first = lines[index - 1] is above
            value = _without_toggle(line)
            above.text = f"{name.rstrip(':：')}：{value}" if is_first else f"{above.text} {value}"
        else:
            joined.append(index)
    repeated = _repeated_facts(lines, [index for index in joined if lines[index].tag == "dt"])
    return [index for index in joined if index not in repeated and not _is_bare_name(lines, index)]


def _without_toggle(line: Line) -> str:
    toggle = line.text[-2:]
    is_button = toggle in ("展开", "收起") and any(
        link.text().strip() == toggle for link in line.node.css("a")
    )
    return line.text.removesuffix(toggle).rstrip() if is_button else line.text


def _repeated_facts(lines: Lines, facts: list[int]) -> set[int]:
    """Those of a card that the full box has too, and the folded copy of a long value."""
    styles: dict[str, tuple[str, str]] = {}
    repeated, following = set(), ""
    for index in reversed(facts):
        text, style = lines[index].text, style_of(lines[index].block)
        value = letters(text.partition("：")[2])
        if value and (styles.setdefault(value, style) != style or following.startswith(letters(text))):
            repeated.add(index)
        following = letters(text)
    return repeated


def _is_bare_name(lines: Lines, index: int) -> bool:
    return lines[index].tag == "dt" and "：" not in lines[index].text and len(lines[index].text) < 7


class EntryLines:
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
        sizes = list(accumulate(self._size([index]) for index in alike))
        least = alike[bisect_left(sizes, MOST_OF_THE_TEXT * sizes[-1])] if alike else headline
        self.end = next(filter(self._is_appendix, range(least + 1, len(self.lines))), len(self.lines))
        frame = next(block for block in self.lines[least].block.lineage() if block.start <= headline)
        self.paragraphs = [index for index in alike if index < min(self.end, frame.end)]
        self.holders = {block for index in self.paragraphs for block in self.lines[index].block.lineage()}
        self.container = frame
        self.modules = self._modules()

    def text_lines(self) -> list[int]:
        kept = list(filter(self._is_text, range(self.headline + 1, min(self.end, self.container.end))))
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
            if self.headline < image.line <= self.end and self.container in image.block.lineage()
            if self._is_own(image.block) and image not in beside
        ]
        return [replace(image, line=self.headline) for image in beside] + own

    def objection(self, kept: list[int]) -> str | None:
        near = self.lines[max(self.headline - NOTICE_LINES, 0) : self.headline + NOTICE_LINES]
        if any(one.link_length < len(one.text) / 2 and _NOT_AN_ENTRY.search(one.text[:80]) for one in near):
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
        role = self.weights.role
        return {box for box in boxes if box.tag == "div" and box.end - box.start > 2 and role(box) < MARGIN}

    def _outside_the_text(self, block: Block) -> list[Block]:
        """The block and its ancestors, as far as they hold no paragraph."""
        return list(
            takewhile(lambda each: each not in self.holders and each is not self.container, block.lineage())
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
        may_head_one = len(line.text) < 24 and not (is_in_contents or is_in_text)
        return may_head_one and bool(_APPENDIX.fullmatch(without_marks(line.text)))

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
        if not self.modules.isdisjoint(line.block.lineage()):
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


def without_marks(text: str) -> str:
    text = _CITATION.sub("", _SOURCE_NOTE.sub("", text)) if "[" in text else text
    return _PICTURE_COUNT.sub("", text).strip()


def is_dateline(line: Line) -> bool:
    return _DATELINE.search(line.text) is not None and wording.is_detail(line.text)


def style_of(block: Block) -> tuple[str, str]:
    return block.tag, (block.node.attributes.get("class") or "").partition(" ")[0]
