"""Seeds in a file that is handed over as bytes: text, CSV, OPML or an Excel workbook."""

import csv
import io
import re
import warnings
import zipfile
from itertools import islice

from newsspider.config.seeds import seeds_in_text
from newsspider.errors import BadInput
from newsspider.text.user_files import decode_text

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# A zip archive can unpack to a thousand times its size, and a sheet can claim any size.
_MOST_UNPACKED_BYTES = 20_000_000
_MOST_SHEETS, _MOST_ROWS, _MOST_COLUMNS = 20, 10_000, 50
_MAYBE_ADDRESS = re.compile(r"://|\w\.[a-z]{2}|\d\.\d+\.\d+\.\d", re.IGNORECASE | re.ASCII)


def seeds_in_upload(content: bytes, name: str) -> list[str]:
    if not content.startswith((_ZIP, _OLD_EXCEL)):
        return seeds_in_text(decode_text(content, name), name)
    try:
        tables = [table for table in _sheets_as_text(content, name) if _MAYBE_ADDRESS.search(table)]
    except BadInput:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise.
        raise BadInput("{name} is not an .xlsx workbook: save it as one, or as CSV", name=name) from None
    return [seed for table in tables or [""] for seed in seeds_in_text(table, name)]


def _sheets_as_text(content: bytes, name: str) -> list[str]:
    from openpyxl import load_workbook

    too_large = BadInput("{name} is too large: copy its addresses into a new workbook", name=name)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
            raise too_large
    with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which do not matter here.
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        if len(sheets) > _MOST_SHEETS:
            raise too_large
        tables = []
        for sheet in sheets:
            sheet.reset_dimensions()
            rows = sheet.iter_rows(max_col=_MOST_COLUMNS, values_only=True)
            table = io.StringIO()
            csv.writer(table, "excel-tab", lineterminator="\n").writerows(islice(rows, _MOST_ROWS))
            if any(any(row) for row in islice(rows, _MOST_ROWS)):
                raise too_large
            tables.append(table.getvalue())
    return tables
