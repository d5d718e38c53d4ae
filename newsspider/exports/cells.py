"""Values made fit for tables and for XML, with a count of every change."""

import json
import re
from collections import Counter
from datetime import date
from enum import StrEnum
from typing import Any

from newsspider.exports.records import Record

# Excel counts UTF-16 units.
LONGEST_CELL = 32_767
_EXCELS_FIRST_YEAR = 1900

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_NOT_IN_XML_NAME = re.compile(
    "[^-.0-9A-Za-z_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u3041-\u3094\u4e00-\u9fa5]"
)
# The part of each entry that stands for it in a cell.
_ENTRY_LABELS = {"images": "path", "image_failures": "url", "topics": "name", "attachments": "url"}


class Change(StrEnum):
    CONTROLS = "control characters were left out"
    FORMULA = "an apostrophe was put first, so that a spreadsheet does not run it as a formula"
    CUT = "cut to the 32,767 characters that a cell holds; .jsonl keeps all"
    TOO_LONG = "kept whole, but longer than the 32,767 characters that Excel reads into a cell"


class Cells:
    def __init__(self) -> None:
        self.changes: Counter[Change] = Counter()

    def for_csv(self, record: Record, column: str) -> Any:
        value = self._flat(record, column)
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, str):
            if _excel_length(value) > LONGEST_CELL:
                self.changes[Change.TOO_LONG] += 1
            if value.lstrip().startswith(_FORMULA_SIGNS):
                self.changes[Change.FORMULA] += 1
                return f"'{value}"
        return value

    def for_xlsx(self, record: Record, column: str) -> Any:
        value = self._flat(record, column)
        if isinstance(value, date) and value.year < _EXCELS_FIRST_YEAR:
            return str(value)
        if isinstance(value, str) and _excel_length(value) > LONGEST_CELL:
            self.changes[Change.CUT] += 1
            path = column == "text" and getattr(record, "whole", record).get("text_path")
            mark = f" [cut; the whole text is in {path}] …" if path else " [cut] …"
            room = 2 * (LONGEST_CELL - _excel_length(mark))
            return value.encode("utf-16-le")[:room].decode("utf-16-le", "ignore") + mark
        return value

    def for_xml(self, value: Any) -> Any:
        if isinstance(value, dict):
            elements: dict[str, Any] = {}
            for key, inner in value.items():
                name = _xml_name(key)
                while name in elements:
                    name += "_"
                elements[name] = self.for_xml(inner)
            return elements
        if isinstance(value, list):
            return [self.for_xml(inner) for inner in value]
        if isinstance(value, str | date):
            return self._without_controls(str(value))
        return "" if value is None else json.dumps(value)

    def _flat(self, record: Record, column: str) -> Any:
        value = record.get(column)
        if isinstance(value, list):
            label = _ENTRY_LABELS.get(column)
            value = "; ".join(entry[label] if label else entry for entry in value)
        elif isinstance(value, dict):
            value = json.dumps(value, ensure_ascii=False) if value else None
        return self._without_controls(value) if isinstance(value, str) else value

    def _without_controls(self, text: str) -> str:
        text, removed = _CONTROLS.subn("", text)
        if removed:
            self.changes[Change.CONTROLS] += 1
        return text


def _excel_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _xml_name(key: str) -> str:
    name = _NOT_IN_XML_NAME.sub("_", key)
    return name if name[:1].isalpha() else f"_{name}"
