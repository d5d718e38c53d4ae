"""What a site's layout knows of a page's body, and where that is among the page's lines."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from newsspider.page.document import ancestors
from newsspider.page.lines import Block, Lines, read_again
from newsspider.page.model import Removal

# The four signs against a line.
SIGNS = PLACE, MARKUP, REPETITION, WORDING = "place", "markup", "repetition", "wording"


@dataclass(frozen=True, slots=True)
class Guide:
    """By default, nothing is known."""

    # The element in which the body stands. It may be inline, and may hold no text.
    container: LexborNode | None = None
    # The `mem_id` of each element in the body, block or inline, that is furniture.
    furniture: frozenset[int] = frozenset()
    # Whether a line's text repeats over unrelated stories.
    repeated: Callable[[str], bool] = frozenset[str]().__contains__
    # A user chose the container, so nothing outside it is taken; and asked for every line of it.
    is_chosen: bool = False
    is_whole: bool = False


NO_GUIDE = Guide()


def block_of(lines: Lines, node: LexborNode) -> Block:
    """For an element that is inline or has no text, a block is made. No line or block refers to it."""
    if own := lines.by_node.get(node.mem_id):
        return own
    inside = ids_within(node)
    held = [index for index, line in enumerate(lines) if line.opening.mem_id in inside]
    around = (lines.by_node.get(above.mem_id) for above in ancestors(node))
    parent = next(filter(None, around), lines.blocks[-1])
    start, end = (held[0], held[-1] + 1) if held else (parent.start, parent.start)
    return Block(node, node.tag or "", parent, start, end)


def ids_within(node: LexborNode) -> set[int]:
    return {inner.mem_id for inner in node.traverse(include_text=True)}


def without_furniture(
    lines: Lines, container: Block, furniture: frozenset[int]
) -> tuple[Lines, list[Removal]]:
    """A copy with the same numbering, in which a line that is all furniture has no text."""
    # Each text node's line, and the nodes that are furniture or inside it.
    line_of: dict[int, int] = {}
    gone: set[int] = set()
    numbers = range(container.start, container.end)
    openings = {lines[index].opening.mem_id: index for index in numbers}
    index = -1
    for node in container.node.traverse(include_text=True):
        index = line_of[node.mem_id] = openings.get(node.mem_id, index)
        if node.mem_id in furniture and node.mem_id not in gone:
            gone |= ids_within(node)
    # Blocks are still read, since they part the lines around them.
    inline = gone - lines.by_node.keys()
    left = {line_of[line.opening.mem_id]: line for line in read_again(lines, container.node, inline)}
    cleaned = copy(lines)
    for index in numbers:
        line, rest = lines[index], left.get(index)
        if line.tag == "pre" and line.opening.mem_id not in gone:
            continue
        if rest is None or rest.opening.mem_id in gone:
            cleaned[index] = replace(line, text="", link_length=0)
        elif rest.text != line.text:
            cleaned[index] = replace(line, text=rest.text, link_length=rest.link_length, opening=rest.opening)
    cleaned.images = [image for image in lines.images if image.node.mem_id not in gone]
    cleaned.players = [player for player in lines.players if player.node.mem_id not in gone]
    changed = [
        (lines[index].text, cleaned[index].text) for index in numbers if cleaned[index] is not lines[index]
    ]
    return cleaned, [Removal(_difference(text, rest), (MARKUP, REPETITION)) for text, rest in changed]


def _difference(text: str, rest: str) -> str:
    same = next((at for at, letter in enumerate(rest) if letter != text[at : at + 1]), len(rest))
    return text[same:].removesuffix(rest[same:]).strip()
