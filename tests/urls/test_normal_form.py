import pytest

from newsspider.urls import normalise

HASH = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTP://A.Test:80", "http://a.test/"),
        ("https://a.test.:443/A/./b/../C#top", "https://a.test/A/C"),
        ("http://a.test/%e6%96%b0?", "http://a.test/%E6%96%B0"),
        ("http://a.test/?utm_source=x&b=2&SPM=1.2&a=1", "http://a.test/?b=2&a=1"),
        ("http://a.test/?q=&q=&&q=", "http://a.test/?q="),
        ("http://a.test/a.jsp;jsessionid=A1.n2?PHPSESSID=f&id=1", "http://a.test/a.jsp?id=1"),
        ("http://a.test/?sessionid=f00d&from=timeline", "http://a.test/"),
        (f"http://a.test/view.php?t=5&sid={HASH}", "http://a.test/view.php?t=5"),
    ],
)
def test_one_page_has_one_spelling(url, expected):
    assert normalise(url) == expected


@pytest.mark.parametrize(
    "rest",
    [
        ":443/",
        "/?sid=12",
        f"/detail?sid={HASH}",
        "/?from=20&source=xinhua&id=1",
        "/?session_id=7",
        "/?a=1&a=2",
    ],
)
def test_what_might_select_content_stays(rest):
    assert normalise("http://a.test" + rest) == "http://a.test" + rest


def test_the_list_of_parameters_can_be_extended():
    assert normalise("http://a.test/?Ref=1&x_a=2&referee=3", ("REF", "x_*")) == "http://a.test/?referee=3"


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        ("/#/news/12", "/#/news/12"),
        ("/app.html?utm_source=x#!/detail?id=3&spm=1", "/app.html#!/detail?id=3"),
        ("/#/", "/"),
        ("/#/?from=a", "/"),
        ("/#news", "/"),
        ("/#story=81000", "/#story=81000"),
        ("/#!detail/7?spm=1", "/#!detail/7"),
        ("/#mod=news&articleId=a1f3", "/#mod=news&articleId=a1f3"),
        ("/#comment-1234", "/"),
        ("/#page=2", "/"),
        ("/#xtor=RSS-3208", "/"),
        ("/news/100001.html#/comments", "/news/100001.html"),
    ],
)
def test_a_route_names_a_page_of_its_own(url, kept):
    assert normalise(f"http://a.test{url}") == normalise(f"http://a.test{kept}") == f"http://a.test{kept}"
