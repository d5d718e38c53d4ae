"""A page's bytes to text. The bytes decide, since headers and `<meta>` tags are often wrong."""

import codecs
from contextlib import suppress

from resiliparse.parse.encoding import detect_encoding
from w3lib.encoding import resolve_encoding

# Pages in a standard use its vendors' extensions too.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "cp950": "big5hkscs",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "iso8859_1": "cp1252",
    "ascii": "cp1252",
}


def decode(content: bytes, *, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the Python codec that gave it. `encoding`, if it names a codec, overrules the bytes."""
    if not (codec := _codec(encoding)):
        # Resiliparse takes a UTF-8 page with only a few curly quotes or accents for Latin-1 or Greek.
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig"), "utf-8"
        # By default it reads both ends of a long page, which may be all script.
        codec = _codec(detect_encoding(content, max_len=0, html5_compatible=False)) or "utf-8"
    # Its `bytes_to_str` would read all of a page as Latin-1 for one damaged byte.
    return content.decode(codec, "replace").removeprefix("\ufeff").removesuffix("\ufffd"), codec


def _codec(label: str | None) -> str | None:
    if not label:
        return None
    try:
        # To the web UTF-16 is little-endian, where Python goes by the mark.
        name = codecs.lookup(label if label.lower() == "utf-16" else resolve_encoding(label) or label).name
        b"\xff<".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    name = name if name.startswith("utf") else name.replace("-", "_")
    return _SUPERSETS.get(name, name)
