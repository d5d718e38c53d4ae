"""Lists of sources as people type and save them: text, CSV, OPML or Excel. No file that one names is read."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import NamedTuple

from newsspider.config import catalogue, workbooks
from newsspider.config.addresses import Guessed, is_meant_as_address, seed_of
from newsspider.config.list_words import Word, as_line, in_lines, in_table, is_source
from newsspider.config.workbooks import Cell, Row
from newsspider.errors import BadInput
from newsspider.listings.markup import is_opml, outlines
from newsspider.text.translation import Phrase
from newsspider.text.user_files import decode_text

logger = logging.getLogger(__name__)

# A spreadsheet's #REF! or #N/A starts none.
_COMMENT = re.compile(r"(?:^|\s)(?:[#＃](?!N/A|(?:REF|VALUE|DIV/0|NUM|NULL)!|NAME\?)|//(?:\s|$))")
_CSV_CELL = re.compile(r'("[^"]*+")|[,;]')
_LONE_PAGE = re.compile(r"\S+\.s?html?")
_DELIMITERS = ",\t;|，"
_AT_LINE, _AT_ROW = Phrase("{name}, line {line}: {cause}"), Phrase("{name}, row {line}: {cause}")
# Seeking the nearest names is slow, and a file may be no list at all.
_MOST_HINTS = 200


class Listed(NamedTuple):
    url: str
    name: str = ""  # the user's


@dataclass(frozen=True)
class SourceList:
    listed: Sequence[Listed] = field(default_factory=list)
    # Each names its row.
    problems: Sequence[BadInput] = field(default_factory=list)

    def __add__(self, other: "SourceList") -> "SourceList":
        return SourceList([*self.listed, *other.listed], [*self.problems, *other.problems])

    @property
    def urls(self) -> list[str]:
        return list(dict.fromkeys(one.url for one in self.listed))


def by_name(word: str, with_hint: bool = True) -> list[Listed]:
    """What an address, an outlet's name or a kind stands for."""
    if is_meant_as_address(word):
        return [Listed(seed_of(word))]
    outlet = catalogue.called(word)
    if outlets := [outlet] if outlet else catalogue.of_kind(catalogue.kind_called(word) or ""):
        return [Listed(Guessed(one.url) if one.url.startswith("https:") else one.url) for one in outlets]
    text = repr(word[:200])
    if with_hint and (names := ", ".join(one.name for one in catalogue.nearest(word))):
        raise BadInput(
            "{text} is no address and no outlet in the catalogue; the nearest: {names}",
            text=text,
            names=names,
        )
    raise BadInput("{text} is no address and no outlet in the catalogue; give its address", text=text)


def list_in_file(content: bytes, name: str, takes_names: bool = True) -> SourceList:
    if content.startswith(workbooks.MAGIC):
        found, sheets = SourceList(), workbooks.sheets_in(content, name)
        for title, rows in sheets.items():
            words = in_table(rows) or in_lines((row.number, as_line(row)) for row in rows)
            # Another sheet may hold notes.
            if any(is_source(word.text) or catalogue.kind_called(word.text) for word in words):
                found += _listed(
                    words, f"{name} ({title})" if len(sheets) > 1 else name, _AT_ROW, takes_names
                )
    else:
        found = _listed(_words_in_text(decode_text(content, name), name), name, _AT_LINE, takes_names)
    if not found.listed and not found.problems:
        raise BadInput("{name} holds no URL", name=name)
    return found


def typed_list(text: str) -> SourceList:
    words = _words_in_text("\n".join(text.splitlines()), "", is_typed=True)
    return _listed(words, Phrase("the list"), _AT_LINE, takes_names=True)


def _listed(words: Iterable[Word], name: str, template: Phrase, takes_names: bool) -> SourceList:
    listed: list[Listed] = []
    problems: list[BadInput] = []
    left_out = []
    for word in words:
        try:
            if word.is_aside and not takes_names and (word.doubt or not is_meant_as_address(word.text)):
                left_out.append(word.row)
            elif word.doubt:
                raise word.doubt
            elif takes_names:
                listed += [
                    Listed(one.url, word.name) for one in by_name(word.text, len(problems) < _MOST_HINTS)
                ]
            else:
                listed.append(Listed(seed_of(word.text)))
        except BadInput as cause:
            problems.append(BadInput(template, name=name, line=word.row, cause=cause))
    if listed and left_out:
        rows = shorten(", ".join(map(str, dict.fromkeys(left_out))), 200)
        logger.warning("%s: seeds are addresses, so what else these rows name is left out: %s", name, rows)
    return SourceList(listed, problems)


def _words_in_text(text: str, name: str, is_typed: bool = False) -> list[Word]:
    if is_opml(text):
        return [Word(*outline) for outline in outlines(text)]
    for delimiter in filter(text.__contains__, _DELIMITERS):
        if words := in_table(_rows(text, delimiter)):
            return words
    lines = [_COMMENT.split(line, maxsplit=1)[0] for line in text.split("\n")]
    if name.lower().endswith(".csv"):
        lines = [
            line if _LONE_PAGE.fullmatch(line.strip()) else _CSV_CELL.sub("\\1\t", line) for line in lines
        ]
    return in_lines(enumerate(lines, 1), is_typed)


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return [
            Row(reader.line_num, [Cell(cell.strip()) for cell in cells])
            for cells in reader
            if any(cells)
            and (cells[0] == "#" or not _COMMENT.match(cells[0]))  # "#" alone heads the row numbers.
        ]
    except csv.Error:
        return []
