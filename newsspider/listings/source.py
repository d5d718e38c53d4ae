"""A listing's bytes as a stream of text: decompressed, capped and decoded."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import partial

from newsspider.page.decoding import decode

MAX_BYTES = 100_000_000
_CHUNK_BYTES = 1 << 18
_GZIP_MAGIC = b"\x1f\x8b"
_DECLARED = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding=["']([\w-]{1,30})""")


class Source:
    """Can be read more than once. `problem` says why a reading ended early."""

    def __init__(self, content: bytes, content_type: str | None) -> None:
        self._content = content
        self._content_type = content_type
        self.problem: str | None = None

    def head(self, size: int) -> str:
        """The start, decoded only well enough to tell what it is."""
        start = next(self._byte_chunks(size), b"")
        return start.decode("utf-16" if _is_utf16(start) else "utf-8-sig", "replace")

    def text(self, limit: int) -> str:
        content = b"".join(self._byte_chunks(_CHUNK_BYTES, limit))
        return content.decode(self._codec(content), "replace")

    def chunks(self) -> Iterator[str]:
        """The charset is chosen at the first chunk that is not ASCII."""
        decoder = None
        for chunk in self._byte_chunks(_CHUNK_BYTES, MAX_BYTES):
            if decoder is None and not chunk.isascii():
                decoder = codecs.getincrementaldecoder(self._codec(chunk))("replace")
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

    def _codec(self, sample: bytes) -> str:
        if _is_utf16(sample):
            return "utf-16"
        try:
            codecs.getincrementaldecoder("utf-8")().decode(sample)
        except UnicodeDecodeError:
            declared = _DECLARED.match(self._content)
            claim = f"text/xml; charset={declared[1].decode()}" if declared else self._content_type
            return decode(sample, claim)[1]
        return "utf-8-sig"


def _is_utf16(content: bytes) -> bool:
    return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
