"""What selectors read and find: a response, or a part of one. Each form of it is made when first needed."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from html import escape, unescape
from itertools import islice
from typing import Any

import parsel
from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from newsspider.listings.jsonp import load_json
from newsspider.urls import resolve

_XML_START = re.compile(r"\s*<(?:\?xml|rss|feed)\b")
_BASE = re.compile(r"""<base\s[^<>]{0,200}?href\s?=\s?["']?([^"'\s>]+)""", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ENTITY = re.compile(r"&#?\w{1,31};")
_SCRIPT_ESCAPES = re.compile(r"""(?:\\u[0-9a-fA-F]{4}|\\[/"nt])+""")
_JSON_START = re.compile(r"[=(]\s*+(?=\{\s*+[\w$\"']++|\[\s*+[\[{\"'])")
_MOST_JSON_TRIES = 30
_VISIBLE_TEXT = etree.XPath("descendant::text()[not(parent::script or parent::style)] | descendant::br")


class Content:
    """A response's text."""

    def __init__(self, source: str) -> None:
        self._source = source

    @property
    def source(self) -> str:
        """What a regular expression searches."""
        return self._source

    @property
    def text(self) -> str:
        """On one line."""
        return " ".join(self.source.split())

    @property
    def address(self) -> str:
        """The link or picture that it stands for."""
        return self.source.strip()

    @property
    def markup(self) -> str:
        if _TAG.search(self.source):
            return self.source
        return "".join(f"<p>{escape(line)}</p>" for line in self.source.splitlines())

    @property
    def parts(self) -> dict[str, "Content"]:
        """The fields that it brings along: named groups, or an object's members."""
        return {}

    def base_url(self, url: str) -> str:
        base = _BASE.search(self.source)
        return (base and resolve(url, _unescape_entities(base[1]))) or url

    def trees(self) -> Iterator[parsel.Selector]:
        """As a browser builds it, and then as written, so that `table > tbody` and `table > tr` both work."""
        if _XML_START.match(self.source) and "<html" not in self.source[:1000].lower():
            yield self._xml_tree
        else:
            yield self._browser_tree
            yield self._written_tree

    def json_values(self) -> Iterator[Any]:
        """The text itself if it is JSON or JSONP; otherwise the JSON in its scripts."""
        for script in self._scripts:
            yield from _json_in(script)

    @cached_property
    def _scripts(self) -> list[str]:
        if not self.source.lstrip("\ufeff \t\r\n").startswith("<"):
            return [self.source]
        return [holder.text() for holder in LexborHTMLParser(self.source).css("script, textarea")]

    @cached_property
    def _browser_tree(self) -> parsel.Selector:
        return _parse(LexborHTMLParser(self.source).html or "", "html")

    @cached_property
    def _written_tree(self) -> parsel.Selector:
        return _parse(self.source, "html")

    @cached_property
    def _xml_tree(self) -> parsel.Selector:
        tree = _parse(self.source, "xml")
        tree.remove_namespaces()
        return tree


class Element(Content):
    def __init__(self, node: parsel.Selector) -> None:
        self.node = node

    @cached_property
    def source(self) -> str:
        return self.node.get()

    @property
    def text(self) -> str:
        if self.node.root.tag == "meta":
            return " ".join(self.node.root.get("content", "").split())
        pieces = (piece if isinstance(piece, str) else " " for piece in _VISIBLE_TEXT(self.node.root))
        return " ".join("".join(pieces).split())

    @property
    def address(self) -> str:
        if link := self.node.xpath("descendant-or-self::*/@href").get():
            return link
        is_written_out = self.node.root.tag == "link" or self.text.startswith(("http://", "https://", "/"))
        return self.text if is_written_out else ""

    @property
    def is_heading_row(self) -> bool:
        row = self.node.root
        return row.tag == "tr" and (row.find("td") is None or row.getparent().tag == "thead")

    def trees(self) -> Iterator[parsel.Selector]:
        yield self.node

    def json_values(self) -> Iterator[Any]:
        return _json_in("".join(self.node.root.itertext()))


class JsonValue(Content):
    def __init__(self, value: Any) -> None:
        self.value = value

    @cached_property
    def source(self) -> str:
        text = self.value if isinstance(self.value, str) else json.dumps(self.value, ensure_ascii=False)
        return _encodable(text)

    @property
    def parts(self) -> dict[str, Content]:
        members = self.value.items() if isinstance(self.value, dict) else ()
        return {
            _encodable(name): JsonValue(value)
            for name, value in members
            if isinstance(value, str | int | float)
        }

    def json_values(self) -> Iterator[Any]:
        yield self.value


class Excerpt(Content):
    """What a regular expression matched, with the tags and escapes that it has in the page's source."""

    def __init__(self, source: str, groups: dict[str, str] | None = None) -> None:
        super().__init__(source)
        self._groups = groups or {}

    @property
    def text(self) -> str:
        return " ".join(_unescape_entities(_TAG.sub("", self._unescaped)).split())

    @property
    def address(self) -> str:
        return _unescape_entities(self._unescaped).strip()

    @property
    def markup(self) -> str:
        text = self._unescaped
        return text if _TAG.search(text) else text.replace("\n", "<br>")

    @property
    def parts(self) -> dict[str, Content]:
        return {name: Excerpt(value) for name, value in self._groups.items()}

    @property
    def _unescaped(self) -> str:
        return _encodable(_SCRIPT_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), self.source))


def _parse(text: str, kind: str) -> parsel.Selector:
    return parsel.Selector(text=_encodable(text), type=kind)


def _encodable(text: str) -> str:
    """JSON escapes can spell half a surrogate pair or a NUL, which no file or database takes."""
    return text.encode(errors="replace").decode().replace("\0", "")


def _unescape_entities(text: str) -> str:
    # Only with a semicolon: `&copy=1` in an address is not a copyright sign.
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def _json_in(script: str) -> Iterator[Any]:
    """The whole script if it is data, and what it assigns or passes to functions."""
    starts = (found.end() for found in islice(_JSON_START.finditer(script), _MOST_JSON_TRIES))
    for start in (0, *starts):
        if (value := load_json(script[start:])) is not None:
            yield value
