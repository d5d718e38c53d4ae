"""Undoes a Content-Encoding. Scrapy and urllib3 do too, but take a stream that ends early for a whole one."""

import sys
import zlib
from collections.abc import Iterator
from io import BytesIO

from newsspider.text.reasons import Reason

try:
    import brotli
except ImportError:
    import brotlicffi as brotli
if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK = 2**18
_GZIP_MAGIC = b"\x1f\x8b"


def codings_in(header: str) -> list[str]:
    """In the order in which they are undone."""
    return header.lower().replace(",", " ").split()[::-1]


def decompress(body: bytes, coding: str, limit: int) -> tuple[bytes, Reason | None]:
    """As much as can be had, and why that is not all. `coding` is one of `CODINGS`."""
    unpacked = BytesIO()
    try:
        for chunk in CODINGS[coding](body):
            unpacked.write(chunk)
            if unpacked.tell() > limit:
                return b"", Reason.TOO_LARGE
    except EOFError:
        return unpacked.getvalue(), Reason.CUT_OFF
    except (zlib.error, brotli.error, zstd.ZstdError):
        return unpacked.getvalue(), Reason.CUT_OFF if unpacked.tell() else Reason.UNREADABLE
    return unpacked.getvalue(), None


def _inflated(body: bytes) -> Iterator[bytes]:
    """Some servers leave out zlib's frame, and some send several gzip streams in a row."""
    is_zlib = len(body) > 1 and body[0] % 16 == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
    bits = 32 + zlib.MAX_WBITS if is_zlib or body.startswith(_GZIP_MAGIC) else -zlib.MAX_WBITS
    unpacker = zlib.decompressobj(bits)
    while not unpacker.eof:
        yield (chunk := unpacker.decompress(body, _CHUNK))
        body = unpacker.unconsumed_tail
        if not (chunk or unpacker.eof):
            raise EOFError
        if unpacker.unused_data.startswith(_GZIP_MAGIC):
            body, unpacker = unpacker.unused_data, zlib.decompressobj(bits)


def _unbrotlied(body: bytes) -> Iterator[bytes]:
    unpacker = brotli.Decompressor()
    yield unpacker.process(body, output_buffer_limit=_CHUNK)
    while not unpacker.is_finished():
        yield (chunk := unpacker.process(b"", output_buffer_limit=_CHUNK))
        if not (chunk or unpacker.is_finished()):
            raise EOFError


def _unzstded(body: bytes) -> Iterator[bytes]:
    with zstd.ZstdFile(BytesIO(body)) as stream:
        yield from iter(lambda: stream.read1(_CHUNK), b"")


CODINGS = dict.fromkeys(("gzip", "x-gzip", "deflate"), _inflated) | {"br": _unbrotlied, "zstd": _unzstded}
