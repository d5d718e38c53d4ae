"""Text files that users write, in the encodings that their editors save."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Any

from newsspider.errors import BadInput
from newsspider.text.folding import fold

MAX_FILE_BYTES = 50_000_000

# UTF-32's little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE_BYTES = 20_000


def read_text_file(path: Path) -> str:
    """With `\\n` for line ends."""
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        raise BadInput(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(content) > MAX_FILE_BYTES:
        raise BadInput(f"{path} is larger than {MAX_FILE_BYTES // 1_000_000} MB")
    text = content.decode(_encoding_of(content), "replace")
    if "\0" in text:
        raise BadInput(f"{path} is not text: save it as plain text, in UTF-8")
    # Files that were joined together have a mark at the start of each part.
    return re.sub(r"\r+\n?", "\n", text).replace("\ufeff", "").rstrip("\x1a")


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: {error}{_syntax_hint(text, str(error))}") from None
    except ValueError:
        raise BadInput(f"{path}: a number has too many digits") from None
    except RecursionError:
        raise BadInput(f"{path}: nested too deeply") from None


def _syntax_hint(text: str, message: str) -> str:
    place = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(place[1]) - 1 if place else -1]
    if re.search(r"=\s*[\[{]?\s*[“”‘’]|^[^\"']*[＝\u3000\xa0]", line):
        return "; outside quotes, use plain ASCII quotes, signs and spaces"
    if re.search(r"(?:^|[{,])\s*[^\x00-\x7f]\w*\s*=", line):
        return '; put a Chinese key in "quotes"'
    if line.startswith("```"):
        return "; remove the ``` lines"
    if "\\" in line and '"' in line:
        return "; put text that has a backslash in 'single quotes'"
    return ""


def _encoding_of(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    if content.count(0) > len(content) / 10:  # UTF-16 without its mark: each ASCII letter has a zero byte.
        return "utf-16-le" if content[1::2].count(0) > content[::2].count(0) else "utf-16-be"
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return _legacy_encoding(content[:_SAMPLE_BYTES])
    # A little GBK can be valid UTF-8 by chance: 芯片 is, and comes out as phonetic letters.
    is_odd = re.search("[\u0180-\u036f]", text)
    sample = content[:_SAMPLE_BYTES].decode("gb18030", "replace") if is_odd else ""
    return "gb18030" if _share_of_common_chinese(sample) == 1 else "utf-8"


def _legacy_encoding(sample: bytes) -> str:
    """Windows' "ANSI" in mainland China, in Taiwan and Hong Kong, or in the West."""
    shares = {name: _share_of_common_chinese(sample.decode(name, "replace")) for name in ("gb18030", "cp950")}
    best = max(shares, key=lambda name: shares[name] + 0.1 * (name == "gb18030"))
    # Accented letters mostly stand alone, and the bytes of Chinese characters in pairs.
    is_western = len(re.findall(rb"[\x80-\xff]{2}", sample)) < len(re.findall(rb"[\x80-\xff]", sample)) / 8
    return "cp1252" if is_western and re.search(rb"[a-zA-Z][\x80-\xff]|[\x80-\xff][a-z]{2}", sample) else best


def _share_of_common_chinese(text: str) -> float:
    """In GB 2312, punctuation is in rows A1 and A3, and the 3,755 common characters in rows B0 to D7."""
    characters = (fold(c) if c.isalpha() else c for c in text if not c.isascii())
    rows = [character.encode("gb2312", "replace")[0] for character in characters]
    return sum(row in (0xA1, 0xA3) or 0xB0 <= row <= 0xD7 for row in rows) / max(len(rows), 1)
