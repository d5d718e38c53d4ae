"""One WARC record and the `Capture` that it holds, both ways. ARC records are read as well."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import responses
from io import BytesIO
from typing import Any

from newsspider import __version__
from newsspider.library.files.record_splitting import GZIP, MAX_RECORD_BYTES, Record, zlib
from newsspider.parsing.capture import Capture
from newsspider.text.compression import CODINGS, codings_in, decompress
from newsspider.text.reasons import Reason

# Files come out a sixth larger than with gzip's default, in a tenth of the time.
COMPRESSION_LEVEL = 2
NOTE_HEADER = "Newsspider-Note"
# The stored body is the decoded one.
STALE_HEADERS = ("content-length", "content-encoding", "transfer-encoding")

_FIRST_DAY = "0001-01-01"
_FIRST_CHUNK = re.compile(rb"[0-9A-Fa-f]+[ \t]*(?:;[^\r\n]*)?\r\n")
_LAST_CHUNK = re.compile(rb"(?:\A|\n)0+[ \t]*(?:;[^\r\n]*)?\r\n(?:[\w-]+:[^\r\n]*\r\n)*(?:\r\n)?\Z")
_LONGEST_TRAILER = 4096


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
