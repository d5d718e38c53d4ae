"""Selectors: `css:…`, `xpath:…`, `json:…` (JMESPath) and `regex:…`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import jmespath
import parsel
from cssselect import SelectorError
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from lxml import etree
from lxml.html import tostring

from newsspider.rules import expressions
from newsspider.rules.content import Content, Element, Excerpt, JsonValue

# Stands in for `href` while a tree is written out, since lxml would escape a GBK page's queries as UTF-8.
_VERBATIM_HREF = "data-verbatim-href"


class Selector(ABC):
    """Raises ValueError if the expression is malformed."""

    group_names: tuple[str, ...] = ()

    def __init__(self, text: str, expression: str) -> None:
        self.text = text
        self.expression = expression

    @abstractmethod
    def find(self, content: Content) -> list[Content]:
        """Each match as a whole, such as a row of a list."""

    def values(self, content: Content, field: str) -> dict[str, list[Content]]:
        """What it finds for `field`, and for any further fields that it names."""
        return {field: self.find(content)}


class XPathSelector(Selector):
    def __init__(self, text: str, expression: str) -> None:
        super().__init__(text, expression)
        try:
            parsel.Selector(text="<p/>").xpath(expression)
        except ValueError as error:
            raise ValueError(f"not an XPath expression: {error}") from None

    def find(self, content: Content) -> list[Content]:
        # Within a row, `//a` is meant as the row's own link, not the page's first.
        relative = isinstance(content, Element) and self.expression.startswith("//")
        for tree in content.trees():
            if nodes := self.nodes(tree, "." * relative):
                return [Element(node) if _is_element(node) else Content(_value_of(node)) for node in nodes]
        return []

    def nodes(self, tree: parsel.Selector, prefix: str = "") -> list[parsel.Selector]:
        try:
            return list(tree.xpath(prefix + self.expression))
        except ValueError:  # A fault in a predicate shows only on a page that reaches it.
            return []


class CssSelector(XPathSelector):
    def __init__(self, text: str, expression: str) -> None:
        try:
            super().__init__(text, parsel.css2xpath(expression))
        except (SelectorError, ValueError) as error:
            raise ValueError(f"not a CSS selector: {error}") from None


class JsonSelector(Selector):
    def __init__(self, text: str, expression: str) -> None:
        super().__init__(text, expression)
        try:
            _check_functions(jmespath.compile(expression).parsed)
        except JMESPathError as error:
            hint = "" if expression.isascii() else '; put a Chinese name in "double quotes"'
            raise ValueError(
                f"not a JMESPath expression: {str(error).splitlines()[0].rstrip(':')}{hint}"
            ) from None

    def find(self, content: Content) -> list[Content]:
        for document in content.json_values():
            try:
                result = jmespath.search(self.expression, document)
            except (ValueError, TypeError, RecursionError):  # The data has another shape than expected.
                continue
            values = result if isinstance(result, list) else [result]
            if found := [value for value in values if value not in (None, "", [], {})]:
                return list(map(JsonValue, found))
        return []


class RegexSelector(Selector):
    def __init__(self, text: str, expression: str) -> None:
        super().__init__(text, expression)
        self.pattern = expressions.compile_regex(expression)
        self.group_names = tuple(self.pattern.groupindex)

    def find(self, content: Content) -> list[Content]:
        return [
            Excerpt(match[0], match.groupdict(""))
            for match in expressions.find_all(self.pattern, content.source)
        ]

    def values(self, content: Content, field: str) -> dict[str, list[Content]]:
        groups: dict[str, str | int] = {name: name for name in self.group_names}
        if field not in groups and (own_group := self._own_group()) is not None:
            groups[field] = own_group
        matches = expressions.find_all(self.pattern, content.source)
        return {name: [Excerpt(match[group] or "") for match in matches] for name, group in groups.items()}

    def _own_group(self) -> int | None:
        """The first group without a name, else the only group, else the whole match if there is no group."""
        named = self.pattern.groupindex.values()
        unnamed = (number for number in range(1, self.pattern.groups + 1) if number not in named)
        return next(unnamed, self.pattern.groups if self.pattern.groups < 2 else None)


_KINDS = {"css": CssSelector, "xpath": XPathSelector, "json": JsonSelector, "regex": RegexSelector}


def parse_selector(text: str) -> Selector:
    kind, _, expression = text.partition(":")
    if kind.lower() not in _KINDS:
        raise ValueError(f"{text!r} must start with css:, xpath:, json: or regex:")
    if not expression.strip():
        raise ValueError(f"nothing follows {kind}:")
    return _KINDS[kind.lower()](text, expression.strip())  # type: ignore[abstract]


def find_fields(
    selectors: dict[str, Selector], content: Content
) -> dict[str, tuple[Selector, list[Content]]]:
    """Each field's selector and matches. A field's own selector comes before another one's named group."""
    fields = {}
    for field, selector in selectors.items():
        for name, found in selector.values(content, field).items():
            if name == field or name not in selectors:
                fields[name] = selector, found
    return fields


def without(selectors: Iterable[Selector], html: str) -> str:
    """The page without what the selectors find."""
    for selector in selectors:
        if isinstance(selector, RegexSelector):
            for match in reversed(expressions.find_all(selector.pattern, html)):
                html = html[: match.start()] + html[match.end() :]
    paths = [selector for selector in selectors if isinstance(selector, XPathSelector)]
    for tree in Content(html).trees() if paths else ():
        elements = [node.root for path in paths for node in path.nodes(tree) if _is_element(node)]
        if tree.type == "html" and elements:
            return _written_without(elements, tree.root)
    return html


def _written_without(elements: list[Any], root: Any) -> str:
    for element in elements:
        if element.getparent() is not None:
            element.drop_tree()
    for link in root.iter("a"):
        href = link.get("href", "")
        if not href.isascii() and href.isprintable():
            link.set(_VERBATIM_HREF, link.attrib.pop("href"))
    return tostring(root.getroottree(), encoding="unicode").replace(f" {_VERBATIM_HREF}=", " href=")


def _is_element(node: parsel.Selector) -> bool:
    return etree.iselement(node.root) and isinstance(node.root.tag, str)


def _value_of(node: parsel.Selector) -> str:
    if etree.iselement(node.root):  # a comment
        return node.root.text or ""
    return node.get().removesuffix(".0") if isinstance(node.root, float) else node.get()


def _check_functions(node: Any) -> None:
    """JMESPath itself notices an unknown function only when it comes to call it."""
    if isinstance(node, dict):
        if node["type"] == "function_expression" and node["value"] not in Functions.FUNCTION_TABLE:
            raise JMESPathError(f"there is no function {node['value']}()")
        for child in node["children"]:
            _check_functions(child)
