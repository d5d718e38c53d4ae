"""The addresses and outlets' names in a list's table or lines, each with the name that stands beside it."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from newsspider.config import catalogue
from newsspider.config.addresses import is_address, is_meant_as_address, words_in
from newsspider.config.workbooks import Cell, Row
from newsspider.errors import BadInput
from newsspider.text.characters import fold
from newsspider.urls import site_of, without_login

_URL_HEADING = re.compile(
    r"url|link|seed|site|address|domain|feed|rss|home|网址|链接|连结|地址|域名|种子|网站|[首主]页|官网"
)
_DOMAIN_HEADING = re.compile(r"domain|域名")
_OTHER_HEADING = re.compile(r"icon|logo|image|example|sample|mail|图|[示样]例|邮|备注")
_NAME_HEADING = re.compile(r"name|title|名")
_OUTLET_HEADING = re.compile(r"outlet|media|site|source|媒体|单位|站点|网站|来源|栏目")
_TITLE = re.compile(r"list|sources|outlets|names?$|名[单称录]|[列一览]表|清单|目录|(?:媒体|网站|来源|站点)$")
_BETWEEN_NAMES = re.compile(r'[,，、;；|\t"]')
_NUMBERING = re.compile(r"^\W*\d+(?:[.．)）]|\s|$)")
_NOTHING = re.compile(r"\W*|暂?无|n/?a", re.IGNORECASE)
_MOST_COLUMNS = 20
# Seeking the nearest names is slow, and a file may be no list at all.
_TOP = 50


class Word(NamedTuple):
    row: int
    text: str
    name: str = ""
    # It stands where no address is expected.
    is_aside: bool = False
    # Why it is not taken.
    doubt: BadInput | None = None


class _Columns(NamedTuple):
    urls: list[int]
    names: list[int]


def is_source(text: str) -> bool:
    return bool(is_meant_as_address(text) or catalogue.called(text))


def in_table(rows: list[Row]) -> list[Word]:
    """Nothing, unless it has headings such as 网址 or 名称 with addresses or outlets under them."""
    filled = [(index, cell) for row in rows for index, cell in enumerate(row.cells) if any(cell)]
    with_addresses = {index for index, cell in filled if any(map(is_address, words_in(cell.text)))}
    with_links = {index for index, cell in filled if cell.link}
    with_outlets = with_links | {index for index, cell in filled if catalogue.called(cell.text)}

    def columns_under(headings: dict[int, str]) -> _Columns | None:
        fitting = _headed(headings, _URL_HEADING)
        urls = sorted(with_addresses.intersection(fitting) or with_links.intersection(fitting))
        # Beside an address, a domain only says whose that is.
        urls = [index for index in urls if not _DOMAIN_HEADING.search(headings[index])] or urls
        others = {
            index: text
            for index, text in headings.items()
            if index not in urls and not _DOMAIN_HEADING.search(text)
        }
        names = _headed(others, _NAME_HEADING) or _headed(others, _OUTLET_HEADING)
        has_only_names = with_outlets.intersection(names) and (with_addresses | with_links).issubset(names)
        return _Columns(urls, names) if urls or has_only_names else None

    words: list[Word] = []
    columns, header = None, None
    for row in rows:
        has_source = any(
            cell.link or is_address(cell.text) or catalogue.called(cell.text) for cell in row.cells
        )
        if has_source and not columns:
            return []
        headings = {index: fold(cell.text) for index, cell in enumerate(row.cells) if cell.text}
        is_plain_header = any(map(_URL_HEADING.fullmatch, headings.values()))
        may_be_a_header = len(row.cells) > 1 and (is_plain_header or (not columns and len(headings) > 1))
        found = columns_under(headings) if may_be_a_header and not has_source else None
        # "甲报,官网" is what CSV leaves of a link.
        if found and (not columns or found.names or found.urls != columns.urls):
            columns, header = found, row.cells
        elif columns and row.cells != header:
            words += list(_in_row(row, columns)) or _strays(row)
    return words


def _headed(headings: dict[int, str], kind: re.Pattern[str]) -> list[int]:
    fitting = (
        index for index, text in headings.items() if kind.search(text) and not _OTHER_HEADING.search(text)
    )
    return list(islice(fitting, _MOST_COLUMNS))


def _in_row(row: Row, columns: _Columns) -> Iterator[Word]:
    """A name without an address is sought in the catalogue. A kind there heads the rows below."""
    unused = list(columns.names)
    for index in columns.urls:
        cell, own = _cell(row, index), _name_column(index, columns)
        name = (own is not None and _cell(row, own).text) or _link_text(cell)
        for text in _texts_in(cell):
            yield Word(
                row.number, text, name, doubt=_as_heading(text) if catalogue.kind_called(text) else None
            )
            unused = [one for one in unused if one != own]
    if len(columns.urls) < 2:  # Of several names for one address, such as 名称 and 英文名, one is enough.
        unused = unused[:1] if unused == columns.names else []
    for cell in (_cell(row, index) for index in unused):
        for text in _texts_in(cell):
            if not catalogue.kind_called(text):
                yield Word(row.number, text, _link_text(cell), is_aside=True)


def _name_column(index: int, columns: _Columns) -> int | None:
    """The nearest on its left, unless the table has its names last."""
    if columns.names[:1] < columns.urls[:1]:
        return max((name for name in columns.names if name < index), default=None)
    return min((name for name in columns.names if name > index), default=None)


def _strays(row: Row) -> list[Word]:
    addresses = (text for cell in row.cells for text in _addresses_in(cell))
    if not (text := next(addresses, "")):
        return []
    doubt = BadInput("{text} is not in a column of addresses", text=repr(without_login(text)[:200]))
    return [Word(row.number, text, is_aside=True, doubt=doubt)]


def _as_heading(kind: str) -> BadInput:
    return BadInput(
        "{text} may be a heading; to add all outlets of that kind, give it alone", text=repr(kind)
    )


def _cell(row: Row, index: int) -> Cell:
    return row.cells[index] if index < len(row.cells) else Cell("")


def _texts_in(cell: Cell) -> list[str]:
    return _addresses_in(cell) or ([] if _NOTHING.fullmatch(cell.text) else [cell.text])


def _addresses_in(cell: Cell) -> list[str]:
    """What it shows goes before what it links to, which stays when a cell is typed over."""
    return list(filter(is_meant_as_address, words_in(cell.text))) or ([cell.link] if cell.link else [])


def _link_text(cell: Cell) -> str:
    """The name that it shows for its link."""
    return cell.text if cell.link and not any(map(is_meant_as_address, words_in(cell.text))) else ""


def as_line(row: Row) -> str:
    texts = (f"{cell.text} {cell.link}" if _link_text(cell) else cell.text or cell.link for cell in row.cells)
    return "\t".join(" ".join(text.split()) for text in texts)


def in_lines(lines: Iterable[tuple[int, str]], is_typed: bool = False) -> list[Word]:
    """A file gives the same sources as a typed list, but what stands above its addresses may be headings."""
    words = [word for number, line in lines for word in _in_line(number, line)]
    first_source = next((word.row for word in words if is_source(word.text)), 0)
    first_address = next((word.row for word in words if is_meant_as_address(word.text)), math.inf)
    kept = []
    for word, below in pairwise([*words, Word(0, "")]):
        doubt = None
        if catalogue.kind_called(word.text):
            is_heading = not is_typed and is_meant_as_address(below.text)
            is_plain = not below.text or catalogue.called(below.text) or catalogue.kind_called(below.text)
            doubt = None if is_plain else _as_heading(word.text)
        else:
            is_likely = not is_typed and first_source == first_address
            is_heading = word.row < first_source and _is_title(word, is_likely)
        if not (is_heading or _heads(word, below)):
            kept.append(word._replace(is_aside=word.is_aside or word.row < first_address, doubt=doubt))
    return kept


def _heads(word: Word, below: Word) -> bool:
    """As a kind does above one of its outlets, and an outlet's name above one of its addresses."""
    if outlet := catalogue.called(word.text):
        return is_meant_as_address(below.text) and _site_in(below.text) == site_of(outlet.url)
    outlet = catalogue.called(below.text)
    return bool(outlet and outlet.kind == catalogue.kind_called(word.text))


