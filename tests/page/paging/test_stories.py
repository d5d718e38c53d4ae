import random

import pytest

from newsspider.page.document import parse
from newsspider.page.paging import StoryPaging, list_paging, may_be_further_page, story_paging

SITE = "http://a.test"
SERIES = [
    ["/2020/0617/12.html", "/2020/0617/12_2.html", "/2020/0617/12_3.html", "/2020/0617/12_4.html"],
    [
        "/t20190918_6932.shtml",
        "/t20190918_6932_1.shtml",
        "/t20190918_6932_2.shtml",
        "/t20190918_6932_3.shtml",
    ],
    ["/show-6-12-1.html", "/show-6-12-2.html", "/show-6-12-3.html", "/show-6-12-4.html"],
    ["/show.php?id=7", "/show.php?id=7&page=2", "/show.php?id=7&page=3", "/show.php?id=7&page=4"],
    ["/doc-a170538.shtml", "/doc-a170538-p2.shtml", "/doc-a170538-p3.shtml"],
    ["/the-ferry-is-late/", "/the-ferry-is-late/2/", "/the-ferry-is-late/3/", "/the-ferry-is-late/4/"],
    ["/a/98765.html", "/a/98765-2.html", "/a/98765-3.html", "/a/98765-4.html"],
    ["/news/7", "/news/7?page=2", "/news/7?page=3"],
]


def paging_of(path, html):
    return story_paging(parse(html, SITE + path))


def expected(series, number, known):
    return StoryPaging(number, SITE + series[0], {n: SITE + series[n - 1] for n in known if n != number})


@pytest.mark.parametrize(
    "series", [*SERIES, ["/a/1.html", "/a/2.html"], ["/a/9876.htm", "/a/9876_01.htm"]], ids=min
)
@pytest.mark.parametrize(
    "button",
    [
        '<a href="{path}">[{n}]</a>',
        '<option value="{path}">第{n}页</option>',
        """<b onclick="location='{path}'">{n}</b>""",
    ],
)
def test_a_numbered_pager_gives_the_same_story_from_every_page(series, button):
    numbers = range(1, len(series) + 1)
    for number, path in enumerate(series, 1):
        pager = [f"<b>{n}</b>" if n == number else button.format(path=series[n - 1], n=n) for n in numbers]
        assert paging_of(path, f"<div>{''.join(pager)}</div>") == expected(series, number, numbers)


@pytest.mark.parametrize("series", SERIES, ids=min)
def test_bare_next_and_previous_links_give_the_neighbours(series):
    for number, path in enumerate(series, 1):
        steps = {
            n: label
            for n, label in [(number - 1, "上一页"), (number + 1, "下一页 »")]
            if 0 < n <= len(series)
        }
        html = "".join(f'<a href="{series[n - 1]}">{label}</a>' for n, label in steps.items())
        assert paging_of(path, html) == expected(series, number, {1, *steps})


@pytest.mark.parametrize(
    "script",
    ['createPageHTML(4, {}, "t20190918_6932", "shtml");', "var currentPage = {}; var countPage = 4//共几页"],
)
def test_script_pagers_count_from_zero(script):
    for index, path in enumerate(SERIES[1]):
        found = paging_of(path, f"<script>{script.format(index)}</script>")
        assert found == expected(SERIES[1], index + 1, [1, 2, 3, 4])


@pytest.mark.parametrize(
    "html",
    [
        '<link rel="next" href="1234_2.html">',
        '<a href="1234_2.html" title="下一页"><img src="n.gif"></a><a href="1234_all.html">阅读全文</a>',
        '<a href="1234_2.html">Next page</a><a href="1234_0.html">全文</a><a href="1235.html">下一篇</a>',
        '<a href="javascript:go(2)">下页</a>'
        '<script>function go(n) { location.href = "1234_" + n + ".html"; }</script>',
        '<div class="post comments-open"><div><a href="1234_2.html">下一页</a></div></div>',
    ],
)
def test_other_ways_to_the_second_page(html):
    assert paging_of("/a/1234.html", html) == expected(["/a/1234.html", "/a/1234_2.html"], 1, [2])


@pytest.mark.parametrize(("stem", "number"), [("/ferry", 2), ("/ferry", 3), ("/a/98765", 3)])
def test_a_known_number_settles_a_bare_next_link(stem, number):
    document = parse(f'<a href="{stem}_3.html">下一页</a>', f"{SITE}{stem}_2.html")
    first, following = f"{SITE}{stem}.html", f"{SITE}{stem}_3.html"
    assert story_paging(document, number=number) == StoryPaging(
        number, first, {1: first, number + 1: following}
    )


