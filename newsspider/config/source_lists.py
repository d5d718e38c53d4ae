"""Lists of sources as people type and save them: text, CSV, OPML or Excel. No file that one names is read."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from newsspider.config import catalogue, workbooks
from newsspider.config.addresses import Guessed, is_address, is_meant_as_address, seed_of, words_in
from newsspider.config.workbooks import Cell, Row
from newsspider.errors import BadInput
from newsspider.listings.markup import is_opml, outlines
from newsspider.text.characters import fold
from newsspider.text.translation import Phrase
from newsspider.text.user_files import decode_text
from newsspider.urls import site_of

_URL_HEADING = re.compile(
    r"url|link|seed|site|address|domain|feed|rss|home|网址|链接|连结|地址|域名|种子|网站|[首主]页|官网"
)
_OTHER_HEADING = re.compile(r"icon|logo|image|example|sample|mail|图|[示样]例|邮|备注")
_NAME_HEADING = re.compile(r"name|title|名")
_OUTLET_HEADING = re.compile(r"outlet|media|site|source|媒体|单位|站点|网站|来源|栏目")
_TITLE = re.compile(r"list|sources|outlets|names?$|名[单称录]|[列一览]表|清单|目录|(?:媒体|网站|来源|站点)$")
_COMMENT = re.compile(r"(?:^|\s)(?:[#＃]|//(?:\s|$))")
_CSV_CELL = re.compile(r'("[^"]*+")|[,;]')
_LONE_PAGE = re.compile(r"\S+\.s?html?")
_BETWEEN_NAMES = re.compile(r'[,，、;；|\t"]')
_NUMBERING = re.compile(r"^\W*\d+(?:[.．)）]|\s|$)")
_NOTHING = re.compile(r"\W*|暂?无|n/?a", re.IGNORECASE)
_DELIMITERS = ",\t;|，"
_MOST_COLUMNS = 20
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


class _Word(NamedTuple):
    """What a row gives: an address or an outlet's name, and the name that stands beside it."""

    row: int
    text: str
    name: str = ""
    may_be_a_heading: bool = False


def by_name(word: str) -> list[Listed]:
    """What an address, an outlet's name or a kind stands for."""
    if is_meant_as_address(word):
        return [Listed(seed_of(word))]
    outlet, kind = catalogue.called(word), catalogue.kind_called(word)
    if not (outlet or kind):
        raise _unknown(word, catalogue.nearest(word))
    urls = (one.url for one in ([outlet] if outlet else catalogue.of_kind(kind or "")))
    return [Listed(Guessed(url) if url.startswith("https:") else url) for url in urls]


def list_in_file(content: bytes, name: str, takes_names: bool = True) -> SourceList:
    if not content.startswith(workbooks.MAGIC):
        found = _listed(_words_in_text(decode_text(content, name), name, takes_names), name, takes_names)
    else:
        found, sheets = SourceList(), workbooks.sheets_in(content, name)
        for title, rows in sheets.items():
            lines = ((row.number, "\t".join(map(_with_link, row.cells))) for row in rows)
            words = _in_table(rows, takes_names) or _in_lines(lines, takes_names)
            if any(_is_known(word.text) for word in words):  # Another sheet may hold notes.
                found += _listed(
                    words, f"{name} ({title})" if len(sheets) > 1 else name, takes_names, is_sheet=True
                )
    if not found.listed and not found.problems:
        raise BadInput("{name} holds no URL", name=name)
    return found


def typed_list(text: str) -> SourceList:
    text = "\n".join(text.splitlines())
    return _listed(_words_in_text(text, "", takes_names=True, is_typed=True), Phrase("the list"), True)


def _listed(words: Iterable[_Word], name: str, takes_names: bool, is_sheet: bool = False) -> SourceList:
    listed: list[Listed] = []
    problems: list[BadInput] = []
    for row, text, label, may_be_a_heading in words:
        try:
            if may_be_a_heading:
                raise BadInput(
                    "{text} may be a heading; to add all outlets of that kind, give it alone", text=repr(text)
                )
            if takes_names and len(problems) >= _MOST_HINTS and not _is_known(text):
                raise _unknown(text, [])
            found = by_name(text) if takes_names else [Listed(seed_of(text))]
            listed += [one._replace(name=label) for one in found]
        except BadInput as cause:
            template = (
                Phrase("{name}, row {line}: {cause}") if is_sheet else Phrase("{name}, line {line}: {cause}")
            )
            problems.append(BadInput(template, name=name, line=row, cause=cause))
    return SourceList(listed, problems)