def _is_title(word: Word, is_likely: bool) -> bool:
    if _TITLE.search(fold(word.text)) or _URL_HEADING.fullmatch(fold(word.text)):
        return True
    is_mistyped = "." in word.text or "//" in word.text or (word.row <= _TOP and catalogue.nearest(word.text))
    return is_likely and not is_mistyped


def _in_line(number: int, line: str) -> list[Word]:
    words = words_in(line)
    if not (addresses := list(filter(is_meant_as_address, words))):
        return [Word(number, name) for name in _names_in(line)]
    if len(addresses) == len(words):
        return [Word(number, address) for address in addresses]
    outlets = set(filter(None, map(catalogue.called, words)))
    is_enumeration = len(outlets) > 1 or any(map(catalogue.called, line.split("、")))
    if is_enumeration or len(set(map(_site_in, addresses))) > 1:
        return [Word(number, word, is_aside=True) for word in words if is_source(word)]
    pieces = [words_in(piece) for piece in _BETWEEN_NAMES.split(line)]
    place = next((index for index, piece in enumerate(pieces) if any(map(is_meant_as_address, piece))), 0)
    # The nearest before the address, or else after it. What is left of an address with commas is no name.
    texts = (
        " ".join(word for word in piece if word in words and word not in addresses)
        for piece in [*pieces[place::-1], *pieces[place + 1 :]]
    )
    name = next(filter(None, map(_plain_name, texts)), "")
    return [Word(number, address, name) for address in addresses]


def _site_in(address: str) -> str:
    return site_of(address if "://" in address else f"http://{address}")


def _names_in(line: str) -> list[str]:
    names = []
    for piece in filter(None, map(_plain_name, _BETWEEN_NAMES.split(line))):
        is_several = not catalogue.called(piece) and any(map(catalogue.called, piece.split()))
        names += piece.split() if is_several else [piece]
    has_outlet = any(map(catalogue.called, names))
    return [name for name in names if not (has_outlet and catalogue.kind_called(name))]


def _plain_name(text: str) -> str:
    name = _NUMBERING.sub("", text.strip()).strip(" -*•:：")
    return name if any(map(str.isalpha, name)) else ""
