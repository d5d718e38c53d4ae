"""The headline: the visible line that the page's declared titles and its layout agree on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING

from newsspider.page.dates import is_date
from newsspider.page.fields.titles import DeclaredTitle, declared_titles, is_site_name
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import agree, letters, width

if TYPE_CHECKING:
    from newsspider.page.lines import Line
    from newsspider.page.metadata import Metadata
    from newsspider.page.state import State

MAX_LENGTH = 300
# An eyebrow, the headline and a subtitle.
HEADING_LINES = 3
MAX_BADGE = 10
# A line needs this many points to be preferred to a title that is only declared.
ENOUGH = 3.0
ENOUGH_ALONE = 1.2
MAX_LAYOUT_POINTS = 4.7
# No wider than this, a headline may be a column's name. No narrower, a link's text may be a headline.
LABEL_WIDTH, MIN_LISTED_WIDTH = 20, 12
# How many lines from a column's name its story's headline may stand.
MAX_DISTANCE = 12
_BY_LAYOUT = "the layout's headline"
_CUT = ("...", "…")

_TAG_POINTS = {"h1": 3.0, "h2": 1.5, "h3": 1.0, "h4": 0.7, "h5": 0.3}
_TITLE_NAME = lazy_regex(r"tit|headline|biaoti|heading|\bbt\b|\bh1\b", re.I)
_OTHER_NAME = lazy_regex(
    r"logo|crumb|(?:site|blog|sub|widget|nav|menu)[-_]?(?:title|name)|modal|cookie", re.I
)
_INFO_LINE = lazy_regex(
    r"(?:来源|來源|时间|時間|日期|作者)\s?[:：]|(?:19|20)\d\d\s?[-/.年]\s?\d\d?\s?[-/.月]\s?\d"
    r"|^By [A-Z]|^Source:|\d, 20\d\d|\d [A-Z][a-z]{2,8} 20\d\d"
)
_BREADCRUMB = lazy_regex(r"(?:当前|您的|所在|现在的)位置|^首页|©|版权所有|\s[>»›]\s|>>")
_CRUMB_MARKS = lazy_regex(r"[\s>»›→|/：:]+")
_BADGE = lazy_regex(
    r"原[创創]|[独獨]家|置[顶頂]|推[荐薦]|[热熱][门点]?|[头頭][条條]|首发|[转轉][载載]|付费|精[华选]"
    r"|exclusive|premium|new|hot|live|vip",
    re.I,
)
_TAG = lazy_regex(r"[【\[][^】\]]+[】\]] ?")
_PAGE_COUNT = lazy_regex(r"(?: ?[(（]\d{0,3} ?/ ?\d{1,3}[)）]|(?<![\d ]\d) / ?\d{1,3})$")
_BADGE_NAME = lazy_regex(r"badge|\btag|[-_]tag|label|icon|flag|mark\b|origin", re.I)
_FIELD_LABEL = lazy_regex(r"^(?:标\s*题|標\s*題|名\s*称)\s*[:：]\s*")


@dataclass(frozen=True, slots=True)
class Headline:
    text: str = ""
    # The index of its (last) line, or None where it is declared but not shown.
    line: int | None = None
    origin: str = ""

    @property
    def is_placed(self) -> bool:
        return self.origin == _BY_LAYOUT


def find_headline(
    state: State, lines: list[Line], metadata: Metadata, listed: str = "", at: Sequence[Line] = ()
) -> Headline:
    """`listed` is the text of the link to the page, and `at` the lines where its layout has the headline."""
    titles = declared_titles(state, metadata)
    if at:
        first = lines.index(at[0])
        last = _last_line(lines, first)
        if letters(text := _shown_text(lines[first : last + 1], titles)) and not is_date(text):
            return _without_badges(Headline(text, last, _BY_LAYOUT), lines)
    return _as_listed(_likeliest(lines, titles, metadata), lines, listed)


def _likeliest(lines: list[Line], titles: list[DeclaredTitle], metadata: Metadata) -> Headline:
    site_names = {letters(name) for name in metadata.site_names()}
    # Where no more than a name or a label is declared, a weak candidate is still the best there is.
    title = next((title for title in titles if not is_site_name(title.core, site_names)), None)
    is_firm = title and width(title.core) >= 24 and not title.is_from_data
    candidates = _declared_h1s(lines, titles, site_names) or _candidates(lines, titles)
    best = _best(lines, candidates, titles, site_names, ENOUGH if is_firm else ENOUGH_ALONE)
    if best and _names_a_column(best.text, lines):
        rivals = [index for index in candidates if _heads_the_details(lines, index, best.text)]
        best = _best(lines, rivals, [], site_names, 0) or best
    if best:
        return _without_badges(_with_kicker(best, lines, titles), lines)
    title = title or next(iter(titles), None)
    return Headline(title.core, None, title.origin) if title else Headline()


def _best(
    lines: list[Line], candidates: list[int], titles: list[DeclaredTitle], site_names: set[str], most: float
) -> Headline | None:
    best = None
    for index in candidates:
        last = _last_line(lines, index)
        text = _shown_text(lines[index : last + 1], titles)
        points = _agreement(text, titles)
        if is_site_name(text, site_names):
            points = 0.3 * points - 2
        points += _TAG_POINTS.get(lines[index].tag, 0)
        if points + MAX_LAYOUT_POINTS > most:
            points += _wording_points(text) + _layout_points(lines, index, last)
        if points > most and not is_date(text):
            best, most = Headline(text, last, f"<{lines[index].tag}>"), points
    return best


def _names_a_column(text: str, lines: list[Line]) -> bool:
    """It is short, and a menu or the trail has it too."""
    return width(text) <= LABEL_WIDTH and any(
        line.link_length and text in line.text and text in _CRUMB_MARKS.split(line.text) for line in lines
    )


def _heads_the_details(lines: list[Line], index: int, column: str) -> bool:
    """Whether a story's date or source follows the line, nearer than it follows the column's name."""
    line = lines[index]
    if line.link_length or column in line.text or _INFO_LINE.match(line.text) or _is_paragraph(line):
        return False
    below = takewhile(lambda other: other.text != column, lines[index + 1 : index + 3])
    return any(len(other.text) < 80 and _INFO_LINE.search(other.text, 0, 30) for other in below)


def _as_listed(found: Headline, lines: list[Line], listed: str) -> Headline:
    """Lists shorten and reword headlines, so the link's text only replaces what is a mere label."""
    link = letters(listed)
    if width(link) < MIN_LISTED_WIDTH or agree(letters(found.text), link):
        return found
    first, last = 0, len(lines)
    if found.line is not None:
        if width(found.text) > min(LABEL_WIDTH, width(link)):
            return found
        first, last = max(found.line - MAX_DISTANCE, 0), found.line + MAX_DISTANCE
    for index, line in enumerate(lines[first:last], first):
        if len(link) // 2 <= len(line.text) <= MAX_LENGTH and _shows(line, link, listed.endswith(_CUT)):
            return Headline(line.text, index, "the line that its link repeats")
    is_whole = not listed.endswith((*_CUT, "。")) and len(listed) <= MAX_LENGTH
    return Headline(listed, None, "the link to it") if is_whole and not found.text else found


