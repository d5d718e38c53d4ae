"""What a plain page shows of a need for a browser. Whether one is started is for `experience` to say."""

import re
from collections.abc import Iterable
from enum import StrEnum

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsspider.page.document import Document, label_of
from newsspider.page.links.model import Link, is_promising
from newsspider.page.model import Page
from newsspider.urls import looks_like_story, resolve, site_of


class Need(StrEnum):
    """Libraries store the values."""

    SHELL = "shell"  # next to nothing to read or to follow
    BODY = "body"  # a story without its text
    MORE = "more"  # a list with a "more" control or endless scrolling
    ROWS = "rows"  # a guess: a list without a pager, whose scripts may fill or extend it


# A whole label, without spaces, digits and punctuation. The browser looks for the same ones.
MORE_LABEL = (
    r"(?:[点點][击擊]|[点點]此|[上下][拉滑]|滚动)?(?:加[载載]|[载載]入|查看|[显顯]示|展[开開]|[浏瀏][览覽]|看)更多.{0,4}"
    r"|(?:[点點][击擊]|[继繼][续續])加[载載].{0,3}|(?:load|show|view|see)(?:more|older).{0,8}"
    r"|(?:more|older)(?:stories|news|articles|posts)|もっと見る|더보기"
)
NEXT_LABEL = r"[下后後]一?[页頁]|(?:goto)?nextpage"

EMPTY_TEXT = 40
_PROSE = 300
_LIKE_AN_ARTICLE = 0.15
FEW_HEADLINES, _ONE_SCREENFUL = 3, 60
_LONGEST_LABEL = 30

_CONTROL = re.compile(f"{MORE_LABEL}|{NEXT_LABEL}")
_CONTROL_WORDS = re.compile(r"更多|加[载載]|[下后後]一?[页頁]|ore\b|lder|MORE|ext [pP]age|もっと|더 ?보기")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_FETCHES = re.compile(
    r"fetch\s*\(|XMLHttpRequest|\.ajax\b|\$\.(?:get|post)|\.load\s*\(|axios|jsonp|import\s*\("
)
_BUILDS = re.compile(
    r"innerHTML|innerText|textContent|insertAdjacent|document\.write|\.(?:append|html|mount|replaceChildren)"
    r"|new Vue|['\"]click['\"]|\.(?:on)?click\b|\bimport\b"
)
_WATCHES_SCROLLING = re.compile(r"['\"]scroll['\"]|onscroll|\.scroll\s*\(|IntersectionObserver")
_UNFILLED = re.compile(
    r"(?:正在|[内數数][容據据])?(?:加[载載]|[载載]入).{0,6}|loading.{0,4}|\{\{.*", re.I | re.S
)


def _named(tags: str, words: str) -> str:
    names = ", ".join(f"[{attribute}*={word} i]" for word in words.split() for attribute in ("id", "class"))
    return f":is({tags}):is({names})"


_BODY_HOLDERS = _named("div, section, main", "content article detail body text main app root zoom")
_BODY_NAME = re.compile(
    r"(?:(?:art|article|news|post|main|detail|story|page)[-_]{0,2})?(?:content|body|text|detail)(?:[-_]?(?:area|box))?"
    r"|article|main|app|root|zoom",
    re.IGNORECASE,
)
_LIST_HOLDERS = _named("div, ul, ol, tbody, section, main", "list news feed rows cards app root")
_SCROLL_MARKS = _named("div, ul, li, p, section", "infinite loadmore load-more load_more sentinel")
_CONTROLS = "a, button, [onclick], [role=button], " + _named("div, span, p, li", "more load next btn")


