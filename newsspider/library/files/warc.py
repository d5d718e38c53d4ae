"""WARC files: cut into records so that damage costs only one, and a record to and from a `Capture`."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import responses
from io import BytesIO
from typing import IO, Any, NamedTuple

from newsspider import __version__
from newsspider.parsing.capture import Capture
from newsspider.text.compression import CODINGS, codings_in, decompress
from newsspider.text.reasons import Reason

try:
    from isal import isal_zlib as zlib
except ImportError:  # It is built for the common processors only.
    import zlib  # type: ignore[no-redef]

MAX_RECORD_BYTES = 64 * 2**20
GZIP = zlib.MAX_WBITS + 16
GZIP_MAGIC = b"\x1f\x8b\x08"

_EMPTY_BLOCK = b"\0\0\0\xff\xff"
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

# Files come out a sixth larger than with gzip's default, in a tenth of the time.
COMPRESSION_LEVEL = 2
NOTE_HEADER = "Newsspider-Note"
# The stored body is the decoded one.
STALE_HEADERS = ("content-length", "content-encoding", "transfer-encoding")

_FIRST_DAY = "0001-01-01"
_FIRST_CHUNK = re.compile(rb"[0-9A-Fa-f]+[ \t]*(?:;[^\r\n]*)?\r\n")
_LAST_CHUNK = re.compile(rb"(?:\A|\n)0+[ \t]*(?:;[^\r\n]*)?\r\n(?:[\w-]+:[^\r\n]*\r\n)*(?:\r\n)?\Z")
_LONGEST_TRAILER = 4096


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


def whole_length(stream: IO[bytes], name: str) -> int:
    """Without a torn last record."""
    return max((record.end for record in split(stream, name) if not record.fault), default=0)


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


@dataclass(slots=True)
class Archived:
    """A response in a file. With a `fault`, and for a revisit, the capture has no body."""

    capture: Capture
    digest: str | None = None
    # For a revisit: the URL of the capture whose body it had.
    repeats: str | None = None
    fault: Reason | None = None


def unpack(record: Record) -> Archived | None:
    """None if it is no response from the web. The URL is empty if the record is past reading."""
    from warcio.recordloader import ArcWarcRecordLoader

    if not record.content:
        return Archived(Capture("", b"", 0), fault=record.fault) if record.fault else None
    try:
        parsed = ArcWarcRecordLoader(verify_http=False).parse_record_stream(BytesIO(record.content))
        return _response(parsed, record.fault)
    except Exception:  # warcio lets errors of many kinds through.
        return Archived(Capture("", b"", 0), fault=Reason.DAMAGED_RECORD)


def pack(capture: Capture) -> bytes:
    from warcio.statusandheaders import StatusAndHeaders

    kept = [(name, value) for name, value in capture.headers if name.lower() not in STALE_HEADERS]
    status = f"{capture.status} {responses.get(capture.status, 'Unknown')}"
    http = StatusAndHeaders(status, [*kept, ("Content-Length", str(len(capture.body)))], protocol="HTTP/1.1")
    date = datetime.fromtimestamp(capture.fetched_at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    warc = {"WARC-Date": date} | ({NOTE_HEADER: capture.note} if capture.note else {})
    options = {"length": len(capture.body), "http_headers": http, "warc_headers_dict": warc}
    return _packed(lambda w: w.create_warc_record(capture.url, "response", BytesIO(capture.body), **options))


def filler(record: Record) -> bytes:
    """As many bytes as it has, which hold no page."""
    size = record.end - record.offset
    if not record.packed:
        return b"\n" * size
    packed = _packed(lambda w: w.create_warc_record("about:blank", "metadata", BytesIO(), length=0))
    # The rest is made up by empty blocks, and by a file name.
    blocks, rest = divmod(size - len(packed) - 1, len(_EMPTY_BLOCK))
    if blocks < 0:
        return bytes(size)
    return GZIP_MAGIC + b"\x08" + packed[4:10] + b"-" * rest + b"\0" + _EMPTY_BLOCK * blocks + packed[10:]


def opening(file_name: str) -> bytes:
    """The record that a file begins with."""
    return _packed(lambda w: w.create_warcinfo_record(file_name, {"software": f"newsspider/{__version__}"}))


def _packed(make_record: Callable[[Any], Any]) -> bytes:
    from warcio.warcwriter import WARCWriter

    plain = BytesIO()
    writer = WARCWriter(plain, gzip=False)  # Its own gzip is fixed at the slowest level.
    writer.write_record(make_record(writer))
    return zlib.compress(plain.getbuffer(), COMPRESSION_LEVEL, GZIP)


def _response(record: Any, fault: Reason | None) -> Archived | None:
    header, http = record.rec_headers.get_header, record.http_headers
    url = header("WARC-Target-URI") or ""
    if record.rec_type not in ("response", "resource", "revisit") or not url.startswith(("http:", "https:")):
        return None
    status = http.get_statuscode() if http else "200"
    kind = "" if record.rec_type == "revisit" else record.content_type or ""
    capture = Capture(
        url=url,
        body=b"",
        fetched_at=_instant(header("WARC-Date") or ""),
        status=int(status) if status.isdecimal() else 0,
        headers=list(http.headers) if http else [("Content-Type", kind)],
        note=header(NOTE_HEADER),
    )
    found = Archived(capture, header("WARC-Payload-Digest"), fault=fault)
    if record.rec_type == "revisit":
        found.repeats = (header("WARC-Refers-To-Target-URI") or url).strip("<>")
    elif header("WARC-Truncated") or header("WARC-Segment-Number"):
        found.fault = Reason.CUT_OFF
    elif not fault:
        capture.body, found.fault = _body(record, capture)
    return found


def _body(record: Any, capture: Capture) -> tuple[bytes, Reason | None]:
    from warcio.bufferedreaders import ChunkedDataReader

    body = record.raw_stream.read()
    codings, length = capture.header("content-encoding"), capture.header("content-length") or ""
    if "chunked" in (capture.header("transfer-encoding") or "").lower() and _FIRST_CHUNK.match(body):
        is_cut = not _LAST_CHUNK.search(body[-_LONGEST_TRAILER:])
        body = ChunkedDataReader(BytesIO(body)).read()
    else:
        is_cut = not codings and length.isdecimal() and len(body) < int(length)
    if is_cut or getattr(record.raw_stream, "limit", 0) > 0:
        return b"", Reason.CUT_OFF
    for coding in codings_in(codings or ""):
        fault = None if coding.startswith(("identity", "none", "utf")) else Reason.UNREADABLE
        if coding in CODINGS:
            plain, fault = decompress(body, coding, MAX_RECORD_BYTES) if body else (body, None)
            body = body if fault else plain
        # Some tools store the decoded body, and leave the header.
        if fault and not body[:1000].lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{", b"[{")):
            return b"", fault
    return body, None


def _instant(date: str) -> float:
    """WARC allows a year or a month alone. A record with no date counts as older than any other."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(date + _FIRST_DAY[len(date) :] if date else "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return 0