def _shows(line: Line, link: str, is_cut: bool) -> bool:
    """A link may add a date or a summary, or be cut short. A trail that ends in it is no headline."""
    if line.text.endswith("。") or (line.link_length and line.tag not in ("h1", "h2")):
        return False
    key = letters(line.text)
    is_start = key.startswith(link) and (is_cut or len(key) < 2 * len(link))
    return is_start or (width(key) >= MIN_LISTED_WIDTH and key in link)


def _declared_h1s(lines: list[Line], titles: list[DeclaredTitle], site_names: set[str]) -> list[int]:
    """The usual case, which spares the search: an <h1> that is a declared title, and too long for a name."""
    keys = {title.core_key for title in titles if width(title.core) >= 24}
    h1s = [index for index, line in enumerate(lines) if line.tag == "h1" and not line.link_length][:8]
    return [
        index
        for index in h1s
        if letters(lines[index].text) in keys
        and not is_site_name(lines[index].text, site_names)
        and not _OTHER_NAME.search(_names(lines[index]))
    ]


def _candidates(lines: list[Line], titles: list[DeclaredTitle]) -> list[int]:
    """Headings, lines that echo a declared title, and lines above a date, a source or the first paragraph."""
    declared = " ".join(title.text for title in titles)
    echoes, top, lesser = [], [], []
    dated: list[int] = []
    for index, line in enumerate(lines):
        text = line.text
        size = len(text)
        if not 2 <= size <= MAX_LENGTH:
            continue
        if line.tag == "h1":
            top.append(index)
        elif size > 3 and (
            text in declared or (size > 8 and (text[:9] in declared or text[-9:] in declared))
        ):
            echoes.append(index)
        elif line.link_length * 2 > size:
            continue
        elif line.tag in _TAG_POINTS:
            lesser.append(index)
        elif size < 120 and len(dated) < 9 and _INFO_LINE.search(text):
            dated += [above for above in range(max(index - 2, 0), index) if not lines[above].link_length]
    lead = next((index for index, line in enumerate(lines) if _is_paragraph(line)), 0)
    chosen = top[:8] + echoes[:30] + dated + lesser[:8] + list(range(max(lead - HEADING_LINES, 0), lead))
    return sorted({index for index in chosen if len(lines[index].text) <= MAX_LENGTH})


def _last_line(lines: list[Line], index: int) -> int:
    """Where a heading that is broken by <br> ends."""
    first, last = lines[index], index
    if first.tag in _TAG_POINTS or _TITLE_NAME.search(_names(first)):
        for line in lines[index + 1 : index + 3]:
            if line.node.mem_id != first.node.mem_id or len(line.text) > 80 or _INFO_LINE.search(line.text):
                break
            last += 1
    return last


