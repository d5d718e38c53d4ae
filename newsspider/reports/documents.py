"""A document as HTML, Markdown, Word or plain text. Text stays text."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import groupby

from newsspider.reports.blocks import BLUE, GREY, NAVY, RULE, Block, Chart, Paper, Piece, Span, Table
from newsspider.reports.drawings import as_svg
from newsspider.text.terminal import printable

_HTML_TAGS = {"title": "h1", "section": "h2", "heading": "h3", "text": "p", "note": "aside", "item": "li"}
_MARKDOWN_MARKS = {"title": "# ", "section": "## ", "heading": "### ", "item": "- "}
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>#|~&$]|:(?=//)|(?<=www)\.|@")
_STARTS_MARKDOWN_LIST = re.compile(r"^(\d+(?=[.)] )|(?=[-+=]))")
_STYLE = f"""
body {{ max-width: 46rem; margin: 2rem auto; padding: 0 1rem; color: #1c1f23; background: #fff;
  font: 16px/1.7 Carried, system-ui, sans-serif;
  overflow-wrap: anywhere }}
h1, h2 {{ color: #{NAVY} }}
h1 {{ margin: 0; font-size: 1.9rem; line-height: 1.4 }}
h2 {{ margin: 2.2rem 0 .3rem; border-bottom: 2px solid; font-size: 1.3rem; break-after: avoid }}
h3 {{ margin: 1.4rem 0 .1rem; font-size: 1.05rem; line-height: 1.5; break-after: avoid }}
p, ul {{ margin: .35rem 0 }}
ul {{ padding-left: 1.2rem; font-size: .9rem }}
aside {{ color: #{GREY}; font-size: .85rem }}
h2 + aside {{ break-after: avoid }}
a {{ color: #{BLUE}; text-decoration: none }}
a:hover {{ text-decoration: underline }}
figure {{ margin: .8rem 0; break-inside: avoid }}
table {{ width: 100%; margin: .8rem 0; border-collapse: collapse; font-size: .9rem; break-inside: avoid }}
th, td {{ padding: .2rem .5rem; border-bottom: 1px solid #{RULE}; text-align: right }}
th {{ background: #f1f4f8 }}
tr > :first-child {{ text-align: left }}
"""


def html_of(blocks: Iterable[Block]) -> str:
    """The body alone."""

    def words(spans: Iterable[Span]) -> str:
        return "".join(
            f'<a href="{escape(url)}" {"data-figure" if is_figure else "rel=noreferrer"}>{escape(text)}</a>'
            if url
            else escape(text)
            for text, url, is_figure in spans
        )

    def row(cells: Sequence[Span], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{words([cell])}</{tag}>' for cell in cells)}</tr>"

    def element(block: Block) -> str:
        if isinstance(block, Chart):
            return f"<figure>{as_svg(block)}</figure>"
        if isinstance(block, Table):
            rows = (row(cells, "td" if place else "th") for place, cells in enumerate(block.rows))
            return "\n".join(["<table>", *rows, "</table>"])
        return f'<{_HTML_TAGS[block.kind]} dir="auto">{words(block.parts)}</{_HTML_TAGS[block.kind]}>'

    lines = []
    for kind, alike in groupby(blocks, lambda block: block.kind):
        elements = list(map(element, alike))
        lines += ["<ul>", *elements, "</ul>"] if kind == "item" else elements
    return "\n".join(lines)


def as_html(document: Paper) -> bytes:
    from newsspider.reports.fonts import font_for

    lines = [
        f'<!doctype html>\n<html lang="{document.language}">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(printable(document.title))}</title>\n<style>{_STYLE}</style>",
    ]
    if font := font_for(document.text):
        source = f"data:font/otf;base64,{b64encode(font).decode()}"
        lines.append(f"<style>@font-face {{ font-family: Carried; src: url({source}) }}</style>")
    return "\n".join([*lines, "</head>\n<body>", html_of(document.blocks), "</body>\n</html>\n"]).encode()


def as_markdown(document: Paper) -> bytes:
    def words(spans: Iterable[Span]) -> str:
        parts = ((_MARKDOWN_SIGNS.sub(r"\\\g<0>", span.text), span.url) for span in spans)
        # A `!` just before a link would make it a picture.
        return "".join(
            f"[{text}]({url})" if url else re.sub("!$", r"\\!", text) for text, url in parts
        ).strip()

    def line(block: Piece | Table) -> str:
        if isinstance(block, Table):
            head, *rows = ([words([cell]) for cell in row] for row in block.rows)
            sides = ["---", *["--:"] * len(head[1:])]
            return "\n".join(f"| {' | '.join(row)} |" for row in (head, sides, *rows))
        text = words(block.parts)
        text = text if block.kind == "heading" else _STARTS_MARKDOWN_LIST.sub(r"\1\\", text)
        return _MARKDOWN_MARKS.get(block.kind, "") + text

    groups = groupby(document.without_charts(), lambda block: block.kind)
    paragraphs = (("\n" if kind == "item" else "\n\n").join(map(line, blocks)) for kind, blocks in groups)
    return ("\n\n".join(paragraphs) + "\n").encode()


def as_text(document: Paper) -> bytes:
    lines: list[str] = []
    for block in document.without_charts():
        if isinstance(block, Table):
            lines += (" | ".join(cell.text for cell in row) for row in block.rows)
            continue
        lines += [""] * (block.kind in ("section", "heading"))
        lines.append({"section": f"【{block.text}】", "item": f"· {block.text}"}.get(block.kind, block.text))
        lines += [f"  {span.url}" for span in block.parts if span.url]
    return ("\n".join(lines) + "\n").encode()


def as_docx(document: Paper) -> bytes:
    from newsspider.reports.word_files import word_file

    return word_file(document)


FORMATS: dict[str, Callable[[Paper], bytes]] = {
    "html": as_html,
    "md": as_markdown,
    "docx": as_docx,
    "txt": as_text,
}
