"""Links in a story's text: which are its own words, and which the site has put there."""

import re
from functools import cached_property

from newsspider.page.body import wording
from newsspider.page.body.weights import SOLID, Weights
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import echo
from newsspider.page.lines import Block, Line, tidy

MAX_LINES_SEARCHED = 100
# A subheading has prose within so many lines below it.
REACH = 2
MAX_NAME, MAX_SUBHEADING = 20, 60
NAME_ECHO = 0.6
# So many bold links, each above prose, are a pattern of the text.
SERIES = 3

_PITCH = lazy_regex(r"[点點][击擊]|[详詳][情细]|>>")
_HOME = lazy_regex(r"(?:(?:https?:)?//[^/?#]+/?|/)(?:\?.*)?")
_BRACKETED = lazy_regex(r"[(（\[【]([^()（）\[\]【】]{2,40})[)）\]】]")
_WIDGET_LABEL = lazy_regex(r"[\u4e00-\u9fff]{2,4}")
_ADDRESS_LINE = lazy_regex(r"(?![本原]文)[^，。]{0,12}https?://[!-~]+")


class LinkedLines:
    """Of the lines in a container that are mostly link, those that the Chinese text around them needs."""

    def __init__(self, weights: Weights, container: Block) -> None:
        self._weights, self._container = weights, container

    def is_own(self, index: int) -> bool:
        """An address that it cites, a name that the text goes on with, or one of a series of subheadings."""
        line = self._weights.lines[index]
        is_address = _ADDRESS_LINE.fullmatch(line.text) is not None
        below = self._prose_below(index, 3 * REACH if is_address else REACH)
        if not below or not wording.is_east_asian(below) or wording.is_tool(line.text):
            return False
        if is_address:
            return True
        if len(line.text) <= MAX_NAME and echo(line.text, below) >= NAME_ECHO:
            return self._weights.weight(self._container.start, index) > SOLID
        return _is_bold_link(line) and self._has_series

    def _prose_below(self, index: int, reach: int) -> str:
        weights, end = self._weights, self._container.end
        near = range(index + 1, min(index + 1 + reach, end))
        if not any(weights.prose[below] > SOLID for below in near):
            return ""
        below = range(index + 1, min(index + 1 + 2 * REACH, end))
        return " ".join(weights.lines[each].text for each in below if weights.prose[each])

    @cached_property
    def _has_series(self) -> bool:
        lines, prose = self._weights.lines, self._weights.prose
        span = range(self._container.start, self._container.end - 1)
        return sum(prose[index + 1] > SOLID and _is_bold_link(lines[index]) for index in span) >= SERIES


def own_text(line: Line) -> str:
    """Without the links that a site glues to it."""
    text = line.text
    if not line.link_length:
        return text
    has_brackets = not text.isascii() and _BRACKETED.search(text) is not None
    is_small = line.block.end - line.block.start <= MAX_LINES_SEARCHED
    if is_small and (has_brackets or not wording.ends_sentence(text)) and (links := line.node.css("a[href]")):
        label = tidy(links[-1].text()[:100])
        rest = text.removesuffix(label).rstrip()
        if rest != text and wording.ends_sentence(rest):
            leads_home = _HOME.fullmatch(links[-1].attributes["href"] or "") and "." not in label
            text = rest if leads_home or wording.is_tool(label) or wording.is_invitation(label) else text
        if has_brackets:
            labels = {link.text().strip() for link in links[:MAX_LINES_SEARCHED]}
            text = _BRACKETED.sub(lambda match: "" if _is_widget(match, labels) else match[0], text).strip()
    return wording.without_profile_links(text) or line.text


def _is_widget(match: re.Match[str], labels: set[str]) -> bool:
    """Such as （股吧）, (参数|图片) or [点击查看]. A linked keyword leaves its brackets unlinked."""
    if match[0] in labels or match[1] in labels:
        return bool(_PITCH.search(match[1]) or (match[0] in labels and _WIDGET_LABEL.fullmatch(match[1])))
    parts = re.split("[,| ]", match[1])
    return len(parts) > 1 and all(part in labels and _WIDGET_LABEL.fullmatch(part) for part in parts)


def _is_bold_link(line: Line) -> bool:
    if line.link_length < len(line.text) / 2 or len(line.text) > MAX_SUBHEADING:
        return False
    return line.tag == "p" and line.node.css_first("strong, b") is not None