def need_of(
    document: Document, page: Page, links: list[Link], is_story: bool, has_pager: bool
) -> Need | None:
    if is_story and len(page.text) >= _PROSE:
        return None
    has_files, code = _scripts(document.tree)
    fetches = has_files or bool(_FETCHES.search(code))
    if not links and len(page.text) < _PROSE and "cookie" in code and "location" in code:
        return Need.SHELL  # It sets a cookie, and loads itself again.
    if not (fetches or _BUILDS.search(code)):
        return None
    if is_story:
        return Need.BODY if _lacks_body(document.tree, page) else None
    count = len(headlines(links, document.url))
    is_bare = count < FEW_HEADLINES and len(page.text) < EMPTY_TEXT
    if looks_like_story(document.url) and (is_bare or _lacks_body(document.tree, page)):
        return Need.BODY
    if has_pager:
        return None
    if is_bare or (count < FEW_HEADLINES and len(page.text) < _PROSE and _lacks_body(document.tree, page)):
        return Need.SHELL
    if _has_control(document) or (fetches and _scrolls(document.tree, code)):
        return Need.MORE
    if len(page.text) >= _PROSE and page.score >= _LIKE_AN_ARTICLE:
        return None
    if count < FEW_HEADLINES or (fetches and count <= _ONE_SCREENFUL):
        return Need.ROWS
    return Need.ROWS if fetches and any(map(_is_unfilled, document.tree.css(_LIST_HOLDERS))) else None


def script_files(document: Document) -> list[str]:
    named = (
        resolve(document.base_url, node.attrs.get("src") or "") for node in document.tree.css("script[src]")
    )
    return [url for url in dict.fromkeys(named) if url]


def headlines(links: Iterable[Link], url: str) -> list[Link]:
    """The links that seem to lead to stories on the site of `url`."""
    site = site_of(url)
    return [link for link in links if is_promising(link) and site_of(link.url) == site]


def _scripts(tree: LexborHTMLParser) -> tuple[bool, str]:
    """Whether any comes from a file, and the code of the others. Data and templates are no scripts."""
    scripts = [
        node
        for node in tree.tags("script")
        if (kind := (node.attrs.get("type") or "module").lower()) == "module" or "script" in kind
    ]
    return any(node.attrs.get("src") for node in scripts), "\n".join(node.text() for node in scripts)


def _lacks_body(tree: LexborHTMLParser, page: Page) -> bool:
    """It has an empty place for a text. What was taken for its text may be its footer."""
    is_blank = len(page.text) < EMPTY_TEXT and not (page.is_news and (page.images or page.videos))
    holders = tree.css(f"article, {_BODY_HOLDERS}")
    return (is_blank and page.is_news) or any(
        (is_blank or _is_body_holder(node)) and _is_unfilled(node) for node in holders
    )


def _is_body_holder(node: LexborNode) -> bool:
    names = f"{node.tag} {node.attrs.get('id') or ''} {node.attrs.get('class') or ''}".split()
    return any(map(_BODY_NAME.fullmatch, names))


def _is_unfilled(node: LexborNode) -> bool:
    label = label_of(node).strip()
    return bool(_UNFILLED.fullmatch(label)) if label else node.css_first("img, iframe, video, a") is None


def _has_control(document: Document) -> bool:
    """One that only a script can work. A link to a further page needs no browser."""
    if not _CONTROL_WORDS.search(document.html):
        return False
    for node in document.tree.css(_CONTROLS):
        label = label_of(node).strip()
        if len(label) <= _LONGEST_LABEL and _CONTROL.fullmatch(_NOT_LETTERS.sub("", label).lower()):
            anchor = node if node.tag == "a" else node.css_first("a") or node.parent
            href = ((anchor and anchor.attrs.get("href")) or "").strip().lower()
            if not href or href.startswith(("#", "javascript:")):
                return True
    return False


def _scrolls(tree: LexborHTMLParser, code: str) -> bool:
    """Most scripts that watch the scrolling only show a "back to the top" button, and fetch nothing."""
    return bool(_WATCHES_SCROLLING.search(code) and _FETCHES.search(code)) or bool(
        tree.css_first(_SCROLL_MARKS)
    )
