"""An archived page, written anew so that it can do nothing.

Of the page's own markup nothing is copied but its text, escaped. The rest is our own `div`, `span`, `br`,
links and pictures, which every parser reads alike.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from markupsafe import Markup, escape
from selectolax.lexbor import LexborNode

from newsspider.page.body.pictures import address_of
from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Lines, is_passed_over, read_lines

POLICY = (
    "default-src 'none'; img-src 'self'; style-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'self'; sandbox allow-same-origin allow-top-navigation-by-user-activation"
)
# A page is shown up to so many nodes.
MOST_NODES = 120_000
# Shorter, a line among links is one of their labels.
LABEL = 7

_LOOKS = {
    **dict.fromkeys(("b", "strong", "th", "dt"), "bold"),
    **dict.fromkeys(("h3", "h4", "h5", "h6"), "h3"),
    **{tag: tag for tag in ("h1", "h2", "p", "a", "tr", "td", "center", "blockquote")},
}
_TITLE = lazy_regex(r"(?i)tit|headline|biaoti|font-weight:\s*(?:bold|[6-9]00)")
_CENTRED = lazy_regex(r"(?i)text-align:\s*center|^center ")


def inert(
    page: Document,
    elements: Sequence[LexborNode],
    pictures: Mapping[str, str],
    address: Callable[[int], str],
    blank: str,
) -> Markup:
    """Each text is a link to the `address` of its element's number in `elements`.

    `pictures` has our own address for those that were saved, and `blank` stands for any other.
    """
    lines, numbers = read_lines(page), {node.mem_id: number for number, node in enumerate(elements)}

    def link(node: LexborNode, content: str, own: str = "") -> str:
        number = numbers.get(node.mem_id, 0)
        return f'<a href="{escape(address(number))}" target="_top"{own}>{content}</a>'

    def pieces() -> Iterator[str]:
        waiting: list[LexborNode | str] = list(elements[:1])
        for _ in range(MOST_NODES):
            if not waiting:
                return
            if isinstance(node := waiting.pop(), str):
                yield node
            elif node.is_text_node:
                text = node.text_content or ""
                yield link(node.parent, escape(text)) if text.strip() and node.parent else " "
            elif not node.is_element_node or node.mem_id in lines.hidden or is_passed_over(node):
                continue
            elif node.tag in ("br", "hr"):
                yield "<br>"
            elif node.tag == "img":
                saved = pictures.get(address_of(node, page.base_url) or "")
                shown = f'<img src="{escape(saved)}" alt="{escape(blank)}">' if saved else escape(blank)
                yield link(node, shown, f' id="n{numbers.get(node.mem_id, 0)}" class="picture"')
            else:
                tag = "div" if node.mem_id in lines.by_node else "span"
                yield f'<{tag} id="n{numbers.get(node.mem_id, 0)}" class="{" ".join(_looks(node, lines))}">'
                waiting += [f"</{tag}>", *reversed(list(node.iter(include_text=True)))]

    return Markup("".join(pieces()))


def _looks(node: LexborNode, lines: Lines) -> Iterator[str]:
    """The site's style sheets are not archived, so its tags and names have to tell."""
    given = {key: (node.attributes.get(key) or "")[:300] for key in ("align", "id", "class", "style")}
    said, block = " ".join(given.values()), lines.by_node.get(node.mem_id)
    inside = lines[block.start : block.end] if block else []
    if node.tag in _LOOKS:
        yield _LOOKS[node.tag]
    if len(inside) <= 2 and _TITLE.search(said):
        yield "bold"
    if _CENTRED.search(said):
        yield "center"
    if len(inside) > 2 and all(
        2 * line.link_length > len(line.text) or len(line.text) < LABEL for line in inside
    ):
        yield from ["menu"] * (2 * sum(bool(line.link_length) for line in inside) > len(inside))
