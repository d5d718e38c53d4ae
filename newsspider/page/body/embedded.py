"""Bodies that are not in the markup: in JSON-LD, a script's data, a <textarea> or a <noscript>."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape, unescape
from typing import Any

from newsspider.page.body import wording
from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import echo
from newsspider.page.state import Record, State
from newsspider.page.state.records import title_of

MIN_LENGTH = 20
MAX_CANDIDATES = 200
# A text that nothing else ties to the story must have this share of the headline's words.
ENOUGH_ECHO = 0.3

# Paragraphs, however escaped, or a sentence of Chinese.
_MAY_HOLD_TEXT = lazy_regex(r"/[pP](?:>|\\+[ux]0*3[eE]|&gt;)|/p%3E|%2Fp%3E|<br|。|\\u3002")
_BODY_KEY = lazy_regex(r"body|content|text|html|paragraphs|blocks", re.I)
_SUMMARY_KEY = lazy_regex(r"desc|summary|abstract|digest|intro|signature|share|seo|brief|excerpt", re.I)
_TEXT_KEYS = ("text", "content", "data", "html", "value", "children", "rendered")
_MARKUP = lazy_regex(r"<(?:p|br|div|section|img)[\s/>]", re.I)
_CONTROLS = lazy_regex(r"<(?:input|button|form|select)\b", re.I)


@dataclass(frozen=True, slots=True)
class Embedded:
    html: str
    origin: str
    # The same data has the story's headline.
    is_own: bool = False
    is_summary: bool = False


def declared_body(article: dict[str, Any]) -> Embedded | None:
    text = article.get("articleBody")
    if not isinstance(text, str) or len(text) < MIN_LENGTH:
        return None
    return Embedded(as_html(text), "JSON-LD articleBody", is_own=True)


def embedded_bodies(document: Document, state: State, headline: str, is_placed: bool) -> Iterator[Embedded]:
    """Where a layout has placed the body, only scripts that name the headline are read."""
    for node in document.tree.css("textarea, noscript:not(noscript *)"):
        if node.tag == "noscript":
            if node.css_first("p + p + p"):
                yield Embedded(node.inner_html or "", "<noscript>")
        elif len(text := node.text().strip()) >= MIN_LENGTH and not text.startswith("{"):
            is_text = _MARKUP.search(text) or "article" in f"{node.id} {node.attributes.get('class')}"
            if is_text and not wording.is_template_code(text):
                yield Embedded(as_html(text), "<textarea>")
    seen: set[int] = set()
    for record in state.records(headline, None if is_placed else _MAY_HOLD_TEXT):
        for key, value in record.fields.items() if record.is_own or not record.is_listed else ():
            is_long = isinstance(value, list) or (isinstance(value, str) and len(value) >= MIN_LENGTH)
            if is_long and id(value) not in seen and len(seen) < MAX_CANDIDATES * 10:
                seen.add(id(value))
                if _is_text(html := _body_html(value), record, key, headline):
                    yield Embedded(html, record.origin, record.is_own, bool(_SUMMARY_KEY.search(key)))


def as_html(text: str) -> str:
    if "&lt;/" in text and not _MARKUP.search(text):
        text = unescape(text)
    if _MARKUP.search(text) or "</" in text:
        return text
    return text.replace("<", "&lt;").replace("\n", "<br>")


def _is_text(html: str, record: Record, key: str, headline: str) -> bool:
    """By what it is: sentences that belong to this story. Its name only settles a doubt."""
    if len(html) < MIN_LENGTH or html.startswith(("http", "//")) or not wording.has_sentence_marks(html):
        return False
    if wording.is_template_code(html) or (not record.is_own and _CONTROLS.search(html)):
        return False
    paragraphs = html.count("</p>") + html.count("<br") + html.count("</div>")
    # A title, or the few words with which the page is shared.
    is_title = html in headline + title_of(record.fields) or (headline in html and "://" in html)
    if is_title and not paragraphs:
        return False
    if record.is_own:
        return not record.is_listed or bool(paragraphs)
    if _SUMMARY_KEY.search(key):
        return False
    is_long = wording.size_of(html) > 10 * MIN_LENGTH
    if paragraphs and _BODY_KEY.search(key):
        return True
    return is_long and (html.count("</p>") > 2 or echo(headline, html) >= ENOUGH_ECHO)


def _body_html(value: Any) -> str:
    if isinstance(value, str):
        return as_html(value)
    return "".join(map(_block_html, value[: MAX_CANDIDATES * 10]))


def _block_html(block: Any) -> str:
    """One of a list of paragraphs and pictures. A record with a title is another story."""
    if isinstance(block, dict):
        kind = str(block.get("type") or block.get("_type") or "").lower()
        if "im" in kind[:2] or "pic" in kind:
            url = next((block[key] for key in ("url", "src", "data", "value") if key in block), None)
            return f'<img src="{escape(url)}">' if isinstance(url, str) else ""
        if title_of(block) or "name" in block:
            return ""
    text = _block_text(block, depth=4)
    return f"<div>{as_html(text)}</div>" if text and not text.startswith(("http", "//")) else ""


def _block_text(value: Any, depth: int) -> str:
    if isinstance(value, str):
        return value
    if depth and isinstance(value, list):
        return "".join(_block_text(item, depth - 1) for item in value)
    if depth and isinstance(value, dict):
        return next((_block_text(value[key], depth - 1) for key in _TEXT_KEYS if value.get(key)), "")
    return ""
