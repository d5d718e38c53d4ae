from datetime import date

import pytest

from newsspider.urls import day_range_in, is_download, looks_like_story

HOST = "http://a.test"
STORIES = """
    /201909/t20190918_693227.shtml /art/2016/11/22/art_1621004_30332664.html /2020/0617/12.html
    /show-6-123-1.html /index.php?a=show&id=5 /info/1222/125311.htm /e2/e4/c1703a844516/page.htm /news/7.html
    /html/2011-08/25/content_719816.htm /world/the-ferry-is-late-again /c/7s9XkLmQ2aB /2024/01/02/ferry/
"""
OTHERS = """
    / /news/ /news/index.html /news/index_2.shtml /list_2_3.html /1703/list2.htm /about-us /2024/01/
    /2024/01/02/
    /html/2011-08/25/node_01.html /tag/the-ferry-is-late-again /news/page/2/ /list.php?id=5
    /2024/123456.jpg
"""


@pytest.mark.parametrize("path", STORIES.split() + OTHERS.split())
def test_stories_are_told_from_sections(path):
    assert looks_like_story(HOST + path) == (path in STORIES.split())


def test_downloads_are_told_by_the_extension_of_the_path():
    assert all(is_download(HOST + path) for path in ["/a.PDF", "/a.jpg?w=1", "/a.tar"])
    assert not any(
        is_download(HOST + path) for path in ["/a.xml.gz", "/a.js", "/a.txt", "/v?f=a.pdf", "/a.zip/"]
    )
    assert not is_download("http://paper.zip")


@pytest.mark.parametrize(
    "path",
    [
        "/2024/02/03/a",
        "/2024/2/3/a",
        "/2024-02/03/c_1.htm",
        "/2024/0203/1.html",
        "/20240203/1.html",
        "/t20240203_5.htm",
    ],
)
def test_a_day_in_the_path(path):
    assert day_range_in(HOST + path) == (date(2024, 2, 3), date(2024, 2, 3))


@pytest.mark.parametrize("path", ["/2024/02/ferry.html", "/202402/1.html", "/2024-02/"])
def test_a_month_in_the_path(path):
    assert day_range_in(HOST + path) == (date(2024, 2, 1), date(2024, 2, 29))


@pytest.mark.parametrize(
    "path",
    [
        *[
            "/a/20240203.html",
            "/article/20240203/ferry-2",
            "/news/202402/ferry",
            "/20240203/",
            "/?id=20240203",
        ],
        *[
            "/2024/02/31/a",
            "/120240203/1.html",
            "/2024/",
            "/info/2011/1203.htm",
            "/plans-for-2024-02-03-shelved",
        ],
    ],
)
def test_an_id_is_no_day(path):
    assert day_range_in(HOST + path) is None
