"""Text files that users write, in the encodings that their editors save."""

import re
import tomllib
from pathlib import Path
from typing import Any

from newsspider.errors import BadInput

MAX_FILE_BYTES = 50_000_000

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Windows' "ANSI" in mainland China, and in Taiwan and Hong Kong. With the West's too, short files in these
# would often be taken for that.
_GBK, _BIG5 = "gb18030", "big5hkscs"


def read_text_file(path: Path) -> str:
    return decode_text(read_file(path), str(path))


def read_file(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise BadInput("cannot read {path}: {cause}", path=path, cause=cause) from None
    if len(content) > MAX_FILE_BYTES:
        raise BadInput("{name} is larger than {size} MB", name=path, size=MAX_FILE_BYTES // 1_000_000)
    return content


def decode_text(content: bytes, name: str) -> str:
    """With `\\n` for line ends."""
    from chardet import detect  # Slow to load.

    # DOS ends a file with Ctrl-Z, which would make a short one look binary.
    sample, encodings = content.rstrip(b"\x1a"), (*_UNICODE, _GBK, _BIG5)
    found = detect(sample, max_bytes=MAX_FILE_BYTES, include_encodings=encodings, no_match_encoding=_GBK)
    try:
        text = content.decode(found["encoding"] or "")
    except (LookupError, UnicodeDecodeError):
        raise BadInput("{name} is not text: save it as plain text, in UTF-8", name=name) from None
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
