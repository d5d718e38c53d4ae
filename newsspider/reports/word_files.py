"""A document as a Word file. Its charts are Word's own, each with the workbook that lets a reader edit it."""

import io
from itertools import cycle
from typing import Any
from uuid import uuid4
from zipfile import ZipFile

import docx
import xlsxwriter
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, nsmap, qn
from docx.shared import Cm, Pt, RGBColor

from newsspider.reports.blocks import BLUE, COLOURS, GREY, NAVY, RULE, Chart, Paper, Span, Table
from newsspider.reports.fonts import FAMILY, font_for
from newsspider.text.terminal import printable

_STYLES = {
    "title": "Title",
    "section": "Heading 1",
    "heading": "Heading 2",
    "item": "List Bullet",
    "note": "Note",
}
_SIZES = {
    "Normal": 10.5,
    "Title": 22,
    "Heading 1": 15,
    "Heading 2": 12,
    "List Bullet": 9.5,
    "Note": 9,
    "Cell": 9,
}
_WIDTH = Cm(16)
_CHART_FONT = {"name": "Calibri", "size": 9, "color": "#404040"}
_MOST_LEVEL_LABELS, _MOST_ROWS_TOGETHER = 11, 12
_LABEL_PARTS = ("LegendKey", "Val", "CatName", "SerName", "Percent", "BubbleSize")


def word_file(document: Paper) -> bytes:
    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    file.core_properties.title = printable(document.title)[:255]
    file.core_properties.author = file.core_properties.comments = ""
    _set_styles(file.styles)
    _number_pages(page.footer.paragraphs[0])
    for number, block in enumerate(document.blocks, 1):
        if isinstance(block, Chart):
            _add_chart(file, block, number)
        elif isinstance(block, Table):
            _add_table(file, block)
        else:
            _write(paragraph := file.add_paragraph(style=_STYLES.get(block.kind)), *block.parts)
            # No page ends with a heading and its note, or begins with the source of the last page's text.
            kinds = [one.kind for one in document.blocks[max(number - 2, 0) : number + 1]]
            if kinds[:2] == ["section", "note"] or kinds[1:] == ["text", "note"]:
                paragraph.paragraph_format.keep_with_next = True
    if font := font_for(document.text):
        _carry(file, font)
    written = io.BytesIO()
    file.save(written)
    return written.getvalue()


