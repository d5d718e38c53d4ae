"""Lines of the page that make one line of text: a table's row, or a paragraph around a floating picture."""

from collections import Counter, defaultdict

from selectolax.lexbor import LexborNode

from newsspider.page.body import wording
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.lines import Block, Line, Lines

# A cell with more text lays out the page.
MAX_CELL, MAX_CELL_LINES = 300, 15
# How many lines a floating picture's caption may have.
MAX_CAPTION_LINES = 4

_DEBRIS = lazy_regex(r'(?<![a-z])(?:[a-z-]{2,20}="[^"]{0,300}" ?){1,8}>|^[^"\s]{0,30};"> ?')
_FLOATING = lazy_regex(r"(?i)(?:float: ?|(?:layout|align|pull|float)-?)(?:left|right)")


def joined(lines: Lines, kept: list[int]) -> tuple[list[str], list[int]]:
    """The text's lines, and for each number of kept lines how many of the text's they make."""
    cells = _data_cells(lines, kept)
    texts: list[str] = []
    counts = [0]
    latest: dict[Block, int] = {}
    previous = None
    for index in kept:
        line, cell = lines[index], cells.get(index)
        text = line.text if line.tag == "pre" else _without_debris(line.text)
        start = latest.get(line.block, -MAX_CAPTION_LINES - 1)
        if cell and previous and cell.parent is previous.parent:
            texts[-1] += f" {text}" if cell is previous else f" | {_gaps_before(cell)}{text}"
        elif len(texts) - start <= MAX_CAPTION_LINES and _follows_a_float(line):
            texts[start] += text if wording.is_east_asian(texts[start] + text) else f" {text}"
        else:
            latest[line.block] = len(texts)
            # In other rows, an empty first cell mostly holds a bullet.
            texts.append(_gaps_before(cell) + text if cell and cell.tag == "th" else text)
        counts.append(len(texts))
        previous = cell
    return texts, counts


def is_cell(line: Line) -> bool:
    """The whole of a cell in a table of data, as opposed to one that lays out the page."""
    cell = _cell_around(line, 1)
    row = cell and cell.parent
    if row is None or row.parent is None:
        return False
    size = row.end - row.start
    return size > 1 and (row.parent.tag == "thead" or row.parent.end - row.parent.start > size)


def _cell_around(line: Line, most_lines: int) -> Block | None:
    return next((block for block in line.block.lineage(most_lines) if block.tag in ("td", "th")), None)


def _data_cells(lines: Lines, kept: list[int]) -> dict[int, Block]:
    """Each line's cell. One of several lines counts where two rows of its table have several cells kept."""
    if not any(block.tag == "tr" for block in lines.blocks):
        return {}
    cells = {index: cell for index in kept if (cell := _cell_around(lines[index], MAX_CELL_LINES))}
    rows: dict[Block | None, set[Block]] = defaultdict(set)
    for cell in cells.values():
        rows[cell.parent].add(cell)
    table_of = {row: row.parent and row.parent.parent for row, own in rows.items() if row and len(own) > 1}
    full_rows = Counter(table_of.values())
    short = {
        cell
        for row, table in table_of.items()
        if full_rows[table] > 1
        for cell in rows[row]
        if sum(len(line.text) for line in lines[cell.start : cell.end]) <= MAX_CELL
    }
    return {index: cell for index, cell in cells.items() if cell in short or is_cell(lines[index])}


def _without_debris(text: str) -> str:
    """The end of a tag whose start a site's own rewriting has broken."""
    return _DEBRIS.sub("", text) or text if '">' in text and "<" not in text else text


def _gaps_before(cell: Block) -> str:
    """A mark for each empty cell, so that the others stay in their columns."""
    gaps, node = 0, cell.node.prev
    while node is not None and not (node.tag in ("td", "th") and node.text().strip()):
        gaps, node = gaps + (node.tag in ("td", "th")), node.prev
    return "| " * gaps


def _follows_a_float(line: Line) -> bool:
    """The text flows around it, so the paragraph goes on. What is bold before it is a subheading."""
    node, floats = _before(line.opening, line), False
    while node is not None and _is_floating(node):
        node, floats = _before(node, line), True
    return floats and node is not None and node.tag not in ("br", "hr", "p", "div", "b", "strong")


def _is_floating(node: LexborNode) -> bool:
    if node.tag not in ("div", "figure", "table", "a"):
        return False
    return _FLOATING.search(f"{node.attributes.get('style')} {node.attributes.get('class')}") is not None


def _before(node: LexborNode, line: Line) -> LexborNode | None:
    while True:
        while (other := node.prev) is not None and other.is_text_node and not other.text().strip():
            node = other
        if other is not None or node.parent is None or node.parent.mem_id == line.node.mem_id:
            return other
        node = node.parent
