"""Links in a story's text: which are its own words, and which the site has put there."""

import re
from collections.abc import Container
from copy import copy
from dataclasses import replace

from newsspider.page.body import wording
from newsspider.page.body.guide import MARKUP, PLACE, WORDING
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Block, Line, Lines, tidy
from newsspider.page.model import Removal

# How many links a list may have below the line that introduces it.
MAX_INTRODUCED = 30
MAX_LABEL = 40
MAX_LINKS = 100

_BETWEEN_LINKS = str.maketrans("", "", "[]【】|")
_HOME = lazy_regex(r"\s*(?:(?:https?:)?//[^/?#]+/?|/)(?:[?#].*)?\s*")
_INTRODUCES = lazy_regex(r"[:：]$|(?:以下|如下|下列)[^，。]*。?$|\b(?:following|below)\b[^,.]{0,20}\.$")
_BRACKETED = lazy_regex(r"[(（\[【][^()（）\[\]【】]{2,40}[)）\]】]")
_WIDGET_LABEL = lazy_regex(r"(?!.*附)[\u4e00-\u9fff]{2,4}")
_ADDRESS_OR_FILE = lazy_regex(
    r"https?://|www\.|\w@\w+\.|pic\.twitter|\.(?i:pdf|docx?|xlsx?|pptx?|wps|zip|rar)\b"
)


def is_mostly_link(line: Line) -> bool:
    return line.link_length > 0 and line.link_length > 0.7 * len(line.text.translate(_BETWEEN_LINKS))


def is_own_link(lines: Lines, index: int, container: Block) -> bool:
    """A sentence, an address, a file, or an item of a list that the text introduces."""
    line = lines[index]
    is_sentence = line.text.endswith((".", "。", ".”", '."', "。”")) and not line.text.endswith("..")
    if _ADDRESS_OR_FILE.search(line.text) or (is_sentence and line.tag == "p"):
        return True
    above = reversed(lines[max(container.start, index - MAX_INTRODUCED) : index])
    text = next((each.text for each in above if not is_mostly_link(each)), "")
    return _INTRODUCES.search(text[-40:]) is not None and not wording.is_furniture(text)


def without_site_links(lines: Lines, container: Block) -> tuple[Lines, list[Removal]]:
    """A copy in which the container's lines are without the links that the site has glued into them."""
    cleaned, removed = copy(lines), []
    for index in range(container.start, container.end):
        line = lines[index]
        if 0 < line.link_length < len(line.text) and (found := _site_links(line)):
            text = line.text
            for removal in reversed(found):
                text = "".join(text.rsplit(removal.text, 1)).strip()
            if text:
                link_length = max(line.link_length - len(line.text) + len(text), 0)
                cleaned[index] = replace(line, text=text, link_length=link_length)
                removed += found
    return cleaned, removed


def _site_links(line: Line) -> list[Removal]:
    text = line.text
    brackets = [] if text.isascii() else _BRACKETED.findall(text)[:MAX_LINKS]
    if (not brackets and wording.ends_sentence(text)) or line.block.end - line.block.start > MAX_LINKS:
        return []
    links = {tidy(link.text()[:200]): link for link in line.node.css("a[href]")[-MAX_LINKS:]}
    found = [Removal(each, (MARKUP, WORDING)) for each in brackets if _is_widget(each, links)]
    label = max((each for each in links if text.endswith(each)), key=len, default="")
    if 0 < len(label) <= MAX_LABEL and "." not in label:
        rest = text.removesuffix(label).rstrip()
        follows_the_text = wording.ends_sentence(rest) or rest.endswith(("）", ")", "】"))
        leads_home = _HOME.fullmatch(links[label].attributes.get("href") or "") is not None
        is_tool = wording.is_furniture(label)
        if follows_the_text + leads_home + is_tool > 1 and label not in [each.text for each in found]:
            found.append(Removal(label, (MARKUP, WORDING) if is_tool else (PLACE, MARKUP)))
    return found


def _is_widget(bracketed: str, labels: Container[str]) -> bool:
    """Such as （股吧） or (参数|图片). A linked keyword stands alone, and its brackets are no link."""
    if bracketed in labels:
        return _WIDGET_LABEL.fullmatch(bracketed[1:-1]) is not None
    parts = re.split("[,| ]", bracketed[1:-1])
    is_linked = all(part in labels and _WIDGET_LABEL.fullmatch(part) for part in parts)
    return is_linked and (len(parts) > 1 or parts[0] in ("微博", "博客", "股吧"))
