"""Bytes to text. What the header and the page claim is only a hint: the bytes decide."""

import codecs
import re
from itertools import islice

from w3lib.encoding import http_content_type_encoding, resolve_encoding

from newsspider.page.charsets import LATIN, OTHER_SCRIPTS, WIDE, likeness

# How far into a page its declaration is looked for.
MAX_DECLARATION_OFFSET = 200_000
SAMPLE_BYTES = 3000
# A claimed encoding that reads this well is believed at once; otherwise it has a head start on the rest.
CONVINCING = 0.7
HEAD_START = 0.12

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
# Non-ASCII text, from the start of a character, with the ASCII second bytes of Big5 and Shift_JIS.
_FOREIGN_RUN = re.compile(rb"[\x80-\xff](?:[\x80-\xff]|[ -~](?=[\x80-\xff])){0,1000}+[ -~]{0,3}")
_ASCII = bytes(range(128))
_WIDE_CHARACTER = re.compile("[^\0-\u07ff]")


def decode(content: bytes, content_type: str | None = None, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the Python codec that gave it. `encoding`, if it names a codec, overrules all else."""
    if codec := _codec(encoding) or _wide_unicode(content):
        return _decode(content, codec)
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        text = content.decode()
    except UnicodeDecodeError:
        if _is_damaged_utf8(content):
            return _decode(content, "utf-8")
        return _decode(content, _likeliest(content, _claims(content, content_type)))
    if len(content) - len(text) < 8 and not _WIDE_CHARACTER.search(text):
        # ASCII fits any claim, and a word or two of GBK can be valid UTF-8 by chance.
        for claim in _claims(content, content_type)[:1]:
            if text.isascii() or (claim in WIDE and likeness(content, claim) > 0.5):
                return _decode(content, claim)
    return text, "utf-8"


def _decode(content: bytes, codec: str) -> tuple[str, str]:
    text = content.decode(codec, _LENIENT if codec in ("gb18030", "big5hkscs") else "replace")
    # A download may end in the middle of a character.
    return text.removeprefix("\ufeff").removesuffix("\ufffd"), codec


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


def _wide_unicode(content: bytes) -> str | None:
    """UTF-16 or UTF-32, by a byte-order mark or by the zero halves of ASCII markup."""
    for mark, codec in _BOMS:
        if content.startswith(mark):
            return codec
    start = content[:2000]
    if b"\0" in start:
        even, odd = start[::2], start[1::2]
        for codec, low, high in (("utf-16-le", even, odd), ("utf-16-be", odd, even)):
            if (
                b"<" in low
                and high.count(0) > 3 + 4 * low.count(0)
                and start.decode(codec, "ignore").count("<") > 1
            ):
                return codec
    return None


def _claims(content: bytes, content_type: str | None) -> list[str]:
    declared = _DECLARATION.search(content, 0, MAX_DECLARATION_OFFSET)
    labels = (http_content_type_encoding(content_type), declared and resolve_encoding(declared[1].decode()))
    return [codec for codec in map(_codec, labels) if codec and not codec.startswith(("utf-16", "utf-32"))]


def _is_damaged_utf8(content: bytes) -> bool:
    """Other encodings make valid UTF-8 of less than half of their non-ASCII bytes."""
    sample = _sample(content)
    high = len(sample.translate(None, _ASCII))
    lost = len(sample) - len(sample.decode(errors="ignore").encode())
    return lost <= 0.25 * high


def _sample(content: bytes) -> bytes:
    """Runs of non-ASCII text from all over the page, each with the letters before it."""
    runs = list(islice(_FOREIGN_RUN.finditer(content), 20_000))
    step = 1 + sum(run.end() - run.start() for run in runs) // SAMPLE_BYTES
    pieces = []
    for run in runs[::step]:
        before = content[max(run.start() - 2, 0) : run.start()]
        pieces.append(before + run[0] if before.isalpha() else run[0])
    return b"\n".join(pieces)


def _likeliest(content: bytes, claims: list[str]) -> str:
    sample = _sample(content)
    scores = {claim: likeness(sample, claim) for claim in claims if claim != "utf-8"}
    for claim, score in scores.items():
        if claim in WIDE and score >= CONVINCING:
            return claim
    # Servers claim Latin-1 when they know nothing.
    scores = {
        claim: score + HEAD_START * (0.3 if claim == "cp1252" else 1) for claim, score in scores.items()
    }
    for codec in (*WIDE, *LATIN, *OTHER_SCRIPTS):
        if codec not in scores:
            scores[codec] = likeness(sample, codec)
    best = max(scores, key=scores.__getitem__)
    return "utf-8" if "utf-8" in claims and scores[best] < 0.3 else best


def _decode_vendor_character(error: UnicodeError) -> tuple[str, int]:
    """Windows adds the euro sign to GBK, and a few characters to Big5."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    pair = error.object[error.start : error.start + 2]
    if error.encoding == "gb18030":
        return "€" if pair[0] == 0x80 else "\ufffd", error.start + 1
    character = pair.decode("cp950", "ignore")
    return (character, error.start + 2) if not character.isascii() else ("\ufffd", error.start + 1)


_LENIENT = "newsspider.vendor"
codecs.register_error(_LENIENT, _decode_vendor_character)
