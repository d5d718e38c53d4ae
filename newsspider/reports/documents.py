"""A document of headings, paragraphs and lists, as HTML, Markdown, Word or plain text. Text stays text."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from newsspider.text.terminal import printable

Kind = Literal["title", "section", "heading", "text", "note", "item"]

_HTML_TAGS = {"title": "h1", "section": "h2", "heading": "h3", "text": "p", "note": "aside", "item": "li"}
_MARKDOWN_MARKS = {"title": "# ", "section": "## ", "heading": "### ", "item": "- "}
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>#|~&$]|:(?=//)|(?<=www)\.|@")
_STARTS_MARKDOWN_LIST = re.compile(r"^(\d+(?=[.)] )|(?=[-+=]))")
_WORD_STYLES = {"title": "Title", "section": "Heading 1", "heading": "Heading 2", "item": "List Bullet"}
_WORD_SIZES = {"Normal": 10.5, "Title": 22, "Heading 1": 15, "Heading 2": 12, "List Bullet": 9.5, "Note": 9}
_NAVY, _GREY, _BLUE = "17365D", "5F6670", "1A56A8"
_STYLE = f"""
body {{ max-width: 46rem; margin: 2rem auto; padding: 0 1rem; color: #1c1f23; background: #fff;
  font: 16px/1.7 system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif;
  overflow-wrap: anywhere }}
h1, h2 {{ color: #{_NAVY} }}
h1 {{ margin: 0; font-size: 1.9rem }}
h2 {{ margin: 2.2rem 0 .3rem; border-bottom: 2px solid; font-size: 1.3rem; break-after: avoid }}
h3 {{ margin: 1.4rem 0 .1rem; font-size: 1.05rem; line-height: 1.5; break-after: avoid }}
p, ul {{ margin: .35rem 0 }}
ul {{ padding-left: 1.2rem; font-size: .9rem }}
aside {{ color: #{_GREY}; font-size: .85rem }}
a {{ color: #{_BLUE}; text-decoration: none }}
a:hover {{ text-decoration: underline }}
"""


class Span(NamedTuple):
    text: str
    url: str | None


class Piece:
    def __init__(self, kind: Kind, *parts: str | Span) -> None:
        self.kind = kind
        links = (part if isinstance(part, Span) else Span(part, None) for part in parts)
        self.parts = [Span(printable(link.text), _web_address(link.url)) for link in links]


@dataclass(frozen=True)
class Paper:
    title: str
    language: str
    blocks: list[Piece]


def as_html(document: Paper) -> bytes:
    def element(block: Piece) -> str:
        parts = (
            f'<a href="{escape(url)}">{escape(text)}</a>' if url else escape(text)
            for text, url in block.parts
        )
        return f'<{_HTML_TAGS[block.kind]} dir="auto">{"".join(parts)}</{_HTML_TAGS[block.kind]}>'

    lines = [
        f'<!doctype html>\n<html lang="{document.language}">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(printable(document.title))}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
    ]
    for kind, blocks in groupby(document.blocks, lambda block: block.kind):
        elements = list(map(element, blocks))
        lines += ["<ul>", *elements, "</ul>"] if kind == "item" else elements
    return "\n".join([*lines, "</body>\n</html>\n"]).encode()


def as_markdown(document: Paper) -> bytes:
    def line(block: Piece) -> str:
        parts = ((_MARKDOWN_SIGNS.sub(r"\\\g<0>", text), url) for text, url in block.parts)
        words = "".join(f"[{text}]({url})" if url else text for text, url in parts).strip()
        if block.kind != "heading":
            words = _STARTS_MARKDOWN_LIST.sub(r"\1\\", words)
        return _MARKDOWN_MARKS.get(block.kind, "") + words

    groups = groupby(document.blocks, lambda block: block.kind)
    paragraphs = (("\n" if kind == "item" else "\n\n").join(map(line, blocks)) for kind, blocks in groups)
    return ("\n\n".join(paragraphs) + "\n").encode()


def as_text(document: Paper) -> bytes:
    lines = []
    for block in document.blocks:
        words = "".join(text for text, _ in block.parts)
        lines += [""] * (block.kind in ("section", "heading"))
        lines.append({"section": f"【{words}】", "item": f"· {words}"}.get(block.kind, words))
        lines += [f"  {url}" for _, url in block.parts if url]
    return ("\n".join(lines) + "\n").encode()


def as_docx(document: Paper) -> bytes:
    import docx
    from docx.shared import Cm

    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    file.core_properties.title = printable(document.title)[:255]
    file.core_properties.author = file.core_properties.comments = ""
    _set_word_styles(file.styles)
    for block in document.blocks:
        paragraph = file.add_paragraph(style="Note" if block.kind == "note" else _WORD_STYLES.get(block.kind))
        for text, url in block.parts:
            run = paragraph.add_run(text)
            if url:
                _link_word_run(paragraph, run, url)
    written = io.BytesIO()
    file.save(written)
    return written.getvalue()


FORMATS: dict[str, Callable[[Paper], bytes]] = {
    "html": as_html,
    "md": as_markdown,
    "docx": as_docx,
    "txt": as_text,
}


def _set_word_styles(styles: Any) -> None:
    from docx.enum.style import WD_STYLE_TYPE
    from docx.oxml.ns import qn
    from docx.shared import Pt, RGBColor

    styles.add_style("Note", WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor.from_string(_BLUE)
    styles["Normal"].paragraph_format.space_after = Pt(4)
    for name, size in _WORD_SIZES.items():
        styles[name].font.size = Pt(size)
        # The template's theme fonts would win, and they name no Chinese one.
        fonts = styles[name].element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()
        fonts.attrib.update(
            {qn("w:ascii"): "Calibri", qn("w:hAnsi"): "Calibri", qn("w:eastAsia"): "微软雅黑"}
        )
    for name, colour in {"Title": _NAVY, "Heading 1": _NAVY, "Heading 2": "000000", "Note": _GREY}.items():
        styles[name].font.color.rgb = RGBColor.from_string(colour)


def _link_word_run(paragraph: Any, run: Any, url: str) -> None:
    """python-docx reads links, but has no call to make one."""
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    target = paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    link = OxmlElement("w:hyperlink", {qn("r:id"): target})
    run.style = "Hyperlink"
    run.element.addprevious(link)
    link.append(run.element)


def _web_address(url: str | None) -> str | None:
    if url and url.lower().startswith(("http://", "https://")):
        return quote(printable(url), safe="%/:?#[]@!$&*+,;=~")
    return None
