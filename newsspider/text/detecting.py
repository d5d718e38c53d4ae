"""Which encoding bytes are in, for pages and for users' files. A claim is only a hint: the bytes decide."""

import codecs
import re
from collections.abc import Callable, Sequence
from itertools import islice

from newsspider.text.charsets import LATIN, OTHER_SCRIPTS, WIDE, likeness

SAMPLE_BYTES = 3000
# A claimed encoding that reads this well is believed at once; otherwise it has a head start on the rest.
CONVINCING = 0.7
HEAD_START = 0.12
ALL_CODECS = (*WIDE, *LATIN, *OTHER_SCRIPTS)

# UTF-32's little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Non-ASCII text, from the start of a character, with the ASCII second bytes of Big5 and Shift_JIS.
_FOREIGN_RUN = re.compile(rb"[\x80-\xff](?:[\x80-\xff]|[ -~](?=[\x80-\xff])){0,1000}+[ -~]{0,3}")
_MOST_RUNS = 20_000
_ASCII = bytes(range(128))
_WIDE_CHARACTER = re.compile("[^\0-\u07ff]")
# What a word or two of GBK comes out as, where it is valid UTF-8 by chance: 芯片 is phonetic letters.
_RARE_LETTER = re.compile("[\x80-\x9f\u0180-\u036f\u03d0-\u03ff\u0460-\u058f\u0700-\u07ff]")
_FEW_CHARACTERS = 8
_PLAUSIBLE = 0.5


def detect(
    content: bytes, claims: Callable[[], list[str]], candidates: Sequence[str] = ALL_CODECS
) -> tuple[str, str]:
    """The text and its codec. `claims` is asked only if the bytes are not plainly Unicode."""
    if codec := _wide_unicode(content):
        return decoded(content, codec)
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        text = content.decode()
    except UnicodeDecodeError:
        sample = _sample(content)
        codec = "utf-8" if _is_damaged_utf8(sample) else _likeliest(sample, claims(), candidates)
        return decoded(content, codec)
    if len(content) - len(text) < _FEW_CHARACTERS and (text.isascii() or not _WIDE_CHARACTER.search(text)):
        for claim in claims()[:1]:  # ASCII fits any claim.
            is_odd = claim in WIDE and _RARE_LETTER.search(text)
            if text.isascii() or (is_odd and likeness(content, claim) > _PLAUSIBLE):
                return decoded(content, claim)
    return text, "utf-8"


def decoded(content: bytes, codec: str) -> tuple[str, str]:
    text = content.decode(codec, _LENIENT if codec in ("gb18030", "big5hkscs") else "replace")
    # A download may end in the middle of a character.
    return text.removeprefix("\ufeff").removesuffix("\ufffd"), codec


def _wide_unicode(content: bytes) -> str | None:
    """UTF-16 or UTF-32, by a byte-order mark or by the zero halves of ASCII letters."""
    for mark, codec in _MARKS:
        if content.startswith(mark):
            return codec
    start = content[:2000]
    if b"\0" in start:
        even, odd = start[::2], start[1::2]
        for codec, low, high in (("utf-16-le", even, odd), ("utf-16-be", odd, even)):
            letters = start.decode(codec, "ignore").encode("ascii", "ignore").replace(b"\0", b"")
            is_one_sided = high.count(0) > max(1.5 * low.count(0), 2)
            if is_one_sided and len(letters) > len(low) / 20 and _is_text(letters):
                return codec
    return None


def _is_text(letters: bytes) -> bool:
    return b"".join(letters.split()).decode().isprintable()


def _is_damaged_utf8(sample: bytes) -> bool:
    """Other encodings make valid UTF-8 of less than half of their non-ASCII bytes, if there are many."""
    high = len(sample.translate(None, _ASCII))
    lost = len(sample) - len(sample.decode(errors="ignore").encode())
    return lost <= 0.25 * (high - _FEW_CHARACTERS)


def _sample(content: bytes) -> bytes:
    """Runs of non-ASCII text from all over the page, each with the letters before it."""
    runs = list(islice(_FOREIGN_RUN.finditer(content), _MOST_RUNS))
    step = 1 + sum(run.end() - run.start() for run in runs) // SAMPLE_BYTES
    pieces = []
    for run in runs[::step]:
        before = content[max(run.start() - 2, 0) : run.start()]
        pieces.append(before + run[0] if before.isalpha() else run[0])
    return b"\n".join(pieces)


def _likeliest(sample: bytes, claims: list[str], candidates: Sequence[str]) -> str:
    scores = {claim: likeness(sample, claim) for claim in claims if claim != "utf-8"}
    for claim, score in scores.items():
        if claim in WIDE and score >= CONVINCING:
            return claim
    # Servers claim Latin-1 when they know nothing.
    scores = {
        claim: score + HEAD_START * (0.3 if claim == "cp1252" else 1) for claim, score in scores.items()
    }
    for codec in candidates:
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
