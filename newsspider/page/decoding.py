"""A page's bytes to text, with what its header and its markup claim."""

import codecs
import re

from w3lib.encoding import http_content_type_encoding, resolve_encoding

from newsspider.text.detecting import decoded, detect

# How far into a page its declaration is looked for.
MAX_DECLARATION_OFFSET = 200_000

# Pages labelled with a standard use its vendors' extensions too.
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
_DECLARATION = re.compile(
    rb"""<(?:meta\s[^<>]{0,300}?charset|\?xml\s[^<>]{0,100}?encoding)\s?=\s?["']?\s?([\w-]{2,30})""", re.I
)


def decode(content: bytes, content_type: str | None = None, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the Python codec that gave it. `encoding`, if it names a codec, overrules all else."""
    if codec := _codec(encoding):
        return decoded(content, codec)
    return detect(content, lambda: _claims(content, content_type))


def _codec(label: str | None) -> str | None:
    if not label:
        return None
    try:
        name = codecs.lookup(resolve_encoding(label) or label).name
        b"\xff<".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    name = name if name.startswith("utf") else name.replace("-", "_")
    return _SUPERSETS.get(name, name)


def _claims(content: bytes, content_type: str | None) -> list[str]:
    declared = _DECLARATION.search(content, 0, MAX_DECLARATION_OFFSET)
    labels = (http_content_type_encoding(content_type), declared and resolve_encoding(declared[1].decode()))
    return [codec for codec in map(_codec, labels) if codec and not codec.startswith(("utf-16", "utf-32"))]