def test_page_one_has_one_address():
    assert paging_of("/a?id=7&page=2", '<a href="?id=7&page=1">1</a> 2').first == f"{SITE}/a?id=7"
    assert paging_of("/a?id=7&page=1", '1 <a href="?id=7&page=2">2</a>').first == f"{SITE}/a?id=7"


@pytest.mark.parametrize(
    ("path", "following"),
    [
        ("/?p=123", "/?p=124"),
        ("/?p=1", "/?p=2"),
        ("/a/1.html", "/a/2.html"),
        ("/a/1", "/a/2"),
        ("/a/news_1.html", "/a/news_2.html"),
        ("/a/story-1.html", "/a/story-2.html"),
        ("/a/20240102_3.html", "/a/20240102_4.html"),
        ("/2024/01/02/1.html", "/2024/01/02/2.html"),
        ("/info/1222/11.htm", "/info/1222/12.htm"),
        ("/art_1621004_303.html", "/art_1621004_304.html"),
        ("/show-6-12.html", "/show-6-13.html"),
        ("/show-6-12-1.html", "/show-6-13-1.html"),
        ("/a/1234.html", "/a/1235_2.html"),
        ("/a?id=7", "/a?id=8&page=2"),
        ("/the-ferry-is-late-day-1", "/the-ferry-is-late-day-2"),
        ("/the-ferry-is-late-day-1.html", "/the-ferry-is-late-day-2.html"),
    ],
)
def test_the_next_story_is_no_page_whatever_the_link_says(path, following):
    assert paging_of(path, f'<a href="{following}" rel="next">下一页</a>') is None
    assert paging_of(following, f'<a href="{path}" rel="prev">上一页</a>') is None


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/a/1234.html", '<a href="1234_2.html" rel="next">下一篇：港口</a>'),
        ("/a/1234.html", '<div id="comments"><p>1 <a href="?page=2">2</a><a href="?page=2">下一页</a></div>'),
        ("/a/1234.html", '<a href="?page=2#comments">Next</a>'),
        ("/a/1234.html", '<a href="1234.html">1</a><a href="1234.html">下一页</a>'),
        ("/a/1234.html", '<a href="http://b.test/a/1234_2.html">下一页</a>'),
        ("/a/1234.html", '<script>createPageHTML(9, 0, "index", "html")</script>'),
        ("/a/1234.html", "<script>var currentPage = 0; var countPage = 1</script>"),
        ("/a/1234.html", "<script>var countPage = 4; slide()</script>"),
        ("/a/1.html", '<p>另见<a href="2.html">[2]</a></p>'),
        ("/a/2.html", '<a href="/a/">上一页</a>'),
        ("/ferry-is-late/", '<link rel="next" href="/ferry-is-late-2/">'),
    ],
)
def test_what_is_no_pager_of_the_story(path, html):
    assert paging_of(path, html) is None


def test_further_pages_are_known_by_their_marker():
    assert all(may_be_further_page(SITE + path) for series in SERIES for path in series[1:])
    others = [
        "/a/1234.html",
        "/a/2.html",
        "/?p=12",
        "/a?page=1",
        "/news/index_2.html",
        "/t20190918_6932.shtml",
    ]
    assert not any(may_be_further_page(SITE + path) for path in others)


def test_any_pager_gives_a_consistent_answer():
    chance = random.Random(4)
    paths = [path for series in SERIES[:4] for path in series] + [
        "/",
        "/a_0.html",
        "/a_1.html",
        "/a.html",
        "?page=0",
    ]
    labels = ["0", "1", "2", "3", "²", "下一页", "上一页", "尾页", "»", ""]
    for _ in range(3000):
        html = "".join(f'<a href="{chance.choice(paths)}">{chance.choice(labels)}</a>' for _ in range(8))
        document = parse(html, SITE + chance.choice(paths[:-1]))
        if story := story_paging(document):
            assert story.number not in story.pages
            assert min(story.number, *story.pages) == 1
            assert story.pages.get(1, story.first) == story.first
            assert document.url not in story.pages.values()
        if pages := list_paging(document):
            assert document.url not in (pages.next, *pages.others)
