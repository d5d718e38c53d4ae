"""Text files that users write (seeds, topics, rules), in the encodings that their editors save."""

from pathlib import Path

from newsspider.errors import BadInput


def read_text_file(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    from newsspider.page.decoding import decode

    return decode(content)[0].lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
