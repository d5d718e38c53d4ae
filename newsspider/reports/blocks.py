"""What a document is made of, whatever its format: paragraphs, tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import quote

from newsspider.text.terminal import printable

Kind = Literal["title", "section", "heading", "text", "note", "item"]

NAVY, GREY, BLUE, RULE = "17365D", "5F6670", "1A56A8", "D9DDE3"
# Of a chart's series, in turn. They differ in lightness too, for a printer without colours.
COLOURS = ("2F6DB5", "E58A2E", "3E9C6B", "8B5FBF", "C9493C", "7FB7D9")
_MOST_COLUMNS = 32


class Span(NamedTuple):
    text: str
    url: str | None = None
    is_figure: bool = False  # It leads to its list in the reader, and not to a site.


def span_of(part: str | Span) -> Span:
    """Safe to write: one line, and no link but to a web page."""
    text, url, is_figure = part if isinstance(part, Span) else Span(part)
    if url and not is_figure:
        is_web = url.lower().startswith(("http://", "https://"))
        url = quote(printable(url), safe="%/:?#[]@!$&*+,;=~") if is_web else None
    return Span(printable(text), url, is_figure)


class Piece:
    def __init__(self, kind: Kind, *parts: str | Span) -> None:
        self.kind, self.parts = kind, list(map(span_of, parts))

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


class Table:
    """The first row has the headings, and the first column the names. The rest are figures."""

    kind = "table"

    def __init__(self, *rows: Sequence[str | Span]) -> None:
        self.rows = [list(map(span_of, row)) for row in rows]

    @property
    def text(self) -> str:
        return " ".join(cell.text for row in self.rows for cell in row)


class Chart:
    """Of figures that a table gives too, so that a format without pictures loses nothing.

    One `over_time` has a column or a point for each label; a `ranking` has a bar, and `shares` a slice.
    The values of `shares` are percentages.
    """

    kind = "chart"

    def __init__(
        self,
        form: Literal["over_time", "ranking", "shares"],
        title: str,
        labels: Sequence[str],
        series: Sequence[tuple[str, Sequence[float]]],
    ) -> None:
        self.form, self.title, self.labels = form, printable(title), list(map(printable, labels))
        self.series = [(printable(name), values) for name, values in series]

    @property
    def has_lines(self) -> bool:
        """Where columns would be too thin."""
        return len(self.series) > 1 and len(self.series) * len(self.labels) > _MOST_COLUMNS

    @property
    def text(self) -> str:
        return " ".join([self.title, *self.labels, *(name for name, _ in self.series)])


Block = Piece | Table | Chart


@dataclass(frozen=True)
class Paper:
    title: str
    language: str
    blocks: Sequence[Block]

    @property
    def text(self) -> str:
        return " ".join(block.text for block in self.blocks)

    def without_charts(self) -> Iterator[Piece | Table]:
        return (block for block in self.blocks if not isinstance(block, Chart))