def _set_styles(styles: Any) -> None:
    for name in ("Note", "Cell"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor.from_string(BLUE)
    styles["Normal"].paragraph_format.space_after = styles["Note"].paragraph_format.space_before = Pt(4)
    cell = styles["Cell"].paragraph_format
    cell.space_before, cell.space_after, cell.line_spacing = Pt(2), Pt(2), 1
    for name, size in _SIZES.items():
        styles[name].font.size = Pt(size)
        # The template's theme fonts would win, and they name no Chinese one.
        fonts = styles[name].element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()
        names = {"ascii": "Calibri", "hAnsi": "Calibri", "eastAsia": FAMILY}
        fonts.attrib.update({qn(f"w:{script}"): font for script, font in names.items()})
    for name, colour in {"Title": NAVY, "Heading 1": NAVY, "Heading 2": "000000", "Note": GREY}.items():
        styles[name].font.color.rgb = RGBColor.from_string(colour)


def _number_pages(footer: Any) -> None:
    footer.style, footer.alignment = "Note", WD_ALIGN_PARAGRAPH.CENTER
    run = footer.add_run("1").element
    run.addprevious(field := OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    field.append(run)


def _write(paragraph: Any, *spans: Span) -> None:
    for text, url, _ in spans:
        run = paragraph.add_run(text)
        if url:  # python-docx reads links, but has no call to make one.
            target = paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            link = OxmlElement("w:hyperlink", {qn("r:id"): target})
            run.style = "Hyperlink"
            run.element.addprevious(link)
            link.append(run.element)


def _add_table(file: Any, table: Table) -> None:
    columns = len(table.rows[0])
    added = file.add_table(0, columns)
    added.autofit = False
    share = _WIDTH // (columns + 1)
    for place, column in enumerate(added.columns):
        column.width = share if place else 2 * share
    rule = f'<w:tcBorders {nsdecls("w")}><w:bottom w:val="single" w:sz="4" w:color="{RULE}"/></w:tcBorders>'
    wash = f'<w:shd {nsdecls("w")} w:val="clear" w:fill="F1F4F8"/>'
    for line, row in enumerate(table.rows):
        for place, (cell, span) in enumerate(zip(added.add_row().cells, row, strict=True)):
            [paragraph] = cell.paragraphs
            paragraph._p.style = "Cell"  # By its id; a name is sought anew for each cell.
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if place else None
            paragraph.paragraph_format.keep_with_next = (
                not line or line + 1 < len(table.rows) <= _MOST_ROWS_TOGETHER
            )
            paragraph.add_run(span.text).bold = not line
            paragraph._p.getparent().get_or_add_tcPr().extend(
                map(parse_xml, [rule] if line else [rule, wash])
            )
    added.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # Again on each page.


def _add_chart(file: Any, chart: Chart, number: int) -> None:
    workbook, package = _workbook(chart), file.part.package
    with ZipFile(io.BytesIO(workbook)) as archive:
        drawn = _spelled_out(archive.read("xl/charts/chart1.xml"))
    data = Part(PackURI(f"/word/embeddings/chart{number}.xlsx"), CONTENT_TYPE.SML_SHEET, workbook, package)
    part = Part(PackURI(f"/word/charts/chart{number}.xml"), CONTENT_TYPE.DML_CHART, drawn, package)
    part.load_rel(RELATIONSHIP_TYPE.PACKAGE, data, "rId1")
    height = Cm({"over_time": 6.5, "shares": 5.5, "ranking": 1 + 0.6 * len(chart.labels)}[chart.form])
    drawing = parse_xml(
        f'<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline><wp:extent cx="{_WIDTH}" cy="{height}"/>'
        f'<wp:docPr id="{number}" name="Chart {number}"/><a:graphic><a:graphicData uri="{nsmap["c"]}">'
        f'<c:chart r:id="{file.part.relate_to(part, RELATIONSHIP_TYPE.CHART)}"/>'
        "</a:graphicData></a:graphic></wp:inline></w:drawing>"
    )
    drawing[0].find(qn("wp:docPr")).set("descr", chart.title)
    file.add_paragraph().add_run().element.append(drawing)


def _spelled_out(drawn: bytes) -> bytes:
    """XlsxWriter names no Chinese font, and leaves out what is off for Excel 2007 but on by the standard."""

    def off(name: str) -> Any:
        return OxmlElement(f"c:{name}", {"val": "0"})

    space = parse_xml(drawn)
    for labels in space.iter(qn("c:dLbls")):
        given = {name: labels.find(qn(f"c:show{name}")) for name in _LABEL_PARTS}
        labels.extend(off(f"show{name}") if part is None else part for name, part in given.items())
    for line in space.iter(qn("c:lineChart")):
        for series in line.iterfind(qn("c:ser")):
            series.append(off("smooth"))
    for earlier, name in (("lang", "roundedCorners"), ("grouping", "varyColors")):
        for element in space.iter(qn(f"c:{earlier}")):
            element.addnext(off(name))
    for font in space.iter(qn("a:latin")):
        font.addnext(OxmlElement("a:ea", {"typeface": FAMILY}))
    for scaling in space.iter(qn("c:scaling")):
        if scaling.getnext().tag != qn("c:delete"):
            scaling.addnext(off("delete"))
    space.find(qn("c:printSettings")).addprevious(OxmlElement("c:externalData", {qn("r:id"): "rId1"}))
    return serialize_part_xml(space)


def _workbook(chart: Chart) -> bytes:
    written, last = io.BytesIO(), len(chart.labels)
    as_typed = {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(written, {"in_memory": True} | as_typed) as book:
        sheet = book.add_worksheet()
        for row, label in enumerate(chart.labels, 1):
            sheet.write_string(row, 0, label)
        kinds = {"over_time": "line" if chart.has_lines else "column", "ranking": "bar", "shares": "pie"}
        drawn = book.add_chart({"type": kinds[chart.form]})
        for column, ((name, values), colour) in enumerate(zip(chart.series, cycle(COLOURS)), 1):
            sheet.write_string(0, column, name)
            sheet.write_column(1, column, values)
            cells = {"name": (0, column), "categories": (1, 0, last, 0), "values": (1, column, last, column)}
            places = {part: [sheet.name, *place] for part, place in cells.items()}
            drawn.add_series(places | _look(chart, f"#{colour}"))
        _frame(drawn, chart)
        sheet.insert_chart(0, len(chart.series) + 2, drawn)
    return written.getvalue()


def _look(chart: Chart, colour: str) -> dict[str, Any]:
    if chart.form == "shares":
        labels = {"value": True, "num_format": '0.0"%"', "position": "outside_end", "font": _CHART_FONT}
        slices = [{"fill": {"color": f"#{one}"}, "border": {"color": "#FFFFFF"}} for one in COLOURS]
        return {"points": slices[: len(chart.labels)], "data_labels": labels}
    if chart.has_lines:
        return {"line": {"color": colour, "width": 1.75}}
    labels = {"value": True, "num_format": "0;;", "font": _CHART_FONT | {"size": 8}}
    return {"fill": {"color": colour}, "gap": 50, "data_labels": labels}


def _frame(drawn: Any, chart: Chart) -> None:
    drawn.set_title({"none": True})
    drawn.set_chartarea({"border": {"none": True}})
    has_keys = chart.form == "shares" or len(chart.series) > 1
    side = "right" if chart.form == "shares" else "bottom"
    drawn.set_legend({"position": side, "font": _CHART_FONT} if has_keys else {"none": True})
    rule, plain = {"color": f"#{RULE}"}, {"num_font": _CHART_FONT, "major_tick_mark": "none"}
    if chart.form == "ranking":
        drawn.set_x_axis({"visible": False, "min": 0, "major_gridlines": {"visible": False}})
        drawn.set_y_axis(plain | {"reverse": True, "line": rule, "interval_unit": 1})
    elif chart.form == "over_time":
        is_low = max(max(values) for _, values in chart.series) < 6  # No half stories on the axis.
        scale = {"min": 0, "major_unit": 1 if is_low else None, "line": {"none": True}}
        slant = {"rotation": -45 * (len(chart.labels) > _MOST_LEVEL_LABELS)}
        drawn.set_x_axis(plain | {"line": rule, "num_font": _CHART_FONT | slant})
        drawn.set_y_axis(plain | scale | {"major_gridlines": {"visible": True, "line": rule}})


def _carry(file: Any, font: bytes) -> None:
    """For a machine that lacks it. The format wants it masked by a key."""
    key, fonts = uuid4(), file.part.part_related_by(RELATIONSHIP_TYPE.FONT_TABLE)
    masked = bytes(byte ^ mask for byte, mask in zip(font, key.bytes[::-1] * 2, strict=False)) + font[32:]
    kind = "application/vnd.openxmlformats-officedocument.obfuscatedFont"
    target = fonts.relate_to(Part(PackURI("/word/fonts/font1.odttf"), kind, masked), RELATIONSHIP_TYPE.FONT)
    fonts._blob = (
        f'<w:fonts {nsdecls("w", "r")}><w:font w:name="{FAMILY}"><w:altName w:val="微软雅黑"/>'
        f'<w:charset w:val="86"/><w:family w:val="swiss"/><w:embedRegular r:id="{target}" w:subsetted="1" '
        f'w:fontKey="{{{str(key).upper()}}}"/></w:font></w:fonts>'
    ).encode()
