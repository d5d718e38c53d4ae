"""What a page declares about itself: <title>, metas, JSON-LD and the e-paper property comment."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from newsspider.page.document import Document

# Beyond this a block is a data dump, not a description of the page.
MAX_JSON_LD = 2_000_000
MAX_ENTITIES = 500
MAX_VALUE = 2000

_ARTICLE_TYPE = re.compile(r"(?:article|blogposting|report)$")
_JSON_START = re.compile(r"\{|(?<!CDATA)\[\s*\{")
_NESTING_KEYS = ("@graph", "mainEntity", "mainEntityOfPage")
_DECODER = json.JSONDecoder(strict=False)
_PAPER_PROPERTY = re.compile(r"<(?:founder-)?(\w{1,20})>([^<]{1,500})</")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff\ud800-\udfff]")


@dataclass(slots=True)
class Metadata:
    window_title: str = ""
    # Lower-cased name, property, itemprop or http-equiv to content; the first of a name wins.
    metas: dict[str, str] = field(default_factory=dict)
    # The JSON-LD article, and every JSON-LD entity that describes the page as a whole.
    article: dict[str, Any] = field(default_factory=dict)
    entities: list[dict[str, Any]] = field(default_factory=list)
    # The fields of the `enpproperty` comment that Founder's publishing systems write.
    paper: dict[str, str] = field(default_factory=dict)

    def names(self, value: object) -> list[str]:
        """The names in a JSON-LD value: a string, an entity, a reference to one, or a list of these."""
        found = []
        for item in [inner for outer in as_list(value)[:30] for inner in as_list(outer)[:30]]:
            if isinstance(item, dict):
                item = _name_of(item) or _name_of(self._entity(item.get("@id")))
            found += [tidy(name) for name in as_list(item)[:30]]
        return [name for name in found if name]

    def site_names(self) -> list[str]:
        declared = [self.metas.get(key, "") for key in ("og:site_name", "sitename", "application-name")]
        return [name for name in declared if name] + self.names(self.article.get("publisher"))

    def descriptions(self) -> list[str]:
        return [text for key in ("description", "og:description") if (text := tidy(self.metas.get(key)))]

    def _entity(self, identifier: object) -> dict[str, Any]:
        return next(
            (entity for entity in self.entities if identifier and entity.get("@id") == identifier), {}
        )


def read_metadata(document: Document) -> Metadata:
    metadata = Metadata()
    title = None
    for node in document.tree.css('meta, script[type*="ld+json" i], title:not(svg *)'):
        if (tag := node.tag) == "meta":
            _add_meta(metadata.metas, node.attributes)
        elif tag == "title":
            title = title or node
        elif len(metadata.entities) < MAX_ENTITIES:
            metadata.entities += _entities(node.text())
    if title:
        metadata.window_title = tidy(title.text())
    articles = [entity for entity in metadata.entities if any(map(_ARTICLE_TYPE.search, types_of(entity)))]
    metadata.article = max(articles, key=_completeness, default={})
    is_western = metadata.window_title.isascii() and bool(metadata.window_title)
    if not (metadata.article or is_western):
        metadata.paper = _paper_properties(document.html)
    return metadata


def tidy(value: object) -> str:
    """A declared value as one line of text; sites often escape such values twice."""
    if not isinstance(value, str):
        return ""
    text = unescape(value[:MAX_VALUE])
    return " ".join((text if text.isprintable() else _UNPRINTABLE.sub("", text)).split())


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def types_of(entity: dict[str, Any]) -> list[str]:
    """An entity's schema.org types, lower-cased and without their prefix."""
    return [name.rpartition("/")[2].lower() for name in as_list(entity.get("@type")) if isinstance(name, str)]


def _name_of(entity: dict[str, Any]) -> object:
    return entity.get("name") or f"{tidy(entity.get('givenName'))} {tidy(entity.get('familyName'))}".strip()


def _add_meta(metas: dict[str, str], attributes: dict[str, str | None]) -> None:
    if content := (attributes.get("content") or "").strip():
        for key in ("name", "property", "itemprop", "http-equiv"):
            if name := attributes.get(key):
                metas.setdefault(name.strip().lower(), content)


def _entities(script: str) -> Iterator[dict[str, Any]]:
    start = _JSON_START.search(script, 0, 200)
    if not start or len(script) > MAX_JSON_LD:
        return
    try:
        # raw_decode ignores what follows the value, such as a semicolon or the end of a CDATA section.
        data, _ = _DECODER.raw_decode(script, start.start())
    except (ValueError, RecursionError):
        return
    queue = as_list(data)[:MAX_ENTITIES]
    for entity in queue:
        if isinstance(entity, dict):
            yield entity
            for key in _NESTING_KEYS:
                if key in entity:
                    queue += as_list(entity[key])[: MAX_ENTITIES - len(queue)]


def _completeness(article: dict[str, Any]) -> int:
    return sum(bool(article.get(key)) for key in ("headline", "datePublished", "author"))


def _paper_properties(html: str) -> dict[str, str]:
    start = html.find("<!--enpproperty")
    if start < 0:
        return {}
    comment = html[start : start + 5000].partition("-->")[0]
    return {name.lower(): tidy(value) for name, value in _PAPER_PROPERTY.findall(comment)}
