import pytest

from newsspider.urls import family_of, shape_of

HOST = "http://a.test"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/201909/t20190918_693227.shtml", "/202401/t20240102_1.shtml"),
        ("/e2/e4/c1703a844516/page.htm", "/0f/ab/c12a3456/page.htm"),
        ("/2024/jan/02/port-reopens", "/2023/dec/30/the-ferry-is-late-again"),
        ("/c/7s9XkLmQ2aB", "/c/8ZzzzTtttqq"),
        ("/doc-ihmutuec2014243.shtml", "/doc-iicezzrr0170538.shtml"),
        ("/show.php?id=1&cat=2", "/show.php?cat=5&id=900"),
    ],
)
def test_one_template_has_one_shape(one, other):
    assert shape_of(HOST + one) == shape_of(HOST + other)


def test_named_sections_have_their_own_shapes():
    paths = [
        "/sport/1.html",
        "/world/1.html",
        "/world/",
        "/world-news/",
        "/%E4%BD%93/",
        "/%E8%B4%A2/",
        "/world/?a=1",
    ]
    assert len({shape_of(HOST + path) for path in paths}) == len(paths)


def test_an_endless_space_stays_in_one_family():
    paths = ["/maze/a", "/maze/a/b/a/b/", "/maze/xkcdq", "/maze?q=&q2=", "/maze/2031/05"]
    assert {family_of(HOST + path) for path in paths} == {"a.test/maze"}
    assert family_of(HOST + "/abc") == family_of(HOST + "/xyz") != family_of(HOST + "/news/abc")
