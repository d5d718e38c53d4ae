"""Bodies that are not in the markup: in JSON-LD, a script's data, a <textarea> or a <noscript>."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape, unescape
from typing import Any
from urllib.parse import unquote

from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex

MAX_SCRIPT = 3_000_000
MAX_VALUES = 100_000
MAX_OBJECTS_IN_SCRIPT = 8
MIN_LENGTH = 20

_BODY_KEY = lazy_regex(
    r"(?:article|news|post|story|main|rich|full|origin|detail|html)?_?(?:body|content|text)s?_?"
    r"(?:html|text|body|data|detail|list|elements|blocks)?|html|paragraphs|blocks",
    re.I,
)
_FOREIGN_KEY = lazy_regex(
    r"comment|repl[yi]|relat|recommend|footer|i18n|translation|privacy|consent|^hot", re.I
)
_TITLE_KEYS = ("title", "headline", "name", "newsTitle", "articleTitle")
_TEXT_KEYS = ("text", "content", "data", "html", "value", "children", "rendered")
_MARKUP = lazy_regex(r"<(?:p|br|div|section|img)[\s/>]", re.I)
_OBJECT_START = lazy_regex(r'[=(]\s*+(?=\{\s*+")')
# A string that a script assigns to a name such as `content`.
_ASSIGNED_STRING = lazy_regex(
    r"""(?:ontent|ONTENT|[bB]ody)(?:_?[hH]tml)?["']?\s{0,9}[:=]\s{0,9}"""
    r"""(?:"((?:[^"\\\n]++|\\.)*+)"|'((?:[^'\\\n]++|\\.)*+)'|`([^`]*+)`)"""
)
_ESCAPE = lazy_regex(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")


@dataclass(frozen=True, slots=True)
class Embedded:
    html: str
    origin: str
    # The title that the same data gives, by which a story's own body is told from those it lists.
    title: str = ""


def declared_body(article: dict[str, Any]) -> Embedded | None:
    text = article.get("articleBody")
    if not isinstance(text, str) or len(text) < MIN_LENGTH:
        return None
    return Embedded(_as_html(text), "JSON-LD articleBody")


def embedded_bodies(document: Document) -> Iterator[Embedded]:
    for node in document.tree.css("script:not([src]), textarea, noscript:not(noscript *)"):
        if node.tag == "noscript":
            if node.css_first("p + p + p"):
                yield Embedded(node.inner_html or "", "<noscript>")
            continue
        text = node.text().strip()
        kind = node.attributes.get("type") or ""
        if not MIN_LENGTH <= len(text) <= MAX_SCRIPT or "ld+json" in kind:
            continue
        if node.tag == "script":
            yield from _in_script(text, "__NEXT_DATA__" if node.id == "__NEXT_DATA__" else "script data")
        elif text.startswith("{"):
            yield from _in_script(text, "<textarea>")
        elif _MARKUP.search(text) or "article" in f"{node.id} {node.attributes.get('class')}":
            yield Embedded(_as_html(text), "<textarea>")


def _in_script(script: str, origin: str) -> Iterator[Embedded]:
    if script.startswith("%7B"):
        script = unquote(script)
    if "ontent" not in script and "ody" not in script and "aragraphs" not in script:
        return
    position = 0
    for _ in range(MAX_OBJECTS_IN_SCRIPT):
        if position or not script.startswith(("{", "[")):
            start = _OBJECT_START.search(script, position)
            if start is None:
                break
            yield from _in_code(script[position : start.end()], origin)
            position = start.end()
        try:
            data, position = json.JSONDecoder(strict=False).raw_decode(script, position)
        except (ValueError, RecursionError):
            break
        yield from _in_data(data, origin)
    yield from _in_code(script[position:], origin)


def _in_code(code: str, origin: str) -> Iterator[Embedded]:
    """JavaScript that is not JSON. Only strings with markup count, since code holds many messages."""
    for match in _ASSIGNED_STRING.finditer(code):
        literal = match[1] or match[2] or match[3] or ""
        if len(literal) >= MIN_LENGTH:
            text = _unescape_script(literal)
            if text.startswith("&quot;"):
                text = _unescape_script(unescape(text).strip('"'))
            if "</p>" in text or "&lt;/p&gt;" in text or "<br" in text:
                yield Embedded(_as_html(text), origin)


def _in_data(data: Any, origin: str) -> Iterator[Embedded]:
    stack: list[tuple[Any, str, bool]] = [(data, "", False)]
    for _ in range(MAX_VALUES):
        if not stack:
            return
        value, title, in_body = stack.pop()
        if isinstance(value, list):
            stack += [(item, title, False) for item in value if isinstance(item, dict | list)]
        elif isinstance(value, dict):
            title = _title(value) or title
            for key, item in value.items():
                if not item or not isinstance(item, str | dict | list) or _FOREIGN_KEY.search(key):
                    continue
                is_body = bool(_BODY_KEY.fullmatch(key)) or (in_body and key in _TEXT_KEYS)
                if is_body and len(html := _body_html(item)) >= MIN_LENGTH and (title or "</p>" in item):
                    yield Embedded(html, origin, title)
                if not isinstance(item, str):
                    stack.append((item, title, is_body))


def _title(record: dict[str, Any]) -> str:
    for key in _TITLE_KEYS:
        title = record.get(key)
        title = title.get("rendered") if isinstance(title, dict) else title
        if isinstance(title, str) and title:
            return title
    return ""


def _body_html(value: Any) -> str:
    if isinstance(value, str):
        return _as_html(value)
    return "".join(map(_block_html, value)) if isinstance(value, list) else ""


def _block_html(block: Any) -> str:
    """One of a list of paragraphs and pictures. A record with a title is another story."""
    if isinstance(block, dict):
        kind = str(block.get("type") or block.get("_type") or "").lower()
        if "im" in kind[:2] or "pic" in kind:
            url = next((block[key] for key in ("url", "src", "data", "value") if key in block), None)
            return f'<img src="{escape(url)}">' if isinstance(url, str) else ""
        if _title(block):
            return ""
    text = _block_text(block, depth=4)
    return f"<div>{_as_html(text)}</div>" if text else ""


def _block_text(value: Any, depth: int) -> str:
    if isinstance(value, str):
        return value
    if depth and isinstance(value, list):
        return "".join(_block_text(item, depth - 1) for item in value)
    if depth and isinstance(value, dict):
        return next((_block_text(value[key], depth - 1) for key in _TEXT_KEYS if value.get(key)), "")
    return ""


def _as_html(text: str) -> str:
    if "&lt;/" in text and not _MARKUP.search(text):
        text = unescape(text)
    if _MARKUP.search(text) or "</" in text:
        return text
    return text.replace("<", "&lt;").replace("\n", "<br>")


def _unescape_script(literal: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1] or match[2]
        return chr(int(code, 16)) if code else {"n": "\n", "r": "", "t": " "}.get(match[3], match[3])

    # The round trip joins surrogate pairs.
    return _ESCAPE.sub(character, literal).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
