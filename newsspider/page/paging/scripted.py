"""Pagers that a script writes or drives. Their arguments are read; nothing is ever run."""

import re
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.paging.markers import Form, markers_in
from newsspider.urls import address_of
from newsspider.urls.hrefs import split
from newsspider.urls.shapes import split_extension

_NUMBER = r"""\s*+["']?(\d{1,6})["']?\s*+"""
_WORD = r"""\s*+["']([\w./-]{1,200})["']\s*+"""
# With an element's id in front, the call counts its pages from one.
_CREATE_PAGE = lazy_regex(
    rf"""createPageHTML\((\s*+["'][A-Za-z][\w-]*+["']\s*+,)?{_NUMBER},{_NUMBER},{_WORD},{_WORD}""", re.ASCII
)
_COUNT = lazy_regex(rf"countPage\s*+={_NUMBER}", re.ASCII)
_CURRENT = lazy_regex(rf"currentPage\s*+={_NUMBER}", re.ASCII)
_WRITTEN_NAME = lazy_regex(r"""href=\\?["']["+\s]{0,5}([\w-]{1,100}?)(?:["']\s*+\+\s*+["'])?_["']\s*+\+""")
_WRITTEN_EXTENSION = lazy_regex(r"""[."'](s?html?)\\?["']""")
_CALL = lazy_regex(r"""\b(\w{1,40}+)\(\s*+["']?(\d{1,6}|this\b[\w.\[\]]*+)["']?\s*+\)""", re.ASCII)
_FUNCTION = lazy_regex(r"function\s++(\w++)\s*+\(\s*+(\w++)\s*+\)")
_FUNCTION_REACH = 600
_OWN_VALUE = r"this\.[\w.\[\]]*+"


class ScriptPager(NamedTuple):
    """Pages called name.html, name_1.html, … or, if not `zero_based`, name.html, name_2.html, …"""

    total: int
    number: int
    first: str
    zero_based: bool
    # Whether the script gives `number`, or only the address does.
    says_number: bool = True

    def url_of(self, number: int) -> str:
        if number == 1:
            return self.first
        stem, extension = split_extension(self.first)
        return f"{stem}_{number - self.zero_based}{extension}"


def script_pager(document: Document, url: str) -> ScriptPager | None:
    """The pager of TRS and its kin: a createPageHTML call, or the variables countPage and currentPage."""
    address = url.partition("?")[0]
    if call := _search(_CREATE_PAGE, "createPageHTML", document.html):
        first = address_of(url, f"{call[4]}.{call[5].lstrip('.')}")
        return _pager(int(call[2]), int(call[3]), first, address, one_based=bool(call[1]))
    count = _search(_COUNT, "countPage", document.html)
    if not count:
        return None
    script = document.html[max(0, count.start() - 500) : count.end() + 3000]
    marker = next((marker for marker in markers_in(address) if marker.form is Form.SUFFIX), None)
    current = _CURRENT.search(script)
    index = int(current[1]) if current else marker.number if marker else 0
    first = marker.unmarked if marker and marker.number == index else address
    pager = _pager(int(count[1]), index, _with_file_name(first, script), address)
    return pager and pager._replace(says_number=bool(current))


def _search(pattern: re.Pattern[str], first_word: str, html: str) -> re.Match[str] | None:
    """Few pages have the word, and str.find shows that several times faster than a pattern does."""
    start = html.find(first_word)
    return pattern.search(html, start) if start >= 0 else None


def _pager(
    total: int, index: int, first: str | None, address: str, one_based: bool = False
) -> ScriptPager | None:
    is_unmarked = address == first or address.endswith("/")
    zero_based = not one_based and not (index == 1 and is_unmarked) and index < total
    number = index + zero_based
    is_sound = total > 1 and 1 <= number <= total
    return ScriptPager(total, number, first, zero_based) if first and is_sound else None


def _with_file_name(url: str, script: str) -> str | None:
    """A folder's first page has a name too, which its other pages build on."""
    if split_extension(split(url)[2])[1]:
        return url
    name, extension = _WRITTEN_NAME.search(script), _WRITTEN_EXTENSION.search(script)
    return address_of(url, f"{name[1] if name else 'index'}.{extension[1] if extension else 'html'}")


class Handlers:
    """Finds where `goPage(2)` leads, if the page defines it as going to "prefix" + number + "suffix"."""

    def __init__(self, document: Document) -> None:
        self._html = document.html

    def target_of(self, node: LexborNode) -> str | None:
        value = node.attrs.get("value") or ""
        if node.tag == "option" and node.parent is not None:
            handler = (node.parent.attrs.get("onchange") or "")[:_FUNCTION_REACH]
            if target := _joined(handler, _OWN_VALUE, value):
                return target
        else:
            handler = f"{node.attrs.get('href')} {node.attrs.get('onclick')}"[:_FUNCTION_REACH]
        call = _CALL.search(handler)
        if not call or call[1] not in self._functions:
            return None
        function = self._functions[call[1]]
        body = self._html[function.end() : function.end() + _FUNCTION_REACH].partition("function ")[0]
        return _joined(body, rf"{function[2]}(?:\.value)?", call[2] if call[2].isdigit() else value)

    @cached_property
    def _functions(self) -> dict[str, re.Match[str]]:
        return {found[1]: found for found in _FUNCTION.finditer(self._html)}


def _joined(script: str, variable: str, number: str) -> str | None:
    if "location" not in script or not number.isdigit():
        return None
    found = re.search(
        rf"""[=(]\s*+["']([^"'\s]++)["']\s*+\+\s*+{variable}(?:\s*+\+\s*+["']([^"'\s]*+)["'])?\s*+(?:[;)}}]|$)""",
        script,
        re.MULTILINE,
    )
    return found and f"{found[1]}{number}{found[2] or ''}"
