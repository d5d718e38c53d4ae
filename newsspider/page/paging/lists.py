"""The further pages of a list."""

import re
from dataclasses import dataclass

from newsspider.page.document import Document
from newsspider.page.links import read_links
from newsspider.page.links.model import is_promising
from newsspider.page.links.scripted import data_links
from newsspider.page.paging.controls import Control, Role, read_controls, surroundings
from newsspider.page.paging.markers import Form, marker_in_series, markers_in, page_after, series_of
from newsspider.page.paging.scripted import script_pager
from newsspider.urls import address_of, looks_like_story, normalise, site_of
from newsspider.urls.hrefs import split

_WINDOW = 5
_MAX_OTHERS = 20
_PERIOD = re.compile(
    r"[?&](?:date|day|month|year|week|ym|ymd|[ym](?==\d))=[^&]*"
    r"|[/_-](?:19|20)\d\d(?:[/_-]?[01]?\d(?:[/_-]?[0-3]?\d)?)(?=/?$|\.\w+$|/index\.\w+$|/?\?)",
    re.IGNORECASE,
)
_CALENDAR = re.compile(r"calendar|datepicker|\brili\b")
_DIGITS = re.compile(r"\d+")
_NAMES_A_PAGE = re.compile(r"\?.|\d(?:\.\w+|/)?$")
_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|head|body|title|h1)\b", re.IGNORECASE)
_HEAD_LENGTH = 5000
# Hanweb names the address of its further rows beside the first ones.
_NEXT_GROUP = re.compile(r"""<nextgroup>\s*+<!\[CDATA\[\s*+<a\s++href=["']([^"']++)""")


@dataclass(frozen=True, slots=True)
class ListPaging:
    # The next older page.
    next: str | None
    # Other numbered pages that the pager shows.
    others: list[str]
    # The page does not name `next`: that follows from its address.
    is_guess: bool = False


def list_paging(document: Document, extra_parameters: tuple[str, ...] = ()) -> ListPaging | None:
    """None for a list without a pager."""
    url = normalise(document.url, extra_parameters)
    controls = [
        control for control in read_controls(document, extra_parameters) if not _turns_calendar(control, url)
    ]
    following = _labelled_next(controls, url)
    numbered = _numbered_pages(controls, url, following)
    following = following or numbered.get(_own_number(numbered, url) + 1) or _next_by_marker(controls, url)
    if following is None and (scripted := _scripted_paging(document, url, extra_parameters)):
        return scripted
    if following is None and (loaded := _loaded_paging(document, url, extra_parameters)).next:
        return loaded
    others = [page for page in dict.fromkeys(numbered.values()) if page not in (url, following)]
    return ListPaging(following, others[:_MAX_OTHERS]) if following or others else None


def _turns_calendar(control: Control, url: str) -> bool:
    if _PERIOD.findall(control.url) not in ([], _PERIOD.findall(url)):
        return not any(marker.form is Form.NAMED for marker in markers_in(control.url))
    return control.role is not Role.NEXT_PAGE and bool(_CALENDAR.search(surroundings(control) + control.url))


def _labelled_next(controls: list[Control], url: str) -> str | None:
    # On the last page, 下一页 often leads back to that page or to the first.
    ahead = [control for control in controls if control.url != url and not _goes_back(control.url, url)]
    explicit = (control.url for control in ahead if control.role is Role.NEXT_PAGE)
    # An arrow may be a "skip ten" or "last" button too; the nearest comes first.
    implied = (
        control.url for control in ahead if control.role is Role.ONWARD and _is_same_list(control.url, url)
    )
    return next(explicit, None) or next(implied, None)


def _goes_back(target: str, url: str) -> bool:
    for own in markers_in(url):
        marker = marker_in_series(target, own.series)
        # Other numbers may count down, as VSB's do.
        if marker and marker.form is Form.NAMED and marker.number <= own.number:
            return True
        if series_of(target) == own.series and own.number > 1:
            return True
    return False


