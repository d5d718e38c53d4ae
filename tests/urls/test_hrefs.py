import random

import pytest
from scrapy import Request

from newsspider.urls import MAX_URL_LENGTH, address_of, normalise, resolve

BASE = "http://a.test/x/y/z.html?k=1"
PIECES = [
    *"/\\.?#&=:@[]%;|' \t\n\x00<{^`+-_aZ09新：。é\ud800",
    *[
        "..",
        "//",
        "%2e",
        "%e4",
        "http://",
        "https:",
        "b.test",
        ":80",
        ":443",
        ":99999",
        "[::1]",
        "127.1",
        "xn--",
    ],
    *["utm_a=1", ";jsessionid=1", "sid=" + "a" * 32, "id=1", "1.html", "/(S(" + "a" * 24 + "))"],
]


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("b.html", "http://a.test/x/y/b.html"),
        ("../../../b", "http://a.test/b"),
        ("/a//b/./", "http://a.test/a//b/"),
        ("%2e%2E/b", "http://a.test/x/b"),
        ("", BASE),
        ("#top", BASE + "#top"),
        ("?p=2", "http://a.test/x/y/z.html?p=2"),
        ("//B.test", "http://b.test/"),
        ("http:b", "http://a.test/x/y/b"),
        ("HTTPS:b.test", "https://b.test/"),
        (" \n/a\n\tb c\u3000", "http://a.test/ab%20c"),
        ("\\a\\b?c\\d", "http://a.test/a/b?c%5Cd"),
        ("http://例子。中国/", "http://xn--fsqu00a.xn--fiqs8s/"),
        ("http://[::1]:8000/a", "http://[::1]:8000/a"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
    ],
)
def test_resolves_as_a_browser_does(href, expected):
    assert resolve(BASE, href) == expected


@pytest.mark.parametrize(
    "href",
    [
        *[
            "http://[bad",
            "http://a.test：80/",
            "http://a.test:port/",
            "http://a.test:99999/",
            "http://",
            "//",
        ],
        *["http://a b/", "http://a..test/", "javascript:go()", "java\nscript:go()", "mailto:a@a.test"],
        *["file:///tmp/a", "ftp://a.test/", "data:text/html,a", "/" + "a" * MAX_URL_LENGTH, "/" + "新" * 300],
    ],
)
def test_refuses_what_cannot_be_fetched(href):
    assert resolve(BASE, href) is None
    assert address_of(BASE, href) is None


def test_the_query_is_in_the_page_charset_and_the_path_in_utf8():
    assert resolve(BASE, "/新?q=新", "gbk") == "http://a.test/%E6%96%B0?q=%D0%C2"
    assert resolve(BASE, "/?q=新", "utf-16") == "http://a.test/?q=%E6%96%B0"
    assert resolve(BASE, "/?q=新", "cp1252") == "http://a.test/?q=%26%2326032%3B"


def test_any_href_gives_none_or_an_address_that_scrapy_keeps_as_it_is():
    chance = random.Random(1)
    resolved = 0
    for _ in range(10_000):
        href = "".join(chance.choices(PIECES, k=chance.randint(1, 8)))
        encoding = chance.choice(["utf-8", "gb18030", "big5"])
        url = resolve(BASE, href, encoding)
        plain = url and normalise(url)
        assert address_of(BASE, href, encoding) == plain, href
        if url:
            resolved += 1
            assert url.isascii()
            assert Request(url).url == url, href
            assert Request(plain).url == normalise(plain) == plain, href
    assert resolved > 5000


@pytest.mark.parametrize(
    ("base", "href", "path"),
    [
        ("/a/b.html", "c//d.html", "/a/c//d.html"),
        ("/a//b/c.html", "d.html", "/a//b/d.html"),
        ("/a//b/c.html", "../d.html", "/a//d.html"),
        ("/a/", "go/http://b.test/x", "/a/go/http://b.test/x"),
    ],
)
def test_empty_segments_stay_as_in_a_browser(base, href, path):
    assert resolve(f"http://a.test{base}", href) == f"http://a.test{path}"
