"""The buttons of a page's pagers, whether they are links, handlers or options."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document, ancestors, label_of
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.links import target_of
from newsspider.page.paging.scripted import Handlers
from newsspider.urls import address_of, site_of


class Role(Enum):
    NUMBER = auto()
    NEXT_PAGE = auto()
    ONWARD = auto()  # "Next", an arrow or rel=next: to a page, a story or a month.
    BACK = auto()
    END = auto()  # The first or the last page.
    OTHER = auto()  # Says that it leads to something other than a page.


class Control(NamedTuple):
    role: Role
    url: str
    # What a NUMBER shows.
    number: int
    node: LexborNode


_MAX_CONTROLS = 1000
_MAX_LABEL = 24
_SURROUNDING_LEVELS = 3
_DECORATION = lazy_regex(r"[\s<>«»‹›←→\[\]()【】（）|.…]+")
_NUMBER = lazy_regex(r"(?:第|page)?([0-9]{1,5})(?:/[0-9]{1,5})?[页頁]?")
_LABELS = {
    Role.NEXT_PAGE: r"[下后後]一?[页頁]|下一[张張版]|nextpage|older(?:posts|entries|stories|articles|news)?"
    r"|次のページ|다음페이지|nächsteseite|pagesuivante|páginasiguiente",
    Role.ONWARD: r"next|(?:load|show)?more(?:stories|articles|news|posts)|loadmore"
    r"|(?:点击|查看)?(?:加载)?更多"
    r"|次へ|다음|weiter|suivante?|siguiente|próxima|successiva",
    Role.BACK: r"[上前]一?[页頁]|上一[张張]|prev(?:ious)?(?:page|posts|entries)?"
    r"|newer(?:posts|entries|stories|articles|news)?",
    Role.END: r"[首尾末][页頁]|最[后後]一?[页頁]|第一[页頁]|(?:first|last)(?:page)?",
    Role.OTHER: r"(?:[上下前后後]一?[个個]?[篇条條则則月天日周年期版]|(?:next|prev(?:ious)?)"
    r"(?:month|day|week|year|story|post|article)).*|.*(?:全文|全部|viewall|singlepage|comments)",
}
_LABEL = lazy_regex("|".join(f"(?P<{role.name}>{pattern})" for role, pattern in _LABELS.items()))
_ARROWS = {Role.ONWARD: (">", ">>", "»", "›", "→"), Role.BACK: ("<", "<<", "«", "‹", "←")}
_NEXT_CLASS = lazy_regex(r"(?:^|[\s_-])next(?:page)?(?:$|[\s_-])", re.IGNORECASE)


def read_controls(document: Document, extra_parameters: tuple[str, ...]) -> list[Control]:
    """Those that lead somewhere on the page's own site."""
    controls: list[Control] = []
    handlers = Handlers(document)
    for role, number, node in _buttons(document):
        href = target_of(node) or handlers.target_of(node)
        url = href and address_of(document.base_url, href, document.encoding, extra_parameters)
        if url and site_of(url) == site_of(document.url):
            controls.append(Control(role, url, number, node))
            if len(controls) == _MAX_CONTROLS:
                break
    return controls


def surroundings(control: Control) -> str:
    """The href, and the classes and ids of the control and of the elements close around it."""
    near = islice(ancestors(control.node), _SURROUNDING_LEVELS + 1)
    nodes = takewhile(lambda node: node.tag not in ("body", "html", "article", "main"), near)
    names = (f"{node.attrs.get('class') or ''} {node.id or ''}" for node in nodes)
    return " ".join([control.node.attrs.get("href") or "", *names]).lower()


def _buttons(document: Document) -> Iterator[tuple[Role, int, LexborNode]]:
    for node, label in document.clickables:
        role, number = _read_label(label) if len(label) <= 8 * _MAX_LABEL else (None, 0)
        if role is None and len(label) > 1:
            continue
        if role in (None, Role.ONWARD):
            role = _role_in_attributes(node) or role
        if role and role is not Role.OTHER:
            yield role, number, node
    for node in document.tree.css("[rel=next], [rel=prev], [rel=previous]"):
        if _read_label(label_of(node).strip()[:_MAX_LABEL])[0] is None and not _role_in_attributes(node):
            yield Role.ONWARD if (node.attrs.get("rel") or "").lower() == "next" else Role.BACK, 0, node


def _role_in_attributes(node: LexborNode) -> Role | None:
    """For buttons that show only an icon."""
    attributes = node.attributes
    label = attributes.get("title") or attributes.get("aria-label") or attributes.get("value") or _alt(node)
    role = _read_label(label[:_MAX_LABEL])[0] if label else None
    if role not in (None, Role.NUMBER):
        return role
    return Role.ONWARD if _NEXT_CLASS.search(attributes.get("class") or "") else None


def _alt(node: LexborNode) -> str:
    child = node.first_child
    return (child.attrs.get("alt") or "") if child is not None and child.tag == "img" else ""


@lru_cache(maxsize=16384)
def _read_label(text: str) -> tuple[Role | None, int]:
    if len(text := "".join(text.split())) > _MAX_LABEL:
        return None, 0
    if not (label := _DECORATION.sub("", text).lower()):
        return next((role for role, arrows in _ARROWS.items() if text in arrows), None), 0
    if found := _NUMBER.fullmatch(label):
        return Role.NUMBER, int(found[1])
    found = _LABEL.fullmatch(label)
    return (Role[found.lastgroup] if found and found.lastgroup else None), 0
