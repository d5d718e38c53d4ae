"""The pages of one story. Joining two stories loses one of them, so every doubt means "not a page"."""

import re
from collections import Counter
from dataclasses import dataclass

from newsspider.page.document import Document
from newsspider.page.paging.controls import Control, Role, read_controls, surroundings
from newsspider.page.paging.markers import Form, Marker, marker_in_series, markers_in, series_of
from newsspider.page.paging.scripted import script_pager
from newsspider.urls import looks_like_story, normalise

# Higher numbers are ids.
MAX_PAGE_NUMBER = 200
_MAX_UNCONFIRMED_SUFFIX = 50
_OTHER_PAGER = re.compile(
    r"(?<!has-)(?<!with-)comment(?!ary|s?-(?:open|closed|enabled))|cmt|reply|pinglun|disqus|related|recommend|calendar"
)
_TRS_NAME = re.compile(r"/t\d{8}_\d+\.\w+$")
_PHPCMS_NAME = re.compile(r"/(?:show|content|article)-\d+-\d+\.html$")
_ENDS_IN_DAY = re.compile(r"(?<!\d)(?:19|20)\d\d[/_-]?[01]\d(?:[/_-]?[0-3]\d)?(?:\.\w+|/)?$")
_ENDS_IN_ID = re.compile(r"(?:\d{3}|[/_]\d+|\d{3}/\w+)(?:\.\w+|/)?$")
_LIST_NAME = re.compile(r"/(?:index|list|node|default)[\d_-]*\.\w+$")


@dataclass(frozen=True, slots=True)
class StoryPaging:
    # This page's, from 1.
    number: int
    # Names the story. The site may serve its first page only at the address that `pages` has.
    first: str
    # The other pages that this one knows of, by number.
    pages: dict[int, str]
    # Its other page is a frame, which holds its text and need have no headline.
    is_framed: bool = False


def story_paging(
    document: Document, extra_parameters: tuple[str, ...] = (), number: int | None = None
) -> StoryPaging | None:
    """None for a story of one page.

    `number` is what another page of the story called this one. It settles what a bare 下一页 leaves open:
    whether name_2 is the second page, the third, or another story.
    """
    url = normalise(document.url, extra_parameters)
    controls = [
        control
        for control in read_controls(document, extra_parameters)
        if control.number <= MAX_PAGE_NUMBER and not _OTHER_PAGER.search(surroundings(control))
    ]
    # The address may be a first page's, whatever it ends in; or any number in it may be the page's.
    for own in (None, *markers_in(url)) if controls else ():
        if paging := _Series(url, own, controls).paging(number):
            return paging
    return _scripted_paging(document, url)


def may_be_further_page(url: str) -> bool:
    """Whether the address has a page marker. Such a page often lacks a date, and is not judged news alone."""
    return any(_may_mark_further_page(marker) for marker in markers_in(url))


def _may_mark_further_page(marker: Marker) -> bool:
    if not (1 if marker.form is Form.SUFFIX else 2) <= marker.number <= MAX_PAGE_NUMBER:
        return False
    return looks_like_story(marker.unmarked) or (
        marker.form is not Form.BARE and not _LIST_NAME.search(marker.unmarked)
    )


def _scripted_paging(document: Document, url: str) -> StoryPaging | None:
    pager = script_pager(document, url)
    if pager is None or pager.url_of(pager.number) != url.partition("?")[0]:
        return None  # Any pager there belongs to a list beside the story.
    if not pager.says_number and not _TRS_NAME.search(pager.first):
        return None  # A count alone may be a slideshow's.
    numbers = range(1, min(pager.total, MAX_PAGE_NUMBER) + 1)
    pages = {number: pager.url_of(number) for number in numbers if number != pager.number}
    return StoryPaging(pager.number, pages.get(1, url), pages)


