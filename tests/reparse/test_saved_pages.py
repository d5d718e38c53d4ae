"""Other crawlers' archives: each page is read, or counted with the reason."""

import gzip
import random
import zipfile
import zlib
from contextlib import closing
from datetime import UTC, datetime

import brotli
import pytest

from newsspider.library.files import warc
from newsspider.reparse.saved_pages import Index, sources_in
from newsspider.text.compression import decompress
from newsspider.text.reasons import Reason

try:
    from compression import zstd
except ImportError:
    from backports import zstd

PAGE = ("<html>" + "青川县的新闻。" * 200 + "</html>").encode()
CHUNKED = b"%x\r\n%b\r\n" % (len(PAGE), PAGE)


def http(body, headers=""):
    return f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{headers}\r\n".encode() + body


def record(name, body=PAGE, headers="", warc="", kind="response", date="2026-03-05T00:00:00Z", block=None):
    block = http(body, headers) if block is None else block
    head = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://a.example/{name}\r\nWARC-Date: {date}\r\n"
    )
    return f"{head}{warc}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def coded(name, body, coding):
    return record(name, body, f"Content-Encoding: {coding}\r\n")


def members(records):
    return b"".join(map(gzip.compress, records))


@pytest.fixture
def read(tmp_path):
    """Gives the newest capture of each page, and the counts of what was left out."""

    def read(**files):
        for name, content in files.items():
            (tmp_path / name.replace("_", ".")).write_bytes(content)
        sources = sources_in(tmp_path)
        with closing(Index(None, sources, ())) as index:
            for number in range(len(sources)):
                index.scan(number, bool)
            pages = {entry.url.rpartition("/")[2]: index.load(entry) for entry in index.after("", 100)}
            assert len(index) == len(pages)
            return pages, {reason: count for (_, reason), count in index.left_out.items()}

    return read


def bodies(pages):
    return {name: capture.body for name, capture in pages.items()}


def test_every_coding_is_read(read):
    records = {
        "br": (brotli.compress(PAGE), "br"),
        "zstd": (zstd.compress(PAGE[:50]) + zstd.compress(PAGE[50:]), "zstd"),
        "gzip": (gzip.compress(PAGE), "X-Gzip"),
        "members": (gzip.compress(PAGE[:50]) + gzip.compress(PAGE[50:]) + b"\n", "gzip"),
        "deflate": (zlib.compress(PAGE), "deflate"),
        "bare": (zlib.compress(PAGE, wbits=-15), "deflate"),
        "twice": (brotli.compress(gzip.compress(PAGE)), "gzip, br"),
        "stale": (PAGE, "br"),
        "charset": (PAGE, "UTF-8"),
    }
    chunked = record("chunked", CHUNKED + b"0\r\n\r\n", "Transfer-Encoding: Chunked\r\n")
    pages, left_out = read(
        a_warc_gz=members([*(coded(name, *how) for name, how in records.items()), chunked])
    )
    assert (bodies(pages), left_out) == (dict.fromkeys([*records, "chunked"], PAGE), {})


def test_a_cut_page_is_counted_and_never_replaces_a_whole_one(read):
    cut = [
        record("a", PAGE[:900], warc="WARC-Truncated: length\r\n"),
        record("a", PAGE[:900], f"Content-Length: {len(PAGE)}\r\n"),
        record("a", CHUNKED[:900], "Transfer-Encoding: chunked\r\n"),
        coded("a", gzip.compress(PAGE)[:-12], "gzip"),
        coded("a", brotli.compress(PAGE)[:-3], "br"),
        coded("a", zstd.compress(PAGE)[:-3], "zstd"),
    ]
    pages, left_out = read(a_warc=b"".join([record("a", date="2025"), *cut, coded("b", b"\1\2", "lzw")]))
    assert (bodies(pages), left_out) == ({"a": PAGE}, {Reason.CUT_OFF: len(cut), Reason.UNREADABLE: 1})


