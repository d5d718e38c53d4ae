import pytest

from newsspider.page.document import parse

URL = "https://example.cn/a/b.html"


@pytest.mark.parametrize(
    ("head", "base_url"),
    [
        ("", URL),
        ('<base target=_blank><base href=" ../c/ "><base href="/d/">', "https://example.cn/c/"),
        ('<base href="//cdn.test/">', "https://cdn.test/"),
        ('<base href="javascript:x">', URL),
        ('<base href="http://[bad">', URL),
        ("<base href>", URL),
    ],
)
def test_base_url(head, base_url):
    assert parse(head, URL).base_url == base_url


@pytest.mark.parametrize("content", ["\ufeff<p>a\0b\ud800c</p>", b"<p>a\0bc</p>"])
def test_nuls_and_lone_surrogates_are_removed(content):
    document = parse(content, URL)
    assert document.html == "<p>abc</p>"
    assert document.tree.body.text() == "abc"


def test_a_truncated_last_character_is_dropped():
    assert parse("<p>图书馆今天正式开放".encode()[:-1], URL).tree.body.text() == "图书馆今天正式开"