def _unknown(word: str, near: Sequence[catalogue.Outlet]) -> BadInput:
    text = repr(word[:200])
    if not near:
        return BadInput("{text} is no address and no outlet in the catalogue; give its address", text=text)
    names = ", ".join(outlet.name for outlet in near)
    return BadInput(
        "{text} is no address and no outlet in the catalogue; the nearest: {names}", text=text, names=names
    )


def _is_known(text: str) -> bool:
    return bool(is_meant_as_address(text) or catalogue.called(text) or catalogue.kind_called(text))


def _words_in_text(text: str, name: str, takes_names: bool, is_typed: bool = False) -> list[_Word]:
    if is_opml(text):
        return [_Word(*outline) for outline in outlines(text)]
    for delimiter in filter(text.__contains__, _DELIMITERS):
        if words := _in_table(_rows(text, delimiter), takes_names):
            return words
    lines = [_COMMENT.split(line, maxsplit=1)[0] for line in text.split("\n")]
    if name.lower().endswith(".csv"):
        lines = [
            line if _LONE_PAGE.fullmatch(line.strip()) else _CSV_CELL.sub("\\1\t", line) for line in lines
        ]
    return _in_lines(enumerate(lines, 1), takes_names, is_typed)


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


def _in_table(rows: list[Row], takes_names: bool) -> list[_Word]:
    """Nothing, unless it has headings such as 网址 or 名称 with addresses or outlets under them."""
    filled = [(index, cell) for row in rows for index, cell in enumerate(row.cells) if any(cell)]
    with_addresses = {index for index, cell in filled if any(map(is_address, words_in(cell.text)))}
    with_links = {index for index, cell in filled if cell.link}
    with_outlets = with_links | {index for index, cell in filled if catalogue.called(cell.text)}
    for position, (_, cells) in enumerate(rows):
        if any(is_address(cell.text) or catalogue.called(cell.text) for cell in cells):
            break
        headings = {index: fold(cell.text) for index, cell in enumerate(cells) if cell.text}
        if len(cells) < 2 or (len(headings) < 2 and not _URL_HEADING.fullmatch("".join(headings.values()))):
            continue
        fitting = _headed(headings, _URL_HEADING)
        urls = [one for one in fitting if one in with_addresses] or [
            one for one in fitting if one in with_links
        ]
        others = {index: text for index, text in headings.items() if index not in urls}
        names = _headed(others, _NAME_HEADING) or _headed(others, _OUTLET_HEADING)
        if urls or (with_outlets.intersection(names) and (with_addresses | with_links).issubset(names)):
            below = (row for row in rows[position + 1 :] if row.cells != cells)
            return [word for row in below for word in _in_row(row, urls, names, takes_names)]
    return []


def _headed(headings: dict[int, str], kind: re.Pattern[str]) -> list[int]:
    fitting = (
        index for index, text in headings.items() if kind.search(text) and not _OTHER_HEADING.search(text)
    )
    return list(islice(fitting, _MOST_COLUMNS))


def _in_row(row: Row, urls: list[int], names: list[int], takes_names: bool) -> Iterator[_Word]:
    """An address takes the name on its left. A name without an address is sought in the catalogue."""
    unused = dict.fromkeys(names)
    for index in urls:
        cell = _cell(row, index)
        own = (
            max((name for name in names if name < index), default=None)
            if names[:1] < urls[:1]
            else min((name for name in names if name > index), default=None)
        )
        name = "" if own is None else _cell(row, own).text
        found = _addresses_in(cell) or ([] if _NOTHING.fullmatch(cell.text) else [cell.text])
        yield from (_Word(row.number, text, name or _label(cell)) for text in found)
        if found and own is not None:
            unused.pop(own, None)
    # Of several columns of names for one address, such as 名称 and 英文名, one is enough.
    for index in unused if len(urls) > 1 else [one for one in names[:1] if len(unused) == len(names)]:
        cell = _cell(row, index)
        found = _addresses_in(cell) or [cell.text] * (takes_names and not _NOTHING.fullmatch(cell.text))
        yield from (
            _Word(row.number, text, _label(cell)) for text in found if not catalogue.kind_called(text)
        )


