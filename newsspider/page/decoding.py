"""Bytes to text."""


def decode(content: bytes, content_type: str | None = None, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the Python codec that gave it."""
    for codec in filter(None, (encoding, "utf-8")):
        try:
            return content.decode(codec), codec
        except UnicodeDecodeError:
            continue
    return content.decode("gb18030", "replace"), "gb18030"
