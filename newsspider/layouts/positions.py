"""An element's position: a CSS selector that finds its like on the layout's other pages."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsspider.page.lazy_regex import lazy_regex

# So many named elements anchor a path. More would tie it to wrappers that differ from page to page.
ANCHORS = 2
MAX_STEPS = 40

# A name with a long number in it is that of one story, or of one build of the site.
_NAME = lazy_regex(r"(?!.*\d{3})(?!.*\d[a-z]+\d)[A-Za-z_][A-Za-z0-9_-]{0,39}")
_TAG = lazy_regex(r"[a-z][a-z0-9-]*")
_STYLES = frozenset({"clearfix", "clear", "cf", "fl", "fr", "row"})


def name_of(node: LexborNode) -> str:
    """Such as `div#zoom` or `p.editor`; empty if it has no lasting name."""
    return next(names_of(node), "")


def names_of(node: LexborNode) -> Iterator[str]:
    attributes = node.attributes
    if _NAME.fullmatch(name := attributes.get("id") or ""):
        yield f"{tag_of(node)}#{name}"
    for name in (attributes.get("class") or "").split():
        if name not in _STYLES and _NAME.fullmatch(name):
            yield f"{tag_of(node)}.{name}"


def position_of(node: LexborNode, tree: LexborHTMLParser) -> str:
    """Empty if no selector of this kind finds it first."""
    for counts_named in (False, True):
        position = _path(node, counts_named)
        if (found := tree.css_first(position)) is not None and found.mem_id == node.mem_id:
            return position
    return ""


def _path(node: LexborNode | None, is_whole: bool) -> str:
    steps: list[str] = []
    anchors = 0
    while node is not None and node.tag != "body" and len(steps) < MAX_STEPS:
        name = name_of(node)
        number = number_of(node) if is_whole or not name else 1
        steps.append((name or tag_of(node)) + (f":nth-of-type({number})" if number > 1 else ""))
        anchors += bool(name)
        if not is_whole and (anchors == ANCHORS or (anchors and "#" in name)):
            break
        node = node.parent
    is_rooted = node is not None and node.tag == "body"
    return " > ".join(["body"] * is_rooted + steps[::-1])


def number_of(node: LexborNode) -> int:
    number, before = 1, node.prev
    while before is not None:
        number += before.tag_id == node.tag_id
        before = before.prev
    return number


def tag_of(node: LexborNode) -> str:
    return node.tag if node.tag and _TAG.fullmatch(node.tag) else "*"
