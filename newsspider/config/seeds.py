"""Reads seeds as people type and save them: in an argument, or a text, CSV, OPML or Excel file."""

import csv
import io
import logging
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import resources
from itertools import islice
from pathlib import Path

from newsspider.errors import BadInput
from newsspider.listings.markup import is_opml, outlines
from newsspider.text.user_files import decode_text, read_text_file
from newsspider.urls import address_of, without_login
from newsspider.urls.day_templates import check_dates, keeping_dates
from newsspider.urls.sites import has_public_suffix

logger = logging.getLogger(__name__)

_SCHEME = re.compile(r"[a-z][a-z0-9+-]*://|https?:", re.IGNORECASE)
_AUTHORITY = re.compile(
    r"(?:[^\s/@:]+:[^\s/@]*@)?(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::(?P<port>\d+))?(?=[/?#]|$)"
)
_LOCAL_HOST = re.compile(r"\[.*\]|\d{1,3}(?:\.\d{1,3}){3}|(?:.*\.)?localhost", re.IGNORECASE)
_DOMAIN = re.compile(r"[\w.-]+\.(?:[a-z]{2,}|xn--[a-z0-9-]+)\.?", re.IGNORECASE | re.ASCII)
_RESERVED_ENDINGS = (".test", ".example", ".invalid", ".local", ".internal")
_PATH_START = re.compile(r"[.~\\]|/(?!/)|[A-Za-z]:[\\/]")
_FILE_ENDING = re.compile(
    r"\.(?:txt|text|csv|tsv|opml|xml|lst|list|urls|json|toml|ya?ml|xlsx?|dat)$", re.IGNORECASE
)
_WIDE_START = re.compile(r"(?:[^/／:：]{4,5}[:：][/／]{2})?[^/／?#]*／?")
_SEPARATOR = re.compile(r"([,，、;；|])")
_WRAPPING = "\"'`<>“”‘’「」《》【】（）。,，、;；|\ufeff\u200b"
_COMMENT = re.compile(r"(?:^|\s)(?:[#＃]|//(?:\s|$))")
_URL_HEADING = re.compile(
    r"url|link|seed|site|address|domain|feed|网址|網址|链接|連結|地址|域名|种子|网站", re.IGNORECASE
)
_INSIDE_PATH = re.compile(r"[^:/]/|\?")
_CELL = re.compile(r'("[^"]*+")|[,;]')
_LONE_PAGE = re.compile(r"\S+\.s?html?")
_MOST_COLUMNS = 20
_DELIMITERS = ",\t;|，"

_Numbered = tuple[int, str]

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# A zip archive can unpack to a thousand times its size, and a sheet can claim any size.
_MOST_UNPACKED_BYTES = 20_000_000
_MOST_SHEETS, _MOST_ROWS, _WIDEST_SHEET = 20, 10_000, 50
_MAYBE_ADDRESS = re.compile(r"://|\w\.[a-z]{2}|\d\.\d+\.\d+\.\d", re.IGNORECASE | re.ASCII)


class Guessed(str):
    """An https address that was written without a scheme, so plain http may be tried as well."""


def read_seeds(value: str | Sequence[str]) -> list[str]:
    """The normalised addresses, in order and without repeats. Each item may be a URL or a file of them."""
    items = [value] if isinstance(value, str) else value
    seeds = [seed for item in items for seed in _seeds_in_argument(item.strip())]
    if not seeds:
        raise BadInput("seeds is empty: give URLs, or a file of them")
    return list(dict.fromkeys(seeds))


def shipped_seeds() -> list[str]:
    name = "default_seeds.txt"
    return seeds_in_text(resources.files("newsspider.config").joinpath(name).read_text("utf-8"), name)


def _seeds_in_argument(value: str) -> Iterator[str]:
    for word in [value] if _is_file(value) else _words(value):
        if _is_file(word) or _names_a_file(word):
            yield from seeds_in_text(read_text_file(Path(word)), word)
        else:
            yield _seed(word)


def _is_file(name: str) -> bool:
    try:
        path = Path(name).expanduser()
        return path.exists() and not path.is_dir()
    except (OSError, ValueError, RuntimeError):
        return False


def _names_a_file(word: str) -> bool:
    if _SCHEME.match(word):
        return False
    first = word.removeprefix("//").partition("/")[0]
    is_on_a_host = first != word and _is_address(first)
    return bool(_PATH_START.match(word) or (_FILE_ENDING.search(word) and not is_on_a_host))


def seeds_in_text(text: str, name: str) -> list[str]:
    """From a list, a table or OPML. No file that the text names is read."""
    words = outlines(text) if is_opml(text) else _url_column(text) or _words_by_line(text, name)
    seeds = [_seed(word, name, line) for line, word in words]
    if not seeds:
        raise BadInput("{name} holds no URL", name=name)
    return seeds


def _url_column(text: str) -> list[_Numbered]:
    """The cells under a heading such as "URL" or "网址", if this is a table that has one."""
    for delimiter in filter(text.__contains__, _DELIMITERS):
        rows = _rows(text, delimiter)
        tried: set[int] = set()  # A column with no address under one heading has none under a lower one.
        for position, (_, cells) in enumerate(rows):
            if any(map(_is_address, cells)):
                break
            for index in _url_headings(cells):
                if index not in tried and (column := _column(index, cells[index], rows[position + 1 :])):
                    return column
                tried.add(index)
    return []


