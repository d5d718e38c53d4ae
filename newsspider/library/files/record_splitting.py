"""A WARC or ARC file, cut into its records. Damage costs only the record that it is in."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from newsspider.text.reasons import Reason

try:
    from isal import isal_zlib as zlib
except ImportError:  # It is built for the common processors only.
    import zlib  # type: ignore[no-redef]

MAX_RECORD_BYTES = 64 * 2**20
GZIP = zlib.MAX_WBITS + 16
GZIP_MAGIC = b"\x1f\x8b\x08"

_CHUNK = 2**16
_LINES = rb"(?:[^\r\n]+\r?\n)*?"
_WARC_HEAD = rb"WARC/\d\.\d+\r?\n%b(?i:content-length):[ \t]*(\d{1,20})[ \t]*\r?\n%b\r?\n" % (_LINES, _LINES)
_ARC_HEAD = rb"[a-z]+:[^\n]+? \S+ \d{14} [^\n]*? (\d{1,20})\r?\n"
_HEAD = re.compile(_WARC_HEAD + b"|" + _ARC_HEAD)
_PLAIN_START = re.compile(rb"WARC/\d\.\d+\r?\n|(?<=\n)https?://\S+ \S+ \d{14} ")
_GZIP_START = re.compile(re.escape(GZIP_MAGIC))
_LINE_ENDS = re.compile(rb"[\r\n]*")
# More than either kind of start takes up.
_OVERLAP = 4096


class Record(NamedTuple):
    offset: int
    end: int
    # Decompressed. Of a record that is too large, only the start.
    content: bytes = b""
    # As it is in the file.
    packed: bytes = b""
    fault: Reason | None = None


def split(stream: IO[bytes], name: str) -> Iterator[Record]:
    """Offsets count from where the stream is. A stretch of damage is one record, with a fault."""
    window = _Window(stream)
    start = window.peek(_CHUNK)
    is_gzip = start.startswith(GZIP_MAGIC) or (".gz" in name.lower() and not _HEAD.match(start))
    read, next_start = (_gzip_record, _GZIP_START) if is_gzip else (_plain_record, _PLAIN_START)
    damage_from = None
    while window.peek(1):
        offset = window.offset
        if record := read(window):
            if damage_from is not None:
                yield Record(damage_from, offset, fault=Reason.DAMAGED_RECORD)
            damage_from = None
            yield record
        else:
            damage_from = offset if damage_from is None else damage_from
            window.skip_to(next_start)
    if damage_from is not None:
        yield Record(damage_from, window.offset, fault=Reason.DAMAGED_RECORD)


def is_one_gzip(record: Record) -> bool:
    """Whether this is several records, from a file that was compressed as a whole."""
    head = _HEAD.match(record.content, 0, _CHUNK)
    if not head or (not record.packed and not record.fault):
        return False
    return bool(_PLAIN_START.search(record.content, head.end() + int(head[1] or head[2]) - 1))


class _Window:
    """The part of a stream that has been read but not passed. A bucket's stream cannot go back."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._data, self.offset = stream, bytearray(), 0

    def peek(self, size: int, start: int = 0) -> bytes:
        while len(self._data) < start + size and (chunk := self._stream.read(_CHUNK)):
            self._data += chunk
        return bytes(self._data[start : start + size])

    def advance(self, size: int) -> None:
        while size > 0 and self.peek(1):
            step = min(size, len(self._data))
            del self._data[:step]
            self.offset, size = self.offset + step, size - step

    def skip_to(self, pattern: re.Pattern[bytes]) -> None:
        """At least one byte, and at most to the end."""
        while not (found := pattern.search(seen := self.peek(_CHUNK), 1)) and len(seen) == _CHUNK:
            self.advance(_CHUNK - _OVERLAP)
        self.advance(found.start() if found else len(seen))


def _gzip_record(window: _Window) -> Record | None:
    offset, member, parts, size, used = window.offset, zlib.decompressobj(GZIP), [], 0, 0
    while not member.eof:
        if not (chunk := window.peek(_CHUNK // 4, used)):
            return None
        try:
            part = member.decompress(chunk)
        except zlib.error:  # type: ignore[misc]
            return None
        used += len(chunk) - len(member.unused_data)
        if size <= MAX_RECORD_BYTES:
            parts.append(part)
        size += len(part)
        if used > MAX_RECORD_BYTES:
            window.advance(used)
            used = 0
    content = b"".join(parts)
    # Looking for the next record after damage can come upon a compressed body.
    if content and not _HEAD.match(content, 0, _CHUNK):
        return None
    packed = window.peek(used)
    window.advance(used)
    if size > MAX_RECORD_BYTES:
        return Record(offset, window.offset, content[:_CHUNK], fault=Reason.TOO_LARGE)
    return Record(offset, window.offset, content, packed)


def _plain_record(window: _Window) -> Record | None:
    offset, start = window.offset, window.peek(_CHUNK)
    if not (head := _HEAD.match(start)):
        return None
    size = head.end() + int(head[1] or head[2])
    is_too_large = size > MAX_RECORD_BYTES
    # A wrong length would swallow the records that follow.
    if not is_too_large and not _ends_record(window.peek(_OVERLAP, size - 1)):
        return None
    content = start if is_too_large else window.peek(size)
    window.advance(size)
    window.advance(_LINE_ENDS.match(window.peek(_OVERLAP)).end())  # type: ignore[union-attr]
    return Record(offset, window.offset, content, fault=Reason.TOO_LARGE if is_too_large else None)


def _ends_record(from_last_byte: bytes) -> bool:
    rest = from_last_byte[1:]
    return bool(from_last_byte) and (not rest or rest[:1] in b"\r\n" or bool(_HEAD.match(rest)))
