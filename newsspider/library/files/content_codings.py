"""Undoes the Content-Encoding of a body that another crawler archived as it came."""

import sys
import zlib
from typing import Any

from newsspider.text.reasons import Reason


class BadBody(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


def decoded(body: bytes, codings: str, limit: int) -> bytes:
    for coding in reversed(codings.lower().replace(",", " ").split()):
        if coding in _DECODERS and body:
            body = _decoded(body, coding, limit)
        elif not _is_markup(body) and coding not in ("identity", "none") and not coding.startswith("utf"):
            raise BadBody(Reason.UNREADABLE)
    return body


def _decoded(body: bytes, coding: str, limit: int) -> bytes:
    try:
        plain, is_whole = _DECODERS[coding](body, limit + 1)
        fault = Reason.TOO_LARGE if len(plain) > limit else None if is_whole else Reason.CUT_OFF
    except Exception:  # Each library has errors of its own.
        fault = Reason.UNREADABLE
    if fault and not _is_markup(body):
        raise BadBody(fault)
    # Some tools store the decoded body, and leave the header.
    return body if fault else plain


def _is_markup(body: bytes) -> bool:
    return body[:1000].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{", b"[{"))


def _members(new_decoder: Any, body: bytes, limit: int) -> tuple[bytes, bool]:
    """A body may be several compressed streams in a row."""
    parts, magic = [], body[:2]
    while True:
        decoder = new_decoder()
        parts.append(decoder.decompress(body, limit))
        body, limit = decoder.unused_data, limit - len(parts[-1])
        if not (decoder.eof and limit and body.startswith(magic)):
            return b"".join(parts), decoder.eof


def _gzip(body: bytes, limit: int) -> tuple[bytes, bool]:
    return _members(lambda: zlib.decompressobj(zlib.MAX_WBITS + 32), body, limit)


def _deflate(body: bytes, limit: int) -> tuple[bytes, bool]:
    try:
        return _gzip(body, limit)
    except zlib.error:  # Some servers leave out zlib's frame.
        return _members(lambda: zlib.decompressobj(-zlib.MAX_WBITS), body, limit)


def _brotli(body: bytes, limit: int) -> tuple[bytes, bool]:
    import brotli

    decoder = brotli.Decompressor()
    return decoder.process(body, output_buffer_limit=limit), decoder.is_finished()


def _zstd(body: bytes, limit: int) -> tuple[bytes, bool]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return _members(zstd.ZstdDecompressor, body, limit)


_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
