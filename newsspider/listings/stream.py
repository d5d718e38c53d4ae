"""A listing's bytes as a stream of text: decompressed, capped and decoded."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from functools import partial

from newsspider.page.document import decode

MAX_BYTES = 100_000_000
_CHUNK_BYTES = 1 << 18
_NOT_ASCII = bytes(range(0x80, 0x100))
_GZIP_MAGIC = b"\x1f\x8b"


class Stream:
    """Can be read more than once. `problem` says why a reading ended early."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self.problem: str | None = None

    def head(self, size: int) -> str:
        """The start, decoded only well enough to tell what it is."""
        start = next(self._byte_chunks(size), b"")
        return start.decode("utf-16" if _is_utf16(start) else "utf-8-sig", "replace")

    def text(self, limit: int) -> str:
        return decode(b"".join(self._byte_chunks(_CHUNK_BYTES, limit)))[0]

    def chunks(self) -> Iterator[str]:
        """The charset is chosen at the first chunk that is not ASCII."""
        decoder = None
        for chunk in self._byte_chunks(_CHUNK_BYTES, MAX_BYTES):
            if decoder is None and not chunk.isascii():
                codec = decode(chunk.rstrip(_NOT_ASCII))[1]  # A chunk may end within a character.
                decoder = codecs.getincrementaldecoder("utf-8-sig" if codec == "utf-8" else codec)("replace")
            yield decoder.decode(chunk) if decoder else chunk.decode("ascii")

    def _byte_chunks(self, size: int, limit: int = MAX_BYTES) -> Iterator[bytes]:
        stream: io.BufferedIOBase = io.BytesIO(self._content)
        if self._content.startswith(_GZIP_MAGIC):
            stream = gzip.GzipFile(fileobj=stream)
        remaining = limit
        try:
            for chunk in iter(partial(stream.read1, size), b""):
                yield chunk[:remaining]
                remaining -= len(chunk)
                if remaining < 0:
                    self.problem = f"only the first {limit // 1_000_000} MB were read"
                    return
        except (OSError, EOFError, zlib.error):
            self.problem = "the gzip data is broken"


def _is_utf16(content: bytes) -> bool:
    return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
