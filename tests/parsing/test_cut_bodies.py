import gzip
import json
import random
import zlib

import pytest

from newsspider.parsing import cut_bodies
from newsspider.parsing.cut_bodies import is_cut
from newsspider.text.compression import brotli, zstd
from tests.support.pages import paragraphs, story

PAGE = story(1, text=paragraphs(1, 30), head="<script>document.write('</body></html>')</script>").encode()
PACKERS = [
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    ("br", brotli.compress),
    ("zstd", zstd.compress),
]


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
@pytest.mark.parametrize("has_length", [True, False])
def test_a_packed_body_is_cut_if_its_stream_is(encoding, pack, has_length):
    packed = pack(PAGE)
    assert not is_cut(packed, encoding, has_length)
    assert not is_cut(pack(PAGE[:900]), encoding, has_length)  # That is how the site made it.
    assert all(is_cut(packed[:end], encoding, has_length) for end in range(2, len(packed) - 40, 37))


def test_a_whole_page_in_a_stream_that_is_never_ended_is_whole():
    packer = zlib.compressobj(wbits=31)
    assert not is_cut(packer.compress(PAGE) + packer.flush(zlib.Z_SYNC_FLUSH), "gzip")
    assert not is_cut(gzip.compress(PAGE)[:-8], "gzip")


def test_a_bomb_is_not_unpacked_to_its_end(monkeypatch):
    monkeypatch.setattr(cut_bodies, "MAX_UNPACKED", 2**20)
    assert not is_cut(gzip.compress(bytes(2**22))[:-20], "gzip")


@pytest.mark.parametrize(
    "document",
    [
        PAGE,
        PAGE.decode().encode("gbk"),
        PAGE.replace(b"<p>", b"<html><body><p>", 1).replace(b"</p>", b"</p></body></html> ", 1),
        json.dumps({"rows": paragraphs(1)}).encode(),
        b"<?xml version='1.0'?><rss><channel>" + b"<item><link>/a</link></item>" * 20 + b"</channel></rss>",
        b"%PDF-1.4" + b" x" * 100 + b"%%EOF" + b"\n" * 16,
    ],
    ids=["utf-8", "gbk", "pasted document", "json", "feed", "pdf"],
)
def test_without_a_length_a_document_is_cut_wherever_it_stops_short(document):
    assert not is_cut(document, has_length=False)
    assert not is_cut(document[:100], has_length=True)
    start = max(document.find(b"<h1>"), 10)
    ends = random.Random(1).sample(range(start, len(document) - 21), 150)
    assert [document[:end][-40:] for end in ends if not is_cut(document[:end], has_length=False)] == []


@pytest.mark.parametrize(
    "whole",
    [
        story(1).removesuffix("</html>"),
        story(1).removesuffix("</body></html>"),
        story(1) + "<script>count()</script><!-- 3 ms --> cached <",
        story(1).replace("</div>", "", 1),
        story(1).replace("</div>", "", 1).replace("</body></html>", '<div class="footer">示例网</div>'),
        "<!doctype html><title>题</title><h1>题</h1>" + "".join(f"<p>{line}" for line in paragraphs(1)),
        "<li><a href=/a/1.html>甲</a></li><li><a href=/a/2.html>乙</a>",
        "<urlset/>",
        "show({rows: []});",
        "User-agent: *\nDisallow: /a",
        "\x89PNG\0\0<div>",
    ],
)
def test_a_whole_body_may_lack_its_length_and_its_last_tags(whole):
    assert not is_cut(whole.encode(), has_length=False)


def test_no_bytes_make_it_fail():
    chance = random.Random(1)
    for _ in range(300):
        encoding, pack = chance.choice(PACKERS)
        body = bytearray(pack(PAGE[:800]))
        body[chance.randrange(len(body))] ^= 1 << chance.randrange(8)
        assert is_cut(bytes(body), chance.choice([encoding, f"br, {encoding}", "x"]), False) in (
            True,
            False,
        )
