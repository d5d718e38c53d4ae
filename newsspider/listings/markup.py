"""The little XML that listings need. A DOCTYPE is only ever skipped, so its entities are never resolved."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

_COMMENT = r"<!--(?:[^-]++|-(?!->))*+-->"
_QUOTED = r""""[^"]*+"|'[^']*+'"""
_DOCTYPE = rf"""<!DOCTYPE(?:[^\["'>]++|{_QUOTED}|\[(?:{_COMMENT}|[^\]"'<]++|<(?!!--)|{_QUOTED})*+\])*+>"""
_ROOT = re.compile(
    rf"(?:[\s\ufeff]++|<\?[^>]*+>|{_COMMENT}|{_DOCTYPE})*+(<)([\w.-]++:)?([\w.-]++)", re.IGNORECASE
)
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")

_OUTLINE = re.compile(r"""<!--.*?(?:-->|\Z)|<outline\b((?:[^<>"']++|"[^"]*+"|'[^']*+')*+)""", re.DOTALL)
_ATTRIBUTE = re.compile(
    r"""\s(xmlurl|htmlurl|url|title|text)\s*+=\s*+(?:"([^"]++)"|'([^']++)')""", re.IGNORECASE
)


class Root(NamedTuple):
    name: str
    # With its colon, or empty.
    prefix: str
    start: int


def root_of(text: str) -> Root | None:
    found = _ROOT.match(text)
    return Root(found[3].lower(), found[2] or "", found.start(1)) if found else None


def text_of(content: str) -> str:
    """What an element or attribute says. A bare `&`, as careless sites write in URLs, stays as it is."""
    content = content.strip()
    if content.startswith("<![CDATA["):
        return content.removeprefix("<![CDATA[").removesuffix("]]>").strip()
    return (
        _REFERENCE.sub(lambda reference: html.unescape(reference[0]), content) if "&" in content else content
    )


def is_opml(text: str) -> bool:
    root = root_of(text)
    return root is not None and root.name == "opml"


def outlines(text: str) -> Iterator[tuple[int, str, str]]:
    """Each outline's line, its feed or else its site, and its name."""
    line, counted = 1, 0
    for outline in _OUTLINE.finditer(text):
        said = {
            name.lower(): double or single for name, double, single in _ATTRIBUTE.findall(outline[1] or "")
        }
        if address := said.get("xmlurl") or said.get("htmlurl") or said.get("url"):
            line += text.count("\n", counted, outline.start())
            counted = outline.start()
            yield line, text_of(address), text_of(said.get("text") or said.get("title") or "")