def _shown_text(parts: list[Line], titles: list[DeclaredTitle]) -> str:
    """The lines' text, without a badge, kicker or date that shares the headline's element."""
    text = _FIELD_LABEL.sub("", " ".join(line.text for line in parts))
    key = letters(text)
    for title in titles:
        is_declared = key in title.key and title.origin != "JSON-LD headline"
        if is_declared or _TAG.fullmatch(text.removesuffix(title.core)):
            break
        is_part = title.core in text and len(text) > len(title.core) > len(text) / 3
        if is_part and (title.text == title.core or title.origin == "<title>"):
            elements = parts[0].node.css("*")[:20]
            pieces = [line.text for line in parts]
            pieces += [node.text() for node in elements] + [node.text(deep=False) for node in elements]
            if letters(title.core) in map(letters, pieces):
                return title.core
    return text


def _with_kicker(headline: Headline, lines: list[Line], titles: list[DeclaredTitle]) -> Headline:
    """The line above belongs to the headline if the page's first declared title is the two together."""
    both = letters(lines[headline.line - 1].text + headline.text) if headline.line else None
    return replace(headline, text=titles[0].core) if titles and titles[0].core_key == both else headline


def _without_badges(headline: Headline, lines: list[Line]) -> Headline:
    """A badge is a word in an element of its own, at either end."""
    assert headline.line is not None
    text = _PAGE_COUNT.sub("", headline.text) if "/" in headline.text else headline.text
    for node in lines[headline.line].node.css("span, em, i, b, font, sup, small, label")[:8]:
        word = node.text(strip=True)
        is_marked = width(word) <= MAX_BADGE and _BADGE_NAME.search(node.attributes.get("class") or "")
        if word[:1] not in "【[" and (is_marked or _BADGE.fullmatch(word)) and len(text) > 3 * len(word):
            rest = text.removeprefix(word) if text.startswith(word) else text.removesuffix(word)
            text = rest.strip(" |｜丨·") if rest != text else text
    return replace(headline, text=text)


def _agreement(text: str, titles: list[DeclaredTitle]) -> float:
    """Up to 5 points for being what the page declares as its title."""
    key = letters(text)
    best = 0.0
    for title in titles if key else ():
        core = title.core_key
        if key in title.key:
            share = min(len(key) / len(core), 1.0)
            best = max(best, share if share > 0.5 else share / 2)
        elif core in key:
            best = max(best, 0.9 * len(core) / len(key))
        elif len(key) > 8:
            pieces = [key[start : start + 3] for start in range(0, len(key) - 2, 2)]
            shared = sum(piece in core for piece in pieces) / len(pieces)
            best = max(best, 0.7 * shared * min(2 * len(key) / len(core), 1.0))
    # A short title may well be the site's name, echoed by its logo.
    return best * min(2 + width(text) / 6, 5)


def _wording_points(text: str) -> float:
    points = 0.0
    if width(text) < 14:
        points -= 1.5
    if text.endswith(("。", "：", ":", "，", "；")) or width(text) > 220:
        points -= 2
    if text.startswith(("——", "--", "－－", "──")):
        points -= 2
    if _BREADCRUMB.search(text):
        points -= 3
    if (info := _INFO_LINE.search(text)) and (not info[0][0].isdigit() or len(text) < 22):
        points -= 3
    return points


def _layout_points(lines: list[Line], first: int, last: int) -> float:
    line = lines[first]
    points = 0.0
    names = _names(line)
    if _OTHER_NAME.search(names):
        points -= 2
    elif _TITLE_NAME.search(names):
        points += 1
    elif line.tag not in _TAG_POINTS and _is_emphasised(line):
        points += 0.7
    if line.link_length * 2 > len(line.text):
        points -= 1.5
    below = lines[last + 1 : last + 16]
    for distance, other in enumerate(below[:4]):
        if len(other.text) < 160 and (info := _INFO_LINE.search(other.text)) and info.start() < 30:
            points += (1.5 if info[0][0].isdigit() else 2.2) - 0.3 * distance
            break
    for distance, other in enumerate(below):
        if _is_paragraph(other):
            points += 1.5 - 0.07 * distance
            break
    return points


def _is_emphasised(line: Line) -> bool:
    holder = line.opening.parent
    return holder is not None and (
        holder.tag in ("b", "strong", "font") or "tit" in f"{holder.tag} {holder.attributes.get('class')}"
    )


def _is_paragraph(line: Line) -> bool:
    text = line.text
    if len(text) < 12 or line.link_length * 4 > len(text):
        return False
    return text[-1] == "。" or (len(text) > 30 and text[-1] == ".") or (len(text) > 40 and width(text) > 100)


def _names(line: Line) -> str:
    attributes = line.node.attributes
    return " ".join(attributes.get(key) or "" for key in ("class", "id", "itemprop"))[:300]
