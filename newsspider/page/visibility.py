"""The elements that a visitor does not see."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.roles import BODY, PLAIN, role_of

NOT_DISPLAYED = '[hidden], [style*="display:none" i], [style*="display: none" i]'
# A line against copying comes with a short style sheet of its own. A site's main sheet is not searched.
MAX_SHEET_LENGTH = 2000
MAX_STYLE = 600
MAX_SHEETS, MAX_LONG_SHEETS = 12, 2
MAX_HIDING_RULES = 12

_HINTS = ("none", "hidden", ":0", ": 0", "clip", "-9", "-1")
_UNSEEN = lazy_regex(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*0(?:\.0+)?[a-z%]{0,3}\s*(?:[;!]|$)"
    r"|clip\s*:\s*rect\(\s*[01]|clip-path\s*:\s*inset\(\s*(?:50|100)%|(?:left|top|indent)\s*:\s*-\d{4}"
)
_CONDITIONAL = lazy_regex(r"@[^{};]{1,200}+\{(?:[^{}]*+\{[^{}]*+\})*+|/\*[^*]*+\*/")
_SIMPLE_SELECTOR = lazy_regex(r"(?:[.#]?[a-zA-Z][\w-]*+ )?[a-z]*+([.#][a-zA-Z_][\w-]*+)")
_UNFOLDS = lazy_regex(
    r"\W*(?:点击)?(?:展开|展開|查看|阅读|閱讀|显示|继续阅读)(?:剩余|余下|全部|更多)?(?:全文|全部|内容|\d+%).{0,6}"
    r"|(?i:\W*(?:read|show) (?:more|the rest|full \w+)\W*|continue reading\W*)"
)


def hidden_nodes(root: LexborNode) -> set[int]:
    """By their `mem_id`."""
    return {node.mem_id for node in root.css(NOT_DISPLAYED) if not is_shown_later(node)}


def unseen_nodes(document: Document, root: LexborNode) -> list[LexborNode]:
    """Those hidden in subtler ways, which are too slow to look for outside the story."""
    styled = root.css("[style], style")
    unseen = [node for node in styled if _hides(_style(node)) and _is_only_text(node)]
    outside = document.tree.head.css("style") if document.tree.head else []
    outside += [node for node in (document.tree.body or root).iter() if node.tag == "style"]
    inside = (node.text() for node in styled if node.tag == "style")
    sheets = list(dict.fromkeys([*_first_sheets(outside), *inside]))
    selectors = list(islice(_hiding_selectors(sheets), MAX_HIDING_RULES))
    # A sheet that hides many things arranges the page, and testing its rules is slow.
    if 0 < len(selectors) < MAX_HIDING_RULES:
        unseen += filter(_stays_hidden, root.css(", ".join(selectors)))
    return [node for node in unseen if not is_shown_later(node)]


def is_unfolding_control(text: str) -> bool:
    """Such as 展开全文."""
    return len(text) < 24 and _UNFOLDS.fullmatch(text) is not None


def _first_sheets(nodes: list[LexborNode]) -> Iterator[str]:
    """A site that inlines several long sheets keeps its rules there, and copying them all is slow."""
    long = 0
    for node in nodes:
        yield (sheet := node.text())
        if (long := long + (len(sheet) >= MAX_SHEET_LENGTH)) == MAX_LONG_SHEETS:
            return


def _stays_hidden(node: LexborNode) -> bool:
    """Scripts and other sheets show whole parts of a page again, but hardly a single line."""
    lines = node.css("div, p, li, h1, br")
    is_line = len(lines) <= 2 and all(line.tag != "h1" for line in lines)
    return is_line and "display" not in _style(node)


@lru_cache(maxsize=4096)
def _hides(style: str) -> bool:
    return any(hint in style for hint in _HINTS) and _UNSEEN.search(style) is not None


def _style(node: LexborNode) -> str:
    return (node.attributes.get("style") or "")[:MAX_STYLE]


def _is_only_text(node: LexborNode) -> bool:
    """A wrapper often has no size so that its children, which have their own, can touch."""
    return all(child.tag in ("b", "i", "a", "br") and not _style(child) for child in node.iter())


def _hiding_selectors(sheets: list[str]) -> Iterator[str]:
    """Those of a name that no other rule mentions, since that one may show it again."""
    styles = "\n".join([sheet for sheet in sheets if len(sheet) < MAX_SHEET_LENGTH][:MAX_SHEETS])
    for rule in _CONDITIONAL.sub("", styles).split("}"):
        selectors, _, declarations = rule.partition("{")
        for selector in map(str.strip, selectors.split(",")) if _hides(declarations) else ():
            if (simple := _SIMPLE_SELECTOR.fullmatch(selector)) and styles.count(simple[1]) == 1:
                yield selector


def is_shown_later(node: LexborNode) -> bool:
    """A part that React streams, or the story's text behind "read more"."""
    role = role_of(node, node.tag or "")
    if role is not PLAIN:
        return role is BODY
    if (node.id or "").startswith("S:"):
        return True
    sizes = [len(child.text(deep=False)) for child in node.iter() if child.tag == "p"]
    if sum(size > 60 for size in sizes) > 2:
        return True
    return sum(sizes) > 20 and any(is_unfolding_control(text) for text in _neighbours_texts(node))


def _neighbours_texts(node: LexborNode) -> Iterator[str]:
    for side in ("prev", "next"):
        other = getattr(node, side)
        if other is not None and other.is_empty_text_node:
            other = getattr(other, side)
        if other is not None:
            yield other.text(strip=True)
