"""OPML, in which feed readers export their subscriptions."""

import re
from collections.abc import Iterator

from newsspider.listings.markup import root_of, text_of

_OUTLINE = re.compile(r"""<!--.*?(?:-->|\Z)|<outline\b((?:[^<>"']++|"[^"]*+"|'[^']*+')*+)""", re.DOTALL)
_ADDRESS = re.compile(r"""\s(xmlurl|htmlurl|url)\s*+=\s*+(?:"([^"]++)"|'([^']++)')""", re.IGNORECASE)


def is_opml(text: str) -> bool:
    root = root_of(text)
    return root is not None and root.name == "opml"


def outlines(text: str) -> Iterator[tuple[int, str]]:
    """Each outline's line, and its feed or else its site."""
    line, counted = 1, 0
    for outline in _OUTLINE.finditer(text):
        addresses = {
            name.lower(): double or single for name, double, single in _ADDRESS.findall(outline[1] or "")
        }
        if address := addresses.get("xmlurl") or addresses.get("htmlurl") or addresses.get("url"):
            line += text.count("\n", counted, outline.start())
            counted = outline.start()
            yield line, text_of(address)