def _is_same_list(target: str, url: str) -> bool:
    if split(target)[2] == split(url)[2] and not looks_like_story(target):
        return True
    own = _own_series(url)
    return any(marker.form is Form.NAMED or marker.series in own for marker in markers_in(target))


def _own_series(url: str) -> set[str]:
    return {series_of(url), *(marker.series for marker in markers_in(url))}


def _numbered_pages(controls: list[Control], url: str, following: str | None) -> dict[int, str]:
    """Numbers also label slides and rankings, whose addresses have nothing to do with the list's."""
    template = following and _DIGITS.sub("#", following)
    return {
        control.number: control.url
        for control in controls
        if control.role is Role.NUMBER
        and (
            control.url == url or _DIGITS.sub("#", control.url) == template or _is_numbered_page(control, url)
        )
    }


def _is_numbered_page(control: Control, url: str) -> bool:
    own = _own_series(url)
    if control.number == 1 and series_of(control.url) in own:
        return True
    for marker in markers_in(control.url):
        agrees = control.number - marker.number in (0, 1)
        if marker.series in own and (agrees or not looks_like_story(control.url)):
            return True
        if agrees and marker.form is not Form.BARE and not looks_like_story(control.url):
            return True
    # A page parameter of any other name.
    return split(control.url)[2] == split(url)[2] and bool(
        re.search(rf"={control.number}(?:&|$)", control.url)
    )


def _own_number(numbered: dict[int, str], url: str) -> int:
    """The number that leads to this very page, that its marker implies, or that the pager leaves unlinked."""
    if linked := [number for number, page in numbered.items() if page == url]:
        return max(linked)
    for own in markers_in(url):
        markers = {number: marker_in_series(page, own.series) for number, page in numbered.items()}
        offsets = {number - marker.number for number, marker in markers.items() if marker}
        if offsets in ({0}, {1}):
            return own.number + offsets.pop()
    unlinked = (
        number - 1
        for number in sorted(numbered)
        if number - 1 not in numbered and (number == 2 or number - 2 in numbered)
    )
    return next(unlinked, -1)


def _next_by_marker(controls: list[Control], url: str) -> str | None:
    """Blogs call the older page "previous"."""
    own = next((marker for marker in markers_in(url) if marker.form is Form.NAMED), None)
    series, number = (own.series, own.number) if own else (series_of(url), 1)
    for control in controls:
        marker = marker_in_series(control.url, series)
        if marker and marker.form is Form.NAMED and marker.number == number + 1:
            return control.url
    return None


def _scripted_paging(document: Document, url: str, extra_parameters: tuple[str, ...]) -> ListPaging | None:
    if pager := script_pager(document, url):
        numbers = range(pager.number + 1, min(pager.total, pager.number + _WINDOW) + 1)
        pages = [pager.url_of(number) for number in numbers]
        return ListPaging(pages[0], pages[1:]) if pages else None
    group = _NEXT_GROUP.search(document.html)
    following = group and address_of(url, group[1].replace("&amp;", "&"), document.encoding, extra_parameters)
    return ListPaging(following, []) if following and following != url else None


def _loaded_paging(document: Document, url: str, extra_parameters: tuple[str, ...]) -> ListPaging:
    """What a "more" button loads, or what follows a bare piece of a list that one has loaded."""

    def address(href: str | None) -> str | None:
        found = href and address_of(document.base_url, href, document.encoding, extra_parameters)
        return found if found and found != url and site_of(found) == site_of(url) else None

    # An address with no number or parameter needs more from its script than can be known.
    buttons = [link.href for link in data_links(document) if link.is_more]
    if buttons:
        named = (address(href) for href in buttons if _NAMES_A_PAGE.search(href))
        return ListPaging(next(filter(None, named), None), [])
    if _WHOLE_PAGE.search(document.html, 0, _HEAD_LENGTH):
        return ListPaging(None, [])
    rows = sum(map(is_promising, read_links(document).links))
    return ListPaging(address(page_after(url, rows)) if rows > 1 else None, [], is_guess=True)
