"""A Word file's text, as it reads with its tracked changes accepted."""

import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn

MAX_UNPACKED = 200 * 2**20

_PARAGRAPH, _TEXT_BOX = qn("w:p"), qn("w:txbxContent")
_TEXTS = (qn("w:t"), qn("m:t"))
_SIGNS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_REMOVED = (qn("w:del"), qn("w:moveFrom"))
# Tab stops, a ruby's pronunciation, and the second copy of a drawing that is kept for old programs.
_NO_TEXT = (qn("w:pPr"), qn("w:rt"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
# What says that the whole of an element is deleted, hidden, or only a prompt to fill it in.
_SIGN_OF_NO_TEXT = {
    qn("w:tr"): f"{qn('w:trPr')}/{qn('w:del')}",
    qn("w:r"): f"{qn('w:rPr')}/{qn('w:vanish')}",
    qn("w:sdt"): f"{qn('w:sdtPr')}/{qn('w:showingPlcHdr')}",
}
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)


def read(file: BytesIO) -> Iterator[str]:
    """The body with its tables and text boxes, and then its notes."""
    with zipfile.ZipFile(file) as package:
        if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED:
            return
    document = docx.Document(file)
    yield _text_of(document.element.body)
    for relation in document.part.rels.values():
        if relation.reltype in _NOTES:
            yield _text_of(parse_xml(relation.target_part.blob))


def _text_of(element: Any) -> str:
    return "".join(_pieces(element, boxes=[]))


def _pieces(parent: Any, boxes: list[Any]) -> Iterator[str]:
    """Whatever wraps a run, such as a link, an insertion or a content control, is looked through."""
    for element in parent:
        if element.tag in _TEXTS:
            yield element.text or ""
        elif element.tag in _SIGNS:
            yield _SIGNS[element.tag]
        elif element.tag == _TEXT_BOX:  # It may be anchored in the middle of a sentence.
            boxes.append(element)
        elif _is_shown(element):
            yield from _pieces(element, boxes)
            if element.tag == _PARAGRAPH and not _runs_on(element):
                yield "\n"
                while boxes:
                    yield _text_of(boxes.pop(0))


def _is_shown(element: Any) -> bool:
    sign = element.find(_SIGN_OF_NO_TEXT[element.tag]) if element.tag in _SIGN_OF_NO_TEXT else None
    is_marked = sign is not None and sign.get(qn("w:val")) not in ("0", "false", "off")
    return not (is_marked or element.tag in _REMOVED or element.tag in _NO_TEXT)


def _runs_on(paragraph: Any) -> bool:
    """Its own end was deleted, which joins it to the next."""
    following = paragraph.getnext()
    ends = paragraph.iterfind(f"{qn('w:pPr')}/{qn('w:rPr')}/*")
    return following is not None and following.tag == _PARAGRAPH and any(end.tag in _REMOVED for end in ends)
