"""Stable short names for things. Libraries store them, so they never change."""

from hashlib import sha1


def key_of(value: str | bytes) -> int:
    """A signed 64-bit number for a text, or for a digest such as a request's fingerprint."""
    digest = sha1(value.encode("utf-8", "replace")).digest() if isinstance(value, str) else value
    return int.from_bytes(digest[:8], signed=True)


def id_of(text: str) -> str:
    return sha1(text.encode("utf-8", "replace")).hexdigest()[:16]