@pytest.mark.parametrize("pack", [members, b"".join])
def test_an_oversized_record_is_passed_over(read, monkeypatch, pack):
    monkeypatch.setattr(warc, "MAX_RECORD_BYTES", 100_000)
    pages, left_out = read(a_warc=pack([record("a", random.Random(1).randbytes(300_000)), record("b")]))
    assert (list(pages), left_out) == (["b"], {Reason.TOO_LARGE: 1})


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip), ("br", brotli), ("zstd", zstd)])
def test_a_bomb_is_not_unpacked(coding, pack):
    assert decompress(pack.compress(bytes(3_000_000)), coding, limit=100_000) == (b"", Reason.TOO_LARGE)


def test_short_dates(read):
    dates = ["2026", "2026-03", "2026-03-05", "2026-03-05T08:00Z", "2026-03-05T08:00:00.123456789Z", "soon"]
    pages, _ = read(a_warc=b"".join(record(number, date=date) for number, date in enumerate(dates)))
    found = [f"{datetime.fromtimestamp(page.fetched_at, UTC):%y-%m-%d %H}" for page in pages.values()]
    assert found[:5] == ["26-01-01 00", "26-03-01 00", "26-03-05 00", "26-03-05 08", "26-03-05 08"]
    assert len(found) == 6


def test_a_revisit_has_the_body_of_its_original_in_any_file(read):
    digest, of_d = "WARC-Payload-Digest: sha1:A\r\n", "WARC-Refers-To-Target-URI: http://a.example/d\r\n"
    revisits = [
        record("a", b"", warc=digest, kind="revisit", date="2026-06"),
        record("b", warc=digest, kind="revisit", block=b""),
        record("c", b"", warc=of_d, kind="revisit", date="2026-06"),
        record("lost", b"", warc="WARC-Payload-Digest: sha1:Z\r\n", kind="revisit"),
    ]
    originals = [record("a", warc=digest), record("a", b"between", date="2026-04"), record("d", b"<d>")]
    pages, left_out = read(a_warc=b"".join(revisits), b_warc=b"".join(originals))
    assert bodies(pages) == {"a": PAGE, "b": PAGE, "c": b"<d>", "d": b"<d>"}
    assert pages["a"].fetched_at == datetime(2026, 6, 1, tzinfo=UTC).timestamp()
    assert left_out == {Reason.NO_ORIGINAL: 1}


@pytest.mark.parametrize(("name", "pack"), [("a_arc_gz", members), ("a_arc", b"".join)])
def test_arc(read, name, pack):
    def arc(url, block):
        return f"{url} 127.0.0.1 20080305080000 text/html {len(block)}\n".encode() + block + b"\n"

    version = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    records = [arc("filedesc://a.arc", version), *(arc(f"http://a.example/{n}", http(PAGE)) for n in "ab")]
    pages, left_out = read(**{name: pack(records)})
    assert (bodies(pages), left_out) == ({"a": PAGE, "b": PAGE}, {})
    assert datetime.fromtimestamp(pages["a"].fetched_at, UTC).year == 2008


def test_wacz_and_a_file_that_was_compressed_as_a_whole(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as package:
        package.writestr("datapackage.json", "{}")
        package.writestr("archive/one.warc.gz", members([record("a"), record("b")]))
        package.writestr("../../two.warc", record("c"), zipfile.ZIP_DEFLATED)
    pages, left_out = read(b_warc_gz=gzip.compress(record("d") + record("e")), c_wacz=b"not a zip")
    assert (bodies(pages), left_out) == (dict.fromkeys("abcde", PAGE), {Reason.UNREADABLE: 1})


def test_damage_to_an_uncompressed_file_costs_one_record(read):
    records = [record(name, name.encode() * 300) for name in "abcd"]
    whole, chance = b"".join(records), random.Random(5)
    for at in chance.sample(range(len(whole)), 300):
        pages, _ = read(a_warc=whole[:at] + bytes([chance.choice(b"9\n\0x")]) + whole[at + 1 :])
        spared = {name: name.encode() * 300 for name in "abcd" if name != "abcd"[at // len(records[0])]}
        assert spared.items() <= bodies(pages).items(), at