class _Series:
    """The controls that lead to this page's address with another page number, or with none."""

    def __init__(self, url: str, own: Marker | None, controls: list[Control]) -> None:
        self._url = url
        self._own = own
        self._marked: list[tuple[Control, Marker]] = []
        self._unmarked: list[Control] = []
        series = own.series if own else series_of(url)
        for control in controls:
            marker = marker_in_series(control.url, series)
            if marker and marker.number <= MAX_PAGE_NUMBER and (own is None or marker.form is own.form):
                self._marked.append((control, marker))
            elif (
                control.role is not Role.NEXT_PAGE
                and control.number <= 1
                and series_of(control.url) == series
            ):
                self._unmarked.append(control)

    def paging(self, known_number: int | None) -> StoryPaging | None:
        if self._own and self._own.number > MAX_PAGE_NUMBER:
            return None
        offsets = self._offset_by_numbers(), self._offset_by_known(known_number), self._offset_by_steps()
        offset = next((offset for offset in offsets if offset is not None), None)
        if offset is None:
            return None
        number = max(1, self._own.number + offset) if self._own else 1
        pages = {
            marker.number + offset: control.url
            for control, marker in self._marked
            if marker.number + offset > 1 and control.number in (0, marker.number + offset)
        }
        first = self._first(offset)
        pages[1] = first if self._unmarked else self._linked_first(offset) or first
        pages.pop(number, None)
        return StoryPaging(number, first, dict(sorted(pages.items()))) if pages else None

    def _offset_by_numbers(self) -> int | None:
        """What to add to a marker to get its page's number: 1 where the second page is name_1."""
        shown = [(control, marker) for control, marker in self._marked if control.role is Role.NUMBER]
        offsets = Counter(
            control.number - marker.number for control, marker in shown if control.url != self._url
        )
        offset = max((0, 1), key=offsets.__getitem__)
        if not offsets[offset]:
            return None
        own_number = self._own.number + offset if self._own else 1
        if self._own is None and not any(marker.number + offset == 2 for _, marker in self._marked):
            return None
        control, marker = shown[0]
        is_pager = len(self._marked) > 1 or marker.form is Form.NAMED or _shows_number(control, own_number)
        return offset if is_pager else None

    def _offset_by_known(self, known_number: int | None) -> int | None:
        if self._own and self._marked and known_number and known_number - self._own.number in (0, 1):
            return known_number - self._own.number
        return None

    def _offset_by_steps(self) -> int | None:
        """The same from a bare 下一页 or 上一页, which sites also put on links to the next story."""
        own = self._own
        if own is None:
            steps = (
                marker.number for control, marker in self._marked if _leads_to_second_page(control, marker)
            )
            return next((2 - number for number in steps), None)
        if own.number in (1, 2) and any(_leads_to_first_page(control, own) for control in self._unmarked):
            return 2 - own.number
        steps_taken = {(control.role, marker.number - own.number) for control, marker in self._marked}
        if _is_surely_page(own) and steps_taken & {(Role.NEXT_PAGE, 1), (Role.ONWARD, 1), (Role.BACK, -1)}:
            numbers = [own.number, *(marker.number for _, marker in self._marked)]
            return int(0 in numbers or bool(_TRS_NAME.search(own.unmarked)))
        return None

    def _first(self, offset: int) -> str:
        """The same from whichever page it is asked, so ?page=1 gives way to the address without it."""
        own = self._own
        if own is None:
            return self._url
        if self._unmarked and (own.form is not Form.BARE or self._unmarked[0].role is not Role.END):
            return self._unmarked[0].url
        if own.form is Form.NAMED:
            return own.unmarked
        is_always_marked = own.number == 1 or _PHPCMS_NAME.search(own.unmarked) or _is_numbered_file(own)
        return self._linked_first(offset) or (own.at(1) if is_always_marked and not offset else own.unmarked)

    def _linked_first(self, offset: int) -> str | None:
        return next((control.url for control, marker in self._marked if marker.number + offset == 1), None)


def _shows_number(control: Control, number: int) -> bool:
    """Whether a lone number stands beside the current page's, as in a pager and unlike a footnote."""
    holder = control.node.parent
    if holder is not None and holder.tag in ("li", "td", "span"):
        holder = holder.parent
    return holder is not None and str(number) in re.findall(r"\d+", holder.text(separator=" ")[:200])


def _leads_to_second_page(control: Control, marker: Marker) -> bool:
    if marker.number not in (1, 2) or (marker.number == 1 and marker.form is not Form.SUFFIX):
        return False
    # A second story under the same headline gets the slug name-2.
    return control.role is Role.NEXT_PAGE or (control.role is Role.ONWARD and not marker.before.endswith("-"))


def _leads_to_first_page(control: Control, own: Marker) -> bool:
    if control.role is not Role.BACK and control.number != 1:
        return False
    if own.form is Form.NAMED:
        return own.number == 2
    if own.form is Form.BARE:
        return own.number == 2 and _names_a_story(own)
    return not own.before.endswith("-") or control.node.attrs.get("rel") is None


def _is_surely_page(marker: Marker) -> bool:
    if marker.form is Form.NAMED:
        return True
    if marker.number > _MAX_UNCONFIRMED_SUFFIX or not _names_a_story(marker):
        return False
    if marker.form is Form.BARE:
        return not _ENDS_IN_ID.search(marker.unmarked)
    return bool(
        _ENDS_IN_ID.search(marker.unmarked) or _PHPCMS_NAME.search(marker.unmarked)
    ) or marker.before.endswith("_")


def _names_a_story(marker: Marker) -> bool:
    """Whether the address names one story even without the marker, which /20240102_3.html does not."""
    if _ENDS_IN_DAY.search(marker.unmarked) or _is_numbered_file(marker):
        return False
    return looks_like_story(marker.unmarked) or (
        marker.form is Form.SUFFIX and bool(_ENDS_IN_ID.search(marker.unmarked))
    )


def _is_numbered_file(marker: Marker) -> bool:
    return marker.form is Form.BARE and marker.after.startswith(".")
