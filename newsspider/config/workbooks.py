"""The rows of an .xlsx workbook, with the addresses that its cells link to."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from newsspider.errors import BadInput

# Of a zip archive, and of an .xls or a workbook with a password.
MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A zip archive can unpack to a thousand times its size, and a sheet can claim any size.
_MOST_UNPACKED_BYTES = 20_000_000
_MOST_SHEETS, _MOST_ROWS, _WIDEST_SHEET = 20, 10_000, 50
_LINKING_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


class Cell(NamedTuple):
    text: str
    link: str = ""


class Row(NamedTuple):
    number: int
    cells: list[Cell]


def sheets_in(content: bytes, name: str) -> dict[str, list[Row]]:
    """By their titles."""
    try:
        # Its warnings are about styles and extensions, which do not matter here.
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            return dict(_sheets(content, archive, name))
    except BadInput:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise.
        raise BadInput("{name} is not an .xlsx workbook: save it as one, or as CSV", name=name) from None


def _sheets(content: bytes, archive: zipfile.ZipFile, name: str) -> Iterator[tuple[str, list[Row]]]:
    from openpyxl import load_workbook

    too_large = BadInput("{name} is too large: copy its addresses into a new workbook", name=name)
    if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
        raise too_large
    sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    if len(sheets) > _MOST_SHEETS:
        raise too_large
    for sheet in sheets:
        sheet.reset_dimensions()
        values, links = sheet.iter_rows(max_col=_WIDEST_SHEET, values_only=True), _links(archive, sheet)
        rows = [
            Row(
                row,
                [
                    Cell(str(one or "").strip(), links.get((row, column), ""))
                    for column, one in enumerate(cells, 1)
                ],
            )
            for row, cells in enumerate(islice(values, _MOST_ROWS), 1)
            if any(cells) or any((row, column + 1) in links for column in range(len(cells)))
        ]
        if any(any(row) for row in islice(values, _MOST_ROWS)):
            raise too_large
        yield sheet.title, rows


def _links(archive: zipfile.ZipFile, sheet: Any) -> dict[tuple[int, int], str]:
    """By row and column. openpyxl gives them only in the mode that makes every cell of a merged range."""
    from lxml import etree
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils import coordinate_to_tuple
    from openpyxl.xml.constants import REL_NS

    path, found = sheet._worksheet_path, {}
    related = (
        get_dependents(archive, get_rels_path(path)) if get_rels_path(path) in archive.namelist() else []
    )
    targets = {one.id: one.target for one in related}
    root = etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False))
    for formula in root.iter("{*}f"):
        if (link := _LINKING_FORMULA.search(formula.text or "")) and (place := formula.getparent().get("r")):
            found[place] = link[1]
    for link in root.iter("{*}hyperlink"):
        if target := targets.get(link.get(f"{{{REL_NS}}}id")):
            found[link.get("ref").partition(":")[0]] = "#".join(filter(None, (target, link.get("location"))))
    return {coordinate_to_tuple(place): url for place, url in found.items() if url.lower().startswith("http")}
