"""The section (栏目): the site's own name for where a story is filed, from its breadcrumb trail."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from selectolax.lexbor import LexborNode

from newsspider.page.document import Document
from newsspider.page.fields.headline import Headline
from newsspider.page.fields.surroundings import Field
from newsspider.page.fields.titles import is_site_name, parts_of_title
from newsspider.page.lazy_regex import lazy_regex
from newsspider.page.likeness import letters, width
from newsspider.page.lines import Line
from newsspider.page.metadata import Metadata, as_list, tidy
from newsspider.urls import resolve

# A menu of the section's neighbours may stand between the trail and the headline.
MAX_DISTANCE = 60
MAX_CRUMBS, MAX_TRAIL = 8, 200
MAX_WIDTH = 40

_ARROWS = frozenset(">＞»›→▶►")
_MARKS = " /\\|-–—·:：》" + "".join(_ARROWS)
_SEPARATOR = lazy_regex(r"([>＞»›→▶►])| [/\\–—-] ")
_LABEL = lazy_regex(r".{0,20}?(?:位置|you are here)(?:是?\s?[:：]|\s|$)", re.I)
_NAMED = lazy_regex(r"crumb|position|location|\bpath|[-_]path|mbx|weizhi|dqwz", re.I)
_HOME = lazy_regex(r".{0,8}[首主][页頁]|home(?: ?page)?", re.I)
_THIS_PAGE = lazy_regex(
    r".{0,4}(?:正文|[详詳][情细細]|[内內][容文])(?:信息|[页頁区]面?)?|(?:浏览|阅读|查看)\w{0,2}"
)
_NO_NAME = lazy_regex(r"[首主][页頁]|home|(?:第|page )?\d+[页頁]?", re.I)
_INDEX = lazy_regex(r"/(?:(?:index|default|main|list)\.\w+)?$|\.s?html?$")


@dataclass(frozen=True, slots=True)
class _Crumb:
    text: str
    # Where it leads, without the name of an index file.
    place: str = ""
    follows_arrow: bool = False


def find_section(
    document: Document, metadata: Metadata, lines: list[Line], headline: Headline, at: Sequence[Line] = ()
) -> Field:
    """`at` are the lines where the site's layout has its trail."""
    reader = _TrailReader(document, metadata, headline.text)
    end = MAX_DISTANCE if headline.line is None else headline.line
    # A few sites print the trail right below the headline.
    near = lines[max(end - MAX_DISTANCE, 0) : end][::-1] + lines[end + 1 : end + 3]
    for line in [*at, *filter(_may_be_in_a_trail, near)]:
        if crumbs := reader.trail(*_around(line, lines), is_known=line in at):
            if name := reader.section(crumbs):
                return Field(name, "breadcrumb", line)
            break
    found = (Field(name, origin) for crumbs, origin in reader.declared() if (name := reader.section(crumbs)))
    return next(found, Field())


def find_list_name(
    document: Document, metadata: Metadata, lines: list[Line], headline: Headline
) -> str | None:
    """The section that a list is: by its breadcrumb, or else its title or heading. A home page is none."""
    if "/" not in _INDEX.sub("", document.url.partition("//")[2], count=1):
        return None
    for line in dict.fromkeys((headline.line, None)):
        if name := find_section(document, metadata, lines, Headline("", line)).value:
            return name
    sites = {letters(name) for name in metadata.site_names()}
    parts = [part for part in parts_of_title(metadata.window_title) if not _NO_NAME.fullmatch(part)]
    if len(parts) > 1:
        is_site_first = is_site_name(parts[0], sites) and not is_site_name(parts[-1], sites)
        name = parts[-1 if is_site_first else 0]
    else:
        is_heading = headline.line is not None and lines[headline.line].tag in ("h1", "h2", "h3")
        name = (
            headline.text
            if is_heading and (headline.text not in parts or not is_site_name(headline.text, sites))
            else ""
        )
    return name if 1 < width(letters(name)) <= MAX_WIDTH / 2 and letters(name) not in sites else None


def _may_be_in_a_trail(line: Line) -> bool:
    text = line.text
    if len(text) > MAX_TRAIL:
        return False
    is_parted = not _ARROWS.isdisjoint(text) or (line.link_length and "/" in text)
    return bool(is_parted or "位置" in text or _HOME.match(text))


def _around(line: Line, lines: list[Line]) -> tuple[LexborNode, str]:
    """The element and the text of a trail, whose crumbs share a line or are the items of a list."""
    block, parent = line.block, line.block.parent or line.block
    is_item = line.tag in ("li", "dd") and not _SEPARATOR.search(line.text.strip(_MARKS))
    if (is_item or _LABEL.fullmatch(line.text)) and parent.end - parent.start <= 2 * MAX_CRUMBS:
        return parent.node, " / ".join(each.text for each in lines[parent.start : parent.end])
    return block.node, line.text


def _text_of(node: LexborNode) -> str:
    return " ".join(" / ".join(part.text() for part in node.css("li, dd") or [node]).split())


