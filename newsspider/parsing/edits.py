"""Whether a site has edited a story. A counter, a rotating link and another reading are no edits."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from newsspider.page.document import parse
from newsspider.page.model import Page
from newsspider.parsing.capture import Capture
from newsspider.parsing.story import Story
from newsspider.urls import address_of

LONGEST_COUNTER_LINE = 40

_NUMBER = r"\d[\d,.]*+\s?[万千kKwW]?\+?"
_COUNTER = re.compile(
    rf"(?:阅读|浏览|点击|访问|评论|点赞|转发|分享|收藏|人气|热度)[量数次]{{0,2}}\W{{0,3}}{_NUMBER}"
    rf"|(?<![\d,.]){_NUMBER}\s?(?:[人次条个]{{1,2}}(?:阅读|浏览|点击|评论|点赞|赞)|views?\b|comments?\b|likes?\b)"
    r"|(?<!\d)\d++\s?(?:(?:秒|分钟|小时|天)前|(?:second|minute|hour|day)s? ago)|刚刚",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[。！？；，]|[.!?]\W*$")
# A point or a sign before a figure is part of it.
_FILLER = re.compile(r"[^\w%.-]|[.-](?!\d)")


class Difference(NamedTuple):
    lost: list[str]
    gained: list[str]

    def __bool__(self) -> bool:
        return bool(self.lost or self.gained)


def difference(stored: Story, page: Page) -> Difference:
    before, after = _lines(stored.title, stored.text), _lines(page.title or page.window_title, page.text)
    return Difference(
        *([one[key] for key in one.keys() - other] for one, other in ((before, after), (after, before)))
    )


def is_edit(changed: Difference, then: Iterable[Capture], now: Iterable[Capture]) -> bool:
    """A lost line must have left the story's pages, and a gained one must be new to them."""
    (text_then, links_then), (text_now, links_now) = _shown(then), _shown(now)
    return any(line not in text_now and line not in links_then for line in changed.lost) or any(
        line not in text_then and line not in links_now for line in changed.gained
    )


def _lines(title: str, text: str) -> dict[str, str]:
    """Each under a key that no counter changes. One in unknown words stands alone, first or last."""
    lines = text.splitlines()
    found = {f"# {_plain(title)}": _plain(title)}
    for number, line in enumerate(lines):
        is_margin = number in (0, len(lines) - 1) and len(line) <= LONGEST_COUNTER_LINE
        key = _COUNTER.sub("", line)
        if key := _plain(re.sub(_NUMBER, "", key) if is_margin and not _SENTENCE.search(line) else key):
            found[key] = _plain(line)
    return found


def _shown(captures: Iterable[Capture]) -> tuple[str, set[str]]:
    """All their text, and that of each link to another page outside a heading."""
    documents = [parse(capture.body, capture.url) for capture in captures]
    links = {
        _plain(link.text())
        for one in documents
        for link in one.tree.css("a:not(h1 a)")
        if not (href := (link.attributes.get("href") or "").partition("#")[0])
        or address_of(one.base_url, href) != one.url
    }
    return _plain("".join(one.tree.root.text() for one in documents if one.tree.root)), links


def _plain(text: str) -> str:
    return _FILLER.sub("", text)
