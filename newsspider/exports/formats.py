"""One writer for each kind of file. Each holds one record at a time, and returns how many it wrote."""

import codecs
import tempfile
from collections.abc import Callable, Iterable
from datetime import date, datetime
from typing import Any

from scrapy.exporters import (
    BaseItemExporter,
    CsvItemExporter,
    JsonItemExporter,
    JsonLinesItemExporter,
    XmlItemExporter,
)

from newsspider.exports.cells import Cells
from newsspider.exports.records import Record, Records

Writer = Callable[[Records, Any, Cells], int]

ROWS_A_SHEET = 1_048_575  # and the header
_COLUMN_WIDTHS = {"title": 50, "text": 60, "url": 40, "published": 25, "fetched_at": 25}
_COLUMN_WIDTHS |= dict.fromkeys(("published_local", "published_utc", "fetched_utc"), 20)
_DATE_LOOKS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss"}


def write_jsonl(records: Records, file: Any, cells: Cells) -> int:
    return _export(JsonLinesItemExporter(file, encoding="utf-8"), records.rows)


def write_json(records: Records, file: Any, cells: Cells) -> int:
    return _export(JsonItemExporter(file, encoding="utf-8", indent=0), records.rows)


def write_xml(records: Records, file: Any, cells: Cells) -> int:
    return _export(XmlItemExporter(file, indent=1), map(cells.for_xml, records.rows))


def write_csv(records: Records, file: Any, cells: Cells) -> int:
    if records.name == "stories":  # The others' days are of one form already.
        records = records.with_dates()
    file.write(codecs.BOM_UTF8)  # Without it, Excel reads the file in the system's old code page.
    exporter = CsvItemExporter(file, include_headers_line=False, fields_to_export=records.columns)
    # The exporter's own header is missing from a file with no rows.
    exporter.export_item({name: cells.for_csv({name: name}, name) for name in records.columns})
    return _export(
        exporter, ({name: cells.for_csv(r, name) for name in records.columns} for r in records.rows)
    )


def write_xlsx(records: Records, file: Any, cells: Cells) -> int:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    records = records.with_dates()
    with tempfile.TemporaryDirectory() as scratch:
        book = Workbook(file, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch})
        looks = {kind: book.add_format({"num_format": look}) for kind, look in _DATE_LOOKS.items()}
        sheet, count = _add_sheet(book, records), 0
        for record in records.rows:
            if count and count % ROWS_A_SHEET == 0:
                sheet = _add_sheet(book, records)
            for column, name in enumerate(records.columns):
                _write_cell(sheet, count % ROWS_A_SHEET + 1, column, cells.for_xlsx(record, name), looks)
            count += 1
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
    return count


WRITERS: dict[str, Writer] = {
    "jsonl": write_jsonl,
    "json": write_json,
    "csv": write_csv,
    "xlsx": write_xlsx,
    "xml": write_xml,
}


def _export(exporter: BaseItemExporter, rows: Iterable[Record]) -> int:
    count = 0
    exporter.start_exporting()
    try:
        for row in rows:
            exporter.export_item(row)
            count += 1
    finally:
        exporter.finish_exporting()
    return count


def _add_sheet(book: Any, records: Records) -> Any:
    earlier = len(book.worksheets())
    sheet = book.add_worksheet(f"{records.name} {earlier + 1}" if earlier else records.name)
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for column, name in enumerate(records.columns):
        sheet.set_column(column, column, _COLUMN_WIDTHS.get(name, 14))
        sheet.write_string(0, column, name, bold)
    return sheet


def _write_cell(sheet: Any, row: int, column: int, value: Any, looks: dict[Any, Any]) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value, looks.get(type(value)))
    elif value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, and would not escape it.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    elif value:
        sheet.write_string(row, column, value)