@dataclass(frozen=True, slots=True)
class _TrailReader:
    document: Document
    metadata: Metadata
    headline: str

    def trail(self, node: LexborNode, text: str, is_known: bool = False) -> list[_Crumb]:
        """The crumbs that lead to this page. A menu has none: its links stand side by side."""
        if len(self.headline) > 8:  # It may hold arrows of its own.
            text = text.replace(self.headline, "正文")
        label = _LABEL.match(text)
        crumbs = self._crumbs(node, text[label.end() :] if label else text) if len(text) <= MAX_TRAIL else []
        places = [crumb.place for crumb in crumbs if crumb.place]
        arrows = [index for index, crumb in enumerate(crumbs) if index and crumb.follows_arrow]
        if arrows:  # Whatever else shares its line is no crumb.
            crumbs = [crumbs[index] for index in (arrows[0] - 1, *arrows)]
        if not 0 < len(crumbs) <= MAX_CRUMBS:
            return []
        ends_here = len(crumbs) > 1 and self._is_this_page(crumbs[-1])
        if is_known or label:
            return crumbs if is_known or places or arrows or _is_home(crumbs[0]) else []
        if arrows:
            return crumbs if ends_here or crumbs[0].place or _is_home(crumbs[0]) else []
        descends = len(places) > 2 and all(below.startswith(above) for above, below in pairwise(places))
        is_trail = ends_here or (_is_named(node) and "|" not in text) or (_is_home(crumbs[0]) and descends)
        return crumbs if places and is_trail else []

    def section(self, crumbs: list[_Crumb]) -> str | None:
        sites = {letters(name) for name in self.metadata.site_names()}
        below_home = crumbs[1:] if crumbs and _is_home(crumbs[0]) else crumbs
        names = [crumb.text for crumb in takewhile(lambda crumb: not self._is_this_page(crumb), below_home)]
        own = (name for name in reversed(names) if letters(name) not in sites and not _HOME.fullmatch(name))
        return next((name for name in own if 1 < width(letters(name)) <= MAX_WIDTH), None)

    def declared(self) -> Iterator[tuple[list[_Crumb], str]]:
        metadata = self.metadata
        for entity in metadata.entities:
            if entity.get("@type") == "BreadcrumbList":
                items = [item for item in as_list(entity.get("itemListElement")) if isinstance(item, dict)]
                yield [self._listed(item) for item in items[:MAX_CRUMBS]], "JSON-LD BreadcrumbList"
        for name in as_list(metadata.article.get("articleSection"))[:1]:
            yield [_Crumb(tidy(name))], "JSON-LD articleSection"
        for meta in ("article:section", "columnname"):
            yield [_Crumb(tidy(metadata.metas.get(meta)))], f"meta {meta}"
        # A page's <nav> may have been left out of its lines.
        if node := self.document.tree.css_first('[class*="crumb" i], nav[aria-label*="crumb" i]'):
            yield self.trail(node, _text_of(node)), "breadcrumb"

    def _listed(self, item: dict[str, object]) -> _Crumb:
        target = item.get("item")
        if isinstance(target, dict):
            return _Crumb(tidy(item.get("name") or target.get("name")), self._place(target.get("@id")))
        return _Crumb(tidy(item.get("name")), self._place(target))

    def _crumbs(self, node: LexborNode, text: str) -> list[_Crumb]:
        """Each link is one, and so is each stretch of text between links and separators."""
        stretches = []
        for link in node.css("a")[: 3 * MAX_CRUMBS]:
            if (name := " ".join(link.text().split())) and name in text:
                before, _, text = text.partition(name)
                stretches += [(part, "") for part in _SEPARATOR.split(before) if part]
                stretches.append((name, self._place(link.attributes.get("href")) or "#"))
        stretches += [(part, "") for part in _SEPARATOR.split(text) if part]
        crumbs, follows_arrow = [], False
        for stretch, place in stretches:
            if name := stretch.strip(_MARKS):
                crumbs.append(_Crumb(name, place, follows_arrow))
            follows_arrow = not name and (follows_arrow or stretch in _ARROWS)
        return crumbs

    def _place(self, href: object) -> str:
        is_page = isinstance(href, str) and not href.startswith("#")
        url = resolve(self.document.base_url, str(href)) if is_page else None
        return _INDEX.sub("", url.partition("//")[2], count=1) if url else ""

    def _is_this_page(self, crumb: _Crumb) -> bool:
        key, headline = letters(crumb.text), letters(self.headline)
        is_cut = crumb.text.endswith(("...", "…")) or width(key) > MAX_WIDTH / 2
        is_headline = key == headline or (is_cut and headline.startswith(key[:8]))
        return is_headline or bool(_THIS_PAGE.fullmatch(crumb.text))


def _is_home(first: _Crumb) -> bool:
    return ("." in first.place and "/" not in first.place) or bool(_HOME.fullmatch(first.text))


def _is_named(node: LexborNode) -> bool:
    around = (each.attributes for each in (node, node.parent) if each)
    return any(_NAMED.search(f"{each.get('class')} {each.get('id')}") for each in around)