def _cell(row: Row, index: int) -> Cell:
    return row.cells[index] if index < len(row.cells) else Cell("")


def _addresses_in(cell: Cell) -> list[str]:
    """What it shows goes before what it links to, which stays when a cell is typed over."""
    return list(filter(is_meant_as_address, words_in(cell.text))) or [cell.link] * bool(cell.link)


def _label(cell: Cell) -> str:
    return cell.text if _addresses_in(cell) == [cell.link] != [cell.text] else ""


def _with_link(cell: Cell) -> str:
    text = " ".join(cell.text.split())
    return f"{text}\t{cell.link}" if _addresses_in(cell) == [cell.link] != [cell.text] else text


def _in_lines(lines: Iterable[tuple[int, str]], takes_names: bool, is_typed: bool = False) -> list[_Word]:
    """Titles above the first source are passed over, and so is a kind that heads a file's sources."""
    words = [word for number, line in lines for word in _in_line(number, line, takes_names)]
    is_source = [
        bool(is_meant_as_address(word.text) or (takes_names and catalogue.called(word.text)))
        for word in words
    ]
    if not any(is_source):
        return words if takes_names else []
    first = is_source.index(True)
    if is_typed:
        words = [
            word._replace(
                may_be_a_heading=bool(catalogue.kind_called(word.text)) and is_meant_as_address(below.text)
            )
            for word, below in zip(words, [*words[1:], _Word(0, "")], strict=True)
        ]

    def is_heading(position: int, text: str) -> bool:
        if takes_names and catalogue.kind_called(text):
            return not is_typed
        if position >= first:
            return False
        if not takes_names or _TITLE.search(fold(text)) or _URL_HEADING.fullmatch(fold(text)):
            return True
        is_mistyped = "." in text or "//" in text or (position < _MOST_HINTS and catalogue.nearest(text))
        return is_meant_as_address(words[first].text) and not is_mistyped and not is_typed

    return [word for position, word in enumerate(words) if not is_heading(position, word.text)]


def _in_line(number: int, line: str, takes_names: bool) -> list[_Word]:
    words = words_in(line)
    if not (addresses := list(filter(is_meant_as_address, words))):
        return (
            [_Word(number, name) for name in _names_in(line)]
            if takes_names
            else [_Word(number, line.strip())] * bool(words)
        )
    if not takes_names or len(addresses) == len(words):
        return [_Word(number, address) for address in addresses]
    if len({site_of(one if "://" in one else f"http://{one}") for one in addresses}) > 1:
        return [_Word(number, word) for word in words if word in addresses or catalogue.called(word)]
    pieces = [words_in(piece) for piece in _BETWEEN_NAMES.split(line)]
    place = next((index for index, piece in enumerate(pieces) if any(map(is_meant_as_address, piece))), 0)
    # The nearest before the address, or else after it. What is left of an address with commas is no name.
    texts = (
        " ".join(word for word in piece if word in words and word not in addresses)
        for piece in [*pieces[place::-1], *pieces[place + 1 :]]
    )
    name = next(filter(None, map(_plain_name, texts)), "")
    return [_Word(number, address, name) for address in addresses]


def _names_in(line: str) -> list[str]:
    names = []
    for piece in filter(None, map(_plain_name, _BETWEEN_NAMES.split(line))):
        is_several = not _is_known(piece) and any(map(catalogue.called, piece.split()))
        names += piece.split() if is_several else [piece]
    has_outlet = any(map(catalogue.called, names))
    return [name for name in names if not (has_outlet and catalogue.kind_called(name))]


def _plain_name(text: str) -> str:
    name = _NUMBERING.sub("", text.strip()).strip(" -*•:：")
    return name if any(map(str.isalpha, name)) else ""