def _rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return [
            (reader.line_num, [cell.strip() for cell in cells])
            for cells in reader
            if cells and (cells[0] == "#" or not _COMMENT.match(cells[0]))  # "#" alone heads the row numbers.
        ]
    except csv.Error:
        return []


def _url_headings(cells: list[str]) -> list[int]:
    """The columns with a fitting heading, one that is called URL first."""
    fitting = [index for index, cell in enumerate(cells) if len(cells) > 1 and _URL_HEADING.search(cell)]
    return sorted(fitting, key=lambda index: cells[index].lower() not in ("url", "网址"))[:_MOST_COLUMNS]


def _column(index: int, heading: str, rows: list[tuple[int, list[str]]]) -> list[_Numbered]:
    """Its words, if there is any address among them."""
    cells = [(line, row[index]) for line, row in rows if index < len(row) and row[index] not in ("", heading)]
    words = [(line, word) for line, cell in cells for word in _words(cell)]
    return words if any(_is_address(word) for _, word in words) else []


def _words_by_line(text: str, name: str) -> list[_Numbered]:
    """The addresses on each line. Names beside them, and titles above the first, are passed over."""
    found: list[_Numbered] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = _COMMENT.split(line, maxsplit=1)[0]
        is_row = name.lower().endswith(".csv") and not _LONE_PAGE.fullmatch(line.strip())
        words = _words(_CELL.sub(r"\1 ", line) if is_row else line)
        addresses = [word for word in words if _is_address(word) or "://" in word]
        if words and found and not addresses:
            cause = BadInput("{text} is not a URL; start a comment with #", text=repr(line.strip()[:200]))
            raise _placed(cause, name, number)
        found += [(number, address) for address in addresses]
    return found


def _words(text: str) -> list[str]:
    words = (_unwrapped(word) for run in re.split(r'[\s"]+', text) for word in _split_at_commas(run))
    return [word for word in words if word]


def _split_at_commas(run: str) -> list[str]:
    """A comma within a path or query belongs to the URL, unless another address or a name follows it."""
    first, *rest = _SEPARATOR.split(run)
    words = [first]
    for separator, piece in zip(rest[::2], rest[1::2], strict=True):
        has_path = _is_address(words[-1]) and _INSIDE_PATH.search(words[-1]) and not words[-1].endswith("/")
        is_name = not piece[:1].isascii() and words[-1].isascii()
        if has_path and not is_name and not _starts_a_seed(_unwrapped(piece)):
            words[-1] += separator + piece
        else:
            words.append(piece)
    return words


def _unwrapped(word: str) -> str:
    """Without quotes around it, and with what a Chinese keyboard made of its scheme and host put right."""
    word = word.strip(_WRAPPING)
    return _WIDE_START.sub(
        lambda start: unicodedata.normalize("NFKC", start[0]).replace("。", "."), word, count=1
    )


def _starts_a_seed(piece: str) -> bool:
    """Stricter than _is_address, since the tail of /a,b.html looks like a host too."""
    if _SCHEME.match(piece) or _is_file(piece):
        return True
    found = _AUTHORITY.match(piece)
    if not found or not _is_address(piece):
        return False
    host = found["host"]
    return bool(
        found["port"] or _LOCAL_HOST.fullmatch(host) or host.endswith(_RESERVED_ENDINGS)
    ) or has_public_suffix(host)


def _is_address(word: str) -> bool:
    if _SCHEME.match(word):
        return True
    found = _AUTHORITY.match(word.removeprefix("//"))
    if not found:
        return False
    host = found["host"]
    if not host.isascii():
        return "." in host.strip(".") and has_public_suffix(host)
    is_named_machine = bool(found["port"]) and host[0].isalpha()
    return bool(is_named_machine or _LOCAL_HOST.fullmatch(host) or _DOMAIN.fullmatch(host))


def _placed(cause: BadInput, name: str, line: int | None) -> BadInput:
    if line is None:
        return BadInput("{name}: {cause}", name=name, cause=cause)
    return BadInput("{name}, line {line}: {cause}", name=name, line=line, cause=cause)


def _seed(word: str, name: str = "seeds", line: int | None = None) -> str:
    try:
        check_dates(word)
    except BadInput as error:
        raise _placed(error, name, line) from None
    url = keeping_dates(partial(address_of, ""), _with_scheme(word)) if _is_address(word) else None
    if url is None:
        raise _placed(BadInput("{text} is not an http or https URL", text=repr(word[:200])), name, line)
    if without_login(word) != word:
        logger.warning("The login was left out of %s; give it as a rule's Authorization header", url)
    return url if _SCHEME.match(word) or url.startswith("http:") else Guessed(url)


def _with_scheme(word: str) -> str:
    word = word.removeprefix("//")
    found = _AUTHORITY.match(word)
    if _SCHEME.match(word) or not found:
        return word
    is_plain = found["port"] != "443" and (found["port"] or _LOCAL_HOST.fullmatch(found["host"]))
    return f"{'http' if is_plain else 'https'}://{word}"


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
            rows = sheet.iter_rows(max_col=_WIDEST_SHEET, values_only=True)
            table = io.StringIO()
            csv.writer(table, "excel-tab", lineterminator="\n").writerows(islice(rows, _MOST_ROWS))
            if any(any(row) for row in islice(rows, _MOST_ROWS)):
                raise too_large
            tables.append(table.getvalue())
    return tables
