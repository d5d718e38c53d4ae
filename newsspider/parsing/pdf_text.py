"""A PDF's text, without what its fonts give no characters for."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any

from pypdf import PageObject, PdfReader

from newsspider.text.reasons import Reason

MAX_PAGES = 500
# Stands where part of a line could not be read, since the rest may mean something else without it.
GAP = "[…]"

_FULL_LINE = 0.7
_LOST = "\ufffd"
_LOST_RUN = re.compile(f"{_LOST}(?:\\s*{_LOST})*")
# No reader can show or search these. Fonts without a true map give control codes or private characters.
_NO_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]")
# Symbol fonts put their bullets here.
_BULLET = re.compile("(?<![\ue000-\uf8ff])[\uf000-\uf8ff](?![\ue000-\uf8ff])")
# The encodings of composite fonts whose codes are characters, and that pypdf knows. Others number the glyphs.
_OF_CHARACTERS = re.compile(r"/(Uni\w+-(UCS2|UTF16)|GB(pc|K)?-EUC|GBK2K|ETen(ms)?-B5|90ms-RKSJ)-(HW-)?[HV]")
_SUBSET = re.compile(r"/[A-Z]{6}\+")


def read(file: BytesIO) -> Iterator[str | Reason]:
    """Each page's text, and the reason if some of it is missing."""
    for page in PdfReader(file).pages[:MAX_PAGES]:
        with suppress(Exception):  # One bad page does not cost the others.
            text = _marked_text(page)
            if _LOST in text:
                yield Reason.NO_UNICODE_MAP
            lines = (
                line if re.search(r"\w", line) or _LOST not in line else "" for line in text.splitlines()
            )
            yield _unwrapped([_LOST_RUN.sub(GAP, line).strip() for line in lines])


def _marked_text(page: PageObject) -> str:
    pieces = []

    def take(text: str, _matrix: Any, _text_matrix: Any, font: Any, _size: Any) -> None:
        if font and "/ToUnicode" not in font:
            text = (
                re.sub(r"[^\n]+", _lost_unless_blank, text) if _numbers_glyphs(font) else _named(text, font)
            )
        pieces.append(_NO_CHARACTER.sub(_LOST, _BULLET.sub("", text)))

    page.extract_text(visitor_text=take)
    return "".join(pieces)


def _lost_unless_blank(run: re.Match[str]) -> str:
    return _LOST if run[0].strip(" ") else run[0]


def _numbers_glyphs(font: Any) -> bool:
    if font.get("/Subtype") == "/Type0":
        return not _OF_CHARACTERS.fullmatch(str(_entry(font, "/Encoding")))
    is_subset = font.get("/Subtype") == "/TrueType" and _SUBSET.match(str(_entry(font, "/BaseFont")))
    return bool(is_subset) and "/Encoding" not in font


def _named(text: str, font: Any) -> str:
    """For a glyph whose name is that of no character, such as /G21, pypdf gives the name."""
    names = "/" in text and _entry(_entry(font, "/Encoding"), "/Differences")
    for name in sorted((name for name in names or () if isinstance(name, str)), key=len, reverse=True):
        # The names of real letters may well follow a slash, as in km/h.
        text = text if re.fullmatch("/([A-Z]|[a-z]+)", name) else text.replace(name, _LOST)
    return text


def _entry(table: Any, key: str) -> Any:
    """Unlike `get`, this follows a reference."""
    return table[key] if isinstance(table, dict) and key in table else None


def _unwrapped(lines: list[str]) -> str:
    """A word may run over the end of a printed line. A line much shorter than the others ends a paragraph."""
    full = max(map(len, lines), default=0) * _FULL_LINE
    ends = ("\n" if len(line) < full else " " if line[-1:].isascii() else "" for line in lines)
    return "".join(line + end for line, end in zip(lines, ends, strict=True))
